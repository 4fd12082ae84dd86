"""The look-up tables that follow from a list of rules. Each is built when it is first needed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from ..records import Pair
from ..stages.ids import END, FIRST_RULE_ID, START, vocabulary
from ..stages.pairs import Ranks
from .fast import Joins, joins_of
from .subset import Subset


class RuleIndex:
    """Tokenizers with different cutoffs can share one index, if no two rules make one piece."""

    def __init__(self, parts: Sequence[str]) -> None:
        """`parts` is left, right, left, right...: a tuple for each rule would slow start-up."""
        self.parts, self.size = parts, len(parts) // 2

    def pairs(self) -> Iterator[Pair]:
        parts = iter(self.parts)
        return zip(parts, parts, strict=True)

    @cached_property
    def ranks(self) -> dict[Pair, int]:
        return {pair: rank for rank, pair in enumerate(self.pairs())}

    @cached_property
    def vocab(self) -> dict[str, int]:
        return {piece: id for id, piece in enumerate(vocabulary(self.pairs()))}

    @cached_property
    def pieces(self) -> dict[int, str]:
        return {id: piece for piece, id in self.vocab.items()}

    @cached_property
    def joins(self) -> Joins | None:
        return joins_of(self.pairs(), self.vocab)

    def ranks_below(self, merges: int) -> Ranks:
        if merges == self.size:
            return self.ranks
        return Subset(self.ranks, lambda pair, rank: rank < merges)

    def vocab_below(self, merges: int) -> Mapping[str, int]:
        if merges == self.size:
            return self.vocab
        start = FIRST_RULE_ID + merges
        return Subset(self.vocab, lambda piece, id: id < start, {START: start, END: start + 1})

    def pieces_below(self, merges: int) -> Mapping[int, str]:
        if merges == self.size:
            return self.pieces
        start = FIRST_RULE_ID + merges
        return Subset(self.pieces, lambda id, piece: id < start, {start: START, start + 1: END})

    def joins_without(self, banned: Sequence[Pair]) -> Joins | None:
        if self.joins is None or not banned:
            return self.joins
        joins = list(self.joins)
        for left, right in filter(self.ranks.__contains__, banned):
            row = joins[self.vocab[left]] = dict(joins[self.vocab[left]])
            del row[self.vocab[right]]
        return joins
