"""Pieces back to text, as Hugging Face's decoders do it. Each step rewrites the list of pieces."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby

from ...stages.bytes import unspell

PieceChange = Callable[[Sequence[str]], Sequence[str]]

MARKS_AFTER_SPACE = [(" " + mark, mark) for mark in ".?!,"]
BERT_RULES = [*MARKS_AFTER_SPACE, (" ' ", "'"), (" n't", "n't"), (" 'm", "'m")]
BERT_RULES += [(" do not", " don't"), (" 's", "'s"), (" 've", "'ve"), (" 're", "'re")]
_BYTE_PIECE = re.compile("<0x[0-9A-Fa-f+][0-9A-Fa-f]>")


class Decoder:
    """Some changes to the pieces, in order. What is left is put end to end.

    >>> Decoder([read_byte_pieces, with_spaces])(["caf", "<0xC3>", "<0xA9>"])
    'caf é'
    """

    def __init__(self, changes: Iterable[PieceChange]) -> None:
        self.changes = tuple(changes)

    def __call__(self, pieces: Sequence[str]) -> str:
        for change in self.changes:
            pieces = change(pieces)
        return "".join(pieces)


def fuse(pieces: Sequence[str]) -> list[str]:
    """All the pieces as one."""
    return ["".join(pieces)]


def with_spaces(pieces: Sequence[str]) -> list[str]:
    """What a tokenizer with no decoder does."""
    return [" ".join(pieces)]


def in_each(change: Callable[[str], str], pieces: Sequence[str]) -> list[str]:
    """Each piece, changed on its own."""
    return [change(piece) for piece in pieces]


def renamed(names: Mapping[str, str], pieces: Sequence[str]) -> list[str]:
    """An added token that is looked for in the cleaned text also decodes as cleaned."""
    return [names.get(piece, piece) for piece in pieces]


def strip(character: str, start: int, stop: int, piece: str) -> str:
    """`piece`, without `character` up to `start` times in front and `stop` times at the end."""
    first = min(start, len(piece) - len(piece.lstrip(character)))
    last = max(len(piece) - stop, len(piece.rstrip(character)))
    return piece[first:last]


def read_byte_letters(pieces: Sequence[str]) -> list[str]:
    """`Ã©` becomes `é`. A stray part of a character becomes U+FFFD."""
    return [b"".join(map(unspell, pieces)).decode(errors="replace")]


def read_byte_pieces(pieces: Sequence[str]) -> list[str]:
    """`<0xC3>` `<0xA9>` becomes `é`. One stray byte spoils the whole run that it is in."""
    parts: list[str] = []
    for are_bytes, group in groupby(pieces, lambda piece: bool(_BYTE_PIECE.fullmatch(piece))):
        if not are_bytes:
            parts += group
            continue
        data = bytes(int(piece[3:5], 16) for piece in group)
        try:
            parts.append(data.decode())
        except UnicodeDecodeError:
            parts += "\ufffd" * len(data)
    return parts


def read_marks(mark: str, was_prepended: bool, pieces: Sequence[str]) -> list[str]:
    """Each `mark` becomes a space. If one was put in front, the first piece loses all of them."""
    if was_prepended and pieces:
        pieces = [pieces[0].replace(mark, ""), *pieces[1:]]
    return [piece.replace(mark, " ") for piece in pieces]


def read_suffixes(suffix: str, pieces: Sequence[str]) -> list[str]:
    """Each `suffix` becomes a space, but for those in the last piece."""
    spaced = [piece.replace(suffix, " ") for piece in pieces[:-1]]
    return spaced + [piece.replace(suffix, "") for piece in pieces[-1:]]


def read_prefixes(prefix: str, cleanup: bool, pieces: Sequence[str]) -> list[str]:
    """A piece with no `prefix` starts a word. With `cleanup`, some spaces are taken out again.

    >>> read_prefixes("##", True, ["cat", "##s", "'", "play", "."])
    ['cat', 's', " '", ' play', '.']
    """
    parts: list[str] = []
    for piece in pieces:
        if parts and piece.startswith(prefix):
            piece = piece.removeprefix(prefix)
        elif parts:
            piece = " " + piece
        if cleanup:
            for find, put in BERT_RULES:
                piece = piece.replace(find, put)
        parts.append(piece)
    return parts
