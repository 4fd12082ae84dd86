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
from ...traces.trace import Trace
from ...wording import counted, quote, series
from .ports import transformers_notes

CHUNK = 75
LOOK_BACK = 20
"""A full chunk ends at its last comma instead, if that is among this many of its last tokens."""
EMPHASIS = 1.1
"""Round brackets multiply a weight by this, and square ones divide it."""
DEEP = 30
"""Brackets that are nested deeper than this have their factors multiplied together first."""

# (*SKIP) says that if the match fails from here on, none starts in what it has passed over.
TAG = regex.compile(r"<\w+:[^>]++(*SKIP)>")
BREAK = regex.compile(r"\s*+(*SKIP)\b(?P<word>BREAK)\b\s*")
_PART = regex.compile(
    r"(?P<escape>\\[][()\\]?)|[(\[]|:\s*(?P<weight>[+-]?[.\d]+)\s*\)|[)\]:]|[^][()\\:]+"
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
    """Up to 75 tokens, each with its weight."""

    tokens: list[tuple[Token, float]] = field(default_factory=list)
    ending: Ending = Ending.TEXT


def webui_budget(text: str, tokenizer: ComposedTokenizer) -> WebUiBudget:
    """`budget`, with `syntax="webui"`."""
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
        notes=(*_notes(text, runs), *transformers_notes(plain, tokenizer)),
    )


class _Brackets:
    """The brackets of one shape, which multiply the weights of the `runs` inside them.

    A web UI multiplies every run as each bracket closes. So does this, because the order decides
    the rounding, and so which neighbours are equal. In deep nesting that would take quadratic
    time, so deep brackets wait, and `finish` multiplies each run once.
    """

    def __init__(self, runs: list[_Run]) -> None:
        self.runs = runs
        self.starts: list[int] = []
        """For each open bracket, the number of its first run."""
        self.waiting: list[tuple[int, int, float]] = []
        """The start, the end and the factor of each deep bracket, in the order of closing."""

    def open(self) -> None:
        self.starts.append(len(self.runs))

    def close(self, factor: float) -> None:
        start = self.starts.pop()
        if len(self.starts) >= DEEP:
            self.waiting.append((start, len(self.runs), factor))
        else:
            for run in self.runs[start:]:
                run.weight *= factor

    def finish(self, factor: float) -> None:
        """Close what is still open. Then go backwards, which meets the outer brackets first."""
        while self.starts:
            self.close(factor)
        around = [(0, 1.0)]  # the start of each bracket that we are in, and the product so far
        for at in reversed(range(len(self.runs))):
            while around[-1][0] > at:
                around.pop()
            while self.waiting and self.waiting[-1][1] > at:
                start, _, inner = self.waiting.pop()
                if start <= at:  # it is not empty
                    around.append((start, around[-1][1] * inner))
            self.runs[at].weight *= around[-1][1]


def _runs(text: str) -> list[_Run]:
    """Read the brackets. One that is never closed acts to the end of the prompt."""
    in_tags = {at for tag in TAG.finditer(text) for at in range(*tag.span())}
    typed_at = [at for at in range(len(text)) if at not in in_tags]
    runs: list[_Run] = []
    round_, square = _Brackets(runs), _Brackets(runs)
    for part in _PART.finditer(TAG.sub("", text)):
        positions = typed_at[part.start() : part.end()]
        if part["escape"]:
            runs.append(_Run(positions[1:]))
        elif part[0] == "(":
            round_.open()
        elif part[0] == "[":
            square.open()
        elif part["weight"] and round_.starts:
            round_.close(_weight(part["weight"]))
        elif part[0] == ")" and round_.starts:
            round_.close(EMPHASIS)
        elif part[0] == "]" and square.starts:
            square.close(1 / EMPHASIS)
        else:
            runs += _around_breaks(part[0], positions)
    round_.finish(EMPHASIS)
    square.finish(1 / EMPHASIS)
    return runs


def _weight(number: str) -> float:
    try:
        return float(number)
    except ValueError:
        raise InputError(
            f"The weight {quote(number)} is not a number, and a web UI fails on it too. Correct it."
        ) from None


def _around_breaks(text: str, positions: list[int]) -> Iterator[_Run]:
    """The runs of a text with no brackets: each BREAK, and what lies between."""
    done = 0
    for found in BREAK.finditer(text):
        start, end = found.span("word")
        yield _Run(positions[done : found.start()])
        yield _Run(positions[start:end], weight=-1.0, is_break=True)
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
    """A run's tokens, with their words and spans counted in the whole prompt."""
    for token in Trace.run(_text_of(run, text), tokenizer).tokens:
        start, end = token.span
        span = run.positions[start], run.positions[end - 1] + 1
        yield replace(token, word=first_word + token.word, span=span)


def _chunks(text: str, runs: Sequence[_Run], tokenizer: ComposedTokenizer) -> list[_Chunk]:
    """Fill one chunk after another with the runs' tokens."""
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
