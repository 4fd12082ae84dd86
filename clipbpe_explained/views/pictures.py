"""Pictures for slides: tokens, a word's steps, training, and tokenizers side by side."""

from collections.abc import Sequence
from itertools import islice

from ..errors import InputError
from ..explain.compare import Comparison, Reading
from ..io import PathLike, as_path, new_file
from ..limits import check_count
from ..records import Alphabet
from ..stages.bytes import WORD_END, unspell
from ..stages.frame import Frame
from ..stages.ids import Token
from ..traces.trace import Trace, WordTrace, word_index
from ..training.learn import TrainStep
from ..training.trainer import Training
from ..wording import count, rule_text, shorten, token_text, visible
from . import svg
from .blocks import WINNER, WINNER_TONE, colour, hex_colour
from .merging import token_trees
from .sentences import say
from .stepping import StepFrame, word_frames
from .svg import BOX, Figure, box, box_width, document, line, paragraph, stack, text, text_width
from .tokens import shown_tokens, what_if_warning


def check_svg_name(path: PathLike) -> None:
    if as_path(path).suffix.lower() != ".svg":
        raise InputError(f"{path}: the picture is an SVG file, so its name must end in .svg.")


def save_svg(svg: str, path: PathLike, *, overwrite: bool = False) -> None:
    check_svg_name(path)
    with new_file(path, overwrite=overwrite) as file:
        file.write(svg)


def check_place(name: str, value: object, last: int) -> int:
    """Return `value` if it is a number from 0 to `last`."""
    if (number := check_count(name, value)) > last:
        raise InputError(f"No {name} {number}: there are {last + 1}, counted from 0.")
    return number


# A trace.


def trace_svg(trace: Trace, word: int | None = None, step: int | None = None) -> str:
    """The picture that `Trace.to_svg` was asked for, with a caption if it is of a what-if."""
    if word is None and step is None:
        title, figure = _all_tokens(trace)
    elif word is None and len(trace.words) > 1:
        raise InputError("A step belongs to one word. Say which word too, counted from 0.")
    else:
        chosen = trace.words[word_index(trace, 0 if word is None else word)]
        title, figure = _whole_word(chosen) if step is None else _one_step(chosen, step)
    caption = paragraph(what_if_warning(trace.tokenizer, trace.what_if))
    return document(title, stack(figure, caption))


def _all_tokens(trace: Trace) -> tuple[str, Figure]:
    """All the tokens of a text, with a mark where the model stops reading."""
    title = f"Tokens: {' '.join(map(token_text, trace.tokens))}"
    for row in trace.of(Frame):
        if row.dropped:
            cut = say(f"The model reads the first {row.kept:,} tokens. Dashed ones are cut off.")
            return title, stack(_strip(trace.tokens, row.kept), paragraph(cut))
    return title, _strip(trace.tokens)


def _whole_word(word: WordTrace) -> tuple[str, Figure]:
    """The merges that built each token, unless the model draws a word in its own way."""
    if next(word_frames(word)).picture:
        return _one_step(word, _last_step(word))
    pieces = " ".join(map(token_text, word.tokens))
    return f"Merge tree: {pieces}", _trees(word, len(word.merges))


def _one_step(word: WordTrace, step: int) -> tuple[str, Figure]:
    """What the stepper shows at one step of a word."""
    frame = next(islice(word_frames(word), check_count("step", step), None), None)
    if frame is None:
        raise InputError(f"No step {step}: there are {_last_step(word) + 1}, counted from 0.")
    figures = [_tiles(frame, word), paragraph(frame.says)]
    if frame.picture:
        figures += frame.picture(), paragraph(frame.legend)
    elif word.merges:
        figures.append(_trees(word, step))
    return f"{word.text}: step {step}", stack(*figures)


def _last_step(word: WordTrace) -> int:
    return sum(1 for _ in word_frames(word)) - 1


def _trees(word: WordTrace, step: int) -> Figure:
    return svg.flow([*token_trees(word, step)], [token.data for token in word.tokens], 0)


def _strip(tokens: Sequence[Token], kept: int | None = None) -> Figure:
    """The tokens over their ids. Those past `kept` are dashed, and follow a mark."""
    figures = []
    for shown in shown_tokens(tokens, kept=kept):
        width = max(box_width(shown.label), box_width(shown.id) - 18)
        tone = None if shown.lost else shown.token.word
        shapes = box(shown.label, width / 2, BOX / 2, width, tone, dashed=shown.lost)
        shapes += text(shown.id, width / 2, BOX + 12, 13, "faint")
        figures.append(Figure(shapes, width, BOX + 18))
    if kept is not None:
        mark = line(f"M2 -4V{BOX + 18}", width=3) + text("cut off", 42, BOX / 2, 15, "strong")
        figures[kept] = svg.beside([Figure(mark, 76, BOX), figures[kept]], 6)
    return svg.flow(figures, [token.data for token in tokens], 6)


def _tiles(frame: StepFrame, word: WordTrace) -> Figure:
    """A frame's tiles, with ranks under the gaps."""
    tones = {"winner": WINNER_TONE, "token": word.index if word.merges else 0}
    figures = []
    for at, (label, kind) in enumerate(frame.tiles):
        if at in frame.joins or at - 1 in frame.joins:
            kind = "winner"
        width = max(box_width(label), 44)
        shapes = box(label, width / 2, BOX / 2, width, tones.get(kind))
        for rank in frame.ranks[at : at + 1]:
            label, style = ("none", "faint") if rank is None else (str(rank), "plain")
            shapes += line(f"M{width - 10} {BOX + 3}v4h28v-4")
            shapes += text(label, width + 4, BOX + 17, 13, style)
        figures.append(Figure(shapes, width, BOX + (24 if frame.ranks else 0)))
    parts = [b""] * len(figures)
    if frame.symbols and word.alphabet is Alphabet.BYTES:
        parts = [unspell(symbol.removesuffix(WORD_END)) for symbol in frame.symbols]
    return svg.flow(figures, parts, 8)


# Training.

BAR = 260
LEFT, RIGHT, TOP, BOTTOM = 72, 385, 34, 215
"""The edges of the curve's plot."""
MAX_POINTS = 400


def counts_svg(step: TrainStep) -> str:
    """The leading pairs of one step, and how often each occurred."""
    return document(f"Pair counts at rank {step.rank}", _counts(step))


def training_svg(run: Training, step: int | None = None) -> str:
    """The curve. With `step`, its dot is after that many merges, beside the last one's counts."""
    done = len(run.steps) if step is None else check_place("step", step, len(run.steps))
    figure = curve(run.curve, done)
    if step:
        figure = svg.beside([_counts(run.steps[done - 1]), figure], 30)
    return document(f"Training: {count(done, 'merge')}", figure)


def curve_title(sizes: Sequence[int], done: int) -> str:
    return f"Tokens in the corpus: {sizes[done]:,} ({sizes[done] / sizes[0]:.0%})"


def curve(sizes: Sequence[int], done: int) -> Figure:
    """The corpus's size after each number of merges, with a dot at `done`."""
    last = len(sizes) - 1

    def place(merges: int) -> tuple[float, float]:
        x = LEFT + (RIGHT - LEFT) * merges / max(last, 1)
        return round(x, 1), round(BOTTOM - (BOTTOM - TOP) * sizes[merges] / sizes[0], 1)

    def path(end: int) -> str:
        marks = [*range(0, end, 1 + end // MAX_POINTS), end]
        return "M" + "L".join("{} {}".format(*place(merges)) for merges in marks)

    x, y = place(done)
    shapes = [
        text(curve_title(sizes, done), LEFT, 11, 14, anchor="start"),
        line(f"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}"),
        text(f"{sizes[0]:,}", LEFT - 9, TOP, 14, anchor="end"),
        text("0", LEFT - 9, BOTTOM, 14, anchor="end"),
        text("0", LEFT, BOTTOM + 15, 14),
        text("merges", (LEFT + RIGHT) / 2, BOTTOM + 15, 14),
        text(f"{last:,}", RIGHT, BOTTOM + 15, 14, anchor="end"),
        line(path(last), 0, 2, dashed=True),
        line(path(done), 0, 3.5),
        f'<circle cx="{x}" cy="{y}" r="6" fill="{hex_colour(WINNER)}" stroke="{svg.INK}"/>',
    ]
    return Figure("".join(shapes), RIGHT + 10, BOTTOM + 27)


def _counts(step: TrainStep) -> Figure:
    labels = [rule_text(entry.pair, entry.alphabet) for entry in step.top]
    left = max(text_width(label, 15) for label in labels) + 10
    shapes = ""
    for row, (label, entry) in enumerate(zip(labels, step.top, strict=True)):
        y, length = 26 * row + 10, round(BAR * entry.count / step.count, 1)
        fill = hex_colour(colour(0) if row else WINNER)
        shapes += text(label, left - 10, y, 15, anchor="end")
        shapes += f'<rect x="{left:g}" y="{y - 9}" width="{length}" height="18" fill="{fill}"/>'
        shapes += text(f"{entry.count:,}", left + length + 8, y, 15, anchor="start")
    bars = Figure(shapes, left + BAR + text_width(f" {step.count:,}", 15), 26 * len(labels))
    tie = f" It ties with {count(step.tied, 'other pair')}." if step.tied else ""
    heading = f"Rank {step.rank:,}: {labels[0]} occurs {count(step.count, 'time')}.{tie}"
    return stack(paragraph(say(heading), 48), bars)


# Tokenizers side by side.


def comparison_svg(comparison: Comparison) -> str:
    """A row for each tokenizer, and a column for each stretch of the text. Long texts wrap."""
    cells = [[Figure("", 0, 18), *map(_name, comparison.readings)]]
    for stretch in comparison.stretches:
        typed = visible(shorten(stretch.text.strip(" ") or stretch.text, 40))
        heading = Figure(text(typed, 0, 10, 15, "faint", "start"), text_width(typed, 15), 18)
        cells.append([heading, *map(_strip, stretch.tokens)])
    heights = [max(cell.height for cell in row) for row in zip(*cells, strict=True)]

    def column(cells: Sequence[Figure]) -> Figure:
        evened = (cell._replace(height=heights[row]) for row, cell in enumerate(cells))
        return stack(*evened, centred=False)

    names, *columns = map(column, cells)
    bands = [svg.beside([names, *band], 16) for band in svg.in_rows(columns, 16)]
    what_ifs = [
        paragraph(say(f"{reading.name} is a what-if: {reading.what_if}."))
        for reading in comparison.readings
        if reading.what_if
    ]
    figure = stack(*bands, *what_ifs, centred=False)
    return document(f"Tokenizers compared: {comparison.text}", figure)


def _name(reading: Reading) -> Figure:
    name, size = visible(shorten(reading.name, 30)), count(reading.count, "token")
    shapes = text(name, 0, 10, 15, anchor="start") + text(size, 0, 30, 13, "faint", "start")
    return Figure(shapes, max(text_width(name, 15), text_width(size, 15)), 40)
