"""SentencePiece's BPE: characters are merged, and one that has no piece is spelled in bytes."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ..engine.parts.leftmost_merges import LeftmostMerges
from ..records import Alphabet, Span, Step, record
from ..stages.bytes import CharacterBytes, utf8
from ..stages.split import Word
from .spelling import BYTE_OF_PIECE, byte_pieces, marked


@record
class MarkedCharacter(CharacterBytes):
    """A character whose symbol is itself, or `▁`, or else one piece for each of its bytes."""

    def byte_symbols(self) -> Iterator[tuple[int, str | None]]:
        symbols = self.symbols if self.symbols[1:] else self.symbols * len(self.data)
        return zip(self.data, symbols, strict=True)

    def is_about(self, text: str) -> bool:
        if len(self.character) != 1 or self.character not in text:
            return False
        return [*self.symbols] in ([marked(self.character)], byte_pieces(self.character))


class FallbackMerges(LeftmostMerges):
    """The pieces for bytes never merge, so it is all the same that they are put in first."""

    def _symbols(self, word: str) -> Sequence[str]:
        word = marked(word)
        if self._characters.issuperset(word):
            return word
        return tuple(symbol for each in word for symbol in self._spelled(each))

    @cached_property
    def _characters(self) -> set[str]:
        return {piece for piece in self.vocab if len(piece) == 1}

    def _spelled(self, character: str) -> list[str]:
        return [character] if character in self.vocab else byte_pieces(character)

    def symbols_of(self, piece: str) -> tuple[str, ...]:
        return (piece,) if piece in BYTE_OF_PIECE else tuple(piece)

    def character_steps(self, word: Word) -> Iterator[Step]:
        for character in word.text:
            symbols = tuple(self._spelled(marked(character)))
            data = utf8(character)
            yield MarkedCharacter(word.word, character, data, symbols, alphabet=Alphabet.CHARACTERS)

    def _byte_spans(self, word: Word) -> list[Span]:
        return word.byte_spans
