"""The settings that apply once a tokenizer is built: its row, its ids' roles, and its decoding."""

from dataclasses import replace
from typing import Literal

from ..engine.composed import ComposedTokenizer
from ..stages.frame import MAX_SLOTS
from ..wordpiece.join import tidy_spaces
from .classes import content_of
from .json_file import Node

MAX_PADDED = 1024
"""A longer row is a limit, and nobody pads a text out to it."""

_ROLES = {"start": "bos_token", "end": "eos_token", "padding": "pad_token", "unknown": "unk_token"}


def apply_row_settings(
    tokenizer: ComposedTokenizer, config: Node, document: Node, *, kind: str = ""
) -> ComposedTokenizer:
    """Change `tokenizer` in place. `config` wins over what the tokenizer.json `document` says."""
    added = {token.content: token.id for token in tokenizer.added.tokens}
    named = {}
    for role, key in _ROLES.items():
        content = content_of(config[key]) if config[key].value else None
        if content and (id := added.get(content, tokenizer.model.vocab.get(content))) is not None:
            named[role] = id
    tokenizer = tokenizer.replaced(named_ids={**tokenizer.named_ids, **named})

    framing, padding, truncation = tokenizer.framing, document["padding"], document["truncation"]
    limit = config["model_max_length" if "model_max_length" in config.get(dict, {}) else "max_len"]
    least = max(len(framing.before) + len(framing.after), 1)
    length = _length(limit, least) or _length(truncation["max_length"], least) or framing.length
    pad = named.get("padding", padding["pad_id"].get(int, None) if padding.value else framing.pad)
    framing = replace(framing, length=length, pad=pad, pools=framing.pools or kind == "CLIP")
    if length and length > MAX_PADDED:
        framing = replace(framing, pad_side="none")
    else:
        framing = replace(framing, pad_side=_side(config["padding_side"], padding["direction"]))
    if _side(config["truncation_side"], truncation["direction"]) == "left":
        framing = replace(framing, length=None, cuts_start=True)
    tokenizer = tokenizer.replaced(framing=framing)

    if config["split_special_tokens"].get(bool, False):
        tokenizer = tokenizer.replaced(added=tokenizer.added.without_specials())
    if kind == "CLIP":
        tokenizer = tokenizer.replaced(tidy=str.strip)
    elif config["clean_up_tokenization_spaces"].get(bool, False):
        is_bpe = tokenizer.rules is not None or document["model"]["merges"].value is not None
        tokenizer = tokenizer.replaced(tidy=None if is_bpe else tidy_spaces)
    return tokenizer


def _length(limit: Node, least: int) -> int | None:
    """transformers writes a huge number where it means no limit."""
    if limit.value is None or (type(limit.value) in (int, float) and limit.value > MAX_SLOTS):
        return None
    whole = type(limit.value) is float and limit.value.is_integer()
    length = int(limit.value) if whole else limit.need(int)
    if length < least:
        limit.damaged(f"is {length}, and a row needs at least {least}")
    return length


def _side(setting: Node, otherwise: Node) -> Literal["left", "right"]:
    node = otherwise if setting.value is None else setting
    side = node.get(str, "right").lower()
    if side not in ("left", "right"):
        node.damaged(f"should be left or right, but is {side!r:.40}")
    return "left" if side == "left" else "right"
