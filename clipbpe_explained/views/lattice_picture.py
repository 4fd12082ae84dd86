"""Unigram's lattice as SVG: the word along the top, and each piece as a bar under its letters."""

from collections import Counter
from math import ceil

from ..engine.parts.spelling import MARK
from ..sentencepiece.lattice import Candidate, Lattice
from ..wording import visible
from .blocks import WINNER_TONE, not_shown
from .svg import Figure, line, rectangle, stack, text, text_width

COLUMN, ROW, LEFT, TOP = 48, 38, 58, 56
"""In pixels: a character's width, a row's height, and the margins."""
SMALLEST = 12
"""No text has fewer pixels than this."""
BAND = 21
"""A word of more characters than this is drawn in several bands, one under another."""
MAX_CHARACTERS, MAX_ROWS = 200, 10
PATH_TONE = 0


def lattice_figure(lattice: Lattice, reached: int, *, finished: bool = False) -> Figure:
    """The lattice when the search has `reached` a position."""
    tones = dict.fromkeys(lattice.path_to(reached), PATH_TONE)
    if reached and not finished:
        tones[lattice.arrival(reached)] = WINNER_TONE
    size = min(len(lattice.text), MAX_CHARACTERS)
    length = ceil(size / ceil(size / BAND))
    bands, drawn = [], set[Candidate]()
    for first in range(0, size, length):
        letters = range(first, min(first + length, size))
        rows = _rows(lattice, letters)
        drawn.update(*rows)
        band = _band(lattice, letters, rows, reached, tones)
        if not finished and first < reached <= letters.stop:
            here = line(f"M{_x(reached, letters)} {TOP - 5}V{band.height}", width=2, dashed=True)
            band = band._replace(shapes=f'<g class="cb-here">{here}</g>{band.shapes}')
        bands.append(band)
    if note := not_shown(len(lattice.candidates) - len(drawn), "piece"):
        bands.append(Figure(text(note, LEFT, 8, 13, "faint", "start"), 320, 16))
    shapes, width, height = stack(*bands, centred=False)
    return Figure(f'<g font-family="system-ui, sans-serif">{shapes}</g>', width, height)


def _x(position: int, letters: range) -> int:
    """Where a position in the word is in the band of these `letters`."""
    return LEFT + COLUMN * min(max(position - letters.start, 0), len(letters))


def _rows(lattice: Lattice, letters: range) -> list[list[Candidate]]:
    """A band's pieces in rows without overlaps. If there are too many, winners stay."""
    inside = [c for c in lattice.candidates if c.end > letters.start and c.start < letters.stop]
    kept = {found for found in inside if found == lattice.arrival(found.end)}
    depth = Counter(at for found in kept for at in range(found.start, found.end))
    for found in sorted(inside, key=lambda found: -found.score):
        if found not in kept and max(depth[at] for at in range(found.start, found.end)) < MAX_ROWS:
            kept.add(found)
            depth.update(range(found.start, found.end))
    rows = [[found for found in kept if found.end - found.start == 1]]
    for found in inside:  # from left to right, so only the last piece of a row can be in the way
        if found in kept and found.end - found.start > 1:
            row = next((row for row in rows[1:] if row[-1].end <= found.start), [])
            if not row:
                rows.append(row)
            row.append(found)
    return [sorted(row, key=lambda found: found.start) for row in rows]


def _band(
    lattice: Lattice,
    letters: range,
    rows: list[list[Candidate]],
    reached: int,
    tones: dict[Candidate, int],
) -> Figure:
    """Some `letters`, over the totals that are known so far, over the pieces."""
    shapes = text("total", 2, TOP - 14, SMALLEST, anchor="start")
    for at in letters:
        shapes += _fitted(lattice.text[at], _x(at, letters) + COLUMN / 2, 14, 22, "strong", COLUMN)
    for at in range(letters.start, letters.stop + 1):
        shapes += line(f"M{_x(at, letters)} {TOP - 5}v4")
        if at <= reached:
            total = lattice.totals[at]
            label = f"{total:.2f}" if -100 < total < 0 else f"{total:.4g}"
            style = "strong" if at == reached else "plain"
            shapes += text(label, _x(at, letters), TOP - 14, SMALLEST, style)
    for number, row in enumerate(rows):
        for found in row:
            style = "faint" if found.end > reached else "plain"
            shapes += _bar(found, letters, TOP + number * ROW, tones.get(found), style)
    return Figure(shapes, _x(letters.stop, letters) + COLUMN / 2, TOP + len(rows) * ROW)


def _bar(found: Candidate, letters: range, top: int, tone: int | None, style: str) -> str:
    """A piece over its score. Dots show that it goes on in another band."""
    left, right = _x(found.start, letters) + 2, _x(found.end, letters) - 2
    label = found.piece[: letters.stop - found.start] if found.known else "unk"
    if found.start < letters.start:
        label = "…" + label[letters.start - found.start :]
    if found.end > letters.stop:
        label += "…"
    lift = 3 if label.startswith(MARK) else 0  # it hangs so low that it would cover the score
    return (
        rectangle(left, top, right - left, ROW - 4, tone, dashed=not found.known)
        + _fitted(label, (left + right) / 2, top + 10 - lift, 15, style, right - left)
        + text(f"{found.score:.2f}", (left + right) / 2, top + 25, SMALLEST, style)
    )


def _fitted(label: str, x: float, y: float, size: int, style: str, room: float) -> str:
    """Text that shrinks to be `room` pixels wide, as far as it stays readable."""
    fitting = int(room / text_width(visible(label), 1))
    return text(visible(label), x, y, max(min(size, fitting), SMALLEST), style)
