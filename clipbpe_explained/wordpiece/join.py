"""WordPiece's decoding: put spaces between the tokens, then guess which ones to take out again.

Case, deleted characters and the true spacing are gone for good.
"""

from collections.abc import Iterator, Sequence

from ..engine.parts.decoding import BERT_RULES, MARKS_AFTER_SPACE
from ..records import Step, record
from ..stages.decode import Decoded

PIPELINE_RULES = [(" ##", ""), *MARKS_AFTER_SPACE]
PIPELINE_RULES += [(" ' ", "'"), (' " ', '"'), ("''", "' '"), ('""', '" "')]


@record
class JoinStep(Step):
    """One pass over the text, in which each `find` became `put`."""

    view_module = "wordpiece"
    stage = "decode"
    find: str
    put: str
    before: str
    after: str


def join(tokens: Sequence[str]) -> Iterator[JoinStep | Decoded]:
    """The pipeline's way: yield each rule that changes the whole text, and last the result.

    >>> [*join(["cat", "##s", "'", "play"])][-1].text
    "cats'play"
    """
    text = spaced = " ".join(tokens)
    for find, put in PIPELINE_RULES:
        if find in text:
            before, text = text, text.replace(find, put)
            yield JoinStep(find, put, before, text)
    yield Decoded(spaced, text)


def tidy_spaces(text: str) -> str:
    """What transformers does last of all, if `clean_up_tokenization_spaces` is set."""
    for find, put in BERT_RULES:
        if find != " do not":
            text = text.replace(find, put)
    return text
