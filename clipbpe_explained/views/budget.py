"""The view of `budget`: the slots as a picture, then what each phrase and word costs."""

from collections.abc import Sequence

from ..explain.budget import Budget, Cost
from ..readable import bytes_text
from . import view
from .blocks import Bar, Block, Cell, Chip, Grid, code, dim, fold, folded_table, say, section
from .prose import answer, note_list
from .tokens import token_strip

LABEL = 8
"""The most characters in a slot. The tables below have every word in full."""


def _slots(budget: Budget) -> Block:
    def chip(slot: int) -> Chip:
        number = (str(slot),)
        if slot in (0, len(budget.kept) + 1):
            return Chip("END" if slot else "START", number)
        if slot > len(budget.kept):
            return Chip(str(slot), faded=True)
        token = budget.kept[slot - 1]
        label = bytes_text(token.data)
        return Chip(label if len(label) <= LABEL else label[: LABEL - 1] + "…", number, token.word)

    slots = range(len(budget.frame.row))
    return fold(slots, 253, "slot", lambda shown: Grid(tuple(map(chip, shown))))


def _costs(costs: Sequence[Cost], noun: str) -> Block:
    most = max(cost.tokens for cost in costs)

    def row(cost: Cost) -> tuple[Cell, ...]:
        ends = dict.fromkeys(map(str, cost.positions[:1] + cost.positions[-1:]))
        lost = f", {cost.dropped:,} cut off" if cost.dropped else ""
        slots = "–".join(ends) + lost if ends else "cut off"
        return code(cost.text), slots, Bar(cost.tokens / max(most, 8), f"{cost.tokens:,}")

    return folded_table((noun, "slots", "tokens"), costs, row, limit=100, noun=noun)


@view.register
def _budget(budget: Budget) -> Block:
    padding = say(dim("The slots after END are empty, and are padded with id 0."))
    phrases, words = budget.phrases, budget.words
    return section(
        answer(budget, warning=bool(budget.dropped)),
        _slots(budget),
        padding if budget.frame.padding else None,
        note_list(budget.notes),
        section(token_strip(budget.dropped), title="Cut off") if budget.dropped else None,
        section(_costs(phrases, "phrase"), title="Phrases") if phrases[1:] else None,
        section(_costs(words, "word"), title="Words", closed=len(words) > 16) if words else None,
    )
