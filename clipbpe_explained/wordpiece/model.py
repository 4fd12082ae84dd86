"""Longest match as a model, which the pipeline's tokenizer and BERT's share."""

from collections.abc import Iterator, Mapping

from ..engine.parts.model import Model
from ..engine.parts.spelling import Spelling
from ..records import Step
from ..stages.bytes import any_bytes
from ..stages.helpers.spans import cover
from ..stages.ids import Origin, Token
from ..stages.split import Word
from .match import MatchStep, MatchStop, Outcome, Restart, match


class LongestMatch(Model):
    """`limit` is the most characters that a word may have. With `restart`, the rest of a word
    that cannot be continued is tried as a new word."""

    unknown: str

    def __init__(
        self,
        vocab: Mapping[str, int],
        spelling: Spelling,
        unknown: str,
        limit: int,
        *,
        restart: bool,
    ) -> None:
        super().__init__(vocab, spelling)
        self.unknown, self.limit, self.restart = unknown, limit, restart
        self._longest = max(map(len, vocab), default=0)

    def steps(self, word: Word) -> Iterator[Step]:
        """One word's records: each search, how matching ended, and the tokens."""
        steps = [*self._match(word.text, word.word)]
        yield from steps
        if any(isinstance(step, MatchStop) and step.unknown for step in steps):
            id, data = self._unknown_id(), any_bytes(word.text)
            yield Token(word.word, id, self.unknown, data, word.span, Origin.UNKNOWN)
            return
        for step in steps:
            if isinstance(step, MatchStep) and (piece := step.piece):
                data = any_bytes(word.text[step.start : step.end])
                span = cover(word.spans[step.start : step.end])
                yield Token(word.word, self.vocab[piece], piece, data, span, Origin.LISTED)

    def _unknown_id(self) -> int:
        return self.vocab[self.unknown]

    def added_steps(self, word: Word, piece: str) -> Iterator[Step]:
        yield MatchStop(word.word, word.text, Outcome.SPECIAL, (piece,), len(word.text), self.limit)

    def split(self, word: str) -> list[str]:
        if word in self.vocab and len(word) <= self.limit:
            return [word]
        if not self.restart:
            return self._without_records(word)
        *_, stop = self._match(word)
        assert isinstance(stop, MatchStop)
        return [self.unknown] if stop.unknown else list(stop.pieces)

    def _without_records(self, word: str) -> list[str]:
        if len(word) > self.limit:
            return [self.unknown]
        pieces, marker = [], ""
        while word:
            for end in range(min(len(word), self._longest), 0, -1):
                if marker + word[:end] in self.vocab:
                    break
            else:
                return [self.unknown]
            pieces.append(marker + word[:end])
            word, marker = word[end:], self.spelling.prefix
        return pieces

    def _match(self, text: str, word: int = 0) -> Iterator[MatchStep | Restart | MatchStop]:
        return match(
            text,
            self.vocab,
            restart=self.restart,
            marker=self.spelling.prefix,
            limit=self.limit,
            longest=self._longest,
            word=word,
        )
