"""The WordPiece pipeline's cleaning and splitting. It keeps accents, and always lowers the case."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

import regex

from ..records import Step
from .clean import Cleaned, CleanStep, change
from .spans import Tracked, align
from .split import Word, named_pattern, split

IDEOGRAPHS = (
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f"
)
PUNCTUATION = r"\p{P}!-/:-@\[-`{-~"


def word_pattern(punctuation: str, ideographs: str) -> regex.Pattern[str]:
    """Each ideograph and each punctuation mark is a word, and so is each run of anything else."""
    branches = {
        "word": rf"[^\s{ideographs}{punctuation}]+",
        "punctuation": f"[{punctuation}]",
        "ideograph": r"\S",  # nothing else is left
    }
    return named_pattern(branches)


WORD = word_pattern(PUNCTUATION, IDEOGRAPHS)
CHUNK = regex.compile(f"[{IDEOGRAPHS}]|[^ {IDEOGRAPHS}]+| +")
_OTHER_WHITESPACE = regex.compile(r"[^\S ]|[\x1c-\x1f]")
_CONTROLS = regex.compile(r"[\p{C}\ufffd]")


def plain_spaces(text: str) -> str:
    return _OTHER_WHITESPACE.sub(" ", text)


def delete_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


def normalize(typed: str, specials: Container[str]) -> Iterator[Step]:
    """Yield each change made to `typed`, the result, and then its words.

    >>> [step.text for step in normalize("<s> A<s>", {"<s>"}) if isinstance(step, Word)]
    ['<s>', 'a', '<', 's', '>']
    """
    text = Tracked.typed(typed)
    yield from change(text, "plain_spaces", plain_spaces)
    yield from change(text, "delete_controls", delete_controls)

    # A chunk that spells a special token is neither lowered nor cut. `<S>` is not such a chunk.
    before, chunks = text.text, CHUNK.findall(text.text)
    lowered = [chunk if chunk in specials else chunk.lower() for chunk in chunks]
    pairs = list(zip(chunks, lowered, strict=True))
    if edits := text.rewrite(part for pair in pairs for part in _lowering(*pair)):
        yield CleanStep("lower", before, text.text, edits)
    yield Cleaned(typed, text.text, tuple(text.spans))

    words, at = [], 0
    for chunk, cleaned in pairs:
        part = Tracked(cleaned, text.spans[at : at + len(cleaned)])
        if chunk in specials:
            words.append(Word(0, chunk, "special", at, tuple(part.spans)))
        else:
            words += words_in(part, at, WORD)
        at += len(cleaned)
    yield from numbered(words)


def _lowering(old: str, new: str) -> list[tuple[str, str]]:
    return [(old, new)] if old == new else align(old, new, str.lower)


def words_in(part: Tracked, start: int, pattern: regex.Pattern[str]) -> Iterator[Word]:
    """The words of a part that begins at `start` in the cleaned text."""
    for word in split(part.text, part.spans, pattern):
        if isinstance(word, Word):
            yield replace(word, start=start + word.start)


def numbered(words: Iterable[Word]) -> Iterator[Word]:
    """The words of several parts, counted from 0."""
    return (replace(word, word=index) for index, word in enumerate(words))
