"""Why does this text split this way?"""

from dataclasses import replace

from ...engine.composed import ComposedTokenizer
from ...loading.choosing import Choice, as_tokenizer
from ...records import record
from ...stages.frame import Frame
from ...stages.ids import Token
from ...traces.answer import Answer, about, not_reproduced
from ...traces.causes import Cause
from ...traces.trace import MergeTree, Trace
from ...wording import first_sentence
from ..tracing import trace
from ..typed_words import TypedWord
from .boundaries import Boundary, Rerun
from .evidence import Evidence
from .notes import all_notes
from .summary import summarise
from .variants import Variant


@record
class Why(Answer):
    """A plain answer, then the evidence for every boundary, then what-ifs that were re-run."""

    view_module = "why"
    cause: Cause | None
    """The main cause of the costliest word's split. None if no word splits, or one is unknown."""
    text: str
    tokens: tuple[Token, ...]
    boundaries: tuple[Boundary, ...]
    notes: tuple[str, ...]
    reruns: tuple[Rerun, ...]
    """For each decisive race, the word without its winner."""
    trees: tuple[MergeTree, ...]
    """How each word that is one token was built."""
    variants: tuple[Variant, ...] = ()
    """Near spellings of its words that cost less. Those of the costliest word come first."""
    words: tuple[TypedWord, ...] = ()
    cut_off: int = 0
    """How many of the last tokens do not fit in the model's row."""
    own_ids: tuple[int, ...] | None = None
    """A live object's ids, if they are not ours. Then nothing is explained."""


def why(text: str, tokenizer: Choice = None) -> Why:
    """Explain every boundary between the tokens of `text`.

    >>> [boundary.causes[0].value for boundary in why("solarpunk artstation").boundaries]
    ['no_rule', 'space', 'past_cutoff']
    """
    tokenizer = as_tokenizer(tokenizer)
    return why_of(trace(text, tokenizer), tokenizer)


def why_of(traced: Trace, tokenizer: ComposedTokenizer) -> Why:
    """`why`, for a text that `tokenizer` has already traced."""
    if traced.own_ids is not None:
        return Why(
            **about(tokenizer),
            summary=not_reproduced(traced),
            cause=None,
            text=traced.text,
            tokens=(),
            boundaries=(),
            notes=(),
            reruns=(),
            trees=(),
            own_ids=tuple(traced.own_ids),
        )
    evidence = Evidence(traced, tokenizer)
    boundaries = tuple(map(evidence.boundary, range(len(evidence.tokens) - 1)))
    different = {word.text: word for word in evidence.words.values()}.values()
    whole = [word for word in different if len(word.tokens) == 1 and word.merges]
    costliest_first = sorted(evidence.typed_words, key=lambda word: -word.tokens)
    variants = (variant for word in costliest_first for variant in evidence.variants(word))
    summary, cause = summarise(evidence)
    return Why(
        **about(tokenizer),
        summary=summary,
        cause=cause,
        text=traced.text,
        tokens=tuple(evidence.tokens),
        boundaries=boundaries,
        notes=all_notes(evidence),
        reruns=tuple(rerun for word in different for rerun in evidence.inside(word)[1]),
        trees=tuple(word.trees[0] for word in whole),
        variants=tuple(dict.fromkeys(variants)),
        words=tuple(_with_cause(word, evidence) for word in evidence.typed_words),
        cut_off=sum(len(row.dropped) for row in traced.of(Frame)),
    )


def headline(traced: Trace, tokenizer: ComposedTokenizer, *, with_cut: bool = True) -> str:
    """The first sentence of the summary, without the work of explaining every boundary.
    `with_cut=False` is for where the reader can already see what is cut off."""
    if traced.own_ids is not None:
        return first_sentence(not_reproduced(traced))
    summary, _ = summarise(Evidence(traced, tokenizer), with_cut=with_cut, brief=True)
    return first_sentence(summary)


def _with_cause(word: TypedWord, evidence: Evidence) -> TypedWord:
    if word.tokens == 1:
        return word
    return replace(word, cause=evidence.main_boundary(word.places).causes[0])
