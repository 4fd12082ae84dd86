"""Views of a fairseq dictionary, and of ids that pass through one."""

from collections.abc import Sequence

from ..dictionary.dictionary import Dictionary
from ..dictionary.results import Entry, Listing, Renumbering
from ..readable import shorten, token_text
from ..stages.ids import Token
from ..word_lists import Note
from . import describe, view
from .blocks import Block, Cell, Run, code, count, dim, fold, folded_table, say, section, strong
from .tokens import id_text, what_if_warning


def note_lines(notes: Sequence[Note]) -> Block:
    """What was odd about a file."""

    def line(note: Note) -> Block:
        text = str(note)
        return say(text[:1].upper() + text[1:], warning=note.warning)

    return fold(notes, 6, "note", lambda shown: section(*map(line, shown)))


def _symbol(symbol: str) -> Run:
    return code(shorten(symbol, 40).replace(" ", "␣"))


@view.register
def _dictionary(dictionary: Dictionary) -> Block:
    return describe(dictionary.listing())


@view.register
def _listing(listing: Listing) -> Block:
    loaded = any(entry.line for entry in listing.entries)

    def row(entry: Entry) -> tuple[Cell, ...]:
        source = f"line {entry.line}" if entry.line else "added" * loaded
        reserved = entry.id < listing.specials
        return entry.id, _symbol(entry.token), entry.count, dim("reserved" if reserved else source)

    order = " Ids follow the file's order: loading never sorts." * loaded
    return section(
        say(f"{listing.name}: ", strong(count(len(listing.entries), "symbol")), f".{order}"),
        folded_table(("id", "symbol", "count", ""), listing.entries, row, noun="symbol"),
        note_lines(listing.notes) if listing.notes else None,
    )


@view.register
def _renumbering(result: Renumbering) -> Block:
    def row(pair: tuple[Token, Entry]) -> tuple[Cell, ...]:
        token, entry = pair
        first = id_text(token) if token.hypothetical else token.id
        missing = entry.token != str(token.id)
        note = "not in the dictionary" if missing else f"line {entry.line}" * bool(entry.line)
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
