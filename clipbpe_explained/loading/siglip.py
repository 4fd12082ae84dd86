"""SigLIP as transformers runs it: its own cleaning in Python, and then SentencePiece itself.

Its tokenizer.json is not the same. That keeps `<` and `>`, for one thing, and transformers never
reads it.
"""

import re
import string
from collections.abc import Iterator
from typing import Any

from ..engine.composed import ComposedTokenizer
from ..engine.parts.added import AddedToken, AddedTokens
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
from ..stages.clean import CleanStep
from ..stages.helpers.spans import Tracked
from .sentencepiece_files import read_model


class SiglipCleaning(MarkCleaning):
    def steps(self, text: Tracked) -> Iterator[CleanStep]:
        """Only the stretch that opens the text gets a space, whatever cleaning took off it."""
        opens_text = text.spans[0][0] == 0
        yield from super().steps(text)
        if opens_text and not text.text.startswith(" "):
            yield from fix_steps(PREFIX, text)


def read_siglip(live: Any, name: str) -> ComposedTokenizer:
    """A tokenizer that cleans, splits and looks up as this `SiglipTokenizer` does."""
    tokenizer = read_model(live.sp_model.serialized_model_proto(), name, name)
    model = tokenizer.model
    fixes = [Fix("lower", str.lower)] if live.do_lower_case else []
    fixes += [
        replacing("remove_punctuation", f"[{re.escape(string.punctuation)}]", ""),
        replacing("collapse_whitespace", r"[\s\x1c-\x1f]+", " "),
        stripping(left=" ", right=" "),
        *(fix for fix in tokenizer.cleaning.fixes if fix.name == "normalize"),
        replacing("collapse_whitespace", "  +", " "),
        stripping(right=" "),
    ]
    model.spelling = MarkSpelling(byte_fallback=True, decoder=FallbackDecoder(True))
    pattern = where_no_piece_crosses(model.vocab)
    added = [
        AddedToken(token.content, id, token.special, token.single_word, token.lstrip, token.rstrip)
        for id, token in live.added_tokens_decoder.items()
    ]
    tokenizer.opening = " " + live.unk_token  # type: ignore[attr-defined]
    return tokenizer.replaced(
        cleaning=SiglipCleaning(fixes),
        splitting=MarkSplitting(pattern, prefix_space=True, only_first=True),
        added=AddedTokens(added),
    )
