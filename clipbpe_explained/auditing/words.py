"""Counting the words of a corpus, and their scripts, in a bounded amount of memory."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..captions.source import Caption
from ..engine.composed import ComposedTokenizer
from ..errors import Error
from ..explain.why import why_of
from ..traces.trace import Trace
from ..wording import shorten
from ..writing_systems import scripts_of
from .report import CostlyWord, ScriptCost

ROOM = 5_000_000
"""In characters, where each different word counts for 25 more than it has."""
LONGEST_WORD = 200

WordIds = tuple[str, Sequence[int]]
Key = tuple[str, int]
"""A word, and how many tokens it takes."""


@dataclass(slots=True)
class _Seen:
    file: str
    line: int
    key: str
    count: int = 0
    settled: int = 0
    """How much of `count` has been added to the word's script."""


class WordTally:
    """When it is full it forgets the words that have cost least. The scripts stay exact."""

    def __init__(self) -> None:
        self.forgot = False
        self._words: dict[Key, _Seen] = {}
        self._used = 0
        self._characters: Counter[str] = Counter()
        self._tokens: Counter[str] = Counter()
        self._first: dict[str, _Seen] = {}

    def add(self, words: Iterable[WordIds], where: Caption) -> None:
        for word, ids in words:
            key = word, len(ids)
            if (seen := self._words.get(key)) is None:
                if self._used > ROOM:
                    self._make_room()
                seen = self._words[key] = _Seen(where.file, where.line, where.key)
                self._used += len(word) + 25
            seen.count += 1

    def _make_room(self) -> None:
        self._settle()
        split = self._costliest(len(self._words))
        self._words, self._used = {}, 0
        for key, seen in split:
            if self._used + len(key[0]) > ROOM // 4:
                self.forgot = True
            else:
                self._words[key] = seen
                self._used += len(key[0]) + 25

    def _settle(self) -> None:
        for (word, tokens), seen in self._words.items():
            script, fresh = scripts_of(word), seen.count - seen.settled
            self._characters[script] += fresh * len(word.lstrip(" ▁") or word)
            self._tokens[script] += fresh * tokens
            self._first.setdefault(script, seen)
            seen.settled = seen.count

    def _costliest(self, most: int) -> list[tuple[Key, _Seen]]:
        split = [(key, seen) for key, seen in self._words.items() if key[1] > 1]
        return heapq.nlargest(most, split, key=lambda item: (item[0][1] - 1) * item[1].count)

    def scripts(self) -> Iterator[ScriptCost]:
        self._settle()
        for script, tokens in self._tokens.most_common():
            first, size = self._first[script], self._characters[script]
            rate = round(tokens / size, 3)
            yield ScriptCost(first.file, first.line, script, size, tokens, rate, key=first.key)

    def costly(self, most: int, tokenizer: ComposedTokenizer) -> Iterator[CostlyWord]:
        for (word, tokens), seen in self._costliest(most):
            shown, explained = shorten(word, LONGEST_WORD), _explain(word, tokens, tokenizer)
            yield CostlyWord(
                seen.file, seen.line, shown, seen.count, tokens, *explained, key=seen.key
            )


def _explain(word: str, tokens: int, tokenizer: ComposedTokenizer) -> tuple[tuple[str, ...], str]:
    if len(word) > LONGEST_WORD:
        return (), "It is too long to explain here."
    with suppress(Error):
        traced = Trace.run(word, tokenizer)
        if len(traced.tokens) == tokens and traced.own_ids is None:
            summary = why_of(traced, tokenizer).summary
            return tuple(token.piece for token in traced.tokens), summary
    return (), "Alone it is tokenized differently. Ask `why` about the whole text."
