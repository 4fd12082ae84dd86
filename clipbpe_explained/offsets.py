"""A corpus file's lines with their true byte offsets, so that reading can stop and resume."""

import codecs
import io
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import NamedTuple

from .disk import GZIP_MAGIC, PathLike, as_path, decode_text, reading
from .errors import DamagedFileError

_WIDE = {codecs.BOM_UTF16_LE: "UTF-16-LE", codecs.BOM_UTF16_BE: "UTF-16-BE"}
_BAD_BYTE = re.compile("[\ud800-\udfff]")


class Line(NamedTuple):
    """The text from byte `start` to byte `end`, line end included."""

    start: int
    end: int
    raw: str


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[io.BufferedReader, str]]:
    """The file, and its encoding: UTF-16 if a byte-order mark says so, and otherwise UTF-8."""
    with reading(path), as_path(path).open("rb") as file:
        head = file.peek(64)[:64]
        if head.startswith(GZIP_MAGIC):
            raise DamagedFileError(f"{path}: this file is gzipped. Unpack it first.")
        if head.startswith(b"version https://git-lfs"):
            decode_text(head, path)  # raises the error for a Git LFS pointer
        yield file, _WIDE.get(head[:2], "UTF-8")


def lines_from(path: PathLike, offset: int = 0) -> Generator[Line, None, None]:
    """Lazily, each line from `offset` on, unchecked. Lines end at LF, CRLF or CR."""
    with _opened(path) as (file, encoding):
        if offset:
            file.seek(offset)
        errors = "surrogateescape" if encoding == "UTF-8" else "surrogatepass"
        with io.TextIOWrapper(file, encoding, errors, newline="") as text:
            try:
                for raw in text:
                    start, offset = offset, offset + len(raw.encode(encoding, errors))
                    if start or raw != "\ufeff":  # a byte-order mark alone is an empty file
                        yield Line(start, offset, raw)
            except UnicodeDecodeError:
                raise DamagedFileError(
                    f"{path}: ends in the middle of a {encoding} character. Get a new copy."
                ) from None


def words_of(path: PathLike, line: Line) -> list[str]:
    """A line's words, without a byte-order mark, or an error if it has an invalid byte."""
    if not line.raw.isascii() and (bad := _BAD_BYTE.search(line.raw)):
        with _opened(path) as (_, encoding):
            at = line.start + len(line.raw[: bad.start()].encode(encoding))
        raise DamagedFileError(
            f"{place(path, line)}: not valid {encoding} at byte {at:,}. Save the file as UTF-8."
        )
    return (line.raw if line.start else line.raw.removeprefix("\ufeff")).split()


def place(path: PathLike, line: Line) -> str:
    """The file and the line's number, for a message. Counting reads all that comes before it."""
    earlier = takewhile(lambda other: other.start < line.start, lines_from(path))
    return f"{path}, line {sum(1 for _ in earlier) + 1}"


def starts_line(path: PathLike, offset: int) -> bool:
    """Whether a line starts at `offset`, or the file ends there."""
    with _opened(path) as (file, encoding):
        lf, cr = "\n".encode(encoding), "\r".encode(encoding)
        size, width = file.seek(0, io.SEEK_END), len(lf)
        if offset in (0, size) or offset > size or offset % width:
            return offset in (0, size)
        file.seek(offset - width)
        before, after = file.read(width), file.read(width)
    return before == lf or (before == cr and after != lf)
