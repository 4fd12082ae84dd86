"""Views of how a fairseq dictionary hands out its ids."""

from collections.abc import Sequence

from ..readable import code_point, shorten
from ..stages.ranking import Counted, Cut, Filled, Moved, Reserved, Sorted, Tally, Tie
from . import view
from .blocks import Bar, Block, Cell, Chip, Strip, code, count, fold, folded_table, say, section
from .trace import STAGE_VIEWS, each

MAX_SYMBOLS = 24


def _strip(labels: Sequence[tuple[str, str]], tone: int | None, *, faded: bool = False) -> Block:
    def chips(shown: Sequence[tuple[str, str]]) -> Block:
        return Strip(tuple(Chip(shorten(top, 24), (under,), tone, faded) for top, under in shown))

    return fold(labels, MAX_SYMBOLS, "symbol", chips)


def _counts(entries: Sequence[Tally]) -> list[tuple[str, str]]:
    return [(symbol, f"× {times:,}") for symbol, times in entries]


def _ids(entries: Sequence[Tally], first: int) -> list[tuple[str, str]]:
    return [(symbol, f"id {id}") for id, (symbol, _) in enumerate(entries, first)]


@view.register
def _reserved(step: Reserved) -> Block:
    reserved = f"{count(len(step.entries), 'id')} are reserved. Counts never move them."
    return section(say(reserved), _strip(_ids(step.entries, 0), 1))


@view.register
def _counted(step: Counted) -> Block:
    symbols = count(len(step.entries), "other symbol")
    return section(say(f"The counts of {symbols}:"), _strip(_counts(step.entries), 0))


@view.register
def _sorted(step: Sorted) -> Block:
    most = max([1, *(times for _, times in step.entries[:1])])

    def row(place: int) -> tuple[Cell, ...]:
        symbol, times = step.entries[place]
        bar = Bar(max(times, 0) / most, f"{times:,}")
        return step.first_id + place, code(shorten(symbol, 24)), bar

    places = range(len(step.entries))
    return section(
        say("The highest count gets the lowest free id."),
        folded_table(("id, if kept", "symbol", "count"), places, row, limit=16, noun="symbol"),
    )


@view.register
def _tie(step: Tie) -> Block:
    points = [
        (symbol, " ".join(map(code_point, symbol[:1])) + " …" * (len(symbol) > 1))
        for symbol, _ in step.entries
    ]
    tied = f"{len(step.entries):,} symbols have count {step.entries[0][1]:,}. "
    return section(
        say(tied, "They go by code point, not by which was seen first."), _strip(points, 2)
    )


@view.register
def _cut(step: Cut) -> Block:
    why = (
        "caps the size, specials included"
        if step.option == "nwords"
        else "is the lowest count kept"
    )
    lost = f" {why}. That leaves {count(len(step.entries), 'symbol')} without an id:"
    return section(
        say(code(f"{step.option}={step.value}"), lost),
        _strip(_counts(step.entries), None, faded=True),
    )


@view.register
def _filled(step: Filled) -> Block:
    length = step.first_id + len(step.entries)
    return section(
        say(
            f"With {count(len(step.entries), 'filler')}, the length goes from {step.first_id:,} to "
            f"{length:,}, a multiple of {step.factor:,}. The length sizes a model's matrices, "
            "and GPUs are fastest with multiples of 8."
        ),
        _strip(_ids(step.entries, step.first_id), None),
    )


@view.register
def _moved(step: Moved) -> Block:
    if not step.moves:
        return say("No symbol that was kept has changed its id.")
    return section(
        say(
            f"{count(len(step.moves), 'symbol')} changed id. "
            "Any model or data made with the old ids no longer fits."
        ),
        _strip([(symbol, f"{old}→{new}") for symbol, old, new in step.moves], 3),
    )


STAGE_VIEWS["ties"] = lambda source: each(source.of(Tie), 4)
