"""Hugging Face's order of merging, for the odd tables on which it differs from CLIP's.

CLIP applies a rule in every place before it looks again. Hugging Face looks again after each
place. That matters only if a merge can create a pair that outranks the rule being applied.
"""

from collections.abc import Sequence
from heapq import heappop, heappush

from ..records import Pair
from ..stages.pairs import Ranks


def out_of_order(rules: Sequence[Pair]) -> bool:
    """Whether some rule comes before one that makes a part of it. A trainer never does that.

    >>> out_of_order([("ab", "a"), ("a", "b")])
    True
    """
    made_at = {left + right: rank for rank, (left, right) in enumerate(rules)}
    return any(made_at.get(part, -1) > rank for rank, pair in enumerate(rules) for part in pair)


def merged_one_place_at_a_time(symbols: Sequence[str], ranks: Ranks) -> list[str]:
    """A word's symbols when merging has finished.

    >>> merged_one_place_at_a_time("abab", {("ab", "a"): 0, ("a", "b"): 1})
    ['aba', 'b']
    """
    slots = ["", *symbols, ""]
    previous, following = list(range(-1, len(slots))), list(range(1, len(slots) + 1))
    queue: list[tuple[int, int, int, Pair]] = []

    def offer(left: int, right: int) -> None:
        if (pair := (slots[left], slots[right])) in ranks:
            heappush(queue, (ranks[pair], left, right, pair))

    for slot in range(1, len(symbols)):
        offer(slot, slot + 1)
    while queue:
        _, left, right, pair = heappop(queue)
        if (slots[left], slots[right]) == pair:
            slots[left], slots[right] = "".join(pair), ""
            following[left], previous[following[right]] = following[right], left
            offer(previous[left], left)
            offer(left, following[left])
    return [symbol for symbol in slots if symbol]
