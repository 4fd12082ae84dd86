"""The parts that many views share: a token strip, a rule, a row of symbols, a summary."""

import re
from collections.abc import Collection, Iterable, Sequence

from ..records import Alphabet, Pair
from ..stages.bytes import WORD_END
from ..stages.ids import Token
from ..traces.answer import Answer
from ..wording import piece_text, rule_text, token_text
from .blocks import (
    Block,
    Chip,
    Run,
    Sentence,
    Strip,
    Style,
    code,
    dim,
    fold,
    listed,
    say,
    section,
    strong,
)

MAX_TOKENS = 200
MAX_SYMBOLS = 40


def id_text(token: Token) -> str:
    """The id, starred if the real tokenizer does not have it."""
    return f"{token.id}*" if token.hypothetical else str(token.id)


def token_chip(token: Token, tone: int | None, *, faded: bool = False) -> Chip:
    """People's text, over the id, over the vocabulary's spelling where that differs."""
    label = token_text(token)
    spelling = (token.piece,) if label != token.piece else ()
    return Chip(label, (id_text(token), *spelling), tone, faded)


def token_strip(tokens: Sequence[Token], *, kept: int = MAX_TOKENS) -> Block:
    """Tokens in a row. Those of one word share a colour, and those past `kept` are faded."""

    def draw(shown: Sequence[Token]) -> Strip:
        chips = (token_chip(token, token.word, faded=at >= kept) for at, token in enumerate(shown))
        return Strip(tuple(chips))

    strip = fold(tokens, MAX_TOKENS, "token", draw)
    starred = any(token.hypothetical for token in tokens)
    note = say(dim("* The real tokenizer has no such id for this piece."))
    return section(strip, note if starred else None)


def what_if_warning(name: str, what_if: str) -> Sentence | None:
    """A banner for a result that did not come from the real tokenizer."""
    return (
        say(strong(f"Not real {name}: "), f"this is {name} {what_if}.", warning=True)
        if what_if
        else None
    )


def rule(pair: Pair, alphabet: Alphabet) -> Run:
    """A rule, as `left + right` in people's text."""
    return code(rule_text(pair, alphabet))


def tiles(symbols: Sequence[str], alphabet: Alphabet, marked: Collection[int] = ()) -> Sentence:
    """A word's symbols, with those at `marked` standing out. A long word is cut to a window."""
    symbols = tuple(symbols)
    start = max(0, min(min(marked, default=0) - 4, len(symbols) - MAX_SYMBOLS))
    shown = symbols[start : start + MAX_SYMBOLS]
    runs = [
        Run(piece_text(symbol, alphabet), "winner" if at in marked else "tile")
        for at, symbol in enumerate(shown, start)
    ]
    rest = len(symbols) - start - len(shown)
    ahead = [dim(f"({start:,} more) …")] if start else []
    behind = [dim(f"… ({rest:,} more)")] if rest else []
    return listed([*ahead, *runs, *behind], " ")


_QUOTED = re.compile("“(.*?)”(?!”)")


def prose(text: str, style: Style = "plain", *, warning: bool = False) -> Sentence:
    """A sentence in which whatever is in “quotation marks” is set as code."""
    parts = enumerate(_QUOTED.split(text))
    runs = (code(part) if at % 2 else Run(part, style) for at, part in parts if part or at % 2)
    return say(*runs, warning=warning)


def answer(result: Answer, *, warning: bool = False) -> Block:
    """The summary, under a banner if it is about a what-if."""
    banner = what_if_warning(result.tokenizer, result.what_if)
    return section(banner, prose(result.summary, warning=warning))


def note_list(notes: Sequence[str]) -> Block | None:
    return section(*(say(strong("Note. "), prose(note)) for note in notes)) if notes else None


_CONTINUES = re.compile(r"##[^\W_Ċč]")  # in the byte alphabet, ##Ċ is a heading and a line break


def legend(pieces: Iterable[str], *, ranks: bool = False, starred: bool = False) -> Sentence | None:
    """What a beginner needs to know to read a view of these pieces."""
    pieces = list(pieces)
    meanings = {
        f"“{WORD_END}” marks the end of a word.": any(p.endswith(WORD_END) for p in pieces),
        "“##” marks a piece that continues a word.": any(map(_CONTINUES.match, pieces)),
        "“▁” stands for a space.": any(p.startswith("▁") for p in pieces),
        "“␣” is a space, which the vocabulary spells “Ġ”.": any(p.startswith("Ġ") for p in pieces),
        "A rule's rank is its place in the merge table: the lowest goes first.": ranks,
        "* The real tokenizer has no such id for this piece.": starred,
    }
    text = " ".join(meaning for meaning, needed in meanings.items() if needed)
    return prose(text, "dim") if text else None
