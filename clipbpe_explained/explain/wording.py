"""The small parts that explanations' sentences are made of. Each is safe to print."""

from collections.abc import Sequence

from ..readable import bytes_text, piece_text, token_text, visible
from ..records import Pair
from ..stages.bytes import WORD_END
from ..stages.ids import Token


def quote(text: str, limit: int = 40) -> str:
    """Someone's text, set off from our own.

    >>> quote("a\\u200bb"), quote("abcdef", 3)
    ('“a‹ZWSP›b”', '“abc…”')
    """
    return f"“{visible(text if len(text) <= limit else text[:limit] + '…')}”"


def quote_piece(piece: str) -> str:
    """A piece in the byte alphabet, as people's text."""
    return quote(piece_text(piece), 60)


def quote_token(token: Token) -> str:
    """What a token stands for, without any marker."""
    return quote(bytes_text(token.data.replace(b" ", "␣".encode())), 60)


def quote_marked(token: Token) -> str:
    """A token with its marker (`</w>`, `##`), for where that may be the whole difference."""
    return quote(token_text(token), 60)


def quote_rule(pair: Pair) -> str:
    return quote(" + ".join(map(piece_text, pair)), 120)


def quote_split(pieces: Sequence[str]) -> str:
    """A word's pieces in a sentence, where the marker on the last would only be in the way.

    >>> quote_split(["caf", "Ã©</w>"])
    '“caf” and “é”'
    """
    if len(pieces) > 6:
        return counted(len(pieces), "token")
    quoted = [quote_piece(piece.removesuffix(WORD_END)) for piece in pieces]
    return "the one token " * (len(pieces) == 1) + series(quoted)


def series(items: Sequence[str], plural: str = "", limit: int = 6) -> str:
    """The items as an English list. A long one is only counted, if there is a name for them.

    >>> series("abc"), series("abcd", limit=2), series("abcd", "letters", limit=2)
    ('a, b and c', 'a, b and 2 more', '4 letters')
    """
    if len(items) > limit:
        if plural:
            return f"{len(items):,} {plural}"
        items = [*items[:limit], f"{len(items) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(number: int, noun: str) -> str:
    """A number with its noun, as it is written in running text.

    >>> counted(0, "rule"), counted(1, "rule"), counted(1200, "rule")
    ('no rules', 'one rule', '1,200 rules')
    """
    return f"one {noun}" if number == 1 else f"{f'{number:,}' if number else 'no'} {noun}s"
