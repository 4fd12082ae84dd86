"""Unigram's lattice as SVG: the word along the top, and each piece as a bar under its letters."""

from collections.abc import Sequence

from ..engine.parts.spelling import MARK
from ..sentencepiece.lattice import Candidate, Lattice
from ..wording import visible
from .palette import WINNER_TONE
from .svg import Figure, line, rectangle, text, text_width

COLUMN, ROW, LEFT, TOP = 54, 36, 62, 56
"""In pixels: a character's width, a row's height, and the margins."""
WINDOW = 16
"""How many characters are drawn. In a longer word, the drawing follows the search."""
MAX_ROWS = 9
BEST_TONE = 0


def lattice_figure(lattice: Lattice, reached: int, *, finished: bool = False) -> Figure:
    """The lattice when the search has `reached` a position."""
    size = len(lattice.text)
    first = max(0, min(reached + 2, size) - WINDOW)
    last = min(size, first + WINDOW)
    path = set(lattice.path_to(reached))
    in_view = [found for found in lattice.candidates if found.end > first and found.start < last]
    winners = {lattice.arrival(end) for end in range(first + 1, size + 1)}
    rows = _rows(in_view, winners)

    def x(position: int) -> int:
        return LEFT + (min(max(position, first), last) - first) * COLUMN

    bottom = TOP + len(rows) * ROW
    shapes = text("best", 2, TOP - 14, 12, anchor="start")
    for position in range(first, last + 1):
        if position == reached and not finished:
            shapes += line(f"M{x(position)} {TOP - 5}V{bottom}", WINNER_TONE, dashed=True)
        else:
            shapes += line(f"M{x(position)} {TOP - 5}v4")
        if position <= reached:
            total = f"{lattice.totals[position]:.2f}" if position else "0"
            style = "strong" if position == reached else "plain"
            shapes += _fitted(total, x(position), TOP - 14, 12, style, COLUMN - 4)
        if position < last:
            letter = visible(lattice.text[position])
            shapes += _fitted(letter, x(position) + COLUMN / 2, 14, 22, "strong", COLUMN)
    for number, row in enumerate(rows):
        for found in row:
            tone, style = None, "plain"
            if found in path:
                tone, style = BEST_TONE, "strong"
            elif found.end == reached and not finished:
                tone = WINNER_TONE
            elif found.end > reached:
                style = "faint"
            shapes += _bar(found, x(found.start), x(found.end), TOP + number * ROW, tone, style)

    hidden = len(in_view) - sum(map(len, rows))
    legend = "Blue: the best split." if finished else "Blue: best path so far. Orange: its rivals."
    if hidden:
        legend += f" {hidden:,} more pieces are not drawn."
    if last - first < size:
        legend += f" Characters {first + 1:,} to {last:,} of {size:,}."
    shapes += text(legend, 2, bottom + 11, 12, anchor="start")
    width = max(x(last) + 30, len(legend) * 7, 310)
    return Figure(f'<g font-family="system-ui, sans-serif">{shapes}</g>', width, bottom + 22)


def _rows(candidates: Sequence[Candidate], winners: set[Candidate]) -> list[list[Candidate]]:
    """Rows without overlaps, single characters first. If there are too many, winners stay."""
    rows = _packed(sorted(candidates, key=lambda found: found.end - found.start > 1))
    if len(rows) <= MAX_ROWS:
        return rows
    rows = _packed(sorted(candidates, key=lambda found: found not in winners))
    return [row for at, row in enumerate(rows) if at < MAX_ROWS or winners.intersection(row)]


def _packed(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    rows: list[list[Candidate]] = []
    for found in candidates:
        for row in rows:
            if all(found.end <= other.start or other.end <= found.start for other in row):
                row.append(found)
                break
        else:
            rows.append([found])
    return rows


def _bar(found: Candidate, left: int, right: int, top: int, tone: int | None, style: str) -> str:
    """A piece over its score."""
    label = visible(found.piece) if found.known else "unk"
    middle, room = (left + right) / 2, right - left - 8
    lift = 3 if label.startswith(MARK) else 0  # it hangs so low that it would cover the score
    return (
        rectangle(left + 2, top, right - left - 4, ROW - 4, tone, dashed=not found.known)
        + _fitted(label, middle, top + 10 - lift, 15, style, room)
        + _fitted(f"{found.score:.2f}", middle, top + 24, 12, style, room)
    )


def _fitted(label: str, x: float, y: float, size: float, style: str, room: float) -> str:
    """Text that shrinks until it is at most `room` pixels wide."""
    return text(label, x, y, round(min(size, room / text_width(label, 1)), 1), style)
