"""The order of every tokenizer's records: find the words, take each in turn, then go back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from ..limits import MAX_TRACE_CHARACTERS, check_text, check_traceable_word
from ..records import Step
from ..stages.ids import Token
from ..stages.split import Word


class WordByWord(ABC):
    """A subclass supplies each part's records; this puts them in order."""

    @abstractmethod
    def split_steps(self, text: str) -> Iterator[Step]:
        """The records of cleaning and splitting."""

    @abstractmethod
    def word_steps(self, word: Word) -> Iterator[Step]:
        """One word's records, ending in its tokens."""

    def frame_steps(self, ids: Sequence[int]) -> Iterator[Step]:
        """The records of framing, for a model that has a fixed row."""
        return iter(())

    @abstractmethod
    def decode_steps(self, ids: Iterable[int]) -> Iterator[Step]:
        """Lazily, the records of decoding."""

    def steps(self, text: str) -> Iterator[Step]:
        """Lazily, every record: cleaning, splitting, each word in turn, framing, decoding."""
        return self._steps(text) if check_text(text, MAX_TRACE_CHARACTERS) else iter(())

    def _steps(self, text: str) -> Iterator[Step]:
        words, ids = [], []
        for step in self.split_steps(text):
            if isinstance(step, Word):
                check_traceable_word(step.text)
                words.append(step)
            yield step
        for word in words:
            for step in self.word_steps(word):
                if isinstance(step, Token):
                    ids.append(step.id)
                yield step
        yield from self.frame_steps(ids)
        yield from self.decode_steps(ids)
