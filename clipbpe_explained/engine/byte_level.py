"""Byte-level BPE as Hugging Face runs it: GPT-2, RoBERTa, SmolLM2 and their like."""

from collections.abc import Iterable, Mapping, Sequence

from ..records import Pair
from ..stages.split import named_pattern
from .composed import ComposedTokenizer
from .fast.queue import out_of_order
from .nfkc import NFKC
from .parts.added import AddedToken, AddedTokens
from .parts.cleaning import LOWER, NFC, ONE_SPACE, Cleaning
from .parts.framing import Framing
from .parts.merges import Merges
from .parts.spelling import ByteSpelling
from .parts.splitting import GPT2, Splitting
from .table import MergeTable

FIXES = {fix.name: fix for fix in (NFC, NFKC, ONE_SPACE, LOWER)}
"""Each fix that cleaning may use."""


def byte_level(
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
) -> ComposedTokenizer:
    """A tokenizer with these rules, and a `vocab` that lists every id.

    >>> byte_level({"a": 7, "Ġ": 8, "Ġa": 9}, [("Ġ", "a")], name="toy").encode("a a")
    [7, 9]
    """
    model = Merges(vocab, MergeTable(rules), ByteSpelling(suffix=suffix))
    model.whole_words_first, model.one_place = ignore_merges, out_of_order(rules)
    cleaning = Cleaning(FIXES[name] for name in fixes)
    return ComposedTokenizer(
        name,
        model,
        cleaning=cleaning,
        splitting=Splitting(*map(named_pattern, patterns), prefix_space=add_prefix_space),
        framing=Framing(*framing),
        added=AddedTokens(added, cleaning.apply),
    )
