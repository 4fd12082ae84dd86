"""CLIP as a Hugging Face checkpoint has it: the same rules and ids, among other parts."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from ..records import Pair
from ..stages.frame import CONTEXT_LENGTH
from ..stages.ids import FIRST_RULE_ID
from .byte_level import ByteLevelTokenizer
from .clip import ClipMerges, default_tokenizer
from .mappings import ReadOnly
from .table import CLIP_MERGES, shipped_table


def are_clips(vocab: Mapping[str, int], rules: Sequence[Pair]) -> bool:
    """Whether these are exactly the entries and the rules that CLIP uses."""
    if len(rules) != CLIP_MERGES:
        return False
    return vocab == default_tokenizer().vocab and list(rules) == shipped_table().first(CLIP_MERGES)


class CheckpointMerges(ClipMerges):
    specials = ReadOnly()  # here they are added tokens, which never reach the model


class ClipCheckpoint(ByteLevelTokenizer):
    """Its model is on CLIP's whole table, so it knows the rules that the checkpoint leaves out."""

    model: CheckpointMerges

    def __init__(self, vocab: Mapping[str, int], rules: Sequence[Pair], **options: Any) -> None:
        super().__init__(vocab, (), **options)
        self.model = CheckpointMerges(shipped_table(), len(rules))
        after = self.framing.after
        pad = after[-1] if after else None
        self.framing = replace(self.framing, length=CONTEXT_LENGTH, pad=pad, pools=True)

    @cached_property
    def vocab(self) -> Mapping[str, int]:
        added = {token.content: token.id for token in self.added.tokens}
        return _joined(added, self.model.vocab)

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        added = {token.id: token.content for token in self.added.tokens}
        return _joined(added, self.model.index.pieces_below(self.merges))

    def with_model(self, model: Any) -> Self:
        """As in CLIP, the ids after the last rule's move along with the cutoff."""
        first, shift = FIRST_RULE_ID + self.merges, model.cutoff - self.merges

        def moved(id: int) -> int:
            return id + shift if id >= first else id

        other, framing = super().with_model(model), self.framing
        other.added = self.added.renumbered(moved)
        other.named_ids = {role: moved(id) for role, id in self.named_ids.items()}
        other.framing = replace(
            framing,
            before=[moved(id) for id in framing.before],
            after=[moved(id) for id in framing.after],
            pad=None if framing.pad is None else moved(framing.pad),
        )
        return other


def _joined(added: dict[Any, Any], entries: Any) -> Mapping[Any, Any]:
    """Both tables as one, without the copy that each of many what-ifs would have to make."""
    return ChainMap(ReadOnly(added), entries)
