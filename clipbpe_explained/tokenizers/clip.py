"""CLIP's tokenizer, assembled from the stages."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Self

from ..disk import PathLike, as_path
from ..errors import InputError, TooLongError
from ..limits import MAX_TRACE_WORD_BYTES, check_count, check_text, check_traceable_word
from ..records import Pair, Step
from ..stages.bytes import WORD_END
from ..stages.frame import CONTEXT_LENGTH, frame
from ..stages.ids import END, FIRST_RULE_ID, START
from ..stages.pairs import Ranks
from ..stages.split import Word, split
from ..tensors import as_tensors
from .byte_pair import BytePairTokenizer
from .fast import WordCache, chunk_cache, clip_words, repaired
from .index import RuleIndex
from .subset import Without
from .table import CLIP_MERGES, MergeTable, shipped_table


class ClipTokenizer(BytePairTokenizer):
    """CLIP's tokenizer, or the same steps with the merge table at `path`.

    `merges` is how many of the table's rules to use: by default 48,894, as CLIP does.

    >>> ClipTokenizer().encode("A photo of a cat")
    [320, 1125, 539, 320, 2368]
    """

    suffix = WORD_END

    def __init__(self, path: PathLike | None = None, merges: int | None = None) -> None:
        table = shipped_table() if path is None else MergeTable.read(path)
        self.name = "CLIP" if path is None else as_path(path).name
        self._adopt(table, min(len(table), CLIP_MERGES), merges)

    @classmethod
    def from_rules(cls, rules: Iterable[Pair], *, name: str = "custom") -> Self:
        """CLIP's steps with rules of your own, all of them in use."""
        tokenizer, table = cls.__new__(cls), MergeTable(rules)
        tokenizer.name = name
        tokenizer._adopt(table, len(table), None)
        return tokenizer

    def _adopt(self, table: MergeTable, real_merges: int, merges: int | None) -> None:
        self.table, self.real_merges = table, real_merges
        self.merges = real_merges if merges is None else check_count("merges", merges)
        if self.merges > len(table):
            raise InputError(f"merges={merges:,}, but the table has only {len(table):,} rules.")

    def with_merges(self, merges: int) -> Self:
        other = copy.copy(self)
        other._adopt(self.table, self.real_merges, merges)
        return other

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle leaves out what follows from the table."""
        derived = ("ranks", "vocab", "pieces", "_index")
        return {key: item for key, item in super().__getstate__().items() if key not in derived}

    @cached_property
    def _index(self) -> RuleIndex:
        return self.table.index(self.merges)

    @cached_property
    def ranks(self) -> Ranks:  # type: ignore[override]
        ranks = self._index.ranks_below(self.merges)
        return Without(ranks, self.banned) if self.banned else ranks

    @cached_property
    def vocab(self) -> Mapping[str, int]:  # type: ignore[override]
        return self._index.vocab_below(self.merges)

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        return self._index.pieces_below(self.merges)

    @cached_property
    def word_cache(self) -> WordCache:
        joins = self._index.joins_without(self.banned)
        whole_words = self.table.whole_words and not self.banned
        return chunk_cache(self.vocab, joins, whole_words=whole_words, slow=self.word_ids)

    def encode(self, text: str) -> list[int]:
        return self.word_cache.ids_of_all(repaired(check_text(text)).lower().split())

    def tokenize(
        self,
        texts: str | Iterable[str],
        context_length: int = CONTEXT_LENGTH,
        truncate: bool = False,
        *,
        return_tensors: str | None = None,
    ) -> Any:
        """One row for each text: the start token, its ids, the end token, then zeros.

        Rows are lists, or 32-bit arrays with `return_tensors="np"` or `"pt"`.
        """
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            texts = [check_text(texts)]
        rows = []
        for index, text in enumerate(texts):
            try:
                (framed,) = frame(self.encode(text), context_length, truncate, **self._ends)
            except TooLongError as error:
                raise TooLongError(f"Text {index}, {text[:30]!r}...: {error}") from None
            rows.append(list(framed.row))
        tensors = as_tensors(rows, return_tensors, dtype="int32")
        return tensors.reshape(len(rows), context_length) if return_tensors else rows

    def split_steps(self, text: str) -> Iterator[Step]:
        from ..stages.clean import Cleaned, clean  # loads ftfy, which `encode` may never need

        if len(text) > MAX_TRACE_WORD_BYTES // 4:  # refuse by the quick route, before the slow one
            for word in clip_words(text):
                check_traceable_word(word)
        for step in clean(text):
            yield step
            if isinstance(step, Cleaned):
                yield from split(step.text, step.spans)

    def taken_whole(self, word: Word) -> bool:
        return word.text in (START, END)

    def frame_steps(self, ids: Sequence[int]) -> Iterator[Step]:
        return frame(ids, truncate=True, **self._ends)

    @property
    def _ends(self) -> dict[str, int]:
        return {"start": self.vocab[START], "end": self.vocab[END]}

    def is_hypothetical(self, id: int) -> bool:
        shared = FIRST_RULE_ID + min(self.merges, self.real_merges)
        return self.merges != self.real_merges and id >= shared


@cache
def default_tokenizer() -> ClipTokenizer:
    """Real CLIP, loaded once: what every function uses when it is given no tokenizer."""
    return ClipTokenizer()
