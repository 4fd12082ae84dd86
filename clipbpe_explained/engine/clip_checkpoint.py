"""CLIP as a Hugging Face checkpoint has it: the same rules and ids, among other parts."""

from dataclasses import replace

from ..stages.frame import CONTEXT_LENGTH
from .clip import ClipMerges, default_tokenizer
from .composed import ComposedTokenizer
from .table import CLIP_MERGES, shipped_table


def has_clips_entries(tokenizer: ComposedTokenizer) -> bool:
    """Whether its model has exactly the entries and the rules that CLIP uses."""
    rules = tokenizer.rules
    if rules is None or rules.cutoff != CLIP_MERGES or rules.whole_words_first:
        return False
    clip = default_tokenizer()
    if rules.spelling != clip.spelling or rules.vocab != clip.vocab:
        return False
    return rules.table.first(CLIP_MERGES) == clip.table.first(CLIP_MERGES)


def on_clips_table(tokenizer: ComposedTokenizer) -> ComposedTokenizer:
    """A checkpoint's tokenizer with CLIP's row, and its whole table: also the unused rules."""
    framing, pad = tokenizer.framing, None
    if framing.after:
        pad = framing.after[-1]
    return tokenizer.replaced(
        model=ClipMerges(shipped_table(), CLIP_MERGES, specials=()),  # they are added tokens here
        framing=replace(framing, length=CONTEXT_LENGTH, pad=pad, pools=True),
        decoder=None,  # its spelling turns </w> into a space, which its file leaves to transformers
    )
