"""How a word's split changes as the merge table grows from no rules to all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, islice
from typing import ClassVar

from ..errors import InputError
from ..records import Pair, record
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.protocol import Traceable
from ..tokenizers.table import shipped_table
from ..tokenizers.trace import Trace, trace
from .answer import Answer
from .races import apply
from .rules import called, with_rules
from .wording import counted, quote, quote_split

MAX_PIECES = 100


@dataclass(frozen=True)
class Split:
    """The split from `merges` rules onward, until the next change."""

    merges: int
    tokens: int
    pieces: tuple[str, ...]
    """The first 100."""
    rule: Pair | None = None
    """The rule that brought the change, of rank `merges - 1`."""
    id: int | None = None
    """The id of the piece that the rule makes."""
    hypothetical: bool = False
    """Whether the real tokenizer lacks that id."""


@record
class Growth(Answer):
    """Every split that a word goes through."""

    view_module: ClassVar[str] = "what_ifs"
    whole_at: int | None
    text: str
    cutoff: int
    """How many rules the tokenizer uses."""
    rules: int
    """How many its table has."""
    splits: tuple[Split, ...]


def whole_at(word: str, tokenizer: Traceable | None = None) -> int | None:
    """The fewest rules at which `word` is one token, or None if the whole table is not enough.

    >>> whole_at("platypus"), whole_at("solarpunk")
    (60933, None)
    """
    return growth(word, with_rules(tokenizer, "whole_at")).whole_at


def growth(word: str, tokenizer: Traceable | None = None) -> Growth:
    """The split of `word` at every size of the merge table.

    >>> [(split.merges, split.pieces) for split in growth("cat").splits]
    [(0, ('c', 'a', 't</w>')), (25, ('c', 'at</w>')), (1857, ('cat</w>',))]
    """
    tokenizer = with_rules(tokenizer, "growth")
    table = tokenizer.table
    everything = tokenizer.with_merges(len(table))
    if table is not shipped_table() and len(table.ranks) < len(table):
        raise InputError(
            f"The table of {tokenizer.name} lists a rule twice, so that rule's rank changes as "
            "the table grows. Remove the repeat."
        )
    splits = tuple(_splits(trace(word, everything), everything))
    whole = splits[-1].merges if splits[-1].tokens == 1 else None
    summary = _summary(quote(word), splits, tokenizer)
    sizes = tokenizer.merges, len(table)
    return Growth(summary, tokenizer.name, tokenizer.what_if, whole, word, *sizes, splits)


def _splits(traced: Trace, tokenizer: BytePairTokenizer) -> Iterator[Split]:
    """One run with every rule is enough, because a smaller table stops that same run early: at
    the first merge whose rule it lacks."""
    words = [[*(word.symbols or (token.piece for token in word.tokens))] for word in traced.words]
    timeline = []
    for symbols, word in zip(words, traced.words, strict=True):
        needed = accumulate((step.rank + 1 for step in word.merges), max)
        timeline += [
            (rules, step, symbols) for rules, step in zip(needed, word.merges, strict=True)
        ]
    timeline.sort(key=lambda event: event[0])

    def first_pieces() -> tuple[str, ...]:
        return tuple(islice(chain.from_iterable(words), MAX_PIECES))

    tokens = sum(map(len, words))
    yield Split(0, tokens, first_pieces())
    for rules, group in groupby(timeline, lambda event: event[0]):
        events = [*group]
        for _, step, symbols in events:
            apply(step, symbols)
            tokens -= len(step.places)
        rule = events[0][1].pair
        id = tokenizer.vocab["".join(rule)]
        yield Split(rules, tokens, first_pieces(), rule, id, tokenizer.is_hypothetical(id))


def _summary(word: str, splits: Sequence[Split], tokenizer: BytePairTokenizer) -> str:
    last, rules = splits[-1], len(tokenizer.table)
    now = next(split for split in reversed(splits) if split.merges <= tokenizer.merges)
    if not last.tokens:
        return f"{word} has no tokens, however many rules are used."
    if last.tokens > 1:
        pieces = quote_split(last.pieces) if last.tokens <= 6 else counted(last.tokens, "token")
        opening = f"{word} is never one token: with the whole table ({counted(rules, 'rule')}) "
        opening += f"it is still {pieces}."
    elif last.merges:
        opening = f"{word} becomes one token once the table has {counted(last.merges, 'rule')}."
    else:
        return f"{word} is one token even with no rules."
    if tokenizer.merges == rules:
        return opening
    in_use = f"the {tokenizer.merges:,} that {called(tokenizer)} uses"
    return f"{opening} With {in_use}, it is {counted(now.tokens, 'token')}."
