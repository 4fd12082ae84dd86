"""Everything that the browser needs to show a trace, as plain data."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..readable import token_text, visible
from ..stages.frame import Frame
from ..tokenizers.trace import Trace, WordTrace
from ..views.blocks import count, say, strong
from ..views.tokens import id_text, what_if_warning
from .lanes import first_words, label, lanes
from .story import runs

MAX_DROPPED = 150


def scene(trace: Trace, panels: Sequence[str]) -> dict[str, Any]:
    """The data for each of `panels`. A panel that does not apply to the trace gets none."""
    warning = what_if_warning(trace.tokenizer, trace.what_if)
    data: dict[str, Any] = {"whatIf": warning and runs(warning)}
    if "lanes" in panels:
        data["lanes"] = lanes(trace)
    if "tokens" in panels:
        data["lanes"] = lanes(trace) | {"names": ["tokens", "ids"]}
    if "words" in panels:
        data["words"] = [label(word.word.text) for word in first_words(trace)]
    if "ruler" in panels and (frames := trace.of(Frame)):
        data["ruler"] = ruler(trace, frames[0])
    return data | {panel: True for panel in ("stepper", "predict") if panel in panels}


def ruler(trace: Trace, frame: Frame) -> dict[str, Any]:
    """Which token is in which slot of the model's row, and which did not fit."""
    room, dropped = len(frame.row) - 2, len(frame.dropped)
    tokens = trace.tokens[: frame.kept + MAX_DROPPED]
    used = strong(count(frame.kept + dropped, "token"))
    spare = f"room for {frame.padding} more" if frame.padding else "no slot to spare"
    says = say(used, f" between the start and end tokens, with {spare}.")
    if dropped:
        says = say(used, f", but only {room} fit: ", strong(f"{dropped:,} cut off."))
    hidden = dropped - MAX_DROPPED
    return {
        "slots": len(frame.row),
        "kept": frame.kept,
        "says": runs(says),
        "tokens": [
            {"text": visible(token_text(t)), "id": id_text(t), "word": t.word, "span": t.span}
            for t in tokens
        ],
        "note": f"… and {count(hidden, 'more token')}, not shown." if hidden > 0 else "",
    }


def most_telling(words: Iterable[WordTrace]) -> int | None:
    """The word to open on: of those with the most merges, one that splits if there is one."""
    best = max(words, key=lambda word: (len(word.tokens) > 1, len(word.merges)), default=None)
    return None if best is None else best.word.word
