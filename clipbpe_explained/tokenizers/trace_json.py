"""The JSON format of a trace. docs/formats.md describes it."""

import json
import pkgutil
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from .. import stages
from ..errors import InputError
from ..limits import MAX_TRACE_WORD_BYTES
from ..records import Step
from ..serial import from_data, to_data
from ..stages.ids import Token
from ..stages.merge import MergeStep, MergeStop
from .long_words import History, Replayed
from .trace_check import check_steps

FORMAT, VERSION = "clipbpe-trace", 1


def dump(text: str, tokenizer: str, what_if: str, steps: Sequence[Step]) -> str:
    ids = [step.id for step in steps if isinstance(step, Token)]
    head = {"format": FORMAT, "version": VERSION, "tokenizer": tokenizer, "what_if": what_if}
    return json.dumps(to_data(head | {"text": text, "ids": ids}) | {"steps": [*entries(steps)]})


def entries(steps: Sequence[Step]) -> Iterator[Any]:
    """One JSON value for each step, except that a long word's merges are stored as one."""
    stored = None
    for step in steps:
        if not (isinstance(step, MergeStep) and isinstance(step.before, Replayed)):
            yield to_data(step)
        elif step.before.history is not stored:
            stored = step.before.history
            rules = [[left, right, rank] for (left, right), rank in stored.ranks.items()]
            yield {
                "kind": "LongMerges",
                "word": step.word,
                "symbols": stored.symbols,
                "rules": rules,
            }


def load(document: str | bytes) -> tuple[str, str, str, tuple[Step, ...]]:
    """The text, tokenizer name, what-if and steps in `document`."""
    try:
        data = json.loads(document.lstrip("\ufeff") if isinstance(document, str) else document)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"A trace is JSON text, and this is not: {error}.") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError("This JSON is not a trace. Make one with `bpe.trace(text).to_json()`.")
    if data.get("version") != VERSION:
        raise InputError(
            f"This trace has format version {data.get('version')!r}, and this release reads "
            f"version {VERSION}. Upgrade clipbpe_explained."
        )
    for module in pkgutil.iter_modules(stages.__path__):  # every kind of step is defined there
        import_module(f"{stages.__name__}.{module.name}")
    try:
        text, tokenizer, what_if = (
            from_data(str, data.get(key)) for key in ("text", "tokenizer", "what_if")
        )
        if not isinstance(data.get("steps"), list):
            raise ValueError("it has no list of steps")
        steps = tuple(step for entry in data["steps"] for step in _steps(entry))
        check_steps(steps)
        return text, tokenizer, what_if, steps
    except (ValueError, RecursionError) as error:
        raise InputError(f"The trace is damaged: {error}. Trace the text again.") from None


def _steps(entry: Any) -> list[Step]:
    if not isinstance(entry, dict) or entry.get("kind") != "LongMerges":
        return [from_data(Step, entry)]
    symbols = from_data(tuple[str, ...], entry.get("symbols"))
    if len(symbols) > MAX_TRACE_WORD_BYTES or not all(symbols):
        raise ValueError("a word has impossible symbols")
    rules = from_data(tuple[tuple[str, str, int], ...], entry.get("rules"))
    ranks = {(left, right): rank for left, right, rank in rules}
    history = History(symbols, ranks, from_data(int, entry.get("word")))
    return [step for step in history.steps() if not isinstance(step, MergeStop)]
