"""Merging a word from a queue of pairs, in time that grows in step with its length.

CLIP applies a rule in every place before it looks again. Hugging Face, SentencePiece and tiktoken
look again after each place (`one_place`). That matters only if two rules share a rank, or a merge
can create a pair that outranks the rule being applied.
"""

from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush

from ...records import Pair
from ...stages.pairs import Ranks

WINDOW = 4096
"""The most symbols that are merged at a time."""


def merged(
    symbols: Sequence[str], ranks: Ranks, *, one_place: bool = False, prefix: str = ""
) -> list[str]:
    """A word's symbols when merging has finished. A right part loses its `prefix` in a merge.

    >>> merged("cat", {("c", "a"): 1, ("a", "t"): 0})
    ['c', 'at']
    >>> merged("abab", {("ab", "a"): 0, ("a", "b"): 1}, one_place=True)
    ['aba', 'b']
    """

    def slots_of(part: Sequence[str]) -> list[str]:
        slots = list(part)
        for _ in merge_in_place(slots, ranks, one_place=one_place, prefix=prefix):
            pass
        return slots

    if len(symbols) > WINDOW and (pieces := _by_windows(symbols, slots_of)):
        return pieces
    return [symbol for symbol in slots_of(symbols) if symbol]


def _by_windows(
    symbols: Sequence[str], slots_of: Callable[[Sequence[str]], list[str]]
) -> list[str] | None:
    """Merge a huge word a window at a time, to save memory. None if that would be inexact.

    Pieces are a word's true pieces if each two neighbours also come out so when merged alone. So
    each window starts with a piece from well inside the last one, and has to make it again.
    """
    pieces: list[str] = []
    one_copy: dict[str, str] = {}
    start, shared = 0, ""
    while True:
        slots = slots_of(symbols[start : start + WINDOW])
        if shared and slots[0] != shared:
            return None
        is_last = start + WINDOW >= len(symbols)
        end = len(slots)
        if not is_last:
            end = next(at for at in range(WINDOW * 15 // 16, -1, -1) if slots[at])
        pieces += [one_copy.setdefault(piece, piece) for piece in slots[:end] if piece]
        if is_last:
            return pieces
        if end == 0:
            return None
        start, shared = start + end, slots[end]


def merge_in_place(
    slots: list[str], ranks: Ranks, *, one_place: bool = False, prefix: str = ""
) -> Iterator[tuple[Pair, list[int]]]:
    """Merge a word without rescanning it. Yield each rule applied, and the slots it emptied.

    A joined symbol stays in its left part's slot. Pairs wait in a queue, by rank and then from
    left to right, and a merge adds only the two pairs that it creates.

    >>> slots = list("aaaa")
    >>> [*merge_in_place(slots, {("a", "a"): 0, ("aa", "a"): 0}, one_place=True)], slots
    ([(('a', 'a'), [1]), (('aa', 'a'), [2])], ['aaa', '', '', 'a'])
    """
    size = len(slots)
    previous, following = list(range(-1, size)), list(range(1, size + 1))
    queue: list[tuple[int, int, Pair]] = []

    def offer(left: int, right: int) -> None:
        if left >= 0 and right < size:
            pair = slots[left], slots[right]
            if (rank := ranks.get(pair)) is not None:
                heappush(queue, (rank, left, pair))

    for slot in range(size - 1):
        offer(slot, slot + 1)
    while queue:
        _, first, pair = heappop(queue)
        places, emptied = [first], []
        while not one_place and queue and queue[0][2] == pair:
            places.append(heappop(queue)[1])
        for left in places:
            right = following[left]
            if right < size and (slots[left], slots[right]) == pair:  # no earlier merge took a part
                slots[left], slots[right] = pair[0] + pair[1].removeprefix(prefix), ""
                following[left], previous[following[right]] = following[right], left
                offer(previous[left], left)
                offer(left, following[left])
                emptied.append(right)
        if emptied:
            yield pair, emptied


def out_of_order(rules: Sequence[Pair]) -> bool:
    """Whether some rule comes before one that makes a part of it. A trainer never does that.

    >>> out_of_order([("ab", "a"), ("a", "b")])
    True
    """
    made_at = {left + right: rank for rank, (left, right) in enumerate(rules)}
    return any(made_at.get(part, -1) > rank for rank, pair in enumerate(rules) for part in pair)
