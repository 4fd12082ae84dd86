"""A prompt as AUTOMATIC1111's web UI and Forge count it: in weighted runs, and chunks of 75.

They never give CLIP the text as typed. Tags and weight syntax are taken out, each run of one
weight is tokenized alone, and nothing is cut off: tokens that do not fit start another chunk.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import regex

from ...engine.composed import ComposedTokenizer
from ...errors import InputError
from ...limits import MAX_TRACE_CHARACTERS, check_text
from ...records import record
from ...stages.ids import Token
from ...traces.answer import Answer, about
from ...wording import counted, quote, series
from ..tracing import trace
from .ports import transformers_note

CHUNK = 75
LOOK_BACK = 20
"""A full chunk ends at its last comma instead, if that is among this many of its last tokens."""
EMPHASIS = 1.1
"""Round brackets multiply a weight by this, and square ones divide it."""

TAG = regex.compile(r"<\w+:[^>]+>")
BREAK = regex.compile(r"\s*\bBREAK\b\s*")
_PART = regex.compile(
    r"(?P<escape>\\[][()\\]?)|(?P<open>[(\[])|:\s*(?P<weight>[+-]?[.\d]+)\s*\)|[)\]:]|[^][()\\:]+"
)
_NOT_MODELLED = {
    "prompt editing": regex.compile(r"\[[^][]{0,500}:\s*[.\d]+\s*\]"),
    "alternation": regex.compile(r"\[[^][|]{0,500}\|[^][]{0,500}\]"),
    "several prompts joined by AND": regex.compile(r"\bAND\b"),
    "a comment": regex.compile(r"#[^\n]*"),
    "an embedding's name": regex.compile(r"\bembedding:\S+"),
}


class Ending(StrEnum):
    """Why a chunk ends where it does."""

    BREAK = "break"
    FULL = "full"
    COMMA = "comma"
    """It was full, and what followed its last comma moved on to the next chunk."""
    TEXT = "text"
    """The prompt ends."""


@record
class WebUiBudget(Answer):
    """The chunks that a web UI makes of a prompt. Each token's span is in the prompt as typed."""

    view_module = "prompts"
    counter: int
    """The number that the web UI shows."""
    used: int
    """The tokens in all the chunks."""
    text: str
    chunks: tuple[tuple[Token, ...], ...]
    weights: tuple[tuple[float, ...], ...]
    """One for each token of each chunk."""
    endings: tuple[Ending, ...]
    """One for each chunk."""
    tags: tuple[str, ...]
    """Those, such as `<lora:ink:0.7>`, that were taken out."""
    notes: tuple[str, ...]
    detail: str = ""
    """The end of the summary, which says how the counter adds up. Empty for one open chunk."""


@dataclass
class _Run:
    """Text of one weight, as the typed position of each of its characters. Or a BREAK."""

    positions: list[int]
    weight: float = 1.0
    is_break: bool = False


@dataclass
class _Chunk:
    tokens: list[tuple[Token, float]] = field(default_factory=list)
    ending: Ending = Ending.TEXT


def webui_budget(text: str, tokenizer: ComposedTokenizer) -> WebUiBudget:
    check_text(text, MAX_TRACE_CHARACTERS)
    if tokenizer.framing.length != CHUNK + 2:
        raise InputError(
            f"A web UI counts CLIP's tokens in rows of 77, and {tokenizer.name} has no such row. "
            "Leave out the tokenizer, or the syntax."
        )
    runs = _joined(_runs(text))
    chunks = _chunks(text, runs, tokenizer)
    last = chunks[-1]
    counter = CHUNK * (len(chunks) - 1)
    counter += len(last.tokens) if last.ending is Ending.TEXT else CHUNK
    plain = " ".join(_text_of(run, text) for run in runs if not run.is_break)
    opening, detail = _summary(chunks, counter)
    return WebUiBudget(
        **about(tokenizer),
        summary=f"{opening} {detail}".strip(),
        detail=detail,
        counter=counter,
        used=sum(len(chunk.tokens) for chunk in chunks),
        text=text,
        chunks=tuple(tuple(token for token, _ in chunk.tokens) for chunk in chunks),
        weights=tuple(tuple(weight for _, weight in chunk.tokens) for chunk in chunks),
        endings=tuple(chunk.ending for chunk in chunks),
        tags=tuple(TAG.findall(text)),
        notes=tuple(filter(None, [*_notes(text, runs), transformers_note(plain, tokenizer)])),
    )


def _runs(text: str) -> list[_Run]:
    """Read the brackets. One that is never closed acts to the end of the prompt."""
    in_tags = {at for tag in TAG.finditer(text) for at in range(*tag.span())}
    typed_at = [at for at in range(len(text)) if at not in in_tags]
    runs: list[_Run] = []
    opened: dict[str, list[int]] = {"(": [], "[": []}

    def close(bracket: str, factor: float) -> None:
        for run in runs[opened[bracket].pop() :]:
            run.weight *= factor

    for part in _PART.finditer(TAG.sub("", text)):
        positions = typed_at[part.start() : part.end()]
        if part["escape"]:
            runs.append(_Run(positions[1:]))
        elif part["open"]:
            opened[part[0]].append(len(runs))
        elif part["weight"] and opened["("]:
            close("(", _weight(part["weight"]))
        elif part[0] == ")" and opened["("]:
            close("(", EMPHASIS)
        elif part[0] == "]" and opened["["]:
            close("[", 1 / EMPHASIS)
        else:
            runs += _around_breaks(part[0], positions)
    for bracket, factor in (("(", EMPHASIS), ("[", 1 / EMPHASIS)):
        while opened[bracket]:
            close(bracket, factor)
    return runs


def _weight(number: str) -> float:
    try:
        return float(number)
    except ValueError:
        raise InputError(
            f"The weight {quote(number)} is not a number, and a web UI fails on it too. Correct it."
        ) from None


def _around_breaks(text: str, positions: list[int]) -> Iterator[_Run]:
    done = 0
    for found in BREAK.finditer(text):
        start = text.index("BREAK", found.start())
        yield _Run(positions[done : found.start()])
        yield _Run(positions[start : start + len("BREAK")], weight=-1.0, is_break=True)
        done = found.end()
    yield _Run(positions[done:])


def _joined(runs: Sequence[_Run]) -> list[_Run]:
    """Neighbours of equal weight are one run, so `sun(flower:1)` is one word."""
    joined: list[_Run] = []
    for run in runs:
        if joined and joined[-1].weight == run.weight:
            joined[-1].positions += run.positions
            joined[-1].is_break = False
        else:
            # A web UI marks BREAK by the weight -1. Inside brackets it loses that, and is a word.
            joined.append(_Run(list(run.positions), run.weight, run.is_break and run.weight == -1))
    return joined


def _text_of(run: _Run, text: str) -> str:
    return "".join(text[at] for at in run.positions)


def _tokens(text: str, run: _Run, tokenizer: ComposedTokenizer, first_word: int) -> Iterator[Token]:
    for token in trace(_text_of(run, text), tokenizer).tokens:
        start, end = token.span
        span = run.positions[start], run.positions[end - 1] + 1
        yield replace(token, word=first_word + token.word, span=span)


def _chunks(text: str, runs: Sequence[_Run], tokenizer: ComposedTokenizer) -> list[_Chunk]:
    comma = tokenizer.ids(",")[-1]
    chunks, words = [_Chunk()], 0
    for run in runs:
        if run.is_break:
            chunks[-1].ending = Ending.BREAK
            chunks.append(_Chunk())
            continue
        for token in _tokens(text, run, tokenizer, words):
            if len(chunks[-1].tokens) == CHUNK:
                chunks.append(_overflow(chunks[-1], comma, token))
            chunks[-1].tokens.append((token, run.weight))
            words = token.word + 1
    return chunks if chunks[-1].tokens or len(chunks) == 1 else chunks[:-1]


def _overflow(full: _Chunk, comma: int, arriving: Token) -> _Chunk:
    """End a full chunk. The next one starts with whatever followed a late comma."""
    late = [at for at in range(CHUNK - LOOK_BACK, CHUNK) if full.tokens[at][0].id == comma]
    end = late[-1] + 1 if late and arriving.id != comma else CHUNK
    full.tokens, moved = full.tokens[:end], full.tokens[end:]
    full.ending = Ending.COMMA if moved else Ending.FULL
    return _Chunk(moved)


def _summary(chunks: Sequence[_Chunk], counter: int) -> tuple[str, str]:
    """What the web UI shows, and how that adds up."""
    used = sum(len(chunk.tokens) for chunk in chunks)
    shows = f"A web UI shows {counter:,}/{CHUNK * len(chunks):,}"
    if len(chunks) == 1 and counter == used:
        fit = "fits" if used == 1 else "fit"
        return f"{shows}: the prompt's {counted(used, 'token')} {fit} in one chunk.", ""
    detail = f"Each finished chunk counts as {CHUNK}"
    if chunks[-1].ending is Ending.TEXT:
        detail += f", and the last adds its {len(chunks[-1].tokens)}"
    if counter > used:
        detail += f". So it includes {counted(counter - used, 'empty slot')}"
    size = f"{counted(used, 'token')} in {counted(len(chunks), 'chunk')}"
    return f"{shows} for {size}, and cuts nothing off.", f"{detail}."


def _notes(text: str, runs: Sequence[_Run]) -> Iterator[str]:
    untagged = TAG.sub("", text)
    found = {name: pattern.search(untagged) for name, pattern in _NOT_MODELLED.items()}
    if uses := [f"{name} ({quote(match[0])})" for name, match in found.items() if match]:
        yield (
            f"The prompt seems to use {series(uses)}. That is not modelled here, so a web UI's "
            "count will differ."
        )
    if any(not run.is_break and run.weight < 0 and _text_of(run, text) == "BREAK" for run in runs):
        yield "A BREAK inside brackets ends no chunk, and is read as a word. Close them before it."
