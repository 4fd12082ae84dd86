"""SentencePiece spells a space as `▁`, and a byte as a piece such as `<0xF0>`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..engine.parts.spelling import Spelling
from ..records import Step
from ..stages.bytes import any_bytes, utf8
from ..stages.decode import Decoded

MARK = "▁"
BYTE_PIECES = tuple(f"<0x{byte:02X}>" for byte in range(256))
BYTE_OF_PIECE = {piece: byte for byte, piece in enumerate(BYTE_PIECES)}


def marked(text: str) -> str:
    return text.replace(" ", MARK)


def unmarked(text: str) -> str:
    return text.replace(MARK, " ")


def byte_pieces(text: str) -> list[str]:
    """What byte fallback makes of a text that has no piece.

    >>> byte_pieces("é")
    ['<0xC3>', '<0xA9>']
    """
    return [BYTE_PIECES[byte] for byte in utf8(text)]


def plain_text(pieces: Sequence[str]) -> str:
    return unmarked("".join(pieces)).removeprefix(" ")


@dataclass(frozen=True)
class MarkSpelling(Spelling):
    """Characters, with `▁` for a space. A word is known by the `▁` in front of it.

    >>> spelling = MarkSpelling(byte_fallback=True)
    >>> spelling.symbols(" né"), spelling.data("▁né"), spelling.data("<0x0A>")
    (('▁', 'n', 'é'), b' n\\xc3\\xa9', b'\\n')
    """

    byte_fallback: bool = False
    """Whether a character that has no piece is spelled in bytes."""
    decoder: Callable[[Sequence[str]], str] = plain_text

    def symbols(self, word: str) -> tuple[str, ...]:
        return tuple(marked(word))

    def piece(self, data: bytes) -> str:
        if self.byte_fallback and len(data) == 1 and not data.isascii():
            return BYTE_PIECES[data[0]]
        return marked(super().piece(data))

    def data(self, piece: str) -> bytes:
        if self.byte_fallback and piece in BYTE_OF_PIECE:
            return bytes([BYTE_OF_PIECE[piece]])
        return any_bytes(unmarked(piece))

    def is_whole_word(self, piece: str) -> bool:
        return piece.startswith(MARK)

    def join_steps(self, pieces: Sequence[str]) -> Iterator[Step]:
        yield Decoded("".join(pieces), self.decoder(pieces))
