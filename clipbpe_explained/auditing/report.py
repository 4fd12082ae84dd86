"""What an audit finds, and the CSV file with a row for each text."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..captions.source import Caption
from ..io import MadeFromFiles, PathLike, new_file
from ..records import Showable, door, record
from ..wording import visible


@dataclass(frozen=True)
class Place:
    """Where a text starts. For an iterable, `file` is empty and `line` counts its items from 1."""

    file: str
    line: int
    key: str = field(default="", kw_only=True)
    """Its member's name in a tar archive, or the way to its record in a JSON document."""


@dataclass(frozen=True)
class LongText(Place):
    """A text over the limit, and the end of it that the model never reads."""

    text: str
    tokens: int
    lost: str
    """As it was typed, up to 5,000 characters."""


@dataclass(frozen=True)
class CostlyWord(Place):
    """A word that takes several tokens, and where it first occurs."""

    word: str
    count: int
    tokens: int
    """For each occurrence."""
    pieces: tuple[str, ...]
    why: str


@dataclass(frozen=True)
class Example(Place):
    """A stretch of one text, and what cleaning made of it."""

    text: str
    after: str | None = None


@dataclass(frozen=True)
class Finding:
    """A kind of repair or an invisible character, how many texts have it, and the first of them."""

    name: str
    texts: int
    examples: tuple[Example, ...]
    effect: str = ""
    """For a character: what the tokenizer does with it between two letters."""


@dataclass(frozen=True)
class ScriptCost(Place):
    """The cleaned words of one script, without whitespace, and where the first of them is.

    A word in two scripts counts under both names joined (`Han + Hiragana`), or as `Mixed`.
    """

    script: str
    characters: int
    tokens: int
    tokens_per_character: float


@dataclass(frozen=True)
class BadRow(Place):
    """A row that gave no text."""

    text: str
    problem: str


@record
class Audit(Showable, MadeFromFiles):
    """What a tokenizer makes of many texts. The counts cover them all; the lists are bounded."""

    view_module = "audit"
    texts: int
    tokens: int
    """Without start and end tokens, and before anything is cut off."""
    over_limit: int
    changed: int
    """Texts in which cleaning changed more than case and spacing."""
    bad_rows: int
    source: str
    tokenizer: str
    what_if: str
    limit: int | None
    """How many tokens of a text the model reads. None if the tokenizer does not say."""
    lost_tokens: int
    lengths: Mapping[int, int]
    """For each length in tokens, how many texts have it."""
    longest: tuple[LongText, ...]
    """The 100 longest of the texts over the limit."""
    costly_words: tuple[CostlyWord, ...]
    """The 30 words that would save most tokens if they were one token."""
    cleaning: tuple[Finding, ...]
    invisible: tuple[Finding, ...]
    scripts: tuple[ScriptCost, ...]
    problems: tuple[BadRow, ...]
    """The first 100 bad rows."""
    notes: tuple[str, ...]
    read_as: str = ""
    """How the source was read, in a few words. Empty for an iterable of strings."""
    unknown_tokens: int | None = None
    """How many tokens are the unknown token. None if the tokenizer has none."""
    unknown_rate: float | None = None
    """The same, as a share of all tokens."""
    unknown_texts: int = 0
    unknown_words: tuple[Example, ...] = ()
    """The first 100 different words that gave the unknown token."""
    unreadable_rows: int = 0
    """The bad rows that have a NUL, or bytes that are not valid in the file's encoding."""

    def __repr__(self) -> str:
        shown = "texts", "tokens", "over_limit", "changed", "bad_rows"
        return f"Audit({', '.join(f'{name}={getattr(self, name)}' for name in shown)})"

    def to_html(self) -> str:
        """The whole report as one HTML document that needs no other file."""
        return str(door("views.audit").document(self))

    def save_html(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write `to_html()` to a file. One that the audit read is never replaced."""
        self.inputs.protect(path)
        with new_file(path, overwrite=overwrite) as file:
            file.write(self.to_html())


COLUMNS = "file line tokens lost_tokens lost cleaning invisible problem text key unknown_tokens"
RowWriter = Callable[..., None]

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
def csv_rows(path: PathLike, *, overwrite: bool) -> Iterator[RowWriter]:
    """Give a function that writes one row, from a caption and the other `COLUMNS` as keywords."""
    columns = COLUMNS.split()

    def write(caption: Caption, **others: object) -> None:
        cells = map((caption._asdict() | others).get, columns)
        writer.writerow([safe(cell) if cell and isinstance(cell, str) else cell for cell in cells])

    with new_file(path, overwrite=overwrite) as file:
        file.write("\ufeff")  # without it, Excel takes UTF-8 for Windows-1252
        writer = csv.writer(file)
        writer.writerow(columns)
        yield write
