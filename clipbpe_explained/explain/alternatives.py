"""BPE's split, beside two other ways to spell the same text from the same vocabulary."""

from collections.abc import Container, Iterator, Sequence
from functools import cache

from ..engine.parts.leftmost_merges import PieceTable
from ..loading.choosing import Choice, as_tokenizer
from ..records import record
from ..stages.ids import Token
from ..wording import counted, quote, quote_token, series
from .answer import Answer, about
from .tracing import trace


@record
class Alternatives(Answer):
    """Three splits. Only `bpe` is what the model gets."""

    view_module = "why"
    text: str
    bpe: tuple[Token, ...]
    longest_match: tuple[Token, ...]
    """From the left, always the longest entry that fits."""
    shortest: tuple[Token, ...]
    """The fewest entries that spell each word. BPE's own split wins a tie."""


def alternatives(text: str, tokenizer: Choice = None) -> Alternatives:
    """Split `text` by BPE, by longest match, and into as few tokens as possible.

    >>> [token.piece for token in alternatives("artstation").longest_match]
    ['arts', 'tation</w>']
    """
    tokenizer = as_tokenizer(tokenizer)
    rules = tokenizer.need_rules("alternatives")
    traced = trace(text, tokenizer)
    entries = {*rules.vocab}
    if isinstance(rules.table, PieceTable):  # a control piece such as <s> is never made from text
        entries = {*rules.table.of_piece}
    widest = max(map(len, entries))

    @cache
    def spellings(symbols: tuple[str, ...]) -> list[list[str]]:
        fits = [[*_ends(symbols, start, entries, widest)] for start in range(len(symbols))]
        return [_follow(symbols, ends) for ends in (longest_match(fits), shortest(fits))]

    greedy: list[Token] = []
    fewest: list[Token] = []
    for word in traced.words:
        own = word.tokens
        longest, short = (
            ([*rules.tokens_of(word.word, pieces)] for pieces in spellings(word.symbols))
            if own[1:]
            else (own, own)
        )
        greedy += longest
        fewest += short if len(short) < len(own) else own
    return Alternatives(
        **about(tokenizer),
        summary=_summary(text, traced.tokens, greedy, fewest),
        text=text,
        bpe=tuple(traced.tokens),
        longest_match=tuple(greedy),
        shortest=tuple(fewest),
    )


def longest_match(fits: Sequence[Sequence[int]]) -> list[int]:
    """From each place, go as far as one entry can. `fits` lists where each place's entries end."""
    return [max(ends) for ends in fits]


def shortest(fits: Sequence[Sequence[int]]) -> list[int]:
    """From each place, go to wherever leaves the fewest tokens to come. Work from the end."""
    to_come, best = [0] * (len(fits) + 1), [0] * len(fits)
    for start in reversed(range(len(fits))):
        best[start] = min(reversed(fits[start]), key=lambda end: to_come[end])
        to_come[start] = 1 + to_come[best[start]]
    return best


def _ends(
    symbols: Sequence[str], start: int, entries: Container[str], widest: int
) -> Iterator[int]:
    piece = ""
    for end, symbol in enumerate(symbols[start : start + widest], start + 1):
        piece += symbol
        if piece in entries or end == start + 1:
            yield end


def _follow(symbols: Sequence[str], ends: Sequence[int]) -> list[str]:
    pieces, start = [], 0
    while start < len(symbols):
        pieces.append("".join(symbols[start : ends[start]]))
        start = ends[start]
    return pieces


def _summary(
    text: str, bpe: Sequence[Token], greedy: Sequence[Token], fewest: Sequence[Token]
) -> str:
    def named(tokens: Sequence[Token]) -> str:
        return series([*map(quote_token, tokens)], "tokens") or "nothing"

    other = "agrees" if greedy == bpe else f"would give {named(greedy)}"
    if greedy != bpe and named(greedy) == named(bpe):
        other = "would give as many, but not the same ones"
    if len(fewest) < len(bpe):
        best = f"BPE's is not the shortest spelling: {counted(len(fewest), 'token')} would do"
        best += f" ({named(fewest)})." if len(fewest) <= 6 else "."
    else:
        best = "No spelling is shorter than BPE's."
    return f"For {quote(text)}, BPE gives {named(bpe)}, and longest match {other}. {best}"
