"""GPT-2's and CLIP's steps, in the words of tokenizer.json."""

from collections.abc import Mapping
from typing import Any

from ..stages import pretokenize
from ..stages.bytes import WORD_END


def _byte_level(*, add_prefix_space: bool = False, use_regex: bool = True) -> dict[str, Any]:
    options = {"add_prefix_space": add_prefix_space, "trim_offsets": False, "use_regex": use_regex}
    return {"type": "ByteLevel", **options}


def gpt2_components(*, add_prefix_space: bool = False) -> dict[str, Any]:
    """GPT-2's steps, as tokenizer.json says them."""
    cut = _byte_level(add_prefix_space=add_prefix_space)
    return {"normalizer": None, "pre_tokenizer": cut, "decoder": _byte_level()}


def clip_components(*, cut_again: bool = False) -> dict[str, Any]:
    """CLIP's steps, as nearly as tokenizer.json can say them. It has no word for ftfy.

    With `cut_again`, GPT-2's pattern follows CLIP's, as it does in transformers.
    """
    one_space = {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}
    word_end = {"type": "Replace", "pattern": {"String": WORD_END}, "content": " "}
    pattern = {"Regex": "|".join(pretokenize.CLIP.values())}
    split = {"type": "Split", "pattern": pattern, "behavior": "Removed", "invert": True}
    fixes = [{"type": "NFC"}, one_space, {"type": "Lowercase"}]
    cuts = [split, _byte_level(use_regex=cut_again)]
    return {
        "normalizer": {"type": "Sequence", "normalizers": fixes},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": cuts},
        "decoder": {"type": "Sequence", "decoders": [_byte_level(), word_end]},
    }


def framed_by(start: str, end: str, vocab: Mapping[str, int]) -> dict[str, Any] | None:
    """The post_processor that puts these tokens around a text, if `vocab` has them."""
    if start not in vocab or end not in vocab:
        return None
    return {"type": "BertProcessing", "cls": [start, vocab[start]], "sep": [end, vocab[end]]}
