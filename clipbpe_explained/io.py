"""Reading files as bytes or text, writing them without losing one, progress bars and tensors.

A text file is UTF-8, UTF-16 or UTF-32, unless the user names another encoding.
"""

import codecs
import gzip
import json
import os
import re
import reprlib
import stat
import sys
import time
import zlib
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from io import BufferedReader, BytesIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import Any, Self, TextIO, cast

from .errors import (
    DamagedFileError,
    Error,
    FileError,
    InputError,
    LimitError,
    MissingFileError,
    MissingPackageError,
)
from .limits import MAX_ENCODE_CHARACTERS, MAX_FILE_BYTES

PathLike = str | os.PathLike[str]

GZIP_MAGIC = b"\x1f\x8b"
DRAFT = re.compile(r"\.[0-9a-f]{12}\.part")
"""The name of a file that `new_file` has not finished."""


def as_path(path: object) -> Path:
    """`path` as a `Path`, or an error if it is no path at all."""
    with suppress(TypeError, UnicodeError):  # no system has half of a surrogate pair in a name
        if isinstance(path, str | os.PathLike) and 0 not in os.fsencode(path):
            return Path(path)
    raise InputError(f"Expected a file's path, not {reprlib.repr(path)}.")


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Note that `path` is an input, and turn what goes wrong with it into one of our errors."""
    note_input(path)
    with read_errors(path):
        yield


@contextmanager
def read_errors(path: PathLike) -> Iterator[None]:
    """Turn whatever goes wrong while `path` is read into one of our errors."""
    try:
        yield
    except FileError:
        raise
    except FileNotFoundError:
        raise MissingFileError(f"{path}: no such file. Check the path.") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise DamagedFileError(f"{path}: damaged gzip file ({error}). Get a new copy.") from None
    except OSError as error:
        raise FileError(f"{path}: cannot be read ({error.strerror or error}).") from None
    except MemoryError:
        raise LimitError(f"{path}: too large for the memory available.") from None


@contextmanager
def opened(path: PathLike) -> Iterator[BufferedReader]:
    """The file, open for reading bytes. The path `-` is standard input."""
    if path != "-":
        with reading(path), as_path(path).open("rb") as file:
            yield file
        return
    if not hasattr(sys.stdin, "buffer"):
        raise InputError("There is no standard input here. Name a file.")
    with suppress(OSError):  # a stand-in has no descriptor
        note_input(sys.stdin.fileno())
    with read_errors("standard input"):
        yield cast(BufferedReader, sys.stdin.buffer)


def unpacked(file: BufferedReader) -> BufferedReader:
    """The open file itself, or what is inside it if it is gzipped."""
    if file.peek(2).startswith(GZIP_MAGIC):
        return cast(BufferedReader, gzip.GzipFile(fileobj=file))
    return file


def read_bytes(path: PathLike) -> bytes:
    """The file's contents, unpacked if it is gzipped."""
    too_large = LimitError(
        f"{path}: holds more than {MAX_FILE_BYTES // 2**20} MB, the limit for a tokenizer file. "
        "Check that it is the right file."
    )
    with reading(path), as_path(path).open("rb") as file:
        source = unpacked(file)
        if file.seekable():  # look past the limit first, holding nothing in memory
            source.seek(MAX_FILE_BYTES)
            if source.read(1):
                raise too_large
            source.seek(0)
        data = BytesIO()
        while chunk := source.read(2**20):
            data.write(chunk)
            if data.tell() > MAX_FILE_BYTES:
                raise too_large
        return data.getvalue()


def check_new(path: PathLike, *, overwrite: bool) -> Path:
    """Refuse a path that is being read, or that already exists unless `overwrite` is set."""
    target = as_path(path)
    if job := _job.get():
        job.outputs.update(dict.fromkeys(_identities(path), path))
        job.protect(path)
    if os.path.lexists(target) and not overwrite:
        raise FileError(
            f"{path} already exists. Choose another name, or replace it with overwrite=True."
        )
    with _writing(path), suppress(FileNotFoundError):
        if not stat.S_ISREG(target.stat().st_mode):
            raise FileError(f"{path} is a folder or a device, not a file. Choose another name.")
    return target


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except FileNotFoundError:
        raise FileError(f"{path}: cannot be written, as its folder does not exist.") from None
    except OSError as error:
        raise FileError(f"{path}: cannot be written ({error.strerror}).") from None


def check_outputs(*paths: PathLike | None, overwrite: bool) -> None:
    """Refuse now, before the work, what `new_file` would refuse after it."""
    targets = set()
    for path in paths:
        if path is None:
            continue
        with _writing(path):
            target = check_new(path, overwrite=overwrite).resolve()
            target.parent.stat()
        if target in targets:
            raise InputError(f"Two outputs name the same file, {path}. Give each its own.")
        targets.add(target)


@contextmanager
def new_file(path: PathLike, *, overwrite: bool = False) -> Iterator[TextIO]:
    """A UTF-8 text file that appears at `path` whole, or not at all."""
    with _writing(path):
        target = check_new(path, overwrite=overwrite).resolve()
        draft = target.parent / f".{os.urandom(6).hex()}.part"
        try:
            with draft.open("x", encoding="utf-8", newline="") as file:
                if target.exists():
                    _copy_permissions(target.stat(), draft)
                yield file
            check_new(path, overwrite=overwrite)
            draft.replace(target)
        finally:
            if os.path.lexists(draft):
                draft.unlink()


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # only some users may give a file away
            os.chown(draft, old.st_uid, old.st_gid)
    with suppress(OSError):  # and some disks have no permissions
        draft.chmod(stat.S_IMODE(old.st_mode))


# Keeping a job, or its result, from writing over a file that the job read.

File = PathLike | int
"""A path, or the descriptor of an open file."""


class Inputs:
    """The files that one job has read, and those that it means to write. None may be both."""

    def __init__(self) -> None:
        self.read = array("q")  # there may be millions
        self.outputs: dict[int, File] = {}

    def protect(self, output: File) -> None:
        """Refuse an output that is one of these files."""
        if any(identity in self.read for identity in _identities(output)):
            raise InputError(
                f"{output} is the file being read. Choose another name for the output."
            )


class MadeFromFiles:
    """A result that calls `inputs.protect` before it saves. They are not one of its fields."""

    inputs = Inputs()

    def made_from(self, inputs: Inputs) -> Self:
        vars(self)["inputs"] = inputs
        return self


_job: ContextVar[Inputs | None] = ContextVar("job", default=None)


@contextmanager
def keeping_inputs() -> Iterator[Inputs]:
    """Inside this, no file may be both read and replaced, whichever comes first."""
    inputs = _job.get() or Inputs()
    token = _job.set(inputs)
    try:
        yield inputs
    finally:
        _job.reset(token)


def note_input(file: File) -> None:
    """Called by every reader, before it reads."""
    if job := _job.get():
        for identity in _identities(file):
            job.read.append(identity)
            if identity in job.outputs:
                job.protect(job.outputs[identity])


def _identities(file: File) -> list[int]:
    """Numbers by which a file is known again: through a link, or by its name after an edit."""
    try:
        status = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
        # The time tells it from a later file that is given the same number on the disk.
        on_disk = hash((status.st_dev, status.st_ino, status.st_mtime_ns))
        if isinstance(file, int):
            return [on_disk]
        return [on_disk, hash(os.path.abspath(file))]  # noqa: PTH100 (Path is slow)
    except (OSError, TypeError, ValueError):
        return []


# Bytes into text.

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
    rb"\{\\rtf1": "rich text (RTF). Save it as plain text",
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
    if "\u0a0d" in text and "16" in encoding:  # no character, but the bytes CR LF
        return "it has a line end of two single bytes, so part of the file is not UTF-16."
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


@contextmanager
def progress_bar(show: bool | None) -> Iterator[Callable[[str, int, int], None]]:
    """A bar for a terminal or a notebook. It gives a function to call with a label, the work done,
    and the total (0 if not known).

    With `show=None` the bar appears after a second, if someone is there to see it.
    """
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    due = time.monotonic() + (0 if show else 1 if show is None and watched else float("inf"))
    bar = None

    def move(label: str, done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        due = time.monotonic() + 0.1
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
            stack.enter_context(bar).add_task(label, total=None)
        bar.update(
            bar.task_ids[0], description=label, completed=done, total=total or None, refresh=True
        )

    with ExitStack() as stack:
        yield move


def as_tensors(rows: list[Any], kind: str | None, *, dtype: str) -> Any:
    """`rows` unchanged if `kind` is None, a NumPy array for "np", a PyTorch tensor for "pt"."""
    if kind is None:
        return rows
    if kind not in ("np", "pt"):
        raise InputError(f'return_tensors must be "np", "pt" or None, not {kind!r}.')
    package = "numpy" if kind == "np" else "torch"
    try:
        library = import_module(package)
    except ImportError:
        raise MissingPackageError(
            f'return_tensors="{kind}" needs {package}. Run `pip install {package}`.'
        ) from None
    return library.asarray(rows, dtype=getattr(library, dtype))
