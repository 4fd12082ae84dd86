"""Reading a file's bytes, and writing any file without losing one."""

import gzip
import os
import re
import reprlib
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import TextIO, cast

from ..errors import DamagedFileError, FileError, InputError, LimitError, MissingFileError
from ..limits import MAX_FILE_BYTES
from .inputs import note_input, note_output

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
    note_output(path)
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
