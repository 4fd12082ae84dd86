"""Views of merging: one step, a word's table of steps, the merge tree, and the stepper's frames."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..records import Alphabet, Pair
from ..stages.merge import MergeStep, MergeStop, Stop
from ..traces.trace import MergeTree, WordTrace
from ..wording import count, piece_text
from . import view
from .blocks import Block, Cell, Forest, Tree, folded_table, left_out, section, table
from .sentences import Sentence, dim, say, some, strong
from .stepping import StepFrame, Tile, frames
from .tokens import rule, tiles

MAX_DEPTH = 24
STOPS = {
    Stop.ONE_SYMBOL: "the word is one symbol",
    Stop.NO_RULE: "no pair that is left has a rule in use",
    Stop.WHOLE: "the word is looked up whole, so it is never merged",
}


def losers(step: MergeStep) -> list[tuple[Pair, int]]:
    """The other rules that could have applied, best first."""
    ranks = {found.pair: found.rank or 0 for found in step.candidates if found.pair != step.pair}
    return sorted(ranks.items(), key=lambda item: item[1])


def narrate(step: MergeStep | MergeStop) -> Sentence:
    """One sentence on what happened, and why."""
    if isinstance(step, MergeStop):
        return say(f"Merging ends: {STOPS[step.reason]}.")
    where = f" in {len(step.places):,} places" if len(step.places) > 1 else ""
    joins = say(rule(step.pair, step.alphabet), f" merges{where}: ")
    if not (others := losers(step)):
        return say(joins, f"it is the only pair with a rule (rank {step.rank:,}).")
    pair, rank = others[0]
    if rank == step.rank:
        tie = f" has the same rank, {rank:,}, and the leftmost goes first."
        return say(joins, rule(pair, step.alphabet), tie)
    lowest = f"its rank, {step.rank:,}, is the lowest. Next best was "
    return say(joins, lowest, rule(pair, step.alphabet), f" ({rank:,}).")


def _after(step: MergeStep) -> Sentence:
    made = {place - earlier for earlier, place in enumerate(step.places)}
    return tiles(step.after, step.alphabet, made)


def _beaten(step: MergeStep, limit: int) -> Sentence:
    def ranked(loser: tuple[Pair, int]) -> Sentence:
        return say(rule(loser[0], step.alphabet), dim(f" #{loser[1]}"))

    others = losers(step)
    return some(others, limit, ranked, ", ") if others else say(dim("none"))


def merge_table(merges: Sequence[MergeStep]) -> Block:
    """One row for each merge: the winner, the result, and the best of the losers."""

    def row(step: MergeStep) -> tuple[Cell, ...]:
        return rule(step.pair, step.alphabet), step.rank, _after(step), _beaten(step, 1)

    return folded_table(("winner", "rank", "gives", "losers"), merges, row, limit=24, noun="merge")


def forest(trees: Sequence[MergeTree]) -> Block:
    """Merge trees, with the rank of the rule behind each join."""

    def drawn(tree: MergeTree, depth: int = 0) -> Tree:
        label = piece_text(tree.piece, tree.alphabet)
        if not tree.parts:
            return Tree(label)
        if depth == MAX_DEPTH:
            return Tree(label, f"#{tree.rank}, parts not shown")
        return Tree(label, f"#{tree.rank}", tuple(drawn(part, depth + 1) for part in tree.parts))

    return section(Forest(tuple(map(drawn, trees[:12]))), left_out(len(trees) - 12, "tree"))


@view.register
def _merge_step(step: MergeStep) -> Block:
    joined = {at for place in step.places for at in (place, place + 1)}
    rows = [
        ("before", tiles(step.before, step.alphabet, joined)),
        ("after", _after(step)),
        ("losers", _beaten(step, 12)),
    ]
    return section(narrate(step), table(("", ""), rows))


@view.register
def _merge_stop(step: MergeStop) -> Block:
    left = strong(count(len(step.symbols), "token"))
    return say(narrate(step), " ", left, ": ", tiles(step.symbols, step.alphabet))


@view.register
def _merge_tree(tree: MergeTree) -> Block:
    return forest([tree])


@lru_cache(maxsize=4096)
def _tile(symbol: str, alphabet: Alphabet, kind: str) -> Tile:
    return piece_text(symbol, alphabet), kind


@frames.register
def _frames(stop: MergeStop, word: WordTrace) -> Iterator[StepFrame]:
    """The word before each merge, and then its tokens."""
    for merge in word.merges:
        symbols = merge.before
        ranks: list[int | None] = [None] * (len(symbols) - 1)
        for candidate in merge.candidates:
            ranks[candidate.position] = candidate.rank
        row = [_tile(symbol, merge.alphabet, "symbol") for symbol in symbols]
        yield StepFrame(row, narrate(merge), symbols, ranks, merge.pair, merge.places)
    row = [_tile(symbol, stop.alphabet, "token") for symbol in stop.symbols]
    says = say(narrate(stop), " ", strong(count(len(word.tokens), "token") + "."))
    yield StepFrame(row, says, stop.symbols, [None] * (len(row) - 1))
