"""Text that people can read, from bytes, pieces and characters that would not show."""

import unicodedata

import regex

from .stages.bytes import BYTE_OF, WORD_END, unspell
from .stages.ids import Token

_NAMES = {
    "\0": "NUL",
    "\t": "TAB",
    "\n": "LF",
    "\r": "CR",
    "\x1b": "ESC",
    "\xa0": "NBSP",
    "\xad": "SHY",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\ufeff": "BOM",
}
INVISIBLE = regex.compile(r"(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]")
_STRAY_BYTES = regex.compile("[\udc80-\udcff]+")
_BARE_MARK = regex.compile(r"(?<![^ ›])(?=\p{M})")


def visible(text: str) -> str:
    """`text`, with a name in place of each character that would not show or would do harm.

    >>> visible("a\\u200bb\\x1b\\ud83d")
    'a‹ZWSP›b‹ESC›‹U+D83D›'
    """
    named = INVISIBLE.sub(lambda m: f"‹{_NAMES.get(m[0]) or code_point(m[0])}›", text)
    return _BARE_MARK.sub("◌", named)  # an accent needs something to sit on


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def character_name(character: str) -> str:
    """The code point, with the Unicode name if there is one.

    >>> character_name("\\u200b")
    'U+200B ZERO WIDTH SPACE'
    """
    return (
        f"{code_point(character)} {unicodedata.name(character, _NAMES.get(character, ''))}".strip()
    )


def bytes_text(data: bytes) -> str:
    """The characters in `data`, with a part of a character shown as its bytes.

    >>> bytes_text("é猫".encode()[:-1])
    'é‹E7 8C›'
    """

    def stray(match: regex.Match[str]) -> str:
        return f"‹{hex_bytes(match[0].encode('utf-8', 'surrogateescape'))}›"

    return _STRAY_BYTES.sub(stray, data.decode("utf-8", "surrogateescape"))


def hex_bytes(data: bytes) -> str:
    return data.hex(" ").upper()


def piece_text(piece: str) -> str:
    """A piece in the byte alphabet as people's text. `</w>` stays, and a space shows as `␣`.

    >>> piece_text("cafÃ©</w>"), piece_text("Ġcat")
    ('café</w>', '␣cat')
    """
    if not BYTE_OF.keys() >= set(piece):
        return visible(piece)
    stem = piece.removesuffix(WORD_END)
    text = bytes_text(unspell(stem).replace(b" ", "␣".encode()))
    return visible(text) + piece[len(stem) :]


def token_text(token: Token) -> str:
    """A token as people's text, with its marker (`</w>`, `##`) if it has one."""
    stem = token.piece.removesuffix(WORD_END)
    in_byte_alphabet = BYTE_OF.keys() >= set(stem) and unspell(stem) == token.data
    return piece_text(token.piece) if in_byte_alphabet else token.piece


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters of `text`, and a count of the rest.

    >>> shorten("abcdef", 2)
    'ab… (4 more characters)'
    """
    rest = len(text) - limit
    return text if rest < 2 else f"{text[:limit]}… ({rest:,} more characters)"
