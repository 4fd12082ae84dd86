"""Views of Unigram's search: a table for a page or a terminal, and the stepper's frames."""

from collections.abc import Iterator, Sequence

from ..engine.parts.spelling import MARK
from ..sentencepiece.lattice import Candidate, Lattice
from ..sentencepiece.why_not import WhyNotScored
from ..traces.causes import behind
from ..traces.trace import Steps, WordTrace
from ..wording import count, visible
from . import view
from .blocks import Block, Cell, folded_table, not_shown, section
from .lattice_picture import MAX_CHARACTERS, lattice_figure
from .sentences import Run, Sentence, code, dim, listed, say, some, strong
from .stepping import StepFrame, frames, picture, picture_legend, token_tiles
from .svg import Figure
from .tokens import answer, prose, token_strip
from .trace import STAGE_VIEWS, per_word

MAX_PIECES = 12
ROWS = "Each row takes one more character, and marks the piece that wins there, with its score."
COLOURS = "Blue is the best path. During the search, orange is the piece that has just won."


def _path(path: Sequence[Candidate]) -> Sentence:
    """A path as tiles, with its last piece standing out."""
    *earlier, last = path[-MAX_PIECES:]
    runs = [*(Run(each.piece, "tile") for each in earlier), Run(last.piece, "winner")]
    return listed([dim("…"), *runs] if len(path) > MAX_PIECES else runs, " ")


def _losers(lattice: Lattice, end: int) -> list[tuple[Candidate, float]]:
    """The other pieces that end at `end`, best first, each with the total that it would give."""
    others = (found for found in lattice.ending_at[end] if found != lattice.arrival(end))
    totals = [(found, lattice.totals[found.start] + found.score) for found in others]
    return sorted(totals, key=lambda pair: -pair[1])


def _key(lattices: Sequence[Lattice], reading: str) -> Sentence:
    """What the numbers and the mark mean, around how to go about `reading` a view."""
    key = (
        "A piece's number is its score: a log probability, so nearer zero is better. A total is "
        f"the sum of the scores along the best path to a position. {reading}"
    )
    if any(MARK in lattice.text for lattice in lattices):
        key += f" “{MARK}” stands for a space, which starts a word."
    return prose(key, "dim")


def _table(lattice: Lattice) -> Block:
    def row(end: int) -> tuple[Cell, ...]:
        last = lattice.arrival(end)
        own = f"{last.score:.2f}" if last.known else f"{last.score:.2f} (unknown)"
        beaten = some(_losers(lattice, end), 2, with_total, ", ")
        return _path(lattice.path_to(end)), own, f"{lattice.totals[end]:.2f}", beaten

    def with_total(loser: tuple[Candidate, float]) -> Sentence:
        return say(code(loser[0].piece), dim(f" {loser[1]:.2f}"))

    headers = "best path so far", "score", "total", "rivals, with their totals"
    return section(
        folded_table(headers, range(1, len(lattice.text) + 1), row, limit=60, noun="character"),
        say(strong("Best split: "), some(lattice.path, 40, lambda best: Run(best.piece, "tile"))),
        prose(lattice.verdict()),
    )


@view.register
def _lattice(lattice: Lattice) -> Block:
    return section(_key([lattice], ROWS), _table(lattice))


def _stage(source: Steps) -> Block:
    tables = per_word(source, lambda word: section(*map(_table, word.of(Lattice))))
    return section(_key(source.of(Lattice), ROWS), tables)


STAGE_VIEWS["lattice"] = _stage


def narrate(lattice: Lattice, end: int) -> Sentence:
    """How the best path to `end` was chosen."""
    last, losers = lattice.arrival(end), _losers(lattice, end)
    total = lattice.totals[end]
    adding = f"{lattice.totals[last.start]:.2f} + ({last.score:.2f}) = " if last.start else ""
    if not last.known:
        opening = say(code(last.piece), " has no piece, so it scores as unknown: ")
    elif losers:
        opening = say(code(last.piece), f" is the best of {len(losers) + 1} that end here: ")
    else:
        opening = say(code(last.piece), " is the only piece that ends here: ")
    said = say(opening, adding, strong(f"{total:.2f}"), ".")
    if not losers:
        return said
    second, its_total = losers[0]
    return say(said, " Ending in ", code(second.piece), f" {behind(total - its_total)}.")


@frames.register
def _frames(lattice: Lattice, word: WordTrace) -> Iterator[StepFrame]:
    """The word, then one frame for each character, then the result."""
    pieces = count(sum(found.known for found in lattice.candidates), "piece fits", "pieces fit")
    plan = f"{pieces} in the word. From left to right, keep the best path to each position."
    yield StepFrame([(visible(lattice.text), "rest")], say(plan))
    for end in range(1, min(len(lattice.text), MAX_CHARACTERS) + 1):
        *earlier, last = lattice.path_to(end)
        tiles = [(visible(found.piece), "token") for found in earlier]
        tiles.append((visible(last.piece), "winner"))
        if rest := lattice.text[end:]:
            tiles.append((visible(rest), "rest"))
        yield StepFrame(tiles, narrate(lattice, end))
    tokens = strong(count(len(word.tokens), "token") + ". ")
    says = say("The best path to the end is the split: ", tokens, prose(lattice.verdict()))
    if skipped := not_shown(len(lattice.text) - MAX_CHARACTERS, "step"):
        says = say(skipped, " ", says)
    yield StepFrame(token_tiles(word), says)


@picture.register
def _picture(lattice: Lattice, word: WordTrace, step: int) -> Figure:
    if step > min(len(lattice.text), MAX_CHARACTERS):
        return lattice_figure(lattice, len(lattice.text), finished=True)
    return lattice_figure(lattice, step)


@picture_legend.register
def _legend(lattice: Lattice) -> Sentence:
    return _key([lattice], COLOURS)


@view.register
def _why_not(result: WhyNotScored) -> Block:
    splits = [("As it is", result.actual, result.score)]
    if result.expected_score is not None and result.expected != result.actual:
        splits.append(("Expected", result.expected, result.expected_score))
    strips = (
        section(token_strip(tokens), title=f"{label}: {count(len(tokens), 'token')}, {score:.2f}")
        for label, tokens, score in splits
    )
    legend = say(dim("A score is a sum of log probabilities: nearer zero is better."))
    return section(answer(result), *strips, legend)
