"""What the pipeline's tokenizer and BERT's share: everything from a word to its tokens."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping

from ..records import Step
from ..stages.decode import DecodeId, look_up
from ..stages.ids import Origin, Token
from ..stages.match import MatchStep, MatchStop, Outcome, Restart, match
from ..stages.spans import cover
from ..stages.split import Word
from ..tokenizers.word_by_word import WordByWord
from ..word_lists import utf8


class WordPieceTokenizer(WordByWord):
    """A subclass says how text becomes words and how tokens are joined; this does the rest."""

    name: str
    what_if = ""
    restart: bool
    """Whether the rest of a word that cannot be continued is tried as a new word."""
    unk_token: str
    pieces: Mapping[int, str]
    """The piece for each id."""

    def __init__(self, ids: Mapping[str, int], max_word_len: int, marker: str) -> None:
        self._ids, self.max_word_len, self.marker = ids, max_word_len, marker
        self._longest = max(map(len, ids), default=0)

    @abstractmethod
    def _whole(self, word: Word) -> Token | None:
        """The token for a word that is special, and so is not matched."""

    @abstractmethod
    def _unknown_id(self) -> int: ...

    @abstractmethod
    def _join_steps(self, pieces: list[str]) -> Iterable[Step]: ...

    def word_steps(self, word: Word) -> Iterator[Step]:
        """One word's records: each search, how matching ended, and the tokens."""
        index, text = word.word, word.text
        if token := self._whole(word):
            pieces, limit = (token.piece,), self.max_word_len
            yield from (MatchStop(index, text, Outcome.SPECIAL, pieces, len(text), limit), token)
            return
        steps = [*self._match(text, index)]
        yield from steps
        if any(isinstance(step, MatchStop) and step.unknown for step in steps):
            id = self._unknown_id()
            yield Token(index, id, self.unk_token, utf8(text), word.span, Origin.UNKNOWN)
            return
        for step in steps:
            if isinstance(step, MatchStep) and (piece := step.piece):
                part = slice(step.start, step.end)
                span = cover(word.spans[part])
                yield Token(index, self._ids[piece], piece, utf8(text[part]), span, Origin.LISTED)

    def split_word(self, word: str) -> list[str]:
        """The pieces that matching makes of one word, which is taken as already cleaned."""
        if word in self._ids and len(word) <= self.max_word_len:
            return [word]
        *_, stop = self._match(word)
        assert isinstance(stop, MatchStop)
        return [self.unk_token] if stop.unknown else list(stop.pieces)

    def _match(self, text: str, word: int = 0) -> Iterator[MatchStep | Restart | MatchStop]:
        return match(
            text,
            self._ids,
            restart=self.restart,
            marker=self.marker,
            limit=self.max_word_len,
            longest=self._longest,
            word=word,
        )

    def decode_steps(self, ids: Iterable[int]) -> Iterator[Step]:
        """Lazily, the records of decoding."""
        pieces = []
        for id, piece in look_up(ids, self.pieces):
            pieces.append(piece)
            yield DecodeId(id, piece, utf8(piece))
        yield from self._join_steps(pieces)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {len(self.pieces):,} tokens>"
