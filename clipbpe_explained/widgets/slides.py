"""Pictures for slides: one step of a word, training, and tokenizers side by side."""

from collections.abc import Sequence
from xml.etree import ElementTree

from ..errors import InputError
from ..explain.compare import Comparison, Stretch
from ..io.disk import PathLike, as_path, new_file
from ..limits import check_count
from ..records import Alphabet
from ..stages.bytes import WORD_END, unspell
from ..stages.merge import MergeStop
from ..traces.trace import Trace, WordTrace, word_index
from ..training.learn import TrainStep
from ..training.trainer import Training
from ..views.blocks import say
from ..views.merging import narrate
from ..views.palette import WINNER, colour
from ..views.stepping import word_frames, word_picture
from ..wording import count, piece_text, rule_text, shorten, visible
from .curve import curve
from .figures import (
    BOX,
    FAINT,
    INK,
    Figure,
    box,
    box_width,
    document,
    line,
    over,
    paragraph,
    stack,
    text,
    text_width,
    whole_characters,
)
from .svg import STRIP_WIDTH, picture, strip, strip_svg, tree, tree_svg

WINNER_TONE = 1


def check_svg_name(path: PathLike) -> None:
    if as_path(path).suffix.lower() != ".svg":
        raise InputError(f"{path}: the picture is an SVG file, so its name must end in .svg.")


def save_svg(svg: str, path: PathLike, *, overwrite: bool = False) -> None:
    check_svg_name(path)
    with new_file(path, overwrite=overwrite) as file:
        file.write(svg)


def check_step(step: object, last: int) -> int:
    if (number := check_count("step", step)) > last:
        raise InputError(f"No step {number}: there are {last + 1}, counted from 0.")
    return number


# One word.


def trace_svg(trace: Trace, word: int | None = None, step: int | None = None) -> str:
    """All the tokens; or how one `word` ended; or what the stepper shows at one `step` of it."""
    if word is None and step is None:
        return strip_svg(trace)
    if word is None and len(trace.words) > 1:
        raise InputError("A step belongs to one word. Say which word too, counted from 0.")
    chosen = trace.words[word_index(trace, 0 if word is None else word)]
    frames = word_frames(chosen)
    last = len(frames) - 1 if frames else len(chosen.merges)
    at = last if step is None else check_step(step, last)
    drawing = word_picture(chosen, at)
    title = f"{chosen.text}: step {at} of {last}"
    if step is None and drawing is None:
        return tree_svg(trace, chosen)
    if not frames:
        return picture(title, trace, *_merge_step(chosen, at))
    tiles, sentence = frames[at]
    tones = {"winner": WINNER_TONE, "token": chosen.index}
    row = _tiles([(visible(label), tones.get(kind)) for label, kind in tiles])
    return picture(title, trace, row, paragraph(sentence), _embedded(drawing) if drawing else None)


def _merge_step(word: WordTrace, step: int) -> tuple[Figure | None, ...]:
    if not word.symbols:
        return (strip(word.tokens),)
    tones: dict[int, int] = {}
    if step < len(word.merges):
        merge = word.merges[step]
        symbols, sentence = merge.before, narrate(merge)
        ranks = {found.position: found.rank for found in merge.candidates}
        tones = {at: WINNER_TONE for place in merge.places for at in (place, place + 1)}
    else:
        (stop,) = word.of(MergeStop)
        symbols, sentence, ranks = stop.symbols, narrate(stop), {}
        tones = dict.fromkeys(range(len(symbols)), word.index)
    labels = [(piece_text(s, word.alphabet), tones.get(at)) for at, s in enumerate(symbols)]
    gaps = [str(ranks.get(at, "none")) for at in range(len(symbols) - 1)]
    in_bytes = word.alphabet is Alphabet.BYTES
    data = [unspell(symbol.removesuffix(WORD_END)) for symbol in symbols] if in_bytes else []
    grown = tree(word, step) if word.merges else None
    return _tiles(labels, gaps, data), paragraph(sentence), grown


def _tiles(
    tiles: Sequence[tuple[str, int | None]], gaps: Sequence[str] = (), data: Sequence[bytes] = ()
) -> Figure:
    """Labels with their tones, in a row. `gaps` go under it, and split characters above it."""
    split = [(places, label) for places, label in whole_characters(data) if label]
    top = BOX if split else 0
    shapes, edges, x = "", [], 0
    for label, tone in tiles:
        width = max(box_width(label), 44)
        shapes += box(label, x + width / 2, top + BOX / 2, width, tone)
        edges.append((x, x + width))
        x += width + 8
    for gap, (_, right) in zip(gaps, edges, strict=False):
        shapes += line(f"M{right - 10} {top + BOX + 3}v4h28v-4")
        shapes += text(gap, right + 4, top + BOX + 17, 13, FAINT if gap == "none" else INK)
    for places, label in split:
        shapes += over(label, edges[places[0]][0], edges[places[-1]][1])
    return Figure(shapes, max(x - 8, 0), top + BOX + (24 if gaps else 0))


def _embedded(svg: str) -> Figure:
    """A model's own drawing, at the size of its view box."""
    *_, width, height = map(float, ElementTree.fromstring(svg).attrib["viewBox"].split())
    return Figure(f'<svg width="{width:g}" height="{height:g}">{svg}</svg>', width, height)


# Training.

BAR = 260


def counts_svg(step: TrainStep) -> str:
    """The leading pairs of one step, and how often each occurred."""
    return document(f"Pair counts at rank {step.rank}", _counts(step))


def training_svg(run: Training, step: int | None = None) -> str:
    """The curve. With `step`, its dot is after that many merges, beside the last one's counts."""
    done = len(run.steps) if step is None else check_step(step, len(run.steps))
    figure = curve(run.curve, done, INK)
    if step:
        left = _counts(run.steps[done - 1])
        both = left.at(0, 0) + figure.at(left.width + 30, 0)
        figure = Figure(both, left.width + 30 + figure.width, max(left.height, figure.height))
    return document(f"Training: {count(done, 'merge')}", figure)


def _counts(step: TrainStep) -> Figure:
    labels = [rule_text(entry.pair, entry.alphabet) for entry in step.top]
    left = max(text_width(label, 15) for label in labels) + 10
    shapes = ""
    for row, (label, entry) in enumerate(zip(labels, step.top, strict=True)):
        y, length = 26 * row + 10, round(BAR * entry.count / step.count, 1)
        fill = colour(0) if row else WINNER
        shapes += text(label, left - 10, y, 15, anchor="end")
        shapes += f'<rect x="{left:g}" y="{y - 9}" width="{length}" height="18" fill="rgb{fill}"/>'
        shapes += text(f"{entry.count:,}", left + length + 8, y, 15, anchor="start")
    bars = Figure(shapes, left + BAR + text_width(f" {step.count:,}", 15), 26 * len(labels))
    tie = f" It ties with {count(step.tied, 'other pair')}." if step.tied else ""
    heading = f"Rank {step.rank:,}: {labels[0]} occurs {count(step.count, 'time')}.{tie}"
    return stack(paragraph(say(heading), 48), bars)


# Tokenizers side by side.


def comparison_svg(comparison: Comparison) -> str:
    """A row for each tokenizer, and a column for each stretch of the text. Long texts wrap."""
    names = [visible(shorten(reading.name, 30)) for reading in comparison.readings]
    sizes = [count(reading.count, "token") for reading in comparison.readings]
    left = max(text_width(label, 15) for label in (*names, *sizes)) + 20
    bands: list[list[list[Figure]]] = [[]]
    used = 0.0
    for stretch in comparison.stretches:
        column = _column(stretch)
        width = max(cell.width for cell in column) + 16
        if used and used + width > STRIP_WIDTH:
            bands.append([])
            used = 0
        bands[-1].append(column)
        used += width

    shapes, y, right = "", 0.0, left
    for band in bands:
        for row, (name, size) in enumerate([("", ""), *zip(names, sizes, strict=True)]):
            if row:
                shapes += text(name, 0, y + 10, 15, anchor="start")
                shapes += text(size, 0, y + 30, 13, FAINT, "start")
            x = left
            for column in band:
                shapes += column[row].at(x, y)
                x += max(cell.width for cell in column) + 16
            right = max(right, x - 16)
            y += max((column[row].height for column in band), default=40) + 10
        y += 16
    what_ifs = [
        paragraph(say(f"{reading.name} is a what-if: {reading.what_if}."))
        for reading in comparison.readings
        if reading.what_if
    ]
    return document(
        f"Tokenizers compared: {comparison.text}", stack(Figure(shapes, right, y - 26), *what_ifs)
    )


def _column(stretch: Stretch) -> list[Figure]:
    """The typed text, then each tokenizer's tokens for it."""
    typed = visible(shorten(stretch.text.strip(" ") or stretch.text, 40))
    heading = Figure(text(typed, 0, 10, 15, FAINT, "start"), text_width(typed, 15), 18)
    return [heading, *map(strip, stretch.tokens)]
