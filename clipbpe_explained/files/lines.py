"""A text file's lines, one at a time, however the file was saved and however large it is."""

import codecs
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain

from ..disk import PathLike, as_path, reading, unpacked
from ..errors import DamagedFileError, InputError, LimitError
from ..limits import MAX_ENCODE_CHARACTERS

BLOCK = 2**18
UNREADABLE = "\udcff"
"""Stands for bytes that are not valid in the file's encoding. No valid bytes decode to it."""

codecs.register_error("clipbpe.mark", lambda error: (UNREADABLE, error.end))

_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
    codecs.BOM_UTF8: "UTF-8",
}
_NOT_TEXT = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a spreadsheet or a zip archive. Save it as CSV",
    (b"PAR1\x15", b"ARROW1\0"): "a Parquet or Arrow table. Export it as CSV or JSON Lines",
    (b"\x89PNG", b"\xff\xd8\xff", b"%PDF-", b"GIF89a"): "a picture or a PDF. Check the path",
    (b"\xfd7zXZ", b"(\xb5/\xfd", b"BZh91AY", b"7z\xbc\xaf", b"\x1f\x8b"): "packed. Unpack it",
    (b"version https://git-lfs",): "a Git LFS pointer. Run `git lfs pull`",
}


def read_lines(path: PathLike, *, encoding: str | None = None) -> Iterator[str]:
    """Lazily, every line of a file, without its line end. The path `-` is standard input.

    The file may be gzipped, and in UTF-8, UTF-16 or Windows-1252 unless `encoding` names another.
    """
    lines = Lines(path, encoding)
    for number, line in enumerate(lines, start=1):
        if UNREADABLE in line:
            raise DamagedFileError(f"{lines.name}, line {number}: {lines.complaint}")
        yield line


class Lines:
    """As `read_lines`, but it reads on past bad bytes, leaving `UNREADABLE` in their place."""

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        on_read: Callable[[int], object] = lambda position: None,
    ) -> None:
        self.path, self.on_read = path, on_read
        self.name = "standard input" if path == "-" else str(as_path(path))
        self.encoding = encoding and _known(encoding)
        """None for as long as the file has been plain ASCII."""
        self.damaged = False
        """Whether bad bytes have been met so far."""

    @property
    def complaint(self) -> str:
        """What to say about a line with `UNREADABLE` in it."""
        return (
            f"Not valid {self.encoding}. Save the file as UTF-8, or name its encoding (--encoding)."
        )

    def __iter__(self) -> Iterator[str]:
        done, rest = 0, ""
        for text in self._texts():
            self.damaged |= UNREADABLE in text
            text = rest + text
            held = "\r" * text.endswith("\r")  # its "\n" may start the next block
            *lines, rest = (
                text.removesuffix(held).replace("\r\n", "\n").replace("\r", "\n").split("\n")
            )
            if len(lines[0] if lines else rest) > MAX_ENCODE_CHARACTERS:
                raise LimitError(
                    f"{self.name}, line {done + 1}: over {MAX_ENCODE_CHARACTERS:,} characters, the "
                    "limit for one text. Check that the file has one text a line."
                )
            yield from lines
            done, rest = done + len(lines), rest + held
        if rest:
            yield rest.removesuffix("\r")

    def _texts(self) -> Iterator[str]:
        blocks = self._blocks()
        first = next(blocks, b"")
        for starts, advice in _NOT_TEXT.items():
            if first.startswith(starts):
                raise DamagedFileError(f"{self.name}: this is not text but {advice}.")
        self.encoding = self.encoding or _declared(first)
        decoder = None
        for block in chain([first], blocks):
            if self.encoding is None and block.isascii():
                yield block.decode()
                continue
            if self.encoding is None:
                block += next(blocks, b"")  # the first odd byte may be this block's last
                self.encoding = self._guessed(block)
            starting = decoder is None
            decoder = decoder or codecs.getincrementaldecoder(self.encoding)("clipbpe.mark")
            yield self._decoded(decoder, block).removeprefix("\ufeff" * starting)
        if decoder:
            yield self._decoded(decoder, b"")

    def _decoded(self, decoder: codecs.IncrementalDecoder, block: bytes) -> str:
        try:
            return decoder.decode(block, final=not block)
        except UnicodeError:
            raise DamagedFileError(f"{self.name}: {self.complaint}") from None

    def _blocks(self) -> Iterator[bytes]:
        with reading(self.name), ExitStack() as stack:
            if self.path != "-":
                file = stack.enter_context(as_path(self.path).open("rb"))
            elif not (file := getattr(sys.stdin, "buffer", None)):  # type: ignore[assignment]
                raise InputError("There is no standard input here. Name a file.")
            source = unpacked(file)
            while block := source.read(BLOCK):
                self.on_read(file.tell() if file.seekable() else 0)
                yield block

    def _guessed(self, block: bytes) -> str:
        """UTF-8 if most of the bytes beyond ASCII fit it, and otherwise Windows-1252."""
        text = codecs.getincrementaldecoder("utf-8")("clipbpe.mark").decode(
            block, len(block) < BLOCK
        )
        bad = text.count(UNREADABLE)
        if len(text) - len(text.encode("ascii", "ignore")) >= 2 * bad:
            return "UTF-8"
        # Western text has an accent here and there; other scripts have whole words of such bytes.
        if 2 * sum(map(len, re.findall(rb"[\x80-\xff]{3,}", block))) > bad:
            raise DamagedFileError(
                f"{self.name}: this is not UTF-8, and does not look like Windows-1252 either. Save "
                "it as UTF-8, or name its encoding, as in --encoding cp1251 or shift_jis."
            )
        return "Windows-1252"


def _declared(start: bytes) -> str | None:
    """The encoding that a byte order mark gives away, or else UTF-16's many zero bytes."""
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) // 16, 4 * min(even, odd), 1):
        return "UTF-16-BE" if even > odd else "UTF-16-LE"
    return None


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"No encoding is called {encoding!r}. Try utf-8 or cp1252.") from None
    return encoding
