"""Searching the vocabulary."""

import math
import time
from collections.abc import Callable
from typing import ClassVar

import regex

from ..errors import InputError, LimitError
from ..limits import MAX_TRACE_WORD_BYTES, check_count, check_text
from ..records import record
from ..stages.match import CONTINUES
from ..tokenizers.protocol import Traceable
from .answer import Answer
from .rules import with_rules
from .vocabulary import Entry, Vocabulary
from .wording import quote

MAX_SECONDS = 10
MAX_REPEATS = 100_000
_MATCHES = {"substring": "containing", "text": "spelling", "regex": "matching"}


@record
class Search(Answer):
    """One page of the entries that were found, in the order of their ids."""

    view_module: ClassVar[str] = "vocabulary"
    query: str
    total: int
    page: int
    """From 1."""
    pages: int
    entries: tuple[Entry, ...]


def search(
    query: str = "",
    tokenizer: Traceable | None = None,
    *,
    match: str = "substring",
    whole_words: bool = False,
    min_rank: int | None = None,
    max_rank: int | None = None,
    script: str | None = None,
    page: int = 1,
    page_size: int = 20,
) -> Search:
    """Find entries by the text that they stand for, in any case and without their markers.

    `match` is "substring", "text" (all of it) or "regex". `whole_words` keeps those that can be
    a word on their own; `min_rank` and `max_rank` those made by a rule in that range; `script`
    those with a character of, say, "Greek" or "Han".

    >>> [entry.piece for entry in search("^photos?$", match="regex", whole_words=True).entries]
    ['photo</w>', 'photos</w>']
    """
    vocabulary = Vocabulary(tokenizer)
    page, size = check_count("page", page, least=1), check_count("page_size", page_size, least=1)
    tests = [_matcher(check_text(query, MAX_TRACE_WORD_BYTES), match, vocabulary)]
    if whole_words:
        tests.append(vocabulary.is_whole_word)
    if script is not None:
        tests.append(_in_script(script, vocabulary))
    if min_rank is not None or max_rank is not None:
        tests.append(_in_ranks(min_rank, max_rank, vocabulary))
    found = sorted(id for id, piece in vocabulary.pieces.items() if all(t(piece) for t in tests))

    pages = max(math.ceil(len(found) / size), 1)
    if page > pages:
        raise InputError(f"There is no page {page:,}: the last is page {pages:,}.")
    entries = tuple(map(vocabulary.entry, found[(page - 1) * size : page * size]))
    number = {0: "no entries", 1: "one entry"}.get(len(found), f"{len(found):,} entries")
    sought = f" {_MATCHES[match]} {quote(query)}" * bool(query)
    filtered = " within these filters" * bool(tests[1:])
    summary = f"The vocabulary has {number}{sought}{filtered}."
    name, what_if = vocabulary.tokenizer.name, vocabulary.tokenizer.what_if
    return Search(summary, name, what_if, query, len(found), page, pages, entries)


def _matcher(query: str, match: str, vocabulary: Vocabulary) -> Callable[[str], bool]:
    if match not in _MATCHES:
        raise InputError(f"match must be one of {', '.join(_MATCHES)}, not {match!r}.")
    if match == "regex":
        return _regex_matcher(query, vocabulary)
    # A marker in the query is taken at its word: "cat</w>" finds what ends a word in "cat".
    suffix = vocabulary.suffix * query.endswith(vocabulary.suffix)
    prefix = CONTINUES * (vocabulary.bpe is None and query.startswith(CONTINUES))
    sought = query.replace("␣", " ").lower()

    def matches(piece: str) -> bool:
        text = vocabulary.letters(piece).lower()
        text = prefix * piece.startswith(prefix) + text + suffix * piece.endswith(suffix)
        if match == "substring":
            return sought in text or query == piece
        return sought in (text, text.lstrip(" ")) or query == piece

    return matches


def _regex_matcher(query: str, vocabulary: Vocabulary) -> Callable[[str], bool]:
    # Compiling writes each counted repeat out in full, which could use up all memory.
    counts = regex.findall(r"\{\s*([0-9]{1,12})", query)
    if math.prod(max(int(count), 1) for count in counts) > MAX_REPEATS:
        raise LimitError(f"The regex {quote(query)} repeats too much. Use smaller {{counts}}.")
    try:
        pattern = regex.compile(query, regex.IGNORECASE)
    except (regex.error, ValueError, KeyError, RecursionError, OverflowError) as error:
        raise InputError(
            f"{quote(query)} is not a valid regex: {error}. Correct it, or search by substring."
        ) from None
    deadline = time.monotonic() + MAX_SECONDS

    def matches(piece: str) -> bool:
        try:
            if (left := deadline - time.monotonic()) > 0:
                return bool(pattern.search(vocabulary.letters(piece), timeout=left))
        except (TimeoutError, MemoryError):
            pass
        raise LimitError(f"The regex {quote(query)} takes too long to run. Simplify it.")

    return matches


def _in_script(script: str, vocabulary: Vocabulary) -> Callable[[str], bool]:
    try:
        name = regex.sub(r"[^A-Za-z]", "_", check_text(script, 100))
        pattern = regex.compile(rf"(?!\ufffd)\p{{Script={name}}}")
    except regex.error:
        raise InputError(
            f"Unicode has no script called {quote(script)}. Try Latin, Greek, Cyrillic, Arabic, "
            "Han, Hiragana or Hangul."
        ) from None
    return lambda piece: bool(pattern.search(vocabulary.letters(piece)))


def _in_ranks(low: int | None, high: int | None, vocabulary: Vocabulary) -> Callable[[str], bool]:
    ranks = with_rules(vocabulary.tokenizer, "a search by rank").ranks
    first = 0 if low is None else check_count("min_rank", low)
    last = math.inf if high is None else check_count("max_rank", high, least=first)
    return {"".join(rule) for rule, rank in ranks.items() if first <= rank <= last}.__contains__
