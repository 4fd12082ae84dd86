"""What `--ban` names: a rule or a piece, as `why` prints it or as the tokenizer's file has it."""

import re

from ..engine.composed import ComposedTokenizer
from ..errors import InputError
from ..records import Pair
from ..wording import piece_text, quote


def read_ban(typed: str, tokenizer: ComposedTokenizer) -> Pair | str:
    """The rule that `typed` names, or the piece if the tokenizer has no rules.

    >>> from ..engine.clip import default_tokenizer
    >>> [read_ban(typed, default_tokenizer()) for typed in ("re c", "re + c", "“f + é</w>”")]
    [('re', 'c'), ('re', 'c'), ('f', 'Ã©</w>')]
    """
    unquoted = re.sub("^“(.+)”$", r"\1", typed.strip())
    rules = tokenizer.rules
    if rules is None:
        return typed if typed in tokenizer.vocab else _as_spelled([unquoted], tokenizer)[0]
    if printed := re.fullmatch(r"(.+?) \+ (.+)", unquoted):
        left, right = _as_spelled([*printed.groups()], tokenizer)
        if rules.table.rank_of((left, right)) is not None:
            return left, right
        return printed[1], printed[2]
    match typed.split():
        case [left, right]:
            return left, right
    raise InputError(f'--ban takes a pair of symbols, such as "re + c", not {quote(typed)}.')


def _as_spelled(printed: list[str], tokenizer: ComposedTokenizer) -> list[str]:
    """The vocabulary's pieces that are shown like this. Any other text is kept as it is."""
    if all(text.isascii() for text in printed):
        return printed
    alphabet = tokenizer.spelling.alphabet
    pieces = {piece_text(piece, alphabet): piece for piece in tokenizer.vocab}
    return [pieces.get(text, text) for text in printed]
