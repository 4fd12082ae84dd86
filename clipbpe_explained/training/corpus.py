"""The text to learn from: a user's, or the practice corpus."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from .. import data
from ..disk import read_text
from ..errors import InputError
from ..files.lines import read_lines
from ..limits import check_text

PRACTICE = Path(data.__file__).with_name("practice.txt")

Texts = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
"""A `str` is a text. A `Path` is a file, and each of its lines is a text."""


def practice_corpus() -> list[str]:
    """Captions for pictures of a year in an imaginary harbour town, written for this package.

    >>> practice_corpus()[0]
    'A small red boat resting on the sand at low tide.'
    """
    return read_text(PRACTICE).splitlines()


def each_text(texts: Texts, encoding: str | None) -> Iterator[str]:
    """Lazily, every text. A line of a file ends in a line feed, however the file was saved."""
    one = isinstance(texts, str | bytes) or not isinstance(texts, Iterable)
    for place, item in enumerate([texts] if one else texts):  # type: ignore[arg-type]
        if isinstance(item, os.PathLike):
            name = "-" if item == Path("-") else item
            yield from (line + "\n" for line in read_lines(name, encoding=encoding))
            continue
        text = check_text(item)
        if place == 0 and "." in text and len(text) < 500 and os.path.isfile(text):  # noqa: PTH113
            raise InputError(
                f"{text!r} is a file's name, but a str is taken as the text itself. "
                f"Pass pathlib.Path({text!r})."
            )
        yield text
