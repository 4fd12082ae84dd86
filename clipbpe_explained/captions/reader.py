"""The texts in files, folders or any iterable: choosing the reader for each."""

import os
import re
import reprlib
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import DamagedFileError, FileError, InputError
from ..io import (
    NAME_THE_ENCODING,
    PathLike,
    TextFile,
    as_path,
    as_text,
    flaw_in,
    note_input,
    opened,
    reading,
)
from ..wording import count, series, visible
from . import json_files
from .columns import ColumnError
from .parquet import parquet_captions
from .small_files import METADATA, SmallFiles, listed, tar_captions, walk
from .source import Caption, Log, Options, unreadable
from .tables import LAYOUT_LINES, OR_LINES, looks_like_a_table, peek, table_captions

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


class Captions:
    """The captions in `source`, read once, in flat memory. Only empty rows are left out."""

    def __init__(self, source: Source, column: str | int | None = None, **options: Any) -> None:
        self.options, self.log = Options(column, **options), Log()
        self.name = ""
        """What the source is called. For several, it is known once they have been read."""
        self.encoding_advice = NAME_THE_ENCODING
        """What to do about rows that are not text."""
        if isinstance(source, str | os.PathLike):
            self.name = _name_of(source)
            self._rows = self._path(source, self.options)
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
        ways = list(self.log.read_as)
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

    def _path(self, path: PathLike, options: Options) -> Iterator[Caption]:
        name = _name_of(path)
        try:
            if str(path) == "-":
                yield from self._file("-", name, options)
            elif os.path.isdir(name):  # noqa: PTH112 (Path's can raise)
                yield from self._folder(name, options)
            else:
                yield from self._file(name, name, options)
        except ColumnError as error:
            raise InputError(f"{name}: {error}") from None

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
            self.log.say_how(count(files, f"{chosen} file") + " in a folder")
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

    def _file(self, path: str, name: str, options: Options) -> Iterator[Caption]:
        format = options.format or _format_of(name)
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
        format = _settled(format, file.start.lstrip(), options)
        if format == "json":
            return json_files.document_captions(file, options.column, self.log)
        if format == "jsonl":
            return json_files.line_captions(file, options.column, self.log)
        if format == "txt":
            return self._lines(file, options)
        return table_captions(file, options, self.log, tabs=format == "tsv")

    def _lines(self, file: TextFile, options: Options) -> Iterator[Caption]:
        """One text a line. A table or JSON is read so only if the user has asked for that."""
        options.refuse(["column"], "Each line is one text")
        self.log.say_how("one text a line")
        sample, lines = peek(file.lines())
        if options.format is None:
            sample = sample[:LAYOUT_LINES]
            values = sum(json_files.is_json_value(line) for _, line in sample)
            if json_files.looks_like_json(file.start.lstrip()) or 2 * values > len(sample):
                raise ColumnError(f"it looks like JSON. If it is, use --format json. {OR_LINES}")
            if looks_like_a_table(sample):
                raise ColumnError(
                    "it looks like a table. Choose the texts' column by its name or its number, "
                    f"as in --column caption or --column 2. {OR_LINES}"
                )
        for number, line in lines:
            bad = unreadable(file.name, number, line, file.encoding)
            yield bad or Caption(file.name, number, line)


def _name_of(path: PathLike) -> str:
    if path == "":
        raise InputError("The source's name is empty. For the working folder, write a dot.")
    return "standard input" if str(path) == "-" else str(as_path(path))


def _format_of(name: str) -> str | None:
    for format, ending in _FORMAT_OF_NAME.items():
        if re.search(rf"\.({ending})(\.gz)?$", name, re.IGNORECASE):
            return format
    return None


def _settled(format: str | None, start: str, options: Options) -> str:
    """The format of a text file, from its name and from the text that it starts with."""
    if format is None:
        if options.separator is not None or options.header is not None:
            return "csv"
        if options.column is None:
            return "txt"
        format = "json" if json_files.looks_like_json(start) else "csv"
    if format == "json" and json_files.is_json_lines(start):
        return "jsonl"
    if format == "jsonl" and re.match(r"\[|\{\s*\n", start) and not json_files.is_json_lines(start):
        return "json"
    return format
