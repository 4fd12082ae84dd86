"""SigLIP as transformers runs it: its own cleaning in Python, and then SentencePiece itself.

Its tokenizer.json is not the same. That keeps `<` and `>`, for one thing, and transformers never
reads it.
"""

import re
import string
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..engine.composed import ComposedTokenizer
from ..engine.parts.added import AddedTokens
from ..engine.parts.cleaning import Fix
from ..sentencepiece.cleaning import (
    PREFIX,
    MarkCleaning,
    MarkSplitting,
    fix_steps,
    replacing,
    stripping,
    where_no_piece_crosses,
)
from ..sentencepiece.decoding import FallbackDecoder
from ..sentencepiece.spelling import MarkSpelling
from ..sentencepiece.tokenizer import CarryingTokenizer
from ..stages.clean import CleanStep
from ..stages.helpers.spans import Tracked
from .classes import content_of
from .json_file import Node
from .rows import apply_row_settings
from .sentencepiece_files import read_model
from .settings import Settings
from .tokenizer_json import read_added

_DEFAULTS = {"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "</s>", "model_max_length": 64}


class SiglipCleaning(MarkCleaning):
    def steps(self, text: Tracked) -> Iterator[CleanStep]:
        """Only the stretch that opens the text gets a space, whatever cleaning took off it."""
        opens_text = text.spans[0][0] == 0
        yield from super().steps(text)
        if opens_text and not text.text.startswith(" "):
            yield from fix_steps(PREFIX, text)


def read_siglip(data: bytes, path: Path, settings: Settings, name: str) -> ComposedTokenizer:
    """The tokenizer that `SiglipTokenizer` makes of the .model file at `path`."""
    tokenizer, config = read_model(data, name, path), settings.merged(_DEFAULTS)
    if not (config["legacy"].get(bool, True) and isinstance(tokenizer, CarryingTokenizer)):
        config.refuse("SiglipTokenizer with legacy switched off, or with a BPE model,")
    model, nothing = tokenizer.model, Node(None, str(path))
    fixes = [Fix("lower", str.lower)] if config["do_lower_case"].get(bool, True) else []
    fixes += [
        replacing("remove_punctuation", f"[{re.escape(string.punctuation)}]", ""),
        replacing("collapse_whitespace", r"[\s\x1c-\x1f]+", " "),
        stripping(left=" ", right=" "),
        *(fix for fix in tokenizer.cleaning.fixes if fix.name == "normalize"),
        replacing("collapse_whitespace", "  +", " "),
        stripping(right=" "),
    ]
    tokenizer = tokenizer.replaced(cleaning=SiglipCleaning(fixes))
    pattern = where_no_piece_crosses(model.vocab)
    tokenizer = tokenizer.replaced(
        splitting=MarkSplitting(pattern, prefix_space=True, only_first=True)
    )
    tokenizer.opening = " " + content_of(config["unk_token"])
    model.spelling = MarkSpelling(byte_fallback=True, decoder=FallbackDecoder(True))

    listed = Node(settings.added_tokens(config, nothing, model.vocab), config.file)
    added = [replace(token, normalized=False) for token in read_added(listed, model.vocab)]
    tokenizer = tokenizer.replaced(added=AddedTokens(added))
    tokenizer = apply_row_settings(tokenizer, config, nothing)  # type: ignore[assignment]
    end = tokenizer.named_ids.get("end")
    tokenizer = tokenizer.replaced(
        framing=replace(tokenizer.framing, after=[] if end is None else [end])
    )
    return tokenizer
