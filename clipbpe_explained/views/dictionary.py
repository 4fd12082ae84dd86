"""Views of a fairseq dictionary: its entries, how it hands out ids, and renumbering."""

from collections.abc import Sequence

from ..dictionary import Dictionary, DictionaryEntry, Listing, Renumbering
from ..dictionary.ranking import Counted, Cut, Filled, Moved, Reserved, Sorted, Tally, Tie
from ..engine.word_lists import Note
from ..stages.ids import Token
from ..wording import code_point, count, shorten, token_text
from . import describe, view
from .blocks import Bar, Block, Cell, Chip, fold, folded_strip, folded_table, section
from .sentences import Run, code, dim, say, spaced, strong
from .tokens import id_cell, what_if_warning
from .trace import STAGE_VIEWS, each


def note_lines(notes: Sequence[Note]) -> Block:
    """What was odd about a file."""

    def line(note: Note) -> Block:
        text = str(note)
        return say(text[:1].upper() + text[1:], warning=note.warning)

    return fold(notes, 6, "note", line)


def _symbol(symbol: str) -> Run:
    return spaced(shorten(symbol, 40))


@view.register
def _dictionary(dictionary: Dictionary) -> Block:
    return describe(dictionary.listing())


@view.register
def _listing(listing: Listing) -> Block:
    loaded = any(entry.line for entry in listing.entries)

    def row(entry: DictionaryEntry) -> tuple[Cell, ...]:
        source = ""
        if entry.id < listing.specials:
            source = "reserved"
        elif loaded:
            source = f"line {entry.line}" if entry.line else "added"
        return entry.id, _symbol(entry.token), entry.count, dim(source)

    order = " Ids follow the file's order: loading never sorts." if loaded else ""
    return section(
        say(f"{listing.name}: ", strong(count(len(listing.entries), "symbol")), f".{order}"),
        folded_table(("id", "symbol", "count", ""), listing.entries, row, noun="symbol"),
        note_lines(listing.notes) if listing.notes else None,
    )


@view.register
def _renumbering(result: Renumbering) -> Block:
    def row(pair: tuple[Token, DictionaryEntry]) -> tuple[Cell, ...]:
        token, entry = pair
        first = id_cell(token.id, token.hypothetical)
        note = f"line {entry.line}" if entry.line else ""
        if entry.token != str(token.id):
            note = "not in the dictionary"
        return code(token_text(token)), first, _symbol(entry.token), entry.id, dim(note)

    pairs = list(zip(result.tokens, result.entries, strict=True))
    headers = "token", "its id", "dictionary symbol", "new id", ""
    return section(
        what_if_warning(result.tokenizer, result.what_if),
        say(
            f"{result.tokenizer} splits ",
            code(result.text),
            ". Each id, written out in digits, is then looked up as a symbol of the dictionary.",
        ),
        folded_table(headers, pairs, row, noun="token") if pairs else None,
        say("With the begin and end ids, the model reads ", code(" ".join(map(str, result.ids)))),
    )


MAX_CHIPS = 24


def _strip(labels: Sequence[tuple[str, str]], tone: int | None, *, faded: bool = False) -> Block:
    """Each symbol over its label."""

    def chip(pair: tuple[str, str]) -> Chip:
        return Chip(shorten(pair[0], 24), pair[1:], tone, faded)

    return folded_strip(labels, MAX_CHIPS, "symbol", chip)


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
        (symbol, " ".join(map(code_point, symbol[:1])) + (" …" if len(symbol) > 1 else ""))
        for symbol, _ in step.entries
    ]
    tied = f"{len(step.entries):,} symbols have count {step.entries[0][1]:,}. "
    return section(
        say(tied, "They go by code point, not by which was seen first."), _strip(points, 2)
    )


@view.register
def _cut(step: Cut) -> Block:
    why = "is the lowest count kept"
    if step.option == "nwords":
        why = "caps the size, specials included"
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
