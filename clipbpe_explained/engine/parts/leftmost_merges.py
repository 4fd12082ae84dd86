"""BPE that merges one place at a time, as SentencePiece and tiktoken do.

Neither has a table of pairs. Any two neighbours may merge if together they are an entry of the
vocabulary, and the pair's rank is that entry's.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ...records import Pair
from ...stages.merge import MergeStep, MergeStop, stopped
from ...stages.pairs import Ranks, find_candidates
from ..mappings import Sparse
from ..table import MergeTable


def merge_one_by_one(
    symbols: Sequence[str], ranks: Ranks, *, word: int = 0, prefix: str = ""
) -> Iterator[MergeStep | MergeStop]:
    """The `merge` stage, but only the leftmost of the best pairs is joined before looking again.

    The right symbol loses its `prefix`, such as `##`, when it is joined.

    >>> *merges, stop = merge_one_by_one("aaaa", PieceRanks({"a": 0, "aa": 2, "aaa": 1}))
    >>> stop.symbols
    ('aaa', 'a')
    """
    before = tuple(symbols)
    while candidates := find_candidates(before, ranks, word=word):
        winner = min(candidates, key=lambda found: ranks[found.pair])
        pair, at = winner.pair, winner.position
        after = (*before[:at], pair[0] + pair[1].removeprefix(prefix), *before[at + 2 :])
        yield MergeStep(word, pair, ranks[pair], (at,), before, after, candidates, prefix=prefix)
        before = after
    yield stopped(before, word=word)


class PieceRanks(Sparse[Pair, int]):
    """For each two entries that join into a third, the rank of the third.

    >>> dict(PieceRanks({"a": 0, "aa": 1, "aaa": 2}))
    {('a', 'a'): 1, ('a', 'aa'): 2, ('aa', 'a'): 2}
    """

    def __init__(self, of_piece: Mapping[str, int]) -> None:
        self.of_piece = of_piece

    def get(self, pair: Any, default: Any = None) -> Any:
        left, right = pair
        rank = self.of_piece.get(left + right)
        if rank is not None and left in self.of_piece and right in self.of_piece:
            return rank
        return default

    @cached_property
    def listed(self) -> dict[Pair, int]:
        ranks = self.of_piece
        return {
            (piece[:at], piece[at:]): ranks[piece]
            for piece in sorted(ranks, key=ranks.__getitem__)
            for at in range(1, len(piece))
            if piece[:at] in ranks and piece[at:] in ranks
        }

    def items(self) -> Any:
        return self.listed.items()

    def __iter__(self) -> Iterator[Pair]:
        return iter(self.listed)

    def __len__(self) -> int:
        return len(self.listed)


class PieceTable(MergeTable):
    """The rules that ranked entries imply. Its length is one more than the highest rank."""

    def __init__(self, of_piece: Mapping[str, int]) -> None:
        super().__init__(())
        self.of_piece, self._size = of_piece, max(of_piece.values(), default=-1) + 1

    @cached_property
    def ranks(self) -> PieceRanks:  # type: ignore[override]
        return PieceRanks(self.of_piece)

    def first(self, count: int) -> Sequence[Pair]:
        return [pair for pair, rank in self.ranks.items() if rank < count]

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return type(self), (self.of_piece,)
