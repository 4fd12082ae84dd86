"""The rows of a dict.txt: a symbol, one space, a count, and perhaps a flag."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..engine.word_lists import Note, lines_of, quoted, refuse_other_formats
from ..errors import DamagedFileError, InputError

FLAG = "#fairseq:overwrite"


class RowError(DamagedFileError, RuntimeError):
    """A row is malformed or repeats a symbol. fairseq raises ValueError or RuntimeError."""


class FileRow(NamedTuple):
    line: int
    symbol: str
    number: int
    flagged: bool


def read_rows(name: object, text: str, known: Sequence[str]) -> list[FileRow]:
    """Every row of the file `name`, in order. A symbol may come again only if it is flagged."""
    rows: list[FileRow] = []
    seen = dict.fromkeys(known, 0)
    lines = lines_of(text)
    while lines and not lines[-1].strip():  # blank lines at the end can move no id
        lines.pop()
    for line, content in enumerate(lines, start=1):
        try:
            row = FileRow(line, *_fields(content))
        except ValueError:
            refuse_other_formats(name, text, expected="fairseq")
            raise RowError(f"{name}, line {line}: {_complaint(content)}") from None
        if row.symbol in seen and not row.flagged:
            raise RowError(f"{name}, line {line}: {_repeat(row.symbol, seen[row.symbol])}")
        seen.setdefault(row.symbol, line)
        rows.append(row)
    return rows


def _fields(content: str) -> tuple[str, int, bool]:
    """Cut at the last space, because a symbol may have spaces in it.

    >>> _fields("new york 3"), _fields("a 7 #fairseq:overwrite")
    (('new york', 3, False), ('a', 7, True))
    """
    symbol, last = content.rstrip().rsplit(" ", 1)
    if flagged := last == FLAG:
        symbol, last = symbol.rsplit(" ", 1)
    return symbol, int(last), flagged


def _complaint(content: str) -> str:
    row = content.rstrip()
    if not row:
        return "the line is blank, which fairseq does not allow. Delete it."
    if "\t" in row:
        return f"{quoted(content)} has a tab. Put one space between the symbol and its count."
    if row.startswith("# "):
        return f"{quoted(content)} has no count, and a dictionary has no comments. Delete it."
    if " " not in (unflagged := row.removesuffix(" " + FLAG)):
        return (
            f"{quoted(content)} has no count. Write a symbol, a space and a count; "
            "or, if this is a vocab.txt, open it with bpe.load or --tokenizer."
        )
    last = unflagged.rpartition(" ")[2]
    if last.startswith("#"):
        return f"{quoted(last)} is neither a count nor the flag {FLAG}. Delete it."
    return f"in {quoted(content)}, the count {quoted(last)} is not a whole number. Correct it."


def _repeat(symbol: str, first_line: int) -> str:
    where = f"on line {first_line}" if first_line else "built in or loaded, and needs no row"
    return (
        f"{quoted(symbol)} is already {where}. Delete this row, or end it with {FLAG}. "
        "The two give different ids: a flagged row takes one, and every later id is one higher."
    )


def row_notes(rows: Sequence[FileRow], specials: Sequence[str]) -> Iterator[Note]:
    """What is odd about rows that load."""
    in_order, previous = True, None
    for line, symbol, count, _ in rows:
        if symbol.split() != [symbol]:
            never = "keeps its id, but no text can produce it: text is cut at whitespace."
            yield Note(f"{quoted(symbol)} {never}", line)
        if symbol in specials:
            stays = f"the dictionary itself goes on using id {specials.index(symbol)} for it."
            yield Note(f"the text {quoted(symbol)} now gets this row's id, but {stays}", line)
        if in_order and previous is not None and count > previous:
            in_order = False
            rises = f"the count rises from {previous:,} to {count:,}."
            yield Note(f"{rises} Ids follow the file's order, not the counts.", line, False)
        previous = count


def written(symbols: Sequence[str], counts: Sequence[int], specials: int) -> str:
    """The file for every symbol after the `specials`, or an error if it would not load again."""
    rows, seen = [], set(symbols[:specials])
    for id in range(specials, len(symbols)):
        symbol = symbols[id]
        if any(c in "\r\n" or "\ud800" <= c <= "\udfff" for c in symbol):
            raise _unsavable(id, symbol, "a line break or half of a surrogate pair")
        if id == specials and symbol.startswith("\ufeff"):
            raise _unsavable(id, symbol, "a byte-order mark, and would be the first row")
        flag = f" {FLAG}" if symbol in seen else ""
        rows.append(f"{symbol} {counts[id]}{flag}\n")
        seen.add(symbol)
    return "".join(rows)


def _unsavable(id: int, symbol: str, what: str) -> InputError:
    return InputError(
        f"Nothing was saved: symbol {id}, {quoted(symbol)}, has {what}, so it could not be loaded "
        "again. Build the dictionary without it."
    )
