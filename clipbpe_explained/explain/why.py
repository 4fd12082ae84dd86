"""Why does this text split this way?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from ..records import record
from ..stages.ids import Token
from ..stages.tree import MergeTree
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import Trace, WordTrace, chosen, trace
from .answer import Answer
from .between_words import between
from .causes import Boundary, Cause
from .inside_words import MergedWord, Rerun
from .matched_words import matched_boundaries, unknown_notes
from .notes import first_few, notes
from .summary import summarise


@record
class Why(Answer):
    """A plain answer, then the evidence for every boundary, then what-ifs that were re-run."""

    view_module: ClassVar[str] = "why"
    cause: Cause | None
    """The cause that the summary leads with. None if the text splits only at whitespace."""
    text: str
    tokens: tuple[Token, ...]
    boundaries: tuple[Boundary, ...]
    notes: tuple[str, ...]
    reruns: tuple[Rerun, ...]
    """For each decisive race, the word without its winner."""
    trees: tuple[MergeTree, ...]
    """How each word that is one token was built."""


def why(text: str, tokenizer: Traceable | None = None) -> Why:
    """Explain every boundary between the tokens of `text`.

    >>> [boundary.causes[0].value for boundary in why("solarpunk artstation").boundaries]
    ['no_rule', 'space', 'past_cutoff']
    """
    return why_of(trace(text, tokenizer), chosen(tokenizer))


def why_of(traced: Trace, tokenizer: Traceable) -> Why:
    """`why`, for a text that `tokenizer` has already traced."""
    words = [word for word in traced.words if word.tokens]
    first: dict[tuple[str, str], WordTrace] = {}
    for word in words:
        first.setdefault(_key(word), word)
    found = {key: _inside(word, tokenizer) for key, word in first.items()}

    boundaries: list[Boundary] = []
    cleaned = traced.cleaned
    for place, word in enumerate(words):
        tokens = word.tokens
        if place:
            previous = words[place - 1]
            cause, sentence = between(previous.word, word.word, cleaned)
            branches = previous.word.branch, word.word.branch
            sides = previous.tokens[-1], tokens[0]
            boundaries.append(Boundary(len(boundaries), *sides, (cause,), (sentence,), branches))
        for boundary in found[_key(word)][0]:
            left, right = tokens[boundary.index : boundary.index + 2]
            boundaries.append(replace(boundary, index=len(boundaries), left=left, right=right))

    whole = [word for word in first.values() if len(word.tokens) == 1 and word.merges]
    summary, lead = summarise(traced, boundaries)
    return Why(
        summary,
        traced.tokenizer,
        traced.what_if,
        lead,
        traced.text,
        tuple(traced.tokens),
        tuple(boundaries),
        (*notes(traced, tokenizer), *first_few(unknown_notes(traced))),
        tuple(rerun for _, reruns in found.values() for rerun in reruns),
        tuple(word.trees[0] for word in whole),
    )


def _key(word: WordTrace) -> tuple[str, str]:
    return word.word.text, word.word.branch


def _inside(word: WordTrace, tokenizer: Traceable) -> tuple[Sequence[Boundary], Sequence[Rerun]]:
    if len(word.tokens) == 1:
        return (), ()
    if not isinstance(tokenizer, BytePairTokenizer):
        return [*matched_boundaries(word)], ()
    merged = MergedWord(word, tokenizer)
    boundaries = [*merged.boundaries()]
    winners = dict.fromkeys(b.race.winner for b in boundaries if b.race and b.race.decisive)
    return boundaries, [*map(merged.rerun, winners)]
