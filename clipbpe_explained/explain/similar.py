"""One-token words that are spelled like a given word: a start for textual inversion."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from typing import ClassVar

from ..errors import InputError
from ..limits import check_count
from ..records import record
from ..stages.ids import Origin, Token
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import trace
from .answer import Answer
from .vocabulary import Vocabulary
from .wording import counted, quote, series

LEAST_SCORE = 0.5


@dataclass(frozen=True)
class SimilarWord:
    """A word that was encoded, and came to the one token `id`."""

    word: str
    id: int
    score: float
    """The share of the two words' characters that line up, from 0.5 to 1."""
    hypothetical: bool


@record
class Similar(Answer):
    """The nearest one-token words, nearest first. Near in spelling need not be near in meaning."""

    view_module: ClassVar[str] = "vocabulary"
    text: str
    tokens: tuple[Token, ...]
    words: tuple[SimilarWord, ...]


def similar(word: str, tokenizer: Traceable | None = None, *, limit: int = 10) -> Similar:
    """Find up to `limit` other words that are one token each and are spelled like `word`.

    >>> [found.word for found in similar("firecracker", limit=2).words]
    ['cracker', 'crackers']
    """
    vocabulary, limit = Vocabulary(tokenizer), check_count("limit", limit, least=1)
    traced = trace(word, tokenizer)
    if not traced.tokens:
        raise InputError(f"{quote(word)} has no tokens. Give a word, such as firecracker.")

    cleaned, scored = traced.cleaned.strip(), []
    matcher = SequenceMatcher(None, b=cleaned, autojunk=False)
    for id, piece in vocabulary.pieces.items():
        text = vocabulary.letters(piece)
        matcher.set_seq1(text.strip())
        ratios = matcher.real_quick_ratio, matcher.quick_ratio, matcher.ratio  # cheap bounds first
        if vocabulary.is_whole_word(piece) and all(ratio() >= LEAST_SCORE for ratio in ratios):
            scored.append((-matcher.ratio(), id, text))
    checked = (
        SimilarWord(text, id, round(-score, 3), vocabulary.entry(id).hypothetical)
        for score, id, text in sorted(scored)
        if traced.ids != [id] and vocabulary.ids(text) == [id]
    )
    words = tuple(islice(checked, min(limit, len(scored))))

    unknown = all(token.origin is Origin.UNKNOWN for token in traced.tokens)
    size = "unknown" if unknown else counted(len(traced.tokens), "token")
    nearest = series([quote(found.word) for found in words[:3]])
    verdict = "No other one-token word is spelled much like it."
    if words:
        verdict = (
            f"The one-token {'words' if words[1:] else 'word'} spelled most like it: {nearest}."
        )
    summary = f"{quote(word)} is {size}. {verdict}"
    return Similar(summary, traced.tokenizer, traced.what_if, word, tuple(traced.tokens), words)
