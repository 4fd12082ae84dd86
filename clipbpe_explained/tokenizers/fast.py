"""The quick route to the same ids that the stages give. Property tests hold the two equal."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from ..records import Pair
from ..stages.clean import collapse_whitespace, repair_and_unescape
from ..stages.pairs import Ranks
from ..stages.split import PATTERN


def clip_words(text: str) -> list[str]:
    """Clean and split `text` as CLIP does, without records or spans."""
    cleaned = collapse_whitespace(repair_and_unescape(text)).lower()
    return [match.group() for match in PATTERN.finditer(cleaned)]


def merged(symbols: Sequence[str], ranks: Ranks) -> list[str]:
    """A word's symbols when merging has finished.

    >>> merged("cat", {("c", "a"): 1, ("a", "t"): 0})
    ['c', 'at']
    """
    slots = list(symbols)
    for _ in merge_in_place(slots, ranks):
        pass
    return [symbol for symbol in slots if symbol]


def merge_in_place(slots: list[str], ranks: Ranks) -> Iterator[tuple[Pair, list[int]]]:
    """Merge a word without rescanning it. Yield each rule applied, and the slots it emptied.

    A joined symbol stays in its left part's slot. Pairs wait in a queue by rank, and a merge
    adds only the two pairs that it creates.
    """
    size = len(slots)
    previous, following = list(range(-1, size)), list(range(1, size + 1))
    waiting: dict[Pair, list[int]] = {}
    queue: list[tuple[int, Pair]] = []

    def offer(left: int, right: int) -> None:
        if left >= 0 and right < size and (pair := (slots[left], slots[right])) in ranks:
            if pair not in waiting:
                heappush(queue, (ranks[pair], pair))
            waiting.setdefault(pair, []).append(left)

    for slot in range(size - 1):
        offer(slot, slot + 1)
    while queue:
        _, pair = heappop(queue)
        emptied = []
        for left in sorted(waiting.pop(pair)):
            right = following[left]
            if right < size and (slots[left], slots[right]) == pair:  # no earlier merge took a part
                slots[left], slots[right] = pair[0] + pair[1], ""
                following[left], previous[following[right]] = following[right], left
                offer(previous[left], left)
                offer(left, following[left])
                emptied.append(right)
        if emptied:
            yield pair, emptied
