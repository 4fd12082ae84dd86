"""What an audit needs to know about one text."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from ..errors import Error, LimitError
from ..limits import check_text
from ..readable import INVISIBLE
from ..stages.clean import CleanStep
from ..stages.decode import decoded_text
from ..tokenizers.clip import ClipTokenizer
from ..tokenizers.fast import Changes, find_words, repaired
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import trace

TRACED = 5_000
"""A text of more characters is not traced to find what it loses: its ids are decoded."""

ROUTINE = {"lower", "strip", "collapse_whitespace", "plain_spaces", "space_ideographs"}
ROUTINE |= {"add_prefix_space", "strip_beside_added_token"}
"""Changes of case and spacing, which nearly every text has."""


class Reading(NamedTuple):
    ids: list[int]
    words: list[tuple[str, int]]
    """Each cleaned word, and how many tokens it takes."""
    fixes: Changes
    invisible: list[str]


def read(text: str, tokenizer: Traceable) -> Reading:
    """One text through `tokenizer`: by the quick route for CLIP, and record by record otherwise."""
    invisible = []
    if not (text.isascii() and text.isprintable()):
        invisible = [each for each in dict.fromkeys(INVISIBLE.findall(text)) if each not in "\t\n"]
    ids: list[int] = []
    words = []
    changes: Changes = {}
    if not isinstance(tokenizer, ClipTokenizer):
        traced = trace(text, tokenizer)
        words = [(each.word.text, len(each.tokens)) for each in traced.words]
        for step in traced.of(CleanStep):
            if step.name not in ROUTINE:
                changes.setdefault(step.name, (step.before, step.after))
        return Reading(traced.ids, words, changes, invisible)
    cache = tokenizer.word_cache
    for word in find_words(repaired(check_text(text), changes).lower()):
        own = cache.get(word) or cache.learn(word)
        ids += own
        words.append((word, len(own)))
    return Reading(ids, words, changes, invisible)


def first_change(before: str, after: str) -> tuple[str, str]:
    """The stretch in which two texts first differ.

    >>> first_change("a dog’s bowl", "a dog's bowl")
    ('dog’s', "dog's")
    """
    at = sum(takewhile(bool, map(str.__eq__, before, after)))
    return _from(before, at), _from(after, at)


def _from(text: str, at: int) -> str:
    """The word at `at`, or as much of it as is near."""
    word = text.rfind(" ", 0, at) + 1
    end = text.find(" ", max(at, word + 1))
    end = len(text) if end < 0 else end
    return (
        "…" * (word < at - 12)
        + text[max(word, at - 12) : min(end, at + 12)]
        + "…" * (end > at + 12)
    )


def around(text: str, character: str) -> list[str]:
    """The stretch of `text` in which `character` first occurs."""
    return [_from(text, text.index(character))]


def lost_text(ids: Sequence[int], tokenizer: Traceable) -> str:
    """What ids that were cut off decode to."""
    return decoded_text(tokenizer.decode_steps(ids)).strip()


def lost_as_typed(text: str, limit: int, tokenizer: Traceable) -> str | None:
    """The end of `text` that lies past `limit` tokens, or None if it is too much to trace."""
    if len(text) <= TRACED:
        with suppress(LimitError):
            return text[trace(text, tokenizer).tokens[limit].span[0] :]
    return None


def effect_of(character: str, tokenizer: Traceable) -> str:
    """What the tokenizer does with `character`, found by putting it between two letters."""
    try:
        found, joined, apart = (read(f"a{gap}b", tokenizer).ids for gap in (character, "", " "))
    except Error:
        return ""
    return (
        "vanishes" if found == joined else "acts as a space" if found == apart else "costs tokens"
    )
