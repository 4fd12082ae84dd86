"""Bytes into text. A file is UTF-8, UTF-16 or UTF-32, unless the user names another encoding."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, TextIOWrapper
from itertools import chain
from typing import Any

from ..errors import DamagedFileError, Error, InputError, LimitError
from ..limits import MAX_ENCODE_CHARACTERS
from .disk import PathLike, read_bytes, reading, unpacked

BLOCK = 2**20
"""How many characters are read at a time."""
NAME_THE_ENCODING = (
    "Name the file's encoding with --encoding, such as cp1252 (Western), cp1250 (Central "
    "European), cp1251 (Cyrillic), gbk (Chinese) or cp932 (Japanese)."
)
_NOT_TEXT = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a spreadsheet or a zip archive. Save it as CSV",
    rb"PAR1\x15": "a Parquet table. Captions can be read from one with --format parquet",
    rb"(?s).{256}\0ustar": "a tar archive. Captions can be read from one with --format tar",
    rb"ARROW1\0|\xff{4}": "an Arrow table. Export it as Parquet or JSON Lines",
    rb"\x89PNG|\xff\xd8\xff|%PDF-|GIF89a": "a picture or a PDF. Check the path",
    rb"\xfd7zXZ|\(\xb5/\xfd|BZh91AY|7z\xbc\xaf|\x1f\x8b": "packed, not text. Unpack it",
    rb"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull`",
}
BAD_BYTE = re.compile("[\udc00-\udcff]")


def _mark(error: Any) -> tuple[str, int]:
    """A bad byte 0xEA becomes U+DCEA. Python's "surrogateescape" is alike, but fails on UTF-16."""
    return chr(0xDC00 + error.object[error.start]), error.end


codecs.register_error("clipbpe.mark", _mark)


def encoding_of(start: bytes, name: object) -> str:
    """The encoding of a file that begins with `start`, or an error if it is no text file.

    >>> [encoding_of("café".encode(saved), "") for saved in ("utf-8-sig", "cp1252", "utf-16-be")]
    ['UTF-8', 'UTF-8', 'UTF-16-BE']
    """
    for signature, advice in _NOT_TEXT.items():
        if re.match(signature, start):
            raise DamagedFileError(f"{name}, line 1: this is {advice}.")
    encoding = json.detect_encoding(start[:4]).removesuffix("-sig").upper()
    if encoding in ("UTF-16", "UTF-32"):  # its byte-order mark says which end comes first
        encoding += "-LE" if start[0] == 0xFF else "-BE"
    return encoding


def decode_text(data: bytes, name: object) -> tuple[str, bool]:
    """The text in `data` with its line ends as they are, and whether a BOM was taken off it.

    This is for input that has no `--encoding` option, such as a vocabulary.
    """
    encoding = encoding_of(data, name)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = _with_line_feeds(data[: error.start].decode(encoding)).count("\n") + 1
        raise DamagedFileError(
            f"{name}, line {line}: byte {data[error.start]:#04x} is not valid {encoding}. "
            "Convert the text to UTF-8."
        ) from None
    return text.removeprefix("\ufeff"), text.startswith("\ufeff")


def read_text(path: PathLike) -> str:
    """The whole file's text, with no BOM and with LF line ends."""
    with reading(path):
        text, _ = decode_text(read_bytes(path), path)
        return _with_line_feeds(text)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class TextFile:
    """A file of any size, to be read once, in blocks or in lines. Its line ends become LF.

    Reading goes on past a byte that is not valid. `flaw_in` says whether a text had one.
    """

    def __init__(self, stream: TextIOWrapper, name: str) -> None:
        self._stream, self.name, self.encoding = stream, name, stream.encoding
        self.start = stream.read(BLOCK).removeprefix("\ufeff")
        """The first block, from which a reader can tell the format."""

    def blocks(self) -> Iterator[str]:
        return chain([self.start], iter(lambda: self._stream.read(BLOCK), ""))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number, from 1, and its text without the line end."""
        number = 0
        for block in self.blocks():
            whole_lines = block + self._stream.readline(MAX_ENCODE_CHARACTERS + 1)
            if not whole_lines:
                return
            for line in whole_lines.removesuffix("\n").split("\n"):
                number += 1
                if len(line) > MAX_ENCODE_CHARACTERS:
                    raise LimitError(
                        f"{self.name}, line {number}: over {MAX_ENCODE_CHARACTERS:,} characters, "
                        "the limit for one text. Check that the file has one text a line."
                    )
                yield number, line


def flaw_in(text: str, encoding: str) -> str:
    """Why a part of a `TextFile` is not text in the file's encoding. Empty if it is."""
    if "\0" in text:
        return "it has a NUL, so part of the file may be UTF-16."
    if not text.isascii() and (mark := BAD_BYTE.search(text)):
        return f"byte {ord(mark[0]) - 0xDC00:#04x} is not valid {encoding}."
    return ""


@contextmanager
def as_text(file: BufferedReader, name: str, encoding: str | None) -> Iterator[TextFile]:
    """The text of an open file, which may be gzipped."""
    source = unpacked(file)
    found = encoding_of(source.peek(512), name)
    stream = TextIOWrapper(source, encoding or found, "clipbpe.mark")
    try:
        yield TextFile(stream, name)
    except Error:
        raise
    except UnicodeError as error:  # as when "utf-16" is named, and there is no byte-order mark
        raise DamagedFileError(f"{name}: not {encoding} ({error}). Check --encoding.") from None
    finally:
        stream.detach()  # or it would close standard input


def check_encoding(encoding: str) -> None:
    """Refuse a name that Python does not know as a text encoding."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"No encoding is called {encoding!r}. Try utf-8 or cp1252.") from None
