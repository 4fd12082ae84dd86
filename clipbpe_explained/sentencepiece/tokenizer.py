"""A small Unigram tokenizer, made by hand."""

import math
from collections.abc import Mapping
from numbers import Real

from ..engine.composed import ComposedTokenizer
from ..engine.parts.spelling import MARK, MarkSpelling, Spelling
from ..engine.parts.splitting import Splitting
from ..errors import InputError
from .spaces import AT_WHITESPACE_RUNS
from .unigram_model import Unigram


def unigram(scores: Mapping[str, float], *, name: str = "unigram") -> ComposedTokenizer:
    """A Unigram tokenizer with these pieces and log probabilities. `<unk>` has id 0.

    If a piece starts with `▁`, each word gets that mark in front, as in T5.

    >>> unigram({"▁": -2, "a": -2, "▁a": -3}).encode("a ab")
    [3, 3, 0]
    """
    if not isinstance(scores, Mapping) or not scores:
        raise InputError('Give each piece its log probability, as in {"h": -3.0, "ug": -2.5}.')
    for piece, score in scores.items():
        if not isinstance(piece, str) or piece.split() != [piece]:
            raise InputError(f"A piece is a string with no whitespace, not {piece!r:.40}.")
        if not isinstance(score, Real) or not math.isfinite(score) or score > 0:
            raise InputError(
                f"The score of {piece!r:.40} is {score!r:.40}. A score is a log probability, so "
                "it is 0 or less: use math.log(probability)."
            )
    vocab = {piece: id for id, piece in enumerate(dict.fromkeys(["<unk>", *scores]))}
    floats = {piece: float(score) for piece, score in scores.items()}
    if not any(piece.startswith(MARK) for piece in scores):
        return ComposedTokenizer(name, Unigram(vocab, floats, Spelling(), unknown="<unk>"))
    model = Unigram(vocab, floats, MarkSpelling(), unknown="<unk>")
    return ComposedTokenizer(name, model, splitting=Splitting(*AT_WHITESPACE_RUNS))
