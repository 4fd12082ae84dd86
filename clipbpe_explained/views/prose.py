"""An explanation's own sentences, as blocks."""

import re
from collections.abc import Iterable, Sequence

from ..explain.answer import Answer
from ..stages.bytes import WORD_END
from .blocks import Block, Run, Sentence, Style, code, say, section, strong
from .tokens import what_if_warning

_QUOTED = re.compile("“(.*?)”(?!”)")


def prose(text: str, style: Style = "plain", *, warning: bool = False) -> Sentence:
    """A sentence in which whatever is in “quotation marks” is set as code."""
    parts = enumerate(_QUOTED.split(text))
    runs = (code(part) if at % 2 else Run(part, style) for at, part in parts if part or at % 2)
    return say(*runs, warning=warning)


def answer(result: Answer, *, warning: bool = False) -> Block:
    """The summary, under a banner if it is about a what-if."""
    banner = what_if_warning(result.tokenizer, result.what_if)
    return section(banner, prose(result.summary, warning=warning))


def note_list(notes: Sequence[str]) -> Block | None:
    return section(*(say(strong("Note. "), prose(note)) for note in notes)) if notes else None


def legend(pieces: Iterable[str], *, ranks: bool = False, starred: bool = False) -> Sentence | None:
    """What a beginner needs to know to read a view of these pieces."""
    meanings = {
        f"“{WORD_END}” marks the end of a word.": any(p.endswith(WORD_END) for p in pieces),
        "A rule's rank is its place in the merge table: the lowest goes first.": ranks,
        "* The real tokenizer has no such id for this piece.": starred,
    }
    text = " ".join(meaning for meaning, needed in meanings.items() if needed)
    return prose(text, "dim") if text else None
