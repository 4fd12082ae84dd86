"""Cleaning rewrites a text before it is cut up, and keeps track of where each part was typed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ...stages.clean import Changes, CleanStep, change, collapse_whitespace
from ...stages.helpers.spans import Tracked
from ..old_unicode import compose, lower


@dataclass(frozen=True)
class Fix:
    """One way of rewriting a text. `unit` is a pattern for what it changes at a time."""

    name: str
    apply: Callable[[str], str]
    unit: str = "."


class Cleaning:
    """Some fixes, in order. With none, a text stays as it was typed.

    >>> Cleaning([Fix("lower", str.lower)]).apply("Cat")
    'cat'
    """

    def __init__(self, fixes: Iterable[Fix] = ()) -> None:
        self.fixes = tuple(fixes)

    def steps(self, text: Tracked) -> Iterator[CleanStep]:
        """Change `text` in place, and yield a record of each change."""
        for fix in self.fixes:
            yield from change(text, fix.name, fix.apply, fix.unit)

    def apply(self, text: str, changes: Changes | None = None) -> str:
        """The cleaned text, without records. Fills in `changes`."""
        for fix in self.fixes:
            before, text = text, fix.apply(text)
            if changes is not None and text != before:
                changes.setdefault(fix.name, (before, text))
        return text

    def rules_out(self, data: bytes) -> str | None:
        """A proof that no word of a cleaned text has these bytes, if there is one."""
        return None


NFC = Fix("normalize", compose, r"\X")
ONE_SPACE = Fix("collapse_whitespace", collapse_whitespace, r"\s+")
LOWER = Fix("lower", lower)
