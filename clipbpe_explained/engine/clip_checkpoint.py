"""CLIP as a Hugging Face checkpoint has it: the same rules and ids, among other parts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..records import Pair
from ..stages.frame import CONTEXT_LENGTH
from .clip import ClipMerges, default_tokenizer
from .composed import ComposedTokenizer
from .table import CLIP_MERGES, shipped_table


def are_clips(vocab: Mapping[str, int], rules: Sequence[Pair]) -> bool:
    """Whether these are exactly the entries and the rules that CLIP uses."""
    if len(rules) != CLIP_MERGES:
        return False
    return vocab == default_tokenizer().vocab and list(rules) == shipped_table().first(CLIP_MERGES)


def on_clips_table(tokenizer: ComposedTokenizer) -> ComposedTokenizer:
    """A checkpoint's tokenizer with CLIP's row, and its whole table: also the unused rules."""
    framing, pad = tokenizer.framing, None
    if framing.after:
        pad = framing.after[-1]
    return tokenizer.replaced(
        model=ClipMerges(shipped_table(), CLIP_MERGES, specials=()),  # they are added tokens here
        framing=replace(framing, length=CONTEXT_LENGTH, pad=pad, pools=True),
    )
