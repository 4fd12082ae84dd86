"""One text a file: the caption files beside images, in a folder or in a WebDataset tar shard."""

import os
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from ..errors import DamagedFileError, Error, FileError, LimitError
from ..io.disk import DRAFT, opened, reading, unpacked
from ..io.inputs import OwnInputError
from ..io.text import ASSUMED, UNREADABLE, Lines
from ..limits import MAX_ENCODE_CHARACTERS
from ..wording import count, quote, series
from .columns import Field, choose_field, fields_of
from .json_files import json_texts, parsed
from .source import Caption, Log, Options

HIDDEN, METADATA, REPEATED = "hidden", "metadata", "repeated link"
"""The kinds of file that are not extensions."""
_METADATA_NAMES = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
_TOO_LONG = f"Over {MAX_ENCODE_CHARACTERS:,} characters, the limit for one text."


def kind_of(name: str, extension: str | None = None) -> str:
    """A file's extension, with its dot. `extension` is the one asked for, and may have two.

    >>> [kind_of(name) for name in ("a.b.TXT.gz", "._a.txt", "metadata.csv", "LICENSE")]
    ['.txt', 'hidden', 'metadata', '']
    """
    name = name.lower()
    if name.startswith("."):
        return HIDDEN
    if extension and name.endswith(f".{extension}"):
        return f".{extension}"
    name = name.removesuffix(".gz")
    if name in _METADATA_NAMES:
        return METADATA
    return "." + name.rpartition(".")[2] if "." in name else ""


def walk(folder: str, extension: str | None) -> Iterator[tuple[str, str]]:
    """Each file below `folder`, in order, with its kind. A hidden folder counts as one file."""

    def fail(error: OSError) -> None:
        raise FileError(f"{error.filename}: cannot be read ({error.strerror}).")

    seen = set()
    with reading(folder):
        for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
            if (real := os.path.realpath(parent)) in seen:
                folders.clear()
                yield parent, REPEATED
                continue
            seen.add(real)
            files += [name for name in folders if name.startswith(".")]
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            files.sort()
            prefix = str(Path(parent, "_"))[:-1]  # one Path for a folder, not one for each file
            for name in files:
                if not DRAFT.fullmatch(name):
                    yield prefix + name, kind_of(name, extension)


def listed(kinds: Counter[str]) -> str:
    """Files by kind, those that may hold captions first, each with the way to read it."""

    def described(kind: str) -> str:
        files = count(kinds[kind], f"{kind} file") if kind else f"{kinds[kind]:,} with no extension"
        return f"{files} ({_WAYS[kind]})" if kind in _WAYS else files

    order = sorted(kinds, key=lambda kind: (kind not in _WAYS, -kinds[kind]))
    return series([described(kind) for kind in order], limit=8)


_WAYS = {
    **{f".{name}": f"use --extension {name}" for name in ("txt", "caption", "tags", "json")},
    **{f".{name}": "name such files to read them" for name in ("csv", "tsv", "jsonl", "parquet")},
    ".tar": "name such files to read them",
    METADATA: "name it to read it",
}


class SmallFiles:
    """Reads one small file after another. One that cannot be read is a bad row."""

    def __init__(self, kind: str, options: Options, log: Log) -> None:
        self.kind, self.options, self.log = kind, options, log
        self.files = self.assumed = 0
        self.field: Field | None = None
        if kind != ".json":
            options.refuse(["column"], f"Each {kind} file is one text")

    def captions(self, lines: Lines, file: str, key: str = "") -> Iterator[Caption]:
        self.files += 1
        try:
            text = _whole(lines)
        except OwnInputError:
            raise
        except Error as error:
            yield Caption(file, 1, "", str(error).removeprefix(lines.name).lstrip(":, "), key)
            return
        self.assumed += lines.encoding == "Windows-1252"
        if self.options.first_line and text.strip():
            text, problem = text.partition("\n")[0], "The first line is empty."
        else:
            text, problem = text.strip("\n"), "The file is empty."
        if UNREADABLE in text:
            yield Caption(file, 1, text, lines.complaint, key)
        elif not text.strip():
            yield Caption(file, 1, text, problem, key)
        elif self.kind == ".json":
            for inner, problem in self._in_json(text):
                yield Caption(file, 1, text if problem else inner, problem, key)
        else:
            yield Caption(file, 1, text, "", key)

    def _in_json(self, text: str) -> Iterator[tuple[str, str]]:
        record = parsed(text)
        if self.field is None and (fields := [field for field in fields_of(record) if field]):
            self.field = choose_field(fields, self.options.column)
        return json_texts(record, self.field or ())

    def finish(self, container: str) -> None:
        """Say how the files were read, and what was passed over."""
        part = "the first line of " if self.options.first_line else ""
        if self.field:
            part = f"{quote('.'.join(self.field))} in "
        self.log.say_how(f"one text from {part}each {self.kind} file in {container}")
        if self.assumed and not self.options.encoding:
            self.log.note(f"Files that are not UTF-8: {self.assumed:,}. {ASSUMED}")


def _whole(lines: Lines) -> str:
    """All of a file as one text."""
    if lines.data is None and not os.path.isfile(lines.path):  # noqa: PTH113 (Path's can raise)
        raise FileError("This is a broken link, or not an ordinary file.")
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line) + 1
        if size > MAX_ENCODE_CHARACTERS + 1:
            raise LimitError(_TOO_LONG)
    return "\n".join(kept)


class _Member(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        """`tarfile` takes a damaged header for the end, which would lose the rest in silence."""
        try:
            return super().fromtarfile(archive)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            raise
        except tarfile.HeaderError as error:
            raise tarfile.ReadError(str(error)) from None


def tar_captions(path: str, name: str, options: Options, log: Log) -> Iterator[Caption]:
    """The texts in a tar archive, packed or not. Nothing is written to disk."""
    usual = ".txt" if options.column is None else ".json"
    small = SmallFiles(f".{options.extension}" if options.extension else usual, options, log)
    others: Counter[str] = Counter()
    with opened(path) as file:
        plain = file.seekable() and file.peek(512)[257:262] == b"ustar"
        mode = "r:" if plain else "r|*"  # "r:" seeks past the images
        source = unpacked(file)
        try:
            with tarfile.open(fileobj=source, mode=mode, tarinfo=_Member) as archive:  # type: ignore[call-overload]
                while member := archive.next():
                    archive.members.clear()  # or it keeps every header
                    kind = kind_of(member.name.rpartition("/")[2], options.extension)
                    if not member.isfile() or kind != small.kind:
                        others[kind if member.isfile() else "linked"] += not member.isdir()
                    elif member.size > 4 * MAX_ENCODE_CHARACTERS:
                        yield Caption(name, 1, "", _TOO_LONG, member.name)
                    else:
                        data = archive.extractfile(member).read()
                        lines = Lines(name, options.encoding, data=data)
                        yield from small.captions(lines, name, member.name)
                        log.reached(file.tell() if file.seekable() else 0)
            source.read(2**20)  # gzip checks its sum only at the end
        except (tarfile.TarError, EOFError) as error:
            reason = str(error).partition(":\n")[0]
            raise DamagedFileError(
                f"{name}: not a sound tar archive ({reason}). Get a new copy."
            ) from None
    if not small.files and +others:
        raise FileError(f"{name} has no {small.kind} files. It has {listed(+others)}.")
    small.finish("a tar archive")
    log.left_out += others
