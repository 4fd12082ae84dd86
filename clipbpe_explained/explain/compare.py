"""One text through several tokenizers: where they cut it, and what each gives back."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field
from itertools import groupby
from typing import ClassVar

from ..errors import InputError
from ..files.recognise import load
from ..limits import MAX_TRACE_CHARACTERS, check_text
from ..records import Showable, Span, record
from ..stages.decode import decoded_text
from ..stages.ids import Origin, Token
from ..stages.spans import cover
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import chosen, trace
from .compare_losses import Loss, losses

Choice = Traceable | str | os.PathLike[str]
"""A tokenizer, or anything that `bpe.load` takes."""


@record
class Reading:
    """What one tokenizer made of the text."""

    name: str
    what_if: str
    count: int
    unknown: int
    """How many of the tokens are the unknown token."""
    decoded: str
    losses: tuple[Loss, ...]
    """Empty if `decoded` is exactly the text."""
    tokens: tuple[Token, ...] = field(repr=False)

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]


@record
class Stretch:
    """Typed text that no tokenizer's word runs out of, with each tokenizer's tokens for it."""

    text: str
    span: Span
    tokens: tuple[tuple[Token, ...], ...]


@record
class Comparison(Showable):
    """A reading for each tokenizer, and their tokens lined up on the text as typed."""

    view_module: ClassVar[str] = "compare"
    text: str
    readings: tuple[Reading, ...] = field(repr=False)
    stretches: tuple[Stretch, ...] = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        """Each tokenizer's number of tokens, without start and end tokens."""
        return {reading.name: reading.count for reading in self.readings}


def compare(text: str, tokenizers: Iterable[Choice] | Mapping[str, Choice]) -> Comparison:
    """Line up the splits of `text`. Give a list of tokenizers, or a dict that names each.

    >>> from clipbpe_explained import ClipTokenizer
    >>> compare("Hot dogs", {"all": "clip", "none": ClipTokenizer(merges=0)}).counts
    {'all': 2, 'none': 7}
    """
    check_text(text, MAX_TRACE_CHARACTERS)
    readings = tuple(_read(text, name, tokenizer) for name, tokenizer in _named(tokenizers))
    if not readings:
        raise InputError('There is nothing to compare. Give a list such as ["clip", tokenizer].')
    return Comparison(text, readings, tuple(_stretches(text, readings)))


def _named(tokenizers: Iterable[Choice] | Mapping[str, Choice]) -> Iterator[tuple[str, Traceable]]:
    """Each tokenizer, with a name that none of the others has."""
    if isinstance(tokenizers, str | bytes | Traceable) or not isinstance(tokenizers, Iterable):
        raise InputError('Give the tokenizers as a list, such as ["clip", tokenizer].')
    labelled = tokenizers.items() if isinstance(tokenizers, Mapping) else None
    uses: Counter[str] = Counter()
    for label, choice in labelled or (("", choice) for choice in tokenizers):
        tokenizer = load(choice) if isinstance(choice, str | os.PathLike) else chosen(choice)
        name = str(label) or tokenizer.name
        uses[name] += 1
        yield name + f" ({uses[name]})" * (uses[name] > 1), tokenizer


def _read(text: str, name: str, tokenizer: Traceable) -> Reading:
    try:
        traced = trace(text, tokenizer)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    tokens, decoded = tuple(traced.tokens), decoded_text(traced.steps)
    unknown = sum(token.origin is Origin.UNKNOWN for token in tokens)
    what_if = f"{traced.tokenizer} {traced.what_if}" if traced.what_if else ""
    return Reading(name, what_if, len(tokens), unknown, decoded, losses(traced, decoded), tokens)


def _stretches(text: str, readings: Sequence[Reading]) -> Iterator[Stretch]:
    """Cut the text wherever every tokenizer is between two words."""
    words = [
        (column, tuple(tokens))
        for column, reading in enumerate(readings)
        for _, tokens in groupby(reading.tokens, lambda token: token.word)
    ]
    groups: list[list[list[Token]]] = []
    reach = 0
    for column, tokens in sorted(words, key=lambda word: word[1][0].span[0]):
        start, end = cover([token.span for token in tokens])
        if start >= reach:
            groups.append([[] for _ in readings])
        groups[-1][column] += tokens
        reach = max(reach, end, start + 1)  # a space that was never typed has an empty span
    for group in groups:
        edges = [edge for column in group for token in column for edge in token.span]
        start, end = min(edges), max(edges)
        yield Stretch(text[start:end], (start, end), tuple(map(tuple, group)))
