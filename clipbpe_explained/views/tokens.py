"""The parts that many views share: a token strip, a rule, a row of symbols."""

from collections.abc import Collection, Sequence

from ..readable import piece_text, token_text
from ..records import Pair
from ..stages.ids import Token
from .blocks import Block, Chip, Run, Sentence, Strip, code, dim, fold, listed, say, section, strong

MAX_TOKENS = 200
MAX_SYMBOLS = 40


def id_text(token: Token) -> str:
    """The id, starred if the real tokenizer does not have it."""
    return f"{token.id}{'*' * token.hypothetical}"


def token_chip(token: Token, tone: int | None, *, faded: bool = False) -> Chip:
    """People's text, over the id, over the vocabulary's spelling where that differs."""
    label = token_text(token)
    spelling = (token.piece,) if label != token.piece else ()
    return Chip(label, (id_text(token), *spelling), tone, faded)


def token_strip(tokens: Sequence[Token]) -> Block:
    """Tokens in a row. The tokens of one word share a colour."""
    strip = fold(
        tokens,
        MAX_TOKENS,
        "token",
        lambda shown: Strip(tuple(token_chip(token, token.word) for token in shown)),
    )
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


def piece(symbol: str) -> Sentence:
    """A piece in people's text, with its spelling in the byte alphabet if that differs."""
    text = piece_text(symbol)
    return say(code(text), dim(f" ({symbol})")) if text != symbol else say(code(text))


def rule(pair: Pair) -> Run:
    """A rule, as `left + right` in people's text."""
    return code(f"{piece_text(pair[0])} + {piece_text(pair[1])}")


def tiles(symbols: Sequence[str], marked: Collection[int] = ()) -> Sentence:
    """A word's symbols, with those at `marked` standing out. A long word is cut to a window."""
    symbols = tuple(symbols)
    start = max(0, min(min(marked, default=0) - 4, len(symbols) - MAX_SYMBOLS))
    shown = symbols[start : start + MAX_SYMBOLS]
    runs = [
        Run(piece_text(symbol), "winner" if at in marked else "tile")
        for at, symbol in enumerate(shown, start)
    ]
    rest = len(symbols) - start - len(shown)
    ahead = [dim(f"({start:,} more) …")] if start else []
    behind = [dim(f"… ({rest:,} more)")] if rest else []
    return listed([*ahead, *runs, *behind], " ")
