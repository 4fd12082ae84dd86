"""CLIP's tokenizer, assembled from the stages."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Self

from ..disk import PathLike, as_path
from ..errors import InputError, TooLongError
from ..limits import check_count, check_text
from ..records import Pair, Step
from ..stages.bytes import WORD_END
from ..stages.clean import Cleaned, clean
from ..stages.frame import CONTEXT_LENGTH, frame
from ..stages.ids import END, FIRST_RULE_ID, START, vocabulary
from ..stages.split import Word, split
from ..tensors import as_tensors
from .byte_pair import BytePairTokenizer
from .fast import clip_words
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
        rules = table.first(self.merges)
        self.ranks = {pair: rank for rank, pair in enumerate(rules)}
        self.vocab = {piece: id for id, piece in enumerate(vocabulary(rules))}
        self.__dict__.pop("pieces", None)

    def with_merges(self, merges: int) -> Self:
        other = copy.copy(self)
        other._adopt(self.table, self.real_merges, merges)
        return other.without(*self.banned) if self.banned else other

    def encode(self, text: str) -> list[int]:
        ids: list[int] = []
        for word in clip_words(check_text(text)):
            pieces = [word] if word in (START, END) else self.split_word(word)
            ids += [self.vocab[piece] for piece in pieces]
        return ids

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

    @property
    def what_if(self) -> str:
        cutoff = f"with {self.merges:,} rules instead of {self.real_merges:,}"
        return ", ".join(
            filter(None, [cutoff * (self.merges != self.real_merges), super().what_if])
        )


@cache
def default_tokenizer() -> ClipTokenizer:
    """Real CLIP, loaded once: what every function uses when it is given no tokenizer."""
    return ClipTokenizer()
