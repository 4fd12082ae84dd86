"""CLIP's tokenizer: its stages as parts, with a quick route beside each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, wraps
from typing import Any, Self

from ..errors import TooLongError
from ..io.disk import PathLike, as_path
from ..io.tensors import as_tensors
from ..limits import check_text
from ..records import Pair, Step
from ..stages.bytes import WORD_END, CharacterBytes, spell
from ..stages.clean import Changes, Cleaned, CleanStep, clean
from ..stages.frame import CONTEXT_LENGTH, PAD_ID, frame
from ..stages.helpers.spans import Tracked
from ..stages.ids import END, FIRST_RULE_ID, START, Token, assign_ids
from ..stages.split import PATTERN, Word
from .byte_pair import MergingTokenizer
from .fast import WordCache, chunk_cache, find_words, repaired
from .fast.queue import merged
from .mappings import ReadOnly
from .parts.cleaning import Cleaning
from .parts.framing import Framing
from .parts.merges import Merges
from .parts.spelling import ByteSpelling
from .parts.splitting import Splitting
from .table import CLIP_MERGES, MergeTable, check_rules, shipped_table


class ClipCleaning(Cleaning):
    """ftfy's repairs, entities, whitespace and case."""

    def steps(self, text: Tracked) -> Iterator[CleanStep]:
        for step in clean(text.text, start=text.spans[0][0]):
            if isinstance(step, Cleaned):
                text.text, text.spans = step.text, list(step.spans)
            else:
                yield step

    def apply(self, text: str, changes: Changes | None = None) -> str:
        return " ".join(repaired(text, changes).lower().split())

    def rules_out(self, data: bytes) -> str | None:
        if any(byte in b" \t\n\r\f" for byte in data):
            return "whitespace only ever separates words, and is never part of one"
        if any(byte < 0x20 or byte == 0x7F for byte in data):
            return "cleaning removes this control character, even when it is written as an entity"
        if data != data.lower():
            return "cleaning ends by turning every capital into lower case"
        return None


class ClipSplitting(Splitting):
    def __init__(self) -> None:
        super().__init__(PATTERN)

    def words(self, text: str, opens_text: bool = True) -> list[str]:
        return find_words(text)

    def rules_out(self, data: bytes, *, ends_word: bool) -> str | None:
        if any(byte in b"0123456789" for byte in data) and not (ends_word and len(data) == 1):
            return "the pattern makes each digit a word of its own, so a digit always ends its word"
        return None


class ClipMerges(Merges):
    """Merges with no vocabulary file: each id follows from the rank of a rule."""

    specials = ReadOnly({START: START, END: END})
    spelling = ByteSpelling(suffix=WORD_END)

    def __init__(self, table: MergeTable, cutoff: int) -> None:
        self.table, self.cutoff, self.real_cutoff = table, cutoff, cutoff

    @cached_property
    def vocab(self) -> Mapping[str, int]:  # type: ignore[override]
        return self.index.vocab_below(self.cutoff)

    def _symbols(self, word: str) -> tuple[str, ...]:
        return spell(word)  # no byte is missing

    def _without_missing(self, word: Word, characters: Iterable[CharacterBytes]) -> Iterator[Step]:
        return iter(characters)

    def tokens_of(self, word: Word, pieces: Sequence[str]) -> Iterator[Token]:
        for token in assign_ids(pieces, self.vocab, word.byte_spans, word=word.word):
            yield replace(token, hypothetical=True) if self.is_hypothetical(token.id) else token

    def is_hypothetical(self, id: int) -> bool:
        shared = FIRST_RULE_ID + min(self.cutoff, self.real_cutoff)
        return self.cutoff != self.real_cutoff and id >= shared


class ClipTokenizer(MergingTokenizer):
    """CLIP's tokenizer, or the same steps with the merge table at `path`.

    `merges` is how many of the table's rules to use: by default 48,894, as CLIP does.

    >>> ClipTokenizer().encode("A photo of a cat")
    [320, 1125, 539, 320, 2368]
    """

    cleaning = ClipCleaning()
    splitting = ClipSplitting()

    def __init__(self, path: PathLike | None = None, merges: int | None = None) -> None:
        table = shipped_table() if path is None else MergeTable.read(path)
        self.name = "CLIP" if path is None else as_path(path).name
        self.model = ClipMerges(table, min(len(table), CLIP_MERGES))
        if merges is not None:
            self.model = self.model.with_cutoff(merges)

    @classmethod
    def from_rules(cls, rules: Iterable[Pair], *, name: str = "custom") -> Self:
        """CLIP's steps with rules of your own, all of them in use."""
        tokenizer, table = cls.__new__(cls), MergeTable(check_rules(rules))
        tokenizer.name, tokenizer.model = name, ClipMerges(table, len(table))
        return tokenizer

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "model" not in state:  # a pickle of format 1
            model = ClipMerges(state.pop("table"), state.pop("real_merges"))
            model.cutoff, model.banned = state.pop("merges"), state.pop("banned", ())
            state["model"] = model
        vars(self).update(state)

    @cached_property
    def framing(self) -> Framing:  # type: ignore[override]
        return Framing([self.vocab[START]], [self.vocab[END]], CONTEXT_LENGTH, PAD_ID, pools=True)

    @cached_property
    def vocab(self) -> Mapping[str, int]:
        return self.model.vocab

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        return self.model.index.pieces_below(self.merges)

    @wraps(Merges.steps)  # so that the lessons show the function that does the work
    def word_steps(self, word: Word) -> Iterator[Step]:
        return self.model.steps(word)

    @cached_property
    def word_cache(self) -> WordCache:
        joins = self.model.index.joins_without(self.banned)
        whole_words = self.table.whole_words and not self.banned
        return chunk_cache(self.vocab, joins, whole_words=whole_words, slow=self.word_ids)

    def words_with_ids(self, text: str, changes: Changes) -> list[tuple[str, Sequence[int]]]:
        known, words = self.word_cache, find_words(repaired(check_text(text), changes).lower())
        return [(word, known.get(word) or known.learn(word)) for word in words]

    def encode(self, text: str, *, add_special_tokens: bool = False) -> list[int]:
        ids = self.word_cache.ids_of_all(repaired(check_text(text)).lower().split())
        return [*self.framing.before, *ids, *self.framing.after] if add_special_tokens else ids

    def split_word(self, word: str) -> list[str]:
        return merged(spell(check_text(word)), self.ranks)  # even if it spells a special token

    def ids(self, text: str) -> list[int]:
        return self.encode(text)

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
        rows, ends = [], {"start": self.vocab[START], "end": self.vocab[END]}
        for index, text in enumerate(texts):
            try:
                (framed,) = frame(self.encode(text), context_length, truncate, **ends)
            except TooLongError as error:
                raise TooLongError(f"Text {index}, {text[:30]!r}...: {error}") from None
            rows.append(list(framed.row))
        tensors = as_tensors(rows, return_tensors, dtype="int32")
        return tensors.reshape(len(rows), context_length) if return_tensors else rows


@cache
def default_tokenizer() -> ClipTokenizer:
    """Real CLIP, loaded once: what every function uses when it is given no tokenizer."""
    return ClipTokenizer()
