"""Choosing the column that holds the texts, in a table or in JSON Lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from ..errors import InputError
from ..readable import shorten

Line = tuple[int, str]
"""A line's number, from 1, and its text."""
Row = tuple[int, str, str]
"""A row's first line, its text, and what is wrong with it (empty if nothing is)."""

USUAL_NAMES = {"caption", "captions", "prompt", "prompts", "text", "texts"}


class ColumnError(InputError):
    """It is not clear which column holds the texts."""


def peek(lines: Iterator[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines that are not blank, about a megabyte of them, and all the lines again."""
    sample: list[Line] = []
    size = 0
    for line in lines:
        if sample or line[1].strip():
            sample.append(line)
            size += len(line[1]) + 20
        if size > 1_000_000:
            break
    return [line for line in sample if line[1].strip()], chain(sample, lines)


def _plain(name: object) -> str:
    """A name without its case, and without the spaces, hyphens and underscores in it."""
    return re.sub(r"[\s_\-\ufeff]", "", str(name)).casefold()


def matches(names: Sequence[str], column: str | int | None) -> list[int]:
    """The places of the names that `column` could mean. None means any of the usual names.

    >>> matches(["id", " Alt Text"], "alt_text"), matches(["id", "Caption"], None)
    ([1], [1])
    """
    wanted = USUAL_NAMES if column is None else {_plain(column)}
    if isinstance(column, int):
        return []
    exact = [at for at, name in enumerate(names) if name == column]
    return exact or [at for at, name in enumerate(names) if _plain(name) in wanted]


def position(column: str | int | None, width: int) -> int | None:
    """The index of a column that is given by its number, from 1."""
    if not isinstance(column, int):
        return None
    if not 1 <= column <= width:
        raise ColumnError(f"there is no column {column}: the rows have {width}, counted from 1.")
    return column - 1


def choose(names: Sequence[str], column: str | int | None, *, numbered: bool = False) -> int:
    """The place of the one name that `column` means."""
    found = matches(names, column)
    if len(found) == 1:
        return found[0]
    listing = shorten(", ".join(repr(shorten(name.strip(), 30)) for name in names[:50]), 300)
    if len({names[at] for at in found}) == 1:
        raise ColumnError(
            f"{len(found)} columns are called {names[found[0]]!r}. Rename all but one."
        )
    if found or column is None:
        problem = "it is not clear which column holds the texts"
    else:
        problem = f"no column is called {column!r}"
    headless = " If there is no header, give its number, from 1." * (numbered and not found)
    raise ColumnError(f"{problem}. Choose one with --column (column=): {listing}.{headless}")
