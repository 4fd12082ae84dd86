"""What a text loses between encoding and decoding, read from the records of its trace."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum

from ..records import Span, record
from ..stages.clean import CleanStep
from ..stages.ids import Origin
from ..stages.pretokenize import MissingByte
from ..stages.split import Dropped
from ..tokenizers.trace import Trace


class Lost(StrEnum):
    UNKNOWN = "unknown"
    """Words that became the unknown token."""
    CASE = "case"
    ACCENTS = "accents"
    CHARACTERS = "characters"
    """Characters that were replaced or dropped for any other reason."""
    SPACING = "spacing"


@record
class Loss:
    """One kind of thing that did not come back, and each different piece of typed text it hit."""

    kind: Lost
    typed: tuple[str, ...] = ()


_FIXES = {"lower": Lost.CASE, "delete_accents": Lost.ACCENTS}


def losses(traced: Trace, decoded: str) -> tuple[Loss, ...]:
    """The ways in which `decoded` is not the text that was traced."""
    text = traced.text
    if decoded == text:
        return ()
    unknown = [token.span for token in traced.tokens if token.origin is Origin.UNKNOWN]
    spans: dict[Lost, list[Span]] = {kind: [] for kind in Lost} | {Lost.UNKNOWN: unknown}
    gone = Counter("".join(text.split())) - Counter(decoded)
    for kind, (start, end) in _changes(traced):
        if any(character in gone for character in text[start:end]):
            spans[kind].append((start, end))
    explained = {*spans[Lost.CASE], *spans[Lost.ACCENTS], *unknown}
    spans[Lost.CHARACTERS] = [span for span in spans[Lost.CHARACTERS] if span not in explained]
    found = [
        Loss(kind, tuple(dict.fromkeys(text[start:end] for start, end in sorted(hit))))
        for kind, hit in spans.items()
        if hit
    ]
    if _respaced(text, traced.cleaned, decoded):
        found.append(Loss(Lost.SPACING))
    return tuple(found) or (Loss(Lost.CHARACTERS),)


def _changes(traced: Trace) -> Iterator[tuple[Lost, Span]]:
    for step in traced.steps:
        if isinstance(step, CleanStep):
            yield from ((_FIXES.get(step.name, Lost.CHARACTERS), edit.span) for edit in step.edits)
        elif isinstance(step, Dropped | MissingByte):
            yield Lost.CHARACTERS, step.span


def _respaced(typed: str, cleaned: str, decoded: str) -> bool:
    """Whether there is other whitespace than was typed, or the same whitespace has moved."""
    if re.findall(r"\s+", typed) != re.findall(r"\s+", decoded):
        return True
    before, after = cleaned.split(), decoded.split()
    same_letters = "".join(before) == "".join(after)
    return same_letters and before != after and len(before) == len(typed.split())
