"""The texts in files, folders or any iterable, for `audit`, `train` and a dictionary."""

import os
import re
import reprlib
import tarfile
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from io import BufferedReader, BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

from ..errors import DamagedFileError, FileError, InputError, LimitError
from ..io import (
    DRAFT,
    NAME_THE_ENCODING,
    PathLike,
    TextFile,
    as_path,
    as_text,
    flaw_in,
    note_input,
    opened,
    read_errors,
    reading,
    unpacked,
)
from ..limits import MAX_ENCODE_CHARACTERS
from ..wording import count, quote, series, visible
from .columns import ColumnError, Field, choose_field, fields_of, texts_at
from .nested import json_captions, looks_like_json, parquet_captions, parsed
from .source import Caption, Log, Options, unreadable
from .tables import LAYOUT_LINES, OR_LINES, looks_like_a_table, peek, table_captions

__all__ = ["Caption", "Captions", "Options", "Source"]

Source = PathLike | Iterable[str] | Iterable[os.PathLike[str]]

MOST_NOTES = 20
_FORMAT_OF_NAME = {
    "csv": r"csv",
    "tsv": r"tsv|tab",
    "jsonl": r"jsonl|ndjson",
    "json": r"json",
    "parquet": r"parquet|pq",
    "tar": r"tar|tgz|tar\.(bz2|xz)",
}
_FOR_TABLES = ("separator", "header")
_FOR_SMALL_FILES = ("extension", "first_line")
HIDDEN, METADATA, REPEATED = "hidden", "metadata", "repeated link"
"""The kinds of file that are not extensions."""
_TOO_LONG = f"Over {MAX_ENCODE_CHARACTERS:,} characters, the limit for one text."
_A_TABLE = "It looks like a table. Name the file to read it so, or use --format txt."


class Captions:
    """The captions in `source`, read once, in flat memory. Only empty rows are left out."""

    def __init__(self, source: Source, column: str | int | None = None, **options: Any) -> None:
        self.options, self.log = Options(column, **options), Log()
        self.name = ""
        """What the source is called, once it has been read."""
        self.encoding_advice = NAME_THE_ENCODING
        """What to do about rows that are not text."""
        if isinstance(source, str | os.PathLike):
            self._rows = self._several([source])
        else:
            self._rows = self._iterable(source)

    def __iter__(self) -> Iterator[Caption]:
        return (row for row in self._rows if row.problem or row.text.strip())

    def texts(self) -> Iterator[str]:
        """The texts alone, blank lines included, for a job that has no report to list bad rows in.

        Bytes that are not text stop it. Other bad rows, and the notes, get one warning.
        """
        skipped, first = 0, ""
        for row in self._rows:
            if not row.problem:
                yield row.text
                continue
            where = f"{row.file}, {row.key or f'line {row.line}'}"
            if row.flaw:
                raise DamagedFileError(f"{where}: {row.flaw} {self.encoding_advice}")
            skipped, first = skipped + 1, first or f"{where}: {row.problem}"
        notes = self.notes
        if skipped:
            notes.insert(0, f"{count(skipped, 'row')} gave no text. The first is {first}")
        if notes:
            warnings.warn(visible(" ".join(notes)), stacklevel=3)

    @property
    def read_as(self) -> str:
        """How the source was read, in a few words. Complete once every caption has been read."""
        ways = list(dict.fromkeys(self.log.ways))
        return "; ".join([*ways[:3], "and more"] if len(ways) > 3 else ways)

    @property
    def notes(self) -> list[str]:
        """What was assumed, left out or odd. Complete once every caption has been read."""
        notes = self.log.notes[:MOST_NOTES]
        if rest := len(self.log.notes) - len(notes):
            notes.append(f"There are {count(rest, 'more note')} about other files.")
        if self.log.left_out:
            notes.insert(0, f"Left out: {listed(self.log.left_out)}.")
        return notes

    def _iterable(self, items: Any) -> Iterator[Caption]:
        whole_table = isinstance(items, Mapping) or hasattr(items, "columns")
        iterable = isinstance(items, Iterable) or hasattr(items, "__getitem__")
        if whole_table or isinstance(items, bytes) or not iterable:
            fix = " Pass one column of it, as in data['caption']." if whole_table else ""
            raise InputError(f"Expected a path or strings, not {type(items).__name__}.{fix}")
        with suppress(AttributeError, OSError):  # it may be an open file
            note_input(items.fileno())
        rest = iter(items)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], os.PathLike):
            yield from self._several([*first, *rest])
            return
        self.options.refuse(["column", *_FOR_TABLES, *_FOR_SMALL_FILES], "Each item is one text")
        self.log.size = len(items) if isinstance(items, Sized) else 0
        for number, item in enumerate(chain(first, rest), start=1):
            self.log.done = number
            if isinstance(item, str):  # an open file leaves each line's end on it
                yield Caption("", number, item.removesuffix("\n").removesuffix("\r"))
            else:
                problem = f"Expected a string, found {type(item).__name__}."
                yield Caption("", number, reprlib.repr(item), problem)

    def _several(self, sources: list[PathLike]) -> Iterator[Caption]:
        if "" in sources:
            raise InputError("The source's name is empty. For the working folder, write a dot.")
        paths: dict[str, str] = {}
        for path in map(str, map(as_path, sources)):
            with reading(path):  # a wrong name should not wait for the files before it
                real = path if path == "-" else os.path.realpath(path)
                if path != "-":
                    Path(path).stat()
            if real in paths:
                self.log.note(f"{path} was named more than once, and was read once.")
            paths.setdefault(real, path)
        self.name = series([*map(_name_of, paths.values())], "sources", limit=3)
        if len(paths) == 1:
            yield from self._path(path, self.options)
        else:
            yield from self._each(paths.values(), self.options)

    def _each(self, paths: Iterable[str], options: Options) -> Iterator[Caption]:
        outer = self.log.about
        for path in paths:
            self.log.about, has_rows = _name_of(path), False
            for row in self._path(path, options):
                has_rows = has_rows or bool(row.problem or row.text.strip())
                yield row
            if not has_rows:
                self.log.note("It has no texts.")
        self.log.about = outer

    def _path(self, path: str, options: Options) -> Iterator[Caption]:
        try:
            if path != "-" and os.path.isdir(path):  # noqa: PTH112 (Path's can raise)
                yield from self._folder(path, options)
            else:
                yield from self._file(path, options)
        except ColumnError as error:
            raise InputError(f"{_name_of(path)}: {error}") from None

    def _folder(self, folder: str, options: Options) -> Iterator[Caption]:
        kinds = Counter(kind for _, kind in walk(folder, options.extension))
        if options.extension:
            wanted = [f".{options.extension}", ".tar"]
        elif options.column is not None:
            wanted = [METADATA, ".json", ".parquet", ".tar"]
        else:
            wanted = [METADATA, ".txt", ".caption", ".tar", ".parquet"]
        chosen = next((kind for kind in wanted if kinds[kind]), None)
        if chosen is None:
            has = f"It has {listed(kinds)}." if kinds else "It is empty."
            raise FileError(f"{folder}: no {', '.join(wanted)} files are in this folder. {has}")
        files = kinds.pop(chosen)
        self.log.left_out += kinds
        paths = (path for path, kind in walk(folder, options.extension) if kind == chosen)
        if chosen in (METADATA, ".tar", ".parquet", ".csv", ".tsv", ".jsonl"):
            self.log.ways.append(count(files, f"{chosen} file") + " in a folder")
            if chosen == f".{options.extension}":
                options = replace(options, extension=None)
            yield from self._each(paths, options)
            return
        options.refuse(_FOR_TABLES, f"Each {chosen} file in {folder} is one text")
        small, self.log.size = SmallFiles(chosen, options, self.log), files
        for self.log.done, path in enumerate(paths, start=1):
            if os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
                yield from small.captions(opened(path), path)
            else:
                yield Caption(path, 1, "", "This is a broken link, or not an ordinary file.")
        small.finish("a folder")

    def _file(self, path: str, options: Options) -> Iterator[Caption]:
        name, format = _name_of(path), options.format or _format_of(path)
        self.log.size = 0
        if path != "-":
            with reading(path):
                self.log.size = Path(path).stat().st_size
        if format not in (None, "csv", "tsv"):
            options.refuse(_FOR_TABLES, f"{name} is read as {format}")
        if format == "tar" or (format == "txt" and _format_of(name) == "tar"):
            yield from tar_captions(path, name, options, self.log)
            return
        options.refuse(_FOR_SMALL_FILES, f"{name} is not a folder or a tar archive")
        if format == "parquet":
            self.encoding_advice = "Text in Parquet must be UTF-8."
            yield from parquet_captions(path, options.column, self.log)
            return
        with opened(path) as data, as_text(data, name, options.encoding) as file:
            try:
                for number, row in enumerate(self._text_file(file, format, options)):
                    if number % 1000 == 0 and data.seekable():
                        self.log.done = data.tell()
                    yield row
            except ColumnError as error:  # the column's name may be what could not be read
                if flaw := flaw_in(file.start, file.encoding):
                    raise ColumnError(f"{error} Also, {flaw} {NAME_THE_ENCODING}") from None
                raise

    def _text_file(self, file: TextFile, format: str | None, options: Options) -> Iterator[Caption]:
        """If neither the file's name nor the user gives its format, the other options do."""
        if format is None and options.separator is None and options.header is None:
            if options.column is None:
                format = "txt"
            elif looks_like_json(file.start.lstrip()):
                format = "json"
        if format in ("json", "jsonl"):
            return json_captions(file, format, options.column, self.log)
        if format == "txt":
            return self._lines(file, options)
        return table_captions(file, options, self.log, tabs=format == "tsv")

    def _lines(self, file: TextFile, options: Options) -> Iterator[Caption]:
        """One text a line. A table or JSON is read so only if the user has asked for that."""
        options.refuse(["column"], "Each line is one text")
        self.log.ways.append("one text a line")
        sample, lines = peek(file.lines())
        if options.format is None:
            sample = sample[:LAYOUT_LINES]
            quoted = [line for _, line in sample if line.startswith(("{", '"'))]
            values = sum(not isinstance(parsed(line), Exception) for line in quoted)
            if looks_like_json(file.start.lstrip()) or 2 * values > len(sample):
                raise ColumnError(f"it looks like JSON. If it is, use --format json. {OR_LINES}")
            if looks_like_a_table(sample):
                raise ColumnError(
                    "it looks like a table. Choose the texts' column by its name or its number, "
                    f"as in --column caption or --column 2. {OR_LINES}"
                )
        for number, line in lines:
            bad = unreadable(file.name, number, line, file.encoding)
            yield bad or Caption(file.name, number, line)


def _name_of(path: str) -> str:
    return "standard input" if path == "-" else path


def _format_of(name: str) -> str | None:
    for format, ending in _FORMAT_OF_NAME.items():
        if re.search(rf"\.({ending})(\.gz)?$", name, re.IGNORECASE):
            return format
    return None


# One text a file: the caption files beside images, in a folder or in a WebDataset tar shard.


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
    if name in ("metadata.jsonl", "metadata.csv", "metadata.parquet"):
        return METADATA
    return "." + name.rpartition(".")[2] if "." in name else ""


def field_of(member: str) -> str:
    """A tar member's kind. In WebDataset, that is all that follows the first dot in its name.

    >>> [field_of(name) for name in ("./a.b/0.txt", "0.url.txt", "__meta__/README.txt")]
    ['.txt', '.url.txt', 'hidden']
    """
    if re.search(r"^(\./)?__[^/]*__(/|$)|(^|/)\.[^./]", member):
        return HIDDEN
    _, dot, field = member.rpartition("/")[2].lower().removesuffix(".gz").partition(".")
    return dot + field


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
    readable, others = [], []
    for kind, number in kinds.most_common():
        files = count(number, f"{kind} file") if kind else f"{number:,} with no extension"
        if kind.endswith((".txt", ".caption", ".tags", ".json")):
            readable.append(f"{files} (use --extension {kind[1:]})")
        elif kind in (METADATA, ".csv", ".tsv", ".jsonl", ".parquet", ".tar"):
            readable.append(f"{files} (name such files to read them)")
        else:
            others.append(files)
    return series(readable + others, limit=8)


class SmallFiles:
    """Reads one small file after another. One that cannot be read is a bad row."""

    def __init__(self, kind: str, options: Options, log: Log) -> None:
        self.kind, self.options, self.log = kind, options, log
        self.field: Field = ()
        if kind != ".json":
            options.refuse(["column"], f"Each {kind} file is one text")

    def captions(
        self, source: AbstractContextManager[BufferedReader], file: str, key: str = ""
    ) -> Iterator[Caption]:
        """The text in the file that `source` opens. A .json file may have several."""
        name = os.path.basename(key or file)  # noqa: PTH119 (Path is slow)
        try:
            with read_errors(name), source as data, as_text(data, name, self.options.encoding) as f:
                text, encoding = "", f.encoding
                for block in f.blocks():
                    text += block
                    if len(text) > MAX_ENCODE_CHARACTERS + 1:
                        raise LimitError(_TOO_LONG)
        except (FileError, LimitError) as error:
            yield Caption(file, 1, "", str(error), key)
            return
        problem = "" if text.strip() else "The file is empty."
        if self.options.first_line and not problem:
            text = text.partition("\n")[0]
            problem = "" if text.strip() else "The first line is empty."
        text = text.strip("\n")
        if bad := unreadable(file, 1, text, encoding, key):
            yield bad
        elif self.kind == ".json" and not problem:
            record = parsed(text)
            if not self.field and (fields := [field for field in fields_of(record) if field]):
                self.field = choose_field(fields, self.options.column)
            for inner, problem in texts_at(record, self.field):
                yield Caption(file, 1, text if problem else inner, problem, key)
        else:
            if "\n" in text and self.options.format != "txt":
                lines = [line for line in text.split("\n")[:LAYOUT_LINES] if line.strip()]
                if looks_like_a_table(list(enumerate(lines))):
                    problem = _A_TABLE
            yield Caption(file, 1, text, problem, key)

    def finish(self, container: str) -> None:
        """Say how the files were read."""
        part = "the first line of " if self.options.first_line else ""
        if self.field:
            part = f"{quote('.'.join(self.field))} in "
        self.log.ways.append(f"one text from {part}each {self.kind} file in {container}")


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
    usual = "txt" if options.column is None else "json"
    small = SmallFiles(f".{(options.extension or usual).removesuffix('.gz')}", options, log)
    kinds: Counter[str] = Counter()
    with opened(path) as file:
        plain = file.seekable() and file.peek(512)[257:262] == b"ustar"
        mode = "r:" if plain else "r|*"  # "r:" seeks past the images
        source = unpacked(file)
        try:
            with tarfile.open(fileobj=source, mode=mode, tarinfo=_Member) as archive:  # type: ignore[call-overload]
                while member := archive.next():
                    archive.members.clear()  # or it keeps every header
                    if member.isdir():
                        continue
                    kind = field_of(member.name) if member.isfile() else "linked"
                    kinds[kind] += 1
                    if kind == small.kind and member.size > 4 * MAX_ENCODE_CHARACTERS:
                        yield Caption(name, 1, "", _TOO_LONG, member.name)
                    elif kind == small.kind:
                        data: Any = BufferedReader(BytesIO(archive.extractfile(member).read()))
                        yield from small.captions(nullcontext(data), name, member.name)
                        log.done = file.tell() if file.seekable() else 0
            source.read(2**20)  # gzip checks its sum only at the end
        except (tarfile.TarError, EOFError) as error:
            reason = str(error).partition(":\n")[0]
            raise DamagedFileError(
                f"{name}: not a sound tar archive ({reason}). Get a new copy."
            ) from None
    if not kinds.pop(small.kind, 0) and kinds:
        raise FileError(f"{name} has no {small.kind} files. It has {listed(kinds)}.")
    small.finish("a tar archive")
    log.left_out += kinds
