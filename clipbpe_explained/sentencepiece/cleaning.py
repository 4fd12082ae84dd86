"""SentencePiece's ways of rewriting a text, and of cutting it at spaces.

A space stays a space until the model spells it as `▁`. A typed `▁` becomes a space first.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from ..engine.parts.cleaning import Cleaning, Fix
from ..engine.parts.splitting import Splitting
from ..stages.clean import CleanStep, change
from ..stages.helpers.spans import Chunks, Edit, Tracked, unchanged
from ..stages.split import named_pattern
from .spelling import MARK, unmarked


@dataclass(frozen=True, kw_only=True)
class ChunkedFix(Fix):
    """A fix that depends on context, and so has to say itself what became of each stretch."""

    chunks: Callable[[str], Chunks]


def replacing(name: str, pattern: str, new: str) -> Fix:
    """A fix that puts `new` in place of each match of `pattern`."""
    compiled = re.compile(pattern)
    apply = partial(compiled.sub, new.replace("\\", r"\\"))
    return ChunkedFix(name, apply, chunks=partial(_replaced, compiled, new))


def _replaced(pattern: re.Pattern[str], new: str, text: str) -> Chunks:
    chunks, done = [], 0
    for match in pattern.finditer(text):
        chunks += [unchanged(text[done : match.start()]), (match[0], new)]
        done = match.end()
    return [*chunks, unchanged(text[done:])]


def stripping(*, left: str = "", right: str = "") -> Fix:
    """A fix that takes any of these characters off each end of a text."""
    return ChunkedFix("strip", partial(_strip, left, right), chunks=partial(_ends, left, right))


def _strip(left: str, right: str, text: str) -> str:
    return text.lstrip(left).rstrip(right)


def _ends(left: str, right: str, text: str) -> Chunks:
    start, kept = len(text) - len(text.lstrip(left)), _strip(left, right, text)
    return [(text[:start], ""), unchanged(kept), (text[start + len(kept) :], "")]


def _with_space(text: str) -> str:
    return " " + text if text else ""


WHITESPACE = "".join(
    c for c in map(chr, range(0x3001)) if c.isspace() and c not in "\x1c\x1d\x1e\x1f"
)
"""Unicode's White_Space. Python counts four more characters."""
PREFIX = Fix("add_prefix_space", _with_space)
UNMARK = Fix("mark_as_space", unmarked)


def fix_steps(fix: Fix, text: Tracked) -> Iterator[CleanStep]:
    """Change `text` in place, and yield a record if anything changed."""
    before = text.text
    if fix == PREFIX:
        if before:
            nowhere = text.spans[0][0], text.spans[0][0]
            text.text, text.spans = " " + before, [nowhere, *text.spans]
            yield CleanStep(fix.name, before, text.text, (Edit("", " ", nowhere),))
    elif isinstance(fix, ChunkedFix):
        if edits := text.rewrite(fix.chunks(before)):
            yield CleanStep(fix.name, before, text.text, edits)
    else:
        yield from change(text, fix.name, fix.apply, fix.unit)


class MarkCleaning(Cleaning):
    """Cleaning that can also run the fixes above."""

    def steps(self, text: Tracked) -> Iterator[CleanStep]:
        for fix in self.fixes:
            yield from fix_steps(fix, text)


_ANY_SPACES = replacing("collapse_whitespace", f"[{WHITESPACE}]+", " ")


def _single_spaces(text: str) -> str:
    already = text.isprintable() and "  " not in text
    return text if already else _ANY_SPACES.apply(text)


SINGLE_SPACES = replace(_ANY_SPACES, apply=_single_spaces)
AT_EACH_SPACE = " [^ ]*|[^ ]+"
NOWHERE = r"[\s\S]+"
_TRAILING = stripping(right=WHITESPACE)
_RUNS = replacing("collapse_whitespace", f"[{WHITESPACE}]+{MARK}?", " ")


def where_no_piece_crosses(pieces: Iterable[str]) -> str:
    """A pattern that cuts before each run of spaces, unless some piece could reach across.

    SentencePiece works on the whole text at once. Such cuts change nothing, and give us words.

    >>> re.findall(where_no_piece_crosses(["▁a", "a▁b"]), " b  a b")
    [' b', '  a b']
    """
    before_space = {
        part[-1] for piece in pieces if MARK in piece[1:] for part in piece.split(MARK)[:-1] if part
    }
    if not before_space:
        return " +[^ ]*|[^ ]+"
    joining = "".join(rf"\U{ord(character):08x}" for character in sorted(before_space))
    return f"(?: +|[^ ])(?:[^ ]|(?<=[{joining}]) +)*"


class MarkSplitting(Splitting):
    """Cuts by `pattern`, and keeps the spaces.

    With `prefix_space`, a text that starts with no space gets one: each stretch between added
    tokens, or with `only_first` just the one that opens the text. With `tidy`, any run of
    whitespace counts as one space, and as none at the end: that goes with `AT_EACH_SPACE` and
    `prefix_space`.

    >>> MarkSplitting(AT_EACH_SPACE, prefix_space=True, tidy=True).words("a \\t b▁c ")
    [' a', ' b', ' c']
    """

    def __init__(
        self,
        pattern: str,
        *,
        prefix_space: bool = False,
        only_first: bool = False,
        tidy: bool = False,
    ) -> None:
        super().__init__(named_pattern({"spaced": pattern}), prefix_space=prefix_space)
        self.only_first, self.tidy, self._words = only_first, tidy, re.compile(pattern)

    def prepare(self, text: Tracked) -> Iterator[CleanStep]:
        opens_text = text.spans[0][0] == 0
        for fix in (_TRAILING, _RUNS, UNMARK) if self.tidy else (UNMARK,):
            yield from fix_steps(fix, text)
        if self._needs_space(text.text, opens_text):
            yield from fix_steps(PREFIX, text)

    def words(self, text: str, opens_text: bool = True) -> list[str]:
        if self.tidy:
            if text.isprintable() and MARK not in text:  # then the only whitespace is the space
                return [" " + word for word in text.split()]
            text = _RUNS.apply(_TRAILING.apply(text))
        text = text.replace(MARK, " ")
        if self.prefix_space and self._needs_space(text, opens_text):
            text = _with_space(text)
        return self._words.findall(text)

    def _needs_space(self, text: str, opens_text: bool) -> bool:
        return self.prefix_space and (opens_text or not self.only_first) and text[:1] != " "
