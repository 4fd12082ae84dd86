"""Which family's reader a tokenizer.json goes to."""

from ..engine.composed import ComposedTokenizer
from ..records import Pair
from . import sentencepiece_json, tokenizer_json
from .json_file import Node


def build(
    document: Node, name: str, rules: list[Pair] | None = None, *, exact_scores: bool = False
) -> ComposedTokenizer:
    """The tokenizer that `document` describes. `rules` are for a model that has a merges.txt.

    `exact_scores` is for Unigram scores that reach `tokenizers` as numbers, and not as a file.
    """
    if sentencepiece_json.is_sentencepiece(document):
        return sentencepiece_json.build(document, name, exact_scores=exact_scores)
    return tokenizer_json.build(document, name, rules)
