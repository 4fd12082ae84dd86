"""Where each box and line of a word's merge tree goes. The stepper and the SVG both draw this."""

from dataclasses import dataclass, replace
from unicodedata import east_asian_width

from ..readable import piece_text, token_text, visible
from ..tokenizers.trace import WordTrace
from ..views.tokens import id_text

FONT, LETTER = 17, 10.3
"""The size of a label, and the width of one of its letters."""
BOX, ROW, GAP, MARGIN = 28, 54, 17, 20
"""A box's height, the distance between rows, the gap between bytes, and the room for an id."""


@dataclass(frozen=True)
class Node:
    """A box, by its centre."""

    label: str
    x: float
    y: float
    width: float
    step: int = 0
    """How many merges have been made when it appears."""
    rank: int | None = None
    lines: str = ""
    """An SVG path down to its two parts."""
    id: str = ""
    """Its id, if it ends up as a token."""


@dataclass(frozen=True)
class Drawing:
    nodes: tuple[Node, ...]
    box: tuple[float, float, float, float]
    """Left, top, width and height. The bytes are at y = 0, and the tree grows upward."""


def box_width(label: str) -> int:
    """Room for `label` in a fixed-width font, where Chinese and emoji take two places."""
    places = sum(2 if east_asian_width(character) in "WF" else 1 for character in label)
    return round(places * LETTER + 20)


def lay_out(word: WordTrace) -> Drawing:
    """Put the word's bytes in a row, then each merge above its two parts."""
    labels = [*map(piece_text, word.symbols)] or [visible(token_text(t)) for t in word.tokens]
    nodes: list[Node] = []
    tops: list[tuple[int, float, float]] = []  # each tree so far: its top node, its left and right
    right = 0.0
    for label in labels:
        left, right = right, right + box_width(label) + GAP
        tops.append((len(nodes), left, right))
        nodes.append(Node(label, (left + right) / 2, 0, box_width(label)))
    for step, merge in enumerate(word.merges, start=1):
        label = piece_text("".join(merge.pair))
        width = box_width(label)
        for at in reversed(merge.places):
            (first, start, _), (second, _, end) = tops[at : at + 2]
            parts = nodes[first], nodes[second]
            middle = (parts[0].x + parts[1].x) / 2
            x = round(min(max(middle, start + width / 2), end - width / 2), 1)
            y = min(part.y for part in parts) - ROW
            tops[at : at + 2] = [(len(nodes), start, end)]
            nodes.append(Node(label, x, y, width, step, merge.rank, _lines(x, y, *parts)))
    for (top, _, _), token in zip(tops, word.tokens, strict=True):
        nodes[top] = replace(nodes[top], id=id_text(token))
    highest = min((node.y for node in nodes), default=0) - BOX / 2 - MARGIN
    return Drawing(tuple(nodes), (-MARGIN, highest, right + 2 * MARGIN, BOX / 2 + 2 - highest))


def _lines(x: float, y: float, left: Node, right: Node) -> str:
    """A stem down from the box at `x`, `y`, and an arch from one of its parts to the other."""
    bar = y + BOX / 2 + 6
    stem = f"M{min(max(x, left.x + 6), right.x - 6):g} {bar:g}v-6"
    up = f"M{left.x:g} {left.y - BOX / 2:g}V{bar + 6:g}q0-6 6-6"
    return f"{stem}{up}H{right.x - 6:g}q6 0 6 6V{right.y - BOX / 2:g}"
