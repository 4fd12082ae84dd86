"""One text under the original tokenizer and its ports, with the stage behind each difference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import regex

from ..errors import InputError
from ..limits import MAX_TRACE_CHARACTERS, check_text
from ..records import record
from ..stages.frame import CONTEXT_LENGTH, PAD_ID, frame
from ..stages.ids import END, START
from ..tokenizers.clip import ClipTokenizer
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import chosen
from .answer import Answer
from .port_steps import EXCLAMATION_PADDING, OPEN_CLIP, TRANSFORMERS, Change, Pipeline
from .wording import quote_piece, series


@dataclass(frozen=True)
class Difference:
    """Something that a port does otherwise, and that matters for this text."""

    stage: str
    sentence: str


@dataclass(frozen=True)
class Port:
    """What one library makes of the text."""

    name: str
    pieces: tuple[str, ...]
    ids: tuple[int, ...]
    row: tuple[int, ...]
    """The 77 slots, truncated if need be. Empty if the library fails on this text."""
    differences: tuple[Difference, ...]
    """From the original."""


@record
class Ports(Answer):
    """The original, open_clip, transformers, and transformers with `!` as its padding."""

    view_module: ClassVar[str] = "ports"
    text: str
    ports: tuple[Port, ...]
    hypothetical: tuple[int, ...]
    """Those of the ids that only a what-if has."""


def ports(text: str, tokenizer: Traceable | None = None) -> Ports:
    """The ids and the padded row that each library gives `text`, worked out without them.

    >>> [port.ids for port in ports("it’s").ports]
    [(585, 568), (585, 568), (585, 728, 503, 338), (585, 728, 503, 338)]
    """
    check_text(text, MAX_TRACE_CHARACTERS)
    clip = chosen(tokenizer)
    if not isinstance(clip, ClipTokenizer):
        raise InputError(
            f"`ports` compares ports of CLIP's own tokenizer, and {clip.name} is not that. "
            "Leave the tokenizer out, or use `compare`."
        )
    found = (
        _port("original", text, clip, (), PAD_ID),
        _port("open_clip", text, clip, OPEN_CLIP, PAD_ID),
        _port("transformers", text, clip, TRANSFORMERS, clip.vocab[END]),
        _port(
            "transformers with ! as padding",
            text,
            clip,
            (*TRANSFORMERS, EXCLAMATION_PADDING),
            PAD_ID,
        ),
    )
    ids = sorted({id for port in found for id in (*port.ids, *port.row)})
    hypothetical = tuple(filter(clip.is_hypothetical, ids))
    return Ports(_summary(found), clip.name, clip.what_if, text, found, hypothetical)


def _port(name: str, text: str, clip: ClipTokenizer, changes: Sequence[Change], pad: int) -> Port:
    """Start from the original and make the port's changes one by one, noting those that tell."""
    if name.startswith("transformers") and regex.search(r"\p{Cs}", text):
        failure = "It has no ftfy to replace half of a surrogate pair, and raises a TypeError."
        return Port(name, (), (), (), (Difference("clean", failure),))
    pipeline, differences = Pipeline(), []
    original = pieces = tuple(pipeline.pieces(text, clip))
    for change in changes:
        pipeline = replace(pipeline, **change.fields)
        before, pieces = pieces, tuple(pipeline.pieces(text, clip))
        if pieces != before:
            differences.append(Difference(change.stage, f"{change.sentence} {_so(before, pieces)}"))
    if pieces == original:  # one change can undo another
        differences.clear()

    ids = tuple(clip.vocab[piece] for piece in pieces)
    (framed,) = frame(ids, truncate=True, start=clip.vocab[START], end=clip.vocab[END])
    row = framed.row[: framed.kept + 2] + (pad,) * framed.padding
    differences += (Difference("frame", s) for s in _framing(name, len(ids), pad))
    return Port(name, pieces, ids, row, tuple(differences))


def _framing(name: str, tokens: int, pad: int) -> Iterator[str]:
    spare = CONTEXT_LENGTH - 2 - tokens
    if spare > 0 and pad != PAD_ID:
        yield f"It pads with the end token, {pad}, where the original pads with 0."
    if spare < 0 and name == "open_clip":
        yield "It truncates silently, where the original raises an error unless truncate=True."
    if spare < 0 and name.startswith("transformers"):
        yield "It gives this row with truncation=True, and otherwise a longer one, with no error."


def _so(before: Sequence[str], after: Sequence[str]) -> str:
    """What a change did, from the first piece that differs."""
    shared = min(len(before), len(after))
    start = next((at for at in range(shared) if before[at] != after[at]), shared)
    tail = shared - start
    tail = next((at for at in range(tail) if before[-1 - at] != after[-1 - at]), tail)
    old, new = (
        series([*map(quote_piece, side[start : len(side) - tail])], limit=4) or "nothing"
        for side in (before, after)
    )
    return f"That gives {new} in place of {old}."


def _summary(found: Sequence[Port]) -> str:
    original, *others = found
    differing = [port for port in others if not port.row or port.ids != original.ids]
    if not differing:
        padding = " Only the padding differs." * any(port.row != original.row for port in others)
        return f"All four give the same ids.{padding}"

    def stages(port: Port) -> str:
        names = [*dict.fromkeys(d.stage for d in port.differences if d.stage != "frame")]
        return f"{port.name} differs at the {series(names)} stage{'s' * bool(names[1:])}"

    return f"Not every port gives the original's ids: {'; '.join(map(stages, differing))}."
