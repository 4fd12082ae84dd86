"""Stage 3, bytes: spell a word in an alphabet of 256 symbols, one for each possible byte.

Every text is made of bytes, so no text is ever unknown.
"""

from collections.abc import Iterator
from typing import ClassVar

from ..errors import InputError
from ..limits import check_text
from ..records import WordStep, record

WORD_END = "</w>"

# A byte that is a visible Latin-1 character stands for itself. The other 68 would be blank or
# invisible in a merge table, so they borrow the characters from U+0100 onward.
_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_HIDDEN = [byte for byte in range(256) if byte not in _VISIBLE]

ALPHABET = {byte: chr(byte) for byte in _VISIBLE}
ALPHABET |= {byte: chr(256 + place) for place, byte in enumerate(_HIDDEN)}
BYTE_OF = {symbol: byte for byte, symbol in ALPHABET.items()}


@record
class CharacterBytes(WordStep):
    """One character, its UTF-8 bytes, and their symbols. A word's last symbol carries `</w>`."""

    stage: ClassVar[str] = "bytes"
    character: str
    data: bytes
    symbols: tuple[str, ...]


def map_bytes(text: str, *, word: int = 0, suffix: str = WORD_END) -> Iterator[CharacterBytes]:
    """Yield the symbols for each character of one word.

    >>> [step.symbols for step in map_bytes("né")]
    [('n',), ('Ã', '©</w>')]
    """
    for place, character in enumerate(check_text(text), start=1):
        symbols = spell(character, suffix if place == len(text) else "")
        yield CharacterBytes(word, character, character.encode(), symbols)


def spell(text: str, suffix: str = WORD_END) -> tuple[str, ...]:
    """A word's symbols before any merge. The suffix is glued on, never a symbol of its own.

    >>> spell("cat")
    ('c', 'a', 't</w>')
    """
    symbols = [ALPHABET[byte] for byte in utf8(text)]
    if symbols:
        symbols[-1] += suffix
    return tuple(symbols)


def utf8(text: str) -> bytes:
    """The bytes of `text`, or an error that names the character that has none."""
    try:
        return text.encode("utf-8")
    except UnicodeEncodeError as error:
        raise InputError(
            f"U+{ord(text[error.start]):04X} is half of a surrogate pair and has no UTF-8 bytes. "
            "Remove it, or replace it with U+FFFD as CLIP's cleaning does."
        ) from None


def unspell(piece: str) -> bytes:
    """The bytes behind a piece. A `</w>` comes back as those four characters.

    >>> unspell("Ã©").decode()
    'é'
    """
    return bytes(BYTE_OF[symbol] for symbol in piece)
