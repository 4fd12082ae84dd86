"""Spelling turns a word into symbols, and says what a piece of the vocabulary stands for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ...records import Alphabet, Span, Step, WordStep, record
from ...stages.bytes import ALPHABET, CharacterBytes, any_bytes, map_bytes, spell, unspell, utf8
from ...stages.decode import Decoded, DecodeId, decode, look_up
from ...stages.split import Word


@record
class MissingByte(WordStep):
    """The vocabulary has no `symbol` for one of a character's bytes, so that byte is dropped."""

    stage = "bytes"
    character: str
    symbol: str
    span: Span

    def is_about(self, text: str) -> bool:
        return len(self.character) == 1 and self.character in text


@dataclass(frozen=True)
class Spelling:
    """Plain characters. A piece may have a `prefix` if it continues a word, as with `##`, or a
    `suffix` if it ends one, as with `</w>`.

    >>> Spelling(prefix="##").data("##ing"), Spelling(suffix="</w>").symbols("né")
    (b'ing', ('n', 'é</w>'))
    """

    prefix: str = ""
    suffix: str = ""
    alphabet: ClassVar[Alphabet] = Alphabet.CHARACTERS

    def symbols(self, word: str) -> tuple[str, ...]:
        """A word's smallest parts."""
        return (*word[:-1], word[-1] + self.suffix) if word else ()

    def map_bytes(self, word: Word) -> Iterator[CharacterBytes]:
        """Each of a word's characters, with its bytes and its symbols."""
        for character, symbol in zip(word.text, self.symbols(word.text), strict=True):
            data = utf8(character)
            yield CharacterBytes(word.word, character, data, (symbol,), alphabet=self.alphabet)

    def piece(self, data: bytes) -> str:
        """How a vocabulary would spell these bytes, with no marker."""
        return data.decode(errors="surrogateescape")

    def data(self, piece: str) -> bytes:
        """The bytes that a piece stands for, without its marker."""
        return any_bytes(piece.removeprefix(self.prefix).removesuffix(self.suffix) or piece)

    def is_whole_word(self, piece: str) -> bool:
        """Whether a piece has the form that a word on its own takes."""
        continues = bool(self.prefix) and piece.startswith(self.prefix)
        return piece.endswith(self.suffix) and not continues

    def decode_steps(self, ids: Iterable[int], pieces: Mapping[int, str]) -> Iterator[Step]:
        """Lazily, the records of decoding, ending in a `Decoded`."""
        found = []
        for id, piece in look_up(ids, pieces):
            found.append(piece)
            yield DecodeId(id, piece, any_bytes(piece))
        yield from self.join_steps(found)

    def join_steps(self, pieces: Sequence[str]) -> Iterator[Step]:
        """Pieces as one text. Only a marker can say where a word began or ended."""
        if self.prefix:
            marked = " ".join(pieces)
            yield Decoded(marked, marked.replace(" " + self.prefix, ""))
        else:
            marked = "".join(pieces)
            yield Decoded(marked, marked.replace(self.suffix, " ") if self.suffix else marked)


@dataclass(frozen=True)
class ByteSpelling(Spelling):
    """One symbol for each byte. With no `suffix`, a word is known by the space in front of it.

    >>> ByteSpelling().symbols(" é"), ByteSpelling().is_whole_word("ĠÃ©")
    (('Ġ', 'Ã', '©'), True)
    """

    alphabet: ClassVar[Alphabet] = Alphabet.BYTES

    def symbols(self, word: str) -> tuple[str, ...]:
        return spell(word, self.suffix)

    def map_bytes(self, word: Word) -> Iterator[CharacterBytes]:
        return map_bytes(word.text, word=word.word, suffix=self.suffix)

    def piece(self, data: bytes) -> str:
        return "".join(ALPHABET[byte] for byte in data)

    def data(self, piece: str) -> bytes:
        return unspell(piece.removesuffix(self.suffix))

    def is_whole_word(self, piece: str) -> bool:
        data = self.data(piece)
        marked = piece.endswith(self.suffix) if self.suffix else data.startswith(b" ")
        return marked and data.decode(errors="replace").encode() == data

    def decode_steps(self, ids: Iterable[int], pieces: Mapping[int, str]) -> Iterator[Step]:
        return decode(ids, pieces, suffix=self.suffix)
