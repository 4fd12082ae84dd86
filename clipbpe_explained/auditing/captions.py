"""The texts in files, folders or any iterable: choosing the reader for each."""

import os
import re
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import FileError, InputError
from ..io.disk import PathLike, as_path, reading
from ..io.inputs import note_input
from ..io.text import ASSUMED, UNREADABLE, Lines
from ..wording import count, series
from .columns import ColumnError, matches
from .json_files import document_captions, is_json_lines, line_captions
from .layout import MARKS, Line
from .parquet import parquet_captions
from .small_files import METADATA, SmallFiles, listed, tar_captions, walk
from .source import MEDIA_EXTENSION, Caption, Log, Options
from .tables import peek, table_captions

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
_FILE_NAME_FIRST = re.compile(rf"\S+{MEDIA_EXTENSION}(#[0-9]+)?[\t,;|]")


class Captions:
    """The captions in `source`, read once, in flat memory. Only empty rows are left out."""

    def __init__(self, source: Source, column: str | int | None = None, **options: Any) -> None:
        self.options, self.log = Options(column, **options), Log()
        self.name = ""
        """What the source is called. For several, it is known once they have been read."""
        self._captions: Iterator[Caption]
        if isinstance(source, str | os.PathLike):
            self.name = _name_of(source)
            self._captions = self._path(source, self.options)
        else:
            self._captions = self._iterable(source)

    def __iter__(self) -> Iterator[Caption]:
        return self._captions

    @property
    def read_as(self) -> str:
        """How the source was read, in a few words. Complete once every caption has been read."""
        return "; ".join(self.log.read_as[:3]) + ("; and more" if self.log.read_as[3:] else "")

    @property
    def notes(self) -> list[str]:
        """What was assumed, left out or odd. Complete once every caption has been read."""
        notes = self.log.notes[:MOST_NOTES]
        if rest := len(self.log.notes) - len(notes):
            notes.append(f"There are {count(rest, 'more note')} about other files.")
        if left_out := +self.log.left_out:
            notes.insert(0, f"Left out: {listed(left_out)}.")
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
        else:
            self.log.size = len(items) if isinstance(items, Sized) else 0
            yield from self._strings(chain(first, rest))

    def _strings(self, items: Iterable[object]) -> Iterator[Caption]:
        self.options.refuse(["column", *_FOR_TABLES, *_FOR_SMALL_FILES], "Each item is one text")
        for number, item in enumerate(items, start=1):
            self.log.done = number
            if not isinstance(item, str):
                problem = f"Expected a string, found {type(item).__name__}."
                yield Caption("", number, reprlib.repr(item), problem)
            elif item.strip():  # an open file leaves each line's end on it
                yield Caption("", number, item.removesuffix("\n").removesuffix("\r"))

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
        yield from self._each(paths.values(), self.options)

    def _each(self, paths: Iterable[str], options: Options) -> Iterator[Caption]:
        outer = self.log.about
        for path in paths:
            self.log.about = _name_of(path)
            captions = self._path(path, options)
            if first := next(captions, None):
                yield from chain([first], captions)
            else:
                self.log.note("It has no texts.")
        self.log.about = outer

    def _path(self, path: PathLike, options: Options) -> Iterator[Caption]:
        name = _name_of(path)
        path = "-" if path == "-" else name
        try:
            if path != "-" and os.path.isdir(path):  # noqa: PTH112 (Path's can raise)
                yield from self._folder(path, options)
            else:
                yield from self._file(path, options)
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
        if chosen == METADATA or chosen in (".tar", ".parquet", ".csv", ".tsv", ".jsonl"):
            self.log.say_how(count(files, f"{chosen} file") + " in a folder")
            own = chosen == f".{options.extension}"
            yield from self._each(paths, replace(options, extension=None) if own else options)
            return
        options.refuse(_FOR_TABLES, f"Each {chosen} file in {folder} is one text")
        small, self.log.size = SmallFiles(chosen, options, self.log), files
        for self.log.done, path in enumerate(paths, start=1):
            yield from small.captions(Lines(path, options.encoding), path)
        small.finish("a folder")

    def _file(self, path: str, options: Options) -> Iterator[Caption]:
        name = _name_of(path)
        format = options.format or _format_of(name)
        self.log.size = 0
        if path != "-":
            with reading(path):
                self.log.size = Path(path).stat().st_size
        if format in ("tar", "parquet", "json", "jsonl", "txt"):
            options.refuse(_FOR_TABLES, f"{name} is read as {format}")
        if format == "tar":
            yield from tar_captions(path, name, options, self.log)
            return
        options.refuse(_FOR_SMALL_FILES, f"{name} is not a folder or a tar archive")
        if format == "parquet":
            yield from parquet_captions(path, options.column, self.log)
            return
        lines = Lines(path, options.encoding, self.log.reached)
        for caption in self._text_file(lines, format, options):
            if UNREADABLE in caption.text and lines.encoding:
                caption = caption._replace(problem=lines.complaint)
            yield caption
        if lines.encoding == "Windows-1252" and not options.encoding:
            self.log.note(f"The file is not UTF-8. {ASSUMED}")

    def _text_file(self, lines: Lines, format: str | None, options: Options) -> Iterator[Caption]:
        texts = lines.texts()
        head = list(islice(texts, 4))  # about a megabyte
        start, texts = "".join(head).lstrip(), chain(head, texts)
        numbered = enumerate(lines.split(texts), start=1)
        format = _settled(format, start, options)
        if format == "json":
            return document_captions(lines.name, texts, options.column, self.log)
        if format == "jsonl":
            return line_captions(lines.name, numbered, options.column, self.log)
        if format != "txt":
            return table_captions(lines.name, numbered, options, self.log, tabs=format == "tsv")
        options.refuse(["column"], "Each line is one text")
        self.log.say_how("one text a line")
        sample, numbered_again = peek(numbered)
        if sample and not options.format and (doubt := _sign_of_columns(sample)):
            self.log.note(f"Each whole line was read as one text, but {doubt}")
        return (
            Caption(lines.name, number, line) for number, line in numbered_again if line.strip()
        )


def _name_of(path: PathLike) -> str:
    if path == "":
        raise InputError("The source's name is empty. For the working folder, write a dot.")
    return "standard input" if path == "-" else str(as_path(path))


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
        if not _looks_like_json(start):
            return "csv"
    if format in (None, "json"):
        return "jsonl" if is_json_lines(start) else "json"
    opens_a_document = re.match(r"\[|\{\s*[\r\n]", start) and not is_json_lines(start)
    return "json" if format == "jsonl" and opens_a_document else str(format)


def _looks_like_json(start: str) -> bool:
    return bool(re.match(r'\{\s*"|\[\s*[{"]', start))


def _sign_of_columns(sample: list[Line]) -> str | None:
    """What suggests that a file of lines is a table or JSON after all, and how to read it so."""
    number, first = sample[0]
    lines = [line for _, line in sample[:100]]
    if _looks_like_json("".join(line[:100] for line in lines[:3])):
        return "the file looks like JSON. If it is, use --format json."
    if any(matches(first[:1000].split(mark), None) for mark in MARKS):
        return f"line {number} seems to name columns. If it does, choose one with --column."
    if all(_FILE_NAME_FIRST.match(line[:1000]) for line in lines):
        return "the lines start with a file name. To skip it, use --column 2."
    if all("\t" in line.strip() for line in lines):
        return "the lines have tabs. If those separate columns, choose one with --column."
    return None
