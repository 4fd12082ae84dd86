"""What is settled once a tokenizer is built: the roles of its special tokens, and its row."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..engine.composed import ComposedTokenizer
from ..stages.frame import MAX_SLOTS
from .json_file import Node

MAX_PADDED = 1024
"""A longer row is a limit, and nobody pads a text out to it."""

_ROLES = {"bos_token": "start", "eos_token": "end", "pad_token": "padding", "unk_token": "unknown"}


def with_roles(tokenizer: ComposedTokenizer, tokens: Mapping[str, Any]) -> ComposedTokenizer:
    """`tokens` uses transformers' names, as in `{"pad_token": "[PAD]"}`."""
    added = {token.content: token.id for token in tokenizer.added.tokens}
    named = dict(tokenizer.named_ids)
    for key, role in _ROLES.items():
        piece = tokens.get(key, "")
        id = added.get(piece, tokenizer.model.vocab.get(piece))
        if id is not None:
            named[role] = id
    framing = replace(tokenizer.framing, pad=named.get("padding", tokenizer.framing.pad))
    return tokenizer.replaced(named_ids=named, framing=framing)


def with_row(
    tokenizer: ComposedTokenizer, *, limit: Node, padding_side: str, truncation_side: str
) -> ComposedTokenizer:
    """`tokenizer`, with a row of `limit` slots. Each side is "left" or "right"."""
    framing = tokenizer.framing
    length = _length(limit, least=max(len(framing.before) + len(framing.after), 1))
    framing = replace(framing, length=length or framing.length)
    if framing.length and framing.length > MAX_PADDED:
        framing = replace(framing, pad_side="none")
    elif padding_side == "left":
        framing = replace(framing, pad_side="left")
    if truncation_side == "left":
        framing = replace(framing, length=None, cuts_start=True)
    return tokenizer.replaced(framing=framing)


def with_document_row(tokenizer: ComposedTokenizer, document: Node) -> ComposedTokenizer:
    """`tokenizer`, with the row that a tokenizer.json's `truncation` and `padding` describe."""
    padding, truncation = document["padding"], document["truncation"]
    if padding["pad_id"].value is not None:
        framing = replace(tokenizer.framing, pad=padding["pad_id"].need(int))
        tokenizer = tokenizer.replaced(framing=framing)
    return with_row(
        tokenizer,
        limit=truncation["max_length"],
        padding_side=_side(padding["direction"]),
        truncation_side=_side(truncation["direction"]),
    )


def _length(limit: Node, least: int) -> int | None:
    """transformers writes a huge number where it means no limit."""
    if limit.value is None or (type(limit.value) in (int, float) and limit.value > MAX_SLOTS):
        return None
    if type(limit.value) is float and limit.value.is_integer():
        limit = replace(limit, value=int(limit.value))
    length = limit.need(int)
    if length < least:
        limit.damaged(f"is {length}, and a row needs at least {least}")
    return length


def _side(direction: Node) -> str:
    side = direction.get(str, "right").lower()
    if side not in ("left", "right"):
        direction.damaged(f"should be left or right, but is {side!r:.40}")
    return side
