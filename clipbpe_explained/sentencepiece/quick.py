"""Unigram's search without records. Tests hold it equal to `lattice.py`."""

import math
from collections.abc import Mapping

from ..stages.bytes import utf8

SAFE_LEAD = 0.25
"""A path is given up once it must lose by this much, which is more than rounding can undo."""


class QuickSearch:
    """Most words are pieces themselves, and most other paths soon fall behind that piece.

    >>> scores = {"h": -3.0, "u": -3.0, "g": -3.0, "ug": -5.875}
    >>> QuickSearch(scores, -20.0).best_path("hug", scores)
    (['h', 'ug'], -8.875, 0.125)
    """

    def __init__(self, scores: Mapping[str, float], unknown_score: float) -> None:
        self.unknown_score = unknown_score
        self.best: dict[str, float] = {}
        """For each character, the most that a path which goes on with it can add."""
        self.longest: dict[str, int] = {}
        """For each character, the length of the longest piece that starts with it."""
        for piece, score in scores.items():
            first = piece[0]
            if score > self.best.get(first, unknown_score):
                self.best[first] = score
            if len(piece) > self.longest.get(first, 1):
                self.longest[first] = len(piece)
        if max(self.best.values(), default=0.0) > 0:  # then any path may yet catch up
            self.best = {}
            self.best_otherwise = math.inf
        else:
            self.best_otherwise = unknown_score

    def best_path(self, word: str, scores: Mapping[str, float]) -> tuple[list[str], float, float]:
        """The best split, its score, and the narrowest win on the way. Rounding is ignored.

        `scores` are those that this was made with, or some of them.
        """
        if not word.isascii():
            utf8(word)
        size = len(word)
        score_of, best_of, best_otherwise = scores.get, self.best.get, self.best_otherwise
        totals, starts, gap = [0.0] + [-math.inf] * size, [0] * (size + 1), SAFE_LEAD
        for start, character in enumerate(word):
            so_far = totals[start]
            if so_far + best_of(character, best_otherwise) + SAFE_LEAD < totals[size]:
                continue
            end, last = start + 1, start + self.longest.get(character, 1)
            if last > size:
                last = size
            score: float | None = score_of(character, self.unknown_score)
            while True:
                if score is not None:
                    lead = so_far + score - totals[end]
                    if lead > -gap:
                        if lead > 0.0:
                            totals[end], starts[end] = so_far + score, start
                        if lead < gap:
                            gap = abs(lead)
                if end == last:
                    break
                end += 1
                score = score_of(word[start:end])

        path, end = [], size
        while end:
            path.append(word[starts[end] : end])
            end = starts[end]
        path.reverse()
        return path, totals[size], gap
