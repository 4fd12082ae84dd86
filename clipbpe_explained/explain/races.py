"""Races for a symbol: two rules want it, and the one with the lower rank gets it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from ..records import Pair
from ..stages.merge import MergeStep


@dataclass(frozen=True)
class Race:
    """`loser` would have joined across a boundary, but `winner` took `contested` first."""

    winner: Pair
    winner_rank: int
    loser: Pair
    loser_rank: int
    contested: str
    tokens_if_banned: int | None
    """The word's tokens in a re-run without `winner`. None if the word was too long to re-run."""
    decisive: bool
    """Whether that re-run had fewer tokens, and no boundary here."""


def telling(race: Race | None) -> float:
    """A sort key that puts first the race whose winner costs the word most tokens."""
    return (race.tokens_if_banned or 0) if race and race.decisive else math.inf


def broken_pairs(
    symbols: Sequence[str], merges: Iterable[MergeStep]
) -> Iterator[tuple[MergeStep, int, Pair, str]]:
    """Replay `merges`, and yield each pair of neighbours that loses a symbol to one of them.

    With the pair come the merge, how many of `symbols` lie before the pair's middle, and the
    symbol that was lost.

    >>> from ..stages.merge import merge
    >>> *merges, _ = merge("cat", {("c", "a"): 1, ("a", "t"): 0})
    >>> [(step.pair, *rest) for step, *rest in broken_pairs("cat", merges)]
    [(('a', 't'), 1, ('c', 'a'), 'a')]
    """
    now, starts = list(symbols), list(range(len(symbols)))
    for step in merges:
        for at in step.places:
            for edge, lost in (at, now[at]), (at + 2, now[at + 1]):
                if 0 < edge < len(now):
                    yield step, starts[edge], (now[edge - 1], now[edge]), lost
        apply(step, now)
        for at in reversed(step.places):
            del starts[at + 1]


def apply(step: MergeStep, symbols: list[str]) -> None:
    """Change `symbols` from the step's `before` to its `after`, without copying a long word."""
    for at in reversed(step.places):
        symbols[at : at + 2] = ["".join(step.pair)]


def cuts(pieces: Sequence[str]) -> list[int]:
    """How many of a word's first symbols lie before each boundary between `pieces`.

    >>> cuts(["firec", "r", "acker</w>"])
    [5, 6]
    """
    return list(accumulate(map(len, pieces[:-1])))
