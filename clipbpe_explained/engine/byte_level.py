"""Byte-level BPE as Hugging Face runs it: GPT-2, RoBERTa, SmolLM2 and their like."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..records import Pair
from ..stages.bytes import ALPHABET, spell, utf8
from ..stages.split import named_pattern
from .byte_pair import MergingTokenizer
from .fast import SHORT_WORD
from .fast.queue import out_of_order
from .nfkc import NFKC
from .parts.added import AddedToken
from .parts.cleaning import LOWER, NFC, ONE_SPACE, Cleaning
from .parts.framing import Framing
from .parts.merges import Merges
from .parts.spelling import ByteSpelling
from .parts.splitting import GPT2, Splitting
from .table import MergeTable

FIXES = {fix.name: fix for fix in (NFC, NFKC, ONE_SPACE, LOWER)}
"""Each fix that cleaning may use."""


class ByteLevelTokenizer(MergingTokenizer):
    """Rules, and a `vocab` that lists every id. `bpe.load` makes one from a model's files.

    >>> ByteLevelTokenizer({"a": 7, "Ġ": 8, "Ġa": 9}, [("Ġ", "a")], name="toy").encode("a a")
    [7, 9]
    """

    def __init__(
        self,
        vocab: Mapping[str, int],
        rules: Sequence[Pair],
        *,
        name: str,
        added: Iterable[AddedToken] = (),
        fixes: Sequence[str] = (),
        patterns: Sequence[Mapping[str, str]] = (GPT2,),
        add_prefix_space: bool = False,
        suffix: str = "",
        ignore_merges: bool = False,
        framing: tuple[Sequence[int], Sequence[int]] = ((), ()),
    ) -> None:
        model = Merges(vocab, MergeTable(rules), ByteSpelling(suffix=suffix))
        model.whole_words_first, model.one_place = ignore_merges, out_of_order(rules)
        super().__init__(
            name,
            model,
            cleaning=Cleaning(FIXES[name] for name in fixes),
            splitting=Splitting(*map(named_pattern, patterns), prefix_space=add_prefix_space),
            framing=Framing(*framing),
            added=added,
        )

    ignore_merges = property(lambda self: self.model.whole_words_first)
    patterns = property(lambda self: self.splitting.patterns)
    add_prefix_space = property(lambda self: self.splitting.prefix_space)

    def word_ids(self, word: str) -> Sequence[int]:
        model, suffix = self.model, self.model.spelling.suffix
        is_whole = model.whole_words_first and model.is_whole(word)
        if is_whole or model.scanner is None or not 0 < len(word) <= SHORT_WORD:
            return super().word_ids(word)
        symbols = spell(word, suffix) if suffix else map(ALPHABET.__getitem__, utf8(word))
        try:
            return model.scanner.ids(symbols)
        except KeyError:  # the vocabulary lacks one of its bytes
            return super().word_ids(word)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "model" in state:
            vars(self).update(state)
            return
        # A pickle of format 1 has no parts.
        options = {key: state[key] for key in ("name", "suffix", "ignore_merges", "framing")}
        options |= {"added": state["added"].tokens, "fixes": state["_cleaning"].names}
        rules = state["table"].first(len(state["table"]))
        ByteLevelTokenizer.__init__(self, state["_entries"], rules, **options)
        self.splitting = Splitting(*state["patterns"], prefix_space=state["add_prefix_space"])
        self.model.cutoff, self.model.banned = state["merges"], state.get("banned", ())


class _Cleaning:
    """What a pickle of format 1 keeps the names of its fixes in."""
