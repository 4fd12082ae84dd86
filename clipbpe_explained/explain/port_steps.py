"""How other libraries' CLIP tokenizers depart from the original, one change at a time.

They all have the same merge table. They differ in how a text becomes words.
"""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import regex

from ..stages.clean import collapse_whitespace, repair_and_unescape
from ..stages.ids import END, START
from ..stages.split import BRANCHES, PATTERN, named_pattern
from ..tokenizers.clip import ClipTokenizer


def _clean(text: str) -> str:
    return collapse_whitespace(repair_and_unescape(text)).lower()


def _clean_transformers(text: str) -> str:
    """Each character is lowered on its own, so a sigma never takes its word-final form."""
    return "".join(map(str.lower, collapse_whitespace(unicodedata.normalize("NFC", text))))


@dataclass(frozen=True)
class Pipeline:
    """The way from a text to its pieces. The defaults are the original's."""

    cut_out: tuple[str, ...] = ()
    """Pieces that are found in the text as typed, before anything else happens."""
    clean: Callable[[str], str] = _clean
    pattern: regex.Pattern[str] = PATTERN
    special: Mapping[str, str] = field(default_factory=lambda: {START: START, END: END})
    """The words that are never merged, and the piece for each."""

    def pieces(self, text: str, tokenizer: ClipTokenizer) -> Iterator[str]:
        cut = "|".join(map(regex.escape, self.cut_out))
        for at, part in enumerate(regex.split(f"({cut})", text) if cut else [text]):
            if at % 2:
                yield part
                continue
            for word in self._words(self.clean(part)):
                special = self.special.get(word)
                yield from [special] if special else tokenizer.split_word(word)

    def _words(self, text: str) -> Iterator[str]:
        for match in self.pattern.finditer(text):
            if match.lastgroup == "special" and not self.special:
                yield from ("<|", match[0][2:-2], "|>")  # transformers splits every word once more
            else:
                yield match[0]


@dataclass(frozen=True)
class Change:
    """One way in which a port departs from the original."""

    stage: str
    sentence: str
    fields: Mapping[str, Any]
    """What it replaces in the `Pipeline`."""


OPEN_CLIP = (
    Change(
        "split",
        "It spells the special tokens “<start_of_text>” and “<end_of_text>”.",
        {
            "pattern": named_pattern(
                BRANCHES | {"special": "<(?:start|end)_of_text>"}, regex.IGNORECASE
            ),
            "special": {"<start_of_text>": START, "<end_of_text>": END},
        },
    ),
)
TRANSFORMERS = (
    Change(
        "split",
        "It cuts special tokens out of the typed text first, even straight after punctuation.",
        {"cut_out": (START, END)},
    ),
    Change(
        "clean",
        "It does not run ftfy, decode entities, or give a Greek word its final sigma.",
        {"clean": _clean_transformers},
    ),
    Change(
        "split",
        "It takes only an exactly typed special token as special.",
        {"special": {}},
    ),
    Change(
        "split",
        "Its pattern does not ignore case, which matters for long s and for U+0345.",
        {"pattern": named_pattern(BRANCHES)},
    ),
)
EXCLAMATION_PADDING = Change(
    "split",
    "As the padding, “!” is a special token: each one typed is cut out and becomes id 0.",
    {"cut_out": (START, END, "!")},
)
