"""Views of `why`: the answer, the evidence at each boundary, and the what-ifs."""

from collections.abc import Iterable, Sequence

from ..explain.causes import Boundary, Cause
from ..explain.inside_words import Rerun
from ..explain.why import Why
from ..readable import token_text
from . import view
from .blocks import (
    Block,
    Cell,
    Sentence,
    count,
    dim,
    fold,
    folded_table,
    say,
    section,
    strong,
)
from .merging import forest
from .prose import answer, legend, note_list, prose
from .tokens import rule, tiles, token_strip


def _causes(boundary: Boundary) -> list[Sentence]:
    """A line for each cause. The most telling has its name in bold."""
    lines: list[Sentence] = []
    for cause, sentence in zip(boundary.causes, boundary.sentences, strict=True):
        name = cause.value.replace("_", " ").capitalize()
        if cause is Cause.PATTERN and boundary.branches:
            name += " ({}, then {})".format(*boundary.branches)
        label = dim(f"Also, {name.lower()}. ") if lines else strong(f"{name}. ")
        lines.append(say(label, prose(sentence)))
    return lines


@view.register
def _boundary(boundary: Boundary) -> Block:
    title = f"{token_text(boundary.left)} | {token_text(boundary.right)}"
    return section(*_causes(boundary), title=title)


def _distinct(boundaries: Iterable[Boundary]) -> list[Boundary]:
    return [*{(b.left.piece, b.right.piece, b.sentences): b for b in boundaries}.values()]


def _inside_words(boundaries: Sequence[Boundary]) -> Block:
    return fold(boundaries, 12, "cut", lambda shown: section(*map(_boundary, shown)))


def _between_words(boundaries: Sequence[Boundary]) -> Block:
    def line(boundary: Boundary) -> Sentence:
        return say(strong(" | ".join(boundary.branches or ())), ": ", prose(boundary.sentences[0]))

    lines = fold(boundaries, 12, "cut", lambda shown: section(*map(line, shown)))
    return section(lines, title="Cut by the pattern, branch by branch")


def _reruns(reruns: Sequence[Rerun]) -> Block:
    def row(rerun: Rerun) -> tuple[Cell, ...]:
        return rule(rerun.banned), len(rerun.pieces), tiles(rerun.pieces)

    rows = folded_table(("ban this rule", "tokens", "the word, re-run"), reruns, row, limit=10)
    return section(rows, title="What if?")


@view.register
def _why(why: Why) -> Block:
    ranked = why.trees or any(b.race or b.rank is not None for b in why.boundaries)
    inside = _distinct(b for b in why.boundaries if not b.branches)
    cut = _distinct(b for b in why.boundaries if b.causes[0] is Cause.PATTERN)
    spaces = sum(b.causes[0] is Cause.SPACE for b in why.boundaries)
    at_spaces = say(dim(f"Whitespace accounts for {count(spaces, 'boundary', 'boundaries')}."))
    title = "Merge trees" if why.trees[1:] else "Merge tree"
    trees = section(forest(why.trees), title=title, closed=len(why.tokens) > 1)
    return section(
        answer(why),
        token_strip(why.tokens) if why.tokens else None,
        note_list([note for note in why.notes if note != why.summary]),
        _inside_words(inside) if inside else None,
        _reruns(why.reruns) if why.reruns else None,
        _between_words(cut) if cut else None,
        trees if why.trees and not why.cause else None,
        at_spaces if spaces and why.cause else None,
        legend([token.piece for token in why.tokens], ranks=bool(ranked)),
    )
