"""A chat's tokens, for any view that has them: whose each one is, and what each message costs."""

from collections.abc import Sequence
from itertools import groupby

from ..stages.ids import Token
from ..traces.chats import Message, owners
from ..wording import token_text
from .blocks import Block, Cell, Chip, folded_strip, folded_table, section
from .sentences import dim, say, some, strong
from .tokens import MAX_TOKENS, ShownToken, shown_tokens, token_tile


def chat_table(tokens: Sequence[Token], messages: Sequence[Message]) -> Block:
    """A row for each message with its cost, and one for what the template puts between them."""
    rows: list[tuple[Cell, ...]] = []
    owned = zip(owners(tokens, messages), tokens, strict=True)
    for owner, group in groupby(owned, key=lambda pair: pair[0]):
        run = [token for _, token in group]
        if owner is None:
            rows.append((dim("template"), len(run), some(run, 30, lambda t: dim(token_text(t)))))
        else:
            name = strong(f"{owner + 1}. {messages[owner].role}")
            rows.append((name, len(run), some(run, 30, token_tile)))
    return folded_table(("from", "cost", "tokens"), rows, lambda row: row, limit=81, noun="part")


def chat_strip(
    tokens: Sequence[Token], messages: Sequence[Message], *, kept: int | None = None
) -> Block:
    """`token_strip`, with a colour for each message. The template's tokens are grey."""
    tones = owners(tokens, messages)

    def chip(shown: ShownToken) -> Chip:
        return Chip(shown.label, (shown.id,), tones[shown.place], shown.lost)

    strip = folded_strip(shown_tokens(tokens, kept=kept), MAX_TOKENS, "token", chip)
    return section(strip, say(dim("The template's tokens are grey.")))
