"""The view of `diff`: the two texts' tokens, stretch by stretch."""

from collections.abc import Sequence

from ..explain.diff import Diff, Stretch
from ..readable import token_text
from ..stages.ids import Token
from . import view
from .blocks import (
    Block,
    Cell,
    Run,
    Sentence,
    code,
    count,
    dim,
    folded_table,
    listed,
    say,
    section,
    strong,
    table,
)
from .prose import answer, legend, note_list
from .tokens import id_text


def _side(tokens: Sequence[Token], *, same: bool) -> Sentence:
    """Tokens that differ stand out, with their ids. A long stretch keeps its two ends."""

    def shown(token: Token) -> Sentence:
        tile = Run(token_text(token), "tile" if same else "winner")
        return say(tile) if same else say(tile, dim(f" {id_text(token)}"))

    ends = 3 if same else 8
    if len(tokens) <= 2 * ends + 1:
        return listed(map(shown, tokens), " ") if tokens else say(dim("nothing"))
    middle = dim(f"… {len(tokens) - 2 * ends:,} more …")
    return listed([*map(shown, tokens[:ends]), middle, *map(shown, tokens[-ends:])], " ")


def _row(stretch: Stretch) -> tuple[Cell, ...]:
    a, b = (_side(side, same=stretch.same) for side in (stretch.a, stretch.b))
    return a, dim("same") if stretch.same else strong("differ"), b


@view.register
def _diff(diff: Diff) -> Block:
    a = [token for stretch in diff.stretches for token in stretch.a]
    b = [token for stretch in diff.stretches for token in stretch.b]
    headers = f"A: {count(len(a), 'token')}", "", f"B: {count(len(b), 'token')}"
    return section(
        answer(diff),
        table(("", ""), [("A", code(diff.a)), ("B", code(diff.b))]),
        folded_table(headers, diff.stretches, _row) if diff.stretches else None,
        note_list(diff.notes),
        legend((t.piece for t in a + b), starred=any(t.hypothetical for t in a + b)),
    )
