"""What to do when two pairs have the same count. Trainers differ, and so do their vocabularies."""

from collections.abc import Callable
from enum import StrEnum

from ..errors import InputError
from ..records import Pair
from ..stages.bytes import ALPHABET
from .counts import PairCounts

_MIRROR = dict(zip(map(ord, ALPHABET.values()), reversed(ALPHABET.values()), strict=True))


class Ties(StrEnum):
    """Which of the most frequent pairs wins."""

    GREATEST = "greatest"
    """The one that sorts last, by code point: subword-nmt's rule."""
    SMALLEST_ID = "smallest_id"
    """The one whose symbols have the smallest ids: Hugging Face's rule."""
    FIRST_SEEN = "first_seen"
    """The one that comes first in the corpus: the rule of minbpe and of tiktoken's example."""

    @classmethod
    def named(cls, name: str) -> "Ties":
        if name not in list(cls):
            raise InputError(f"No tie rule is called {name!r}. Choose from: {', '.join(cls)}.")
        return cls(name)


def tie_key(ties: Ties, counts: PairCounts) -> Callable[[Pair], object]:
    """A sort key that puts the winner of a tie first."""
    match ties:
        case Ties.GREATEST:
            return lambda pair: (_backwards(pair[0]), _backwards(pair[1]))
        case Ties.SMALLEST_ID:
            return lambda pair: (counts.ids[pair[0]], counts.ids[pair[1]])
        case Ties.FIRST_SEEN:
            return counts.first_slot


def _backwards(symbol: str) -> str:
    """A key that sorts symbols from last to first.

    >>> sorted(["a", "ab", "b"], key=_backwards)
    ['b', 'ab', 'a']
    """
    return symbol.translate(_MIRROR) + "\uffff"
