"""A boundary between two tokens, and the reasons that there can be for one."""

from enum import StrEnum
from typing import ClassVar

from ..records import Showable, record
from ..stages.ids import Token
from .races import Race


class Cause(StrEnum):
    """Why two neighbouring tokens are not one."""

    SPACE = "space"
    """Whitespace separates two words."""
    PATTERN = "pattern"
    """The text was cut here before merging began, although there is no whitespace."""
    INSIDE_CHARACTER = "inside_character"
    """The boundary is between two bytes of one character."""
    LOST_RACE = "lost_race"
    """A rule that would have joined across here lost a symbol to an earlier merge."""
    PAST_CUTOFF = "past_cutoff"
    """The rule that joins the two tokens is in the table, but too far down to be used."""
    NO_RULE = "no_rule"
    """No rule anywhere in the table joins the two tokens."""
    WORD_END = "word_end"
    """The joined entry exists, but only with `</w>` or only without it."""
    BANNED = "banned"
    """A what-if banned the joining rule, or the boundary goes when the bans are lifted."""
    LONGEST_MATCH = "longest_match"
    """WordPiece: the left token is the longest entry that fits there."""
    RESTART = "restart"
    """WordPiece: no `##` entry fits here, so the rest was matched as if it were a new word."""


@record
class Boundary(Showable):
    """The gap between `tokens[index]` and the next token, with its causes, most telling first."""

    view_module: ClassVar[str] = "why"
    index: int
    left: Token
    right: Token
    causes: tuple[Cause, ...]
    sentences: tuple[str, ...]
    """One for each cause."""
    branches: tuple[str, str] | None = None
    """Between words: the branches of the pattern that took the left word and the right."""
    rank: int | None = None
    """The rank of the rule that joins the two tokens, if the table has one."""
    past: int | None = None
    """That rank minus the cutoff, if the rule is past it."""
    twin: str | None = None
    """The entry behind a `word_end`."""
    race: Race | None = None
    """The most telling of the races that were lost here."""

    def __repr__(self) -> str:
        sides = f"{self.left.piece[:40]!r} | {self.right.piece[:40]!r}"
        return f"<Boundary {sides}: {', '.join(self.causes)}>"
