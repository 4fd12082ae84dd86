"""What a dictionary has to show."""

from dataclasses import dataclass
from typing import ClassVar

from ..records import Showable, record
from ..stages.ids import Token
from ..word_lists import Note


@dataclass(frozen=True)
class Entry:
    """One id. `line` is where the file has it, if that is what gave it this id."""

    id: int
    token: str
    count: int
    line: int | None


@record
class Listing(Showable):
    """Every entry, in the order of its id. The first `specials` are reserved."""

    view_module: ClassVar[str] = "dictionary"
    name: str
    specials: int
    entries: tuple[Entry, ...]
    notes: tuple[Note, ...]


@record
class Renumbering(Showable):
    """A tokenizer's `tokens`, and the dictionary entry that each one's id, as text, leads to."""

    view_module: ClassVar[str] = "dictionary"
    text: str
    tokenizer: str
    what_if: str
    tokens: tuple[Token, ...]
    entries: tuple[Entry, ...]
    ids: tuple[int, ...]
    """What the model reads: the begin id, the entries' ids, the end id."""
