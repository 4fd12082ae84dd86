"""Merging a short word, for which it is quickest to keep each pair's rank in a list and rescan it.

Both ways merge one place at a time: the lowest rank first and, among equals, the leftmost.
`offers` holds the rank of each two neighbours, from left to right.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from ...stages.pairs import Ranks

Joins = list[dict[int, int]]
"""Rules as numbers: `joins[left][right]` is the rank of that pair. The last row is empty."""

_NO_RULE = 2**30 - 1


def merge_numbers(symbols: list[int], joins: Joins, made: Sequence[int]) -> list[int]:
    """Merge a word in place. `made[rank]` is what a rule makes; higher ranks are not in use.

    >>> merge_numbers([0, 1, 1], [{1: 0}, {}, {}], made=[2])
    [2, 1]
    """
    symbols.append(-1)  # an edge that joins nothing, so that neither end of the word needs a test
    offers, row, cutoff = [], joins[-1], len(made)
    for symbol in symbols:
        offers.append(row.get(symbol, _NO_RULE))
        row = joins[symbol]
    while (best := min(offers)) < cutoff:
        at = offers.index(best)
        del symbols[at], offers[at]
        symbols[at - 1] = joined = made[best]
        offers[at - 1] = joins[symbols[at - 2]].get(joined, _NO_RULE)
        offers[at] = joins[joined].get(symbols[at], _NO_RULE)
    symbols.pop()
    return symbols


class PairScanner:
    """For a table of pairs, no two of one rank. It works on numbers, which are quick to look up.

    >>> vocab = {"a": 5, "b": 6, "ab": 7, "aba": 8}
    >>> PairScanner({("ab", "a"): 0, ("a", "b"): 1}, vocab).ids("abab")
    [8, 6]
    """

    def __init__(self, ranks: Ranks, vocab: Mapping[str, int], prefix: str = "") -> None:
        self.numbers = {piece: number for number, piece in enumerate(vocab)}
        self.id_of = [*vocab.values()]
        no_rules: dict[int, int] = {}
        self.joins = [no_rules] * (len(vocab) + 1)
        self.made = [0] * (max(ranks.values(), default=0) + 1)
        for (left, right), rank in ranks.items():
            first = self.numbers[left]
            if self.joins[first] is no_rules:
                self.joins[first] = {}
            self.joins[first][self.numbers[right]] = rank
            self.made[rank] = self.numbers[left + right.removeprefix(prefix)]

    def ids(self, word: Sequence[str]) -> list[int]:
        """The ids of a word's symbols after merging. A symbol that has none is a `KeyError`."""
        numbers, id_of = self.numbers, self.id_of
        symbols = merge_numbers([numbers[symbol] for symbol in word], self.joins, self.made)
        return [id_of[number] for number in symbols]


class PieceScanner:
    """For ranked entries, where any two neighbours that make an entry may merge.

    >>> PieceScanner({"aba": 0, "ab": 1}, {"a": 5, "b": 6, "ab": 7, "aba": 8}).ids("abab")
    [8, 6]
    """

    def __init__(self, ranks: Mapping[str, int], vocab: Mapping[str, int]) -> None:
        self.ranks, self.vocab = ranks, vocab

    def ids(self, word: Sequence[str]) -> list[int]:
        """The ids of a word's symbols after merging."""
        symbols, rank_of = [*word], self.ranks.get
        offers = [rank_of(left + right, _NO_RULE) for left, right in pairwise(symbols)]
        while offers and (best := min(offers)) < _NO_RULE:
            at = offers.index(best)
            del offers[at]
            symbols[at] = joined = symbols[at] + symbols.pop(at + 1)
            if at > 0:
                offers[at - 1] = rank_of(symbols[at - 1] + joined, _NO_RULE)
            if at < len(offers):
                offers[at] = rank_of(joined + symbols[at + 1], _NO_RULE)
        return [*map(self.vocab.__getitem__, symbols)]
