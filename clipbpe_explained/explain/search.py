"""Searching the vocabulary."""

import math
import time
from collections.abc import Callable, Container

import regex

from ..errors import InputError, LimitError
from ..limits import MAX_TRACE_WORD_BYTES, check_count, check_text
from ..loading.choosing import Choice
from ..records import record
from ..wording import counted, quote
from .answer import Answer, about
from .vocabulary import Entry, TextIndex, Vocabulary

MAX_SECONDS = 10
MAX_REPEATS = 100_000
_MATCHES = {"substring": "containing", "text": "spelling", "regex": "matching"}


@record
class Search(Answer):
    """One page of the entries that were found, in the order of their ids."""

    view_module = "vocabulary"
    query: str
    total: int
    page: int
    """From 1."""
    pages: int
    entries: tuple[Entry, ...]


def search(
    query: str = "",
    tokenizer: Choice = None,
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
    index = vocabulary.index
    found = _matching(check_text(query, MAX_TRACE_WORD_BYTES), match, index)
    filters: list[Container[int]] = []
    if whole_words:
        filters.append(index.whole_words)
    if script is not None:
        filters.append(set(vocabulary.in_script(check_text(script, 100))))
    if min_rank is not None or max_rank is not None:
        filters.append(_in_ranks(min_rank, max_rank, vocabulary))
    for allowed in filters:
        found = [place for place in found if place in allowed]

    pages = max(math.ceil(len(found) / size), 1)
    if page > pages:
        raise InputError(f"There is no page {page:,}: the last is page {pages:,}.")
    shown = found[(page - 1) * size : page * size]
    entries = tuple(vocabulary.entry(index.ids[place]) for place in shown)
    number = counted(len(found), "entry", "entries")
    sought = f" {_MATCHES[match]} {quote(query)}" if query else ""
    filtered = " within these filters" if filters else ""
    summary = f"The vocabulary has {number}{sought}{filtered}."
    return Search(
        **about(vocabulary.tokenizer),
        summary=summary,
        query=query,
        total=len(found),
        page=page,
        pages=pages,
        entries=entries,
    )


def _matching(query: str, match: str, index: TextIndex) -> list[int]:
    """The places in `index` of the entries that match, in order."""
    if match not in _MATCHES:
        raise InputError(f"match must be one of {', '.join(_MATCHES)}, not {match!r}.")
    if match == "regex":
        matches = _regex_matcher(query)
        return [place for place, letters in enumerate(index.letters) if matches(letters)]

    # A marker in the query is taken at its word: "cat</w>" finds what ends a word in "cat".
    spelling, texts = index.spelling, index.lowered
    prefix = spelling.prefix if query.startswith(spelling.prefix) else ""
    suffix = spelling.suffix if query.endswith(spelling.suffix) else ""
    sought = query.removeprefix(prefix).removesuffix(suffix).replace("␣", " ").lower()
    if spelling.piece(b" ") == "▁":
        sought = sought.replace("▁", " ")
    found = index.containing(sought)
    if prefix:
        found = [at for at in found if index.pieces[at].startswith(prefix)]
        found = [at for at in found if texts[at].startswith(sought)]
    if suffix:
        found = [at for at in found if index.pieces[at].endswith(suffix)]
        found = [at for at in found if texts[at].endswith(sought)]
    if match == "text":
        found = [at for at in found if sought in (texts[at], texts[at].lstrip(" "))]
    as_spelled = index.place_of.get(query)
    return found if as_spelled is None or as_spelled in found else sorted([*found, as_spelled])


def _regex_matcher(query: str) -> Callable[[str], bool]:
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

    def matches(letters: str) -> bool:
        try:
            if (left := deadline - time.monotonic()) > 0:
                return bool(pattern.search(letters, timeout=left))
        except (TimeoutError, MemoryError):
            pass
        raise LimitError(f"The regex {quote(query)} takes too long to run. Simplify it.")

    return matches


def _in_ranks(low: int | None, high: int | None, vocabulary: Vocabulary) -> set[int]:
    ranks = vocabulary.tokenizer.need_rules("a search by rank").ranks
    first = 0 if low is None else check_count("min_rank", low)
    last = math.inf if high is None else check_count("max_rank", high, least=first)
    made = ("".join(rule) for rule, rank in ranks.items() if first <= rank <= last)
    place_of = vocabulary.index.place_of
    return {place_of[piece] for piece in made if piece in place_of}
