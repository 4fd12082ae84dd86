"""An audit's CSV file: a row for each text, in which nothing can run as a formula."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..disk import PathLike, new_file
from ..readable import visible

COLUMNS = (
    "file",
    "line",
    "tokens",
    "lost_tokens",
    "lost",
    "cleaning",
    "invisible",
    "problem",
    "text",
)

# Some spreadsheets start a new cell at each semicolon, whatever quotation marks are round it.
_FORMULA = re.compile(r"""(?:^|;)(?=[ "]*+[-=+@＝＋－＠])""")


def safe(text: str) -> str:
    """`text` on one line, with an apostrophe before whatever a spreadsheet would calculate.

    >>> safe("=1+1"), safe("a;@b\\nc")
    ("'=1+1", "a;'@b‹LF›c")
    """
    plain = text.isascii() and text.isprintable()
    return _FORMULA.sub(r"\g<0>'", text if plain else visible(text))


@contextmanager
def csv_rows(path: PathLike, *, overwrite: bool) -> Iterator[Callable[..., object]]:
    """Give a function that writes one row, from keywords named in `COLUMNS`."""
    with new_file(path, overwrite=overwrite) as file:
        file.write("\ufeff")  # without it, Excel takes UTF-8 for Windows-1252
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        yield lambda **cells: writer.writerow(
            safe(cell) if cell and isinstance(cell, str) else cell
            for cell in map(cells.get, COLUMNS)
        )
