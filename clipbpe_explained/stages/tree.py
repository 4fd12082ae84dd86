"""A word's merges, read as trees: each token at the top, its bytes at the bottom."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from ..records import Showable, record
from .merge import MergeStep


@record
class MergeTree(Showable):
    """A symbol, with the rule that made it and that rule's two parts. A byte has neither."""

    view_module: ClassVar[str] = "merging"
    piece: str
    rank: int | None = None
    parts: tuple["MergeTree", ...] = ()


def merge_trees(symbols: Sequence[str], merges: Iterable[MergeStep]) -> tuple[MergeTree, ...]:
    """One tree for each symbol that is left when `merges` have been applied to `symbols`."""
    trees = [MergeTree(symbol) for symbol in symbols]
    for step in merges:
        for at in reversed(step.places):  # right to left, so that the earlier places stay valid
            trees[at : at + 2] = [MergeTree("".join(step.pair), step.rank, (*trees[at : at + 2],))]
    return tuple(trees)
