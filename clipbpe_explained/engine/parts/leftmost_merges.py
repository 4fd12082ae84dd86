"""BPE that merges one place at a time, as SentencePiece and tiktoken do.

Neither has a table of pairs. Any two neighbours may merge if together they are an entry of the
vocabulary, and the pair's rank is that entry's.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from ...errors import InputError
from ...records import Pair, Step
from ...stages.merge import MergeStep, MergeStop, stopped
from ...stages.pairs import Ranks, find_candidates, find_pairs
from ...stages.split import Word
from ..fast import SHORT_WORD
from ..fast.scanning import PairScanner, PieceScanner
from ..long_words import LONG_WORD, History
from ..mappings import Without
from ..table import MergeTable
from .merges import Merges
from .model import Model
from .spelling import Spelling


def merge_one_by_one(
    symbols: Sequence[str], ranks: Ranks, *, word: int = 0
) -> Iterator[MergeStep | MergeStop]:
    """The `merge` stage, but only the leftmost of the best pairs is joined before looking again.

    >>> *merges, stop = merge_one_by_one("aaaa", PieceRanks({"a": 0, "aa": 2, "aaa": 1}))
    >>> stop.symbols
    ('aaa', 'a')
    """
    if len(symbols) > LONG_WORD:
        yield from History(symbols, ranks, word, leftmost=True).steps()
        return
    before = tuple(symbols)
    while candidates := find_candidates(before, ranks, word=word):
        winner = min(candidates, key=lambda found: ranks[found.pair])
        pair, at = winner.pair, winner.position
        after = (*before[:at], "".join(pair), *before[at + 2 :])
        yield MergeStep(word, pair, ranks[pair], (at,), before, after, candidates)
        before = after
    yield stopped(before, word=word)


class PieceRanks(Mapping[Pair, int]):
    """For each two entries that join into a third, the rank of the third.

    >>> dict(PieceRanks({"a": 0, "aa": 1, "aaa": 2}))
    {('a', 'a'): 1, ('a', 'aa'): 2, ('aa', 'a'): 2}
    """

    def __init__(self, of_piece: Mapping[str, int]) -> None:
        self.of_piece = of_piece

    def __contains__(self, pair: Any) -> bool:
        left, right = pair
        return left + right in self.of_piece and left in self.of_piece and right in self.of_piece

    def __getitem__(self, pair: Pair) -> int:
        if pair not in self:
            raise KeyError(pair)
        return self.of_piece[pair[0] + pair[1]]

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


class LeftmostMerges(Merges):
    """Merges from a `PieceTable`, or from the list of pairs that Hugging Face makes of one."""

    one_place = True

    def __init__(self, vocab: Mapping[str, int], table: MergeTable, spelling: Spelling) -> None:
        super().__init__(vocab, table, spelling)
        self.by_piece = isinstance(table, PieceTable)

    @cached_property
    def ranks(self) -> Ranks:
        ranks = self.table.ranks if self.by_piece else self.index.ranks_below(self.cutoff)
        return Without(ranks, self.banned) if self.banned else ranks

    def steps(self, word: Word) -> Iterator[Step]:
        if self.taken_whole(word):
            yield from super().steps(word)
            return
        symbols = self._symbols(word.text)
        yield from self.character_steps(word)
        yield from self._labelled(find_pairs(symbols, self.ranks, word=word.word))
        for step in self._labelled(merge_one_by_one(symbols, self.ranks, word=word.word)):
            yield step
            if isinstance(step, MergeStop):
                yield from self.tokens_of(word, step.symbols)

    def character_steps(self, word: Word) -> Iterator[Step]:
        """The records that turn a word's characters into its first symbols."""
        return self.spelling.map_bytes(word)

    def symbols_of(self, piece: str) -> tuple[str, ...]:
        """The symbols from which merging would have to build `piece`."""
        return tuple(piece)

    def merge_steps(self, symbols: Sequence[str]) -> Iterator[MergeStep | MergeStop]:
        return merge_one_by_one(symbols, self.ranks)

    @cached_property
    def scanner(self) -> PairScanner | PieceScanner | None:
        if isinstance(self.table, PieceTable) and not self.banned:
            return PieceScanner(self.table.of_piece, self.vocab)
        return super().scanner

    def ids(self, word: str) -> list[int]:
        if self.whole_words_first and (whole := self._whole_piece(word)) in self.vocab:
            return [self.vocab[whole]]
        if self.scanner is None or len(word) > SHORT_WORD:
            return Model.ids(self, word)
        return self.scanner.ids(self._symbols(word))

    def with_cutoff(self, merges: int) -> Self:
        if self.by_piece and merges != self.cutoff:
            raise InputError(
                "This tokenizer ranks the entries of its vocabulary, and has no table of rules to "
                "cut short. Ban a merge instead, with `without`."
            )
        return super().with_cutoff(merges)
