"""Why not the split that I expected?

A run that ends in the expected pieces can use only the rules that build those pieces. So ban all
the others and run. If that fails, every set of bans fails. If it works, the only bans that
mattered are of rules that would have gone first at some point in that run.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, product
from typing import ClassVar

from ..errors import LimitError
from ..limits import MAX_TRACE_CHARACTERS
from ..records import Pair, record
from ..stages.ids import Token
from ..stages.merge import MergeStep
from ..stages.pairs import Ranks
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.fast import merged
from ..tokenizers.long_words import merge_any_length
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import Steps, Trace, trace
from .answer import Answer
from .expected import Impossible, expected_pieces
from .races import broken_pairs
from .rules import MAX_ROUTES, Route, routes, with_rules
from .wording import counted, quote, quote_piece, quote_rule, quote_split, series

MAX_EVIDENCE = 20


@dataclass(frozen=True)
class Obstacle:
    """A blocker, and the pieces from a re-run in which it alone is allowed again."""

    rule: Pair
    rank: int
    otherwise: tuple[str, ...]


@record
class WhyNot(Answer):
    """The rules in the way of an expected split, or the reason that it cannot be had."""

    view_module: ClassVar[str] = "what_ifs"
    text: str
    actual: tuple[Token, ...]
    reachable: bool
    blockers: tuple[Pair, ...] = ()
    """The rules to ban, lowest rank first. Each one is needed."""
    rerun: tuple[Token, ...] = ()
    """The tokens with the blockers banned. Empty if the split cannot be had."""
    obstacles: tuple[Obstacle, ...] = ()
    """The evidence for the first 20 blockers, or for fewer in a very long text."""


def why_not(word: str, pieces: Iterable[str], tokenizer: Traceable | None = None) -> WhyNot:
    """Find the rules that keep `word` from splitting into `pieces`.

    >>> why_not("firecracker", ["fire", "cracker"]).blockers
    (('re', 'c'),)
    """
    tokenizer = with_rules(tokenizer, "why_not")
    traced = trace(word, tokenizer)
    common = traced.tokenizer, traced.what_if, word, tuple(traced.tokens)
    try:
        wanted = expected_pieces(traced, pieces, tokenizer)
        blockers = _blockers(traced, wanted, tokenizer)
    except Impossible as reason:
        return WhyNot(f"No set of bans gives that split. {reason}", *common, False)

    rerun = tuple(trace(word, tokenizer.without(*blockers)).tokens)
    obstacles = tuple(
        Obstacle(rule, tokenizer.ranks[rule], _split(traced, tokenizer, {*blockers} - {rule}))
        for rule in blockers[: min(MAX_EVIDENCE, MAX_TRACE_CHARACTERS // len(word))]
    )
    split = quote_split([token.piece for token in rerun])
    if blockers:
        stand, them = ("stand", "them") if blockers[1:] else ("stands", "it")
        rules = series(
            [f"{quote_rule(b)} (rank {tokenizer.ranks[b]:,})" for b in blockers], limit=3
        )
        summary = (
            f"{counted(len(blockers), 'rule').capitalize()} {stand} in the way: {rules}. "
            f"Ban {them}, and {quote(word)} becomes {split}."
        )
    else:
        summary = f"Nothing stands in the way: {quote(word)} already becomes {split}."
    return WhyNot(summary, *common, True, tuple(blockers), rerun, obstacles)


def _split(traced: Trace, tokenizer: BytePairTokenizer, banned: Iterable[Pair]) -> tuple[str, ...]:
    """The pieces of a re-run."""
    split_word = tokenizer.without(*banned).split_word
    words = (split_word(w.word.text) if w.symbols else _pieces(w) for w in traced.words)
    return tuple(chain.from_iterable(words))


def _pieces(steps: Steps) -> list[str]:
    return [token.piece for token in steps.tokens]


def _blockers(traced: Trace, wanted: Sequence[str], tokenizer: BytePairTokenizer) -> list[Pair]:
    if _pieces(traced) == wanted:
        return []
    whole = Counter(t.piece for word in traced.words if not word.symbols for t in word.tokens)
    known: dict[str, list[Route]] = {}
    choices = []
    for piece in (Counter(wanted) - whole).elements():
        choices.append(routes(piece, tokenizer, known))
        if not choices[-1]:
            raise Impossible(f"A rule that {quote_piece(piece)} needs is not in use.")
    only_route = all(len(ways) == 1 for ways in choices)
    for chosen in islice(product(*choices), MAX_ROUTES):
        needed = {rule: tokenizer.ranks[rule] for route in chosen for rule in route}
        result, blockers, in_order = _run_with_only(needed, traced, tokenizer)
        if result == wanted:
            blockers.sort(key=lambda rule: tokenizer.ranks[rule])
            exact = only_route and in_order
            return blockers if exact else _pruned(blockers, traced, wanted, tokenizer)
    if math.prod(map(len, choices)) >= MAX_ROUTES:
        raise LimitError(
            f"{tokenizer.name} has over {MAX_ROUTES} ways to build these pieces, too many to try. "
            "Ask about a shorter word."
        )
    raise Impossible(
        "The rules that build these pieces get in each other's way: even with every other rule "
        f"banned, the result is {quote_split(result)}."
    )


def _run_with_only(
    needed: Ranks, traced: Trace, tokenizer: BytePairTokenizer
) -> tuple[list[str], list[Pair], bool]:
    """The pieces, the other rules that might have gone first, and whether ranks only rose."""
    pieces: list[str] = []
    rivals: set[Pair] = set()
    in_order = True
    for word in traced.words:
        steps = merge_any_length(word.symbols, needed)
        merges = [step for step in steps if isinstance(step, MergeStep)]
        in_order &= all(one.rank < two.rank for one, two in pairwise(merges))
        for step, _, pair, _ in broken_pairs(word.symbols, merges):
            if pair in tokenizer.ranks and (tokenizer.ranks[pair] < step.rank or not in_order):
                rivals.add(pair)
        result = merged(word.symbols, needed) or _pieces(word)
        rivals.update(pair for pair in pairwise(result) if pair in tokenizer.ranks)
        pieces += result
    return pieces, [*rivals - needed.keys()], in_order


def _pruned(
    blockers: list[Pair], traced: Trace, wanted: Sequence[str], tokenizer: BytePairTokenizer
) -> list[Pair]:
    """In an unusual table some of the bans may be needless. Lift each that a re-run can spare."""
    for rule in blockers:
        rest = [other for other in blockers if other != rule]
        if [*_split(traced, tokenizer, rest)] == wanted:
            return _pruned(rest, traced, wanted, tokenizer)
    return blockers
