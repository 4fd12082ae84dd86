"""How often each pair of neighbours occurs in a corpus, kept up to date as pairs merge."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..engine.parts.spelling import Spelling
from ..records import Pair


class PairCounts:
    """Every distinct word's symbols, in one long row of slots with an empty slot between words.

    A joined symbol stays in its left part's slot. A merge visits only the places where its pair
    occurs, and changes only the counts of the pairs on either side.

    >>> counts = PairCounts({"aab": 2}, "ab", Spelling())
    >>> counts.merge(("a", "a")), counts.of
    ([('aa', 'b')], {('aa', 'b'): 2})
    """

    def __init__(
        self, words: Mapping[str, int], alphabet: Iterable[str], spelling: Spelling
    ) -> None:
        self.spelling = spelling
        self.ids = {symbol: id for id, symbol in enumerate(alphabet)}
        self.of: dict[Pair, int] = {}
        """The count of each pair. `aaa` has `a` + `a` twice."""
        self.pairs_with: Counter[int] = Counter()
        """How many pairs have each count."""
        self.tokens = 0
        self._words, self._symbols, self._word_at = words, [""], [""]
        for word, times in words.items():
            symbols = spelling.symbols(word)
            self._symbols += [*symbols, ""]
            self._word_at += [word] * (len(symbols) + 1)
            self.tokens += len(symbols) * times
        size = len(self._symbols)
        self._previous, self._following = list(range(-1, size)), list(range(1, size + 1))
        self._slots: defaultdict[Pair, list[int]] = defaultdict(list)
        self._changes: defaultdict[Pair, int] = defaultdict(int)
        for slot in range(1, size - 1):
            self._change(slot, words[self._word_at[slot]])
        self._settle()

    def merge(self, pair: Pair) -> list[Pair]:
        """Join `pair` everywhere, left to right. Return the pairs that this creates."""
        joined = "".join(pair)
        self.ids[joined] = len(self.ids)
        for left in self._slots.pop(pair):
            if self._pair_at(left) != pair:  # an earlier merge took one of the two
                continue
            before, right = self._previous[left], self._following[left]
            times, after = self._words[self._word_at[left]], self._following[right]
            for slot in (before, left, right):
                self._change(slot, -times)
            self._symbols[left], self._symbols[right] = joined, ""
            self._following[left], self._previous[after] = after, left
            for slot in (before, left):
                self._change(slot, times)
            self.tokens -= times
        return self._settle()

    def first_slot(self, pair: Pair) -> int:
        """Where `pair` first occurs. Words are in the order in which they first appeared."""
        slots = self._slots[pair]
        del slots[: next(at for at, slot in enumerate(slots) if self._pair_at(slot) == pair)]
        return slots[0]

    def first_word(self, pair: Pair) -> str:
        return self._word_at[self.first_slot(pair)]

    def _pair_at(self, slot: int) -> Pair:
        return self._symbols[slot], self._symbols[self._following[slot]]

    def _change(self, slot: int, times: int) -> None:
        left, right = pair = self._pair_at(slot)
        if left and right:
            self._changes[pair] += times
            if times > 0:
                self._slots[pair].append(slot)

    def _settle(self) -> list[Pair]:
        """Add the changes to the counts, and return the pairs that are new."""
        new = []
        for pair, change in self._changes.items():
            old = self.of.pop(pair, 0)
            self.pairs_with[old] -= bool(old)
            if count := old + change:
                self.of[pair] = count
                self.pairs_with[count] += 1
                if not old:
                    new.append(pair)
            else:
                self._slots.pop(pair, None)
        self._changes.clear()
        return new
