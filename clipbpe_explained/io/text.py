"""Bytes into text, whole or a line at a time, however the file was saved."""

import codecs
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ..errors import DamagedFileError, Error, InputError, LimitError
from ..limits import MAX_ENCODE_CHARACTERS
from .disk import PathLike, as_path, opened, read_bytes, reading, unpacked

BLOCK = 2**18
SAMPLE = 2**18
"""How many bytes decide an encoding."""
ENCODINGS = {
    "ascii": "UTF-8",
    "utf_8": "UTF-8",
    "cp1252": "Windows-1252",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16-LE",
    "utf_16_be": "UTF-16-BE",
    "utf_32": "UTF-32",
}
"""Those that are read without being named: charset_normalizer's name for each, and ours."""
ASSUMED = "Windows-1252 was assumed; if accents look wrong, save it as UTF-8 or use --encoding."
UNREADABLE = "\udcff"
"""Stands for bytes that are not valid in the file's encoding. No valid bytes decode to it."""

codecs.register_error("clipbpe.mark", lambda error: (UNREADABLE, error.end))

_NOT_TEXT = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a spreadsheet or a zip archive. Save it as CSV",
    (b"PAR1\x15",): "a Parquet table, not text. Only `audit` reads one, with --format parquet",
    (b"ARROW1\0", b"\xff\xff\xff\xff"): "an Arrow table. Export it as Parquet or JSON Lines",
    (b"\x89PNG", b"\xff\xd8\xff", b"%PDF-", b"GIF89a"): "a picture or a PDF. Check the path",
    (
        b"\xfd7zXZ",
        b"(\xb5/\xfd",
        b"BZh91AY",
        b"7z\xbc\xaf",
        b"\x1f\x8b",
    ): "packed, not text. Unpack it",
    (b"version https://git-lfs",): "a Git LFS pointer. Run `git lfs pull`",
}


class AssumedEncodingWarning(UserWarning):
    """A file is not UTF-8, and was read as Windows-1252."""


def encoding_of(sample: bytes, name: object, lines_before: int = 0) -> str:
    """The encoding of the file called `name`, from some of its bytes. Every reader asks this.

    charset_normalizer lists the encodings that fit. Its own first choice is often wrong for a
    short file (it takes `café` in Windows-1252 for UTF-16), so the reading with the most plain
    text is taken. It rejects UTF-8 for one damaged character, so that case does not go to it.

    >>> [encoding_of("café".encode(saved), "") for saved in ("utf-8", "cp1252", "utf-16-be")]
    ['UTF-8', 'Windows-1252', 'UTF-16-BE']
    """
    text = codecs.getincrementaldecoder("utf-8")("clipbpe.mark").decode(
        sample, len(sample) <= SAMPLE
    )
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    damaged = text.count(UNREADABLE)
    if 2 * damaged <= beyond_ascii and sample.count(0) <= len(sample) // 32:
        return "UTF-8"

    from charset_normalizer import from_bytes

    may_be_wide = 0 in sample or sample[0] >= 0xFE  # zero bytes, or a byte-order mark
    candidates = list(ENCODINGS) if may_be_wide else ["cp1252"]
    matches = from_bytes(
        _whole_units(sample), cp_isolation=candidates, threshold=1e9, preemptive_behaviour=False
    )
    # Western text has an accent here and there. Other scripts have whole words of such bytes.
    western = 2 * sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample))) <= damaged
    for match in sorted(matches, key=lambda each: (each.bom, _plainness(str(each))))[::-1]:
        encoding = ENCODINGS[match.encoding]
        if encoding in ("UTF-16", "UTF-32"):
            return encoding + ("-LE" if sample[0] == 0xFF else "-BE")
        if encoding == "Windows-1252":
            if damaged and western:
                return encoding
        elif encoding == "UTF-8" or (0 in sample and _plainness(str(match)) > 0):
            return encoding
    if damaged:
        raise _invalid(sample, "UTF-8", name, lines_before)
    return "UTF-8"


def _plainness(text: str) -> int:
    """ASCII's ordinary characters count for a reading, and its control codes against."""
    controls = len(re.findall(r"[\0-\x08\x0e-\x1f]", text))
    return len(text.encode("ascii", "ignore")) - 2 * controls


def _whole_units(sample: bytes) -> bytes:
    """`sample` without the half of a UTF-16 character that it may end in."""
    while len(sample) > 1000 and re.search(rb"[\xd8-\xdb]", sample[-2:]):
        sample = sample[:-4]
    return sample[:-1] if 0 in sample and len(sample) % 2 else sample


def _invalid(data: bytes, encoding: str, name: object, lines_before: int = 0) -> DamagedFileError:
    valid = data.decode(encoding, "clipbpe.mark").partition(UNREADABLE)[0]
    line = lines_before + valid.count("\n") + 1
    return DamagedFileError(
        f"{name}, line {line}: byte {data[len(valid.encode(encoding))]:#04x} is not valid "
        f"{encoding}. Save the file as UTF-8, or name its encoding where there is an option for "
        "that, as in --encoding cp1251."
    )


def refuse_what_is_not_text(start: bytes, name: object) -> None:
    for starts, advice in _NOT_TEXT.items():
        if start.startswith(starts):
            raise DamagedFileError(f"{name}, line 1: this is {advice}.")
    if start[257:263] in (b"ustar\0", b"ustar ") and 0 in start[:257]:
        raise DamagedFileError(
            f"{name}, line 1: this is a tar archive. Only `audit` reads one, with --format tar."
        )


def warn_if_assumed(encoding: str | None, name: object) -> None:
    if encoding == "Windows-1252":
        warnings.warn(f"{name} is not UTF-8. {ASSUMED}", AssumedEncodingWarning, stacklevel=1)


def decode_text(data: bytes, name: object) -> tuple[str, bool]:
    """The text in `data` with its line ends as they are, and whether a BOM was taken off it."""
    refuse_what_is_not_text(data, name)
    blocks = range(0, len(data), SAMPLE)
    start = next((at for at in blocks if not _is_plain(data[at : at + SAMPLE])), 0)
    encoding = encoding_of(data[start : start + 2 * SAMPLE], name, data.count(b"\n", 0, start))
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise _invalid(data, encoding, name) from None
    warn_if_assumed(encoding, name)
    return text.removeprefix("\ufeff"), text.startswith("\ufeff")


def _is_plain(block: bytes) -> bool:
    """Whether these bytes say nothing about the encoding."""
    return block.isascii() and 0 not in block


def read_text(path: PathLike) -> str:
    """The file's text, with no BOM and with LF line ends."""
    with reading(path):
        return _with_line_feeds(decode_text(read_bytes(path), path)[0])


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: PathLike, *, encoding: str | None = None) -> Iterator[str]:
    """Lazily, every line of a file, without its line end. The path `-` is standard input."""
    lines = Lines(path, encoding)
    for number, line in enumerate(lines, start=1):
        if UNREADABLE in line:
            raise DamagedFileError(f"{lines.name}, line {number}: {lines.complaint}")
        yield line
    if encoding is None:
        warn_if_assumed(lines.encoding, lines.name)


class Lines:
    """As `read_lines`, but it reads on past bad bytes, leaving `UNREADABLE` in their place.

    With `data`, those bytes are read, and `path` is only their name.
    """

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        on_read: Callable[[int], object] = lambda position: None,
        data: bytes | None = None,
    ) -> None:
        self.path, self.on_read, self.data = path, on_read, data
        self.name = "standard input" if path == "-" else str(as_path(path))
        self.encoding = encoding and _known(encoding)
        """None for as long as the file has been plain ASCII."""
        self._done = 0

    @property
    def complaint(self) -> str:
        """What to say about a line with `UNREADABLE` in it."""
        return (
            f"Not valid {self.encoding}. Save the file as UTF-8, or name its encoding (--encoding)."
        )

    def __iter__(self) -> Iterator[str]:
        return self.split(self.texts())

    def split(self, texts: Iterable[str]) -> Iterator[str]:
        """The lines in what `texts` gave."""
        rest = ""
        for text in texts:
            text = rest + text
            held = "\r" if text.endswith("\r") else ""  # its "\n" may start the next block
            *lines, rest = _with_line_feeds(text.removesuffix(held)).split("\n")
            if len(lines[0] if lines else rest) > MAX_ENCODE_CHARACTERS:
                raise LimitError(
                    f"{self.name}, line {self._done + 1}: over {MAX_ENCODE_CHARACTERS:,} "
                    "characters, the limit for one text. Check that the file has one text a line."
                )
            yield from lines
            self._done, rest = self._done + len(lines), rest + held
        if rest:
            yield rest.removesuffix("\r")

    def texts(self) -> Iterator[str]:
        """The file's text, a block at a time."""
        blocks = self._blocks()
        for number, block in enumerate(blocks):
            if number == 0:
                refuse_what_is_not_text(block, self.name)
            if self.encoding is None and _is_plain(block):
                yield block.decode()
                continue
            while len(block) <= SAMPLE and (more := next(blocks, b"")):
                block += more  # the first odd byte may have been this block's last
            self.encoding = self.encoding or encoding_of(block, self.name, self._done)
            try:
                texts = codecs.iterdecode(chain([block], blocks), self.encoding, "clipbpe.mark")
                yield next(texts, "").removeprefix("\ufeff")
                yield from texts
            except Error:
                raise
            except UnicodeError:
                raise DamagedFileError(f"{self.name}: {self.complaint}") from None

    def _blocks(self) -> Iterator[bytes]:
        if self.data is not None:
            yield self.data
            return
        with opened(self.path) as file:
            source = unpacked(file)
            while block := source.read(BLOCK):
                self.on_read(file.tell() if file.seekable() else 0)
                yield block


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"No encoding is called {encoding!r}. Try utf-8 or cp1252.") from None
    return encoding
