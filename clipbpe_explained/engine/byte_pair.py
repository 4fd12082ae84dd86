"""The members that BPE tokenizers share, and a base for writing one by hand."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, Self

from ..records import Pair
from ..stages.ids import Token
from ..stages.pairs import Ranks
from ..stages.split import Word
from .composed import ComposedTokenizer, RecordsOnly
from .parts.merges import Merges
from .parts.spelling import ByteSpelling
from .table import MergeTable


class MergingTokenizer(ComposedTokenizer):
    """A tokenizer whose model is `Merges`, with that model's facts under their usual names."""

    model: Merges

    table = property(lambda self: self.model.table)
    ranks = property(lambda self: self.model.ranks)
    merges = property(lambda self: self.model.cutoff)
    real_merges = property(lambda self: self.model.real_cutoff)
    banned = property(lambda self: self.model.banned)
    suffix = property(lambda self: self.spelling.suffix)

    def taken_whole(self, word: Word) -> bool:
        """Whether `word` is looked up as it stands, without merging."""
        return bool(self.added.token_of(word)) or self.model.taken_whole(word)

    def tokens_of(self, word: Word, symbols: Sequence[str]) -> Iterator[Token]:
        """The tokens for a word's final symbols."""
        return self.model.tokens_of(word, symbols)


class BytePairTokenizer(RecordsOnly):
    """Byte-level BPE for a subclass that sets these attributes and writes its own `split_steps`,
    `encode` and `with_merges`. It is usually simpler to give `ComposedTokenizer` some parts."""

    table: MergeTable
    merges: int
    real_merges: int
    ranks: Ranks
    suffix = ""
    banned: tuple[Pair, ...] = ()

    def __init__(self) -> None:
        """The subclass sets the attributes."""

    @property
    def model(self) -> Merges:  # type: ignore[override]
        model = Merges(self.vocab, self.table, ByteSpelling(suffix=self.suffix))
        model.cutoff, model.real_cutoff = self.merges, self.real_merges
        model.ranks, model.banned = self.ranks, self.banned
        model.taken_whole = self.taken_whole  # type: ignore[method-assign]
        return model

    def with_model(self, model: Any) -> Self:
        other = copy.copy(self)
        other.merges, other.ranks, other.banned = model.cutoff, model.ranks, model.banned
        return other

    def taken_whole(self, word: Word) -> bool:
        return False

    def tokens_of(self, word: Word, symbols: Sequence[str]) -> Iterator[Token]:
        return self.model.tokens_of(word, symbols)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"vocab": self.vocab}
