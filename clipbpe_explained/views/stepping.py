"""Stepping through a trace: pages for a terminal, and frames for the stepper widget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import singledispatch
from importlib import import_module
from itertools import groupby

from ..records import Pair, Step, WordStep
from ..stages.merge import MergeStop
from ..stages.split import Word
from ..traces.trace import Steps, WordEnd, WordTrace
from ..wording import count, shorten
from . import describe
from .blocks import Block, section
from .sentences import Sentence, say, strong
from .svg import Figure
from .tokens import shown_tokens

# These stages read best as one table. In the others, each record is a page.
_TOGETHER = ("split", "bytes", "pairs", "ids", "decode")


def pages(steps: Sequence[Step]) -> Iterator[Block]:
    """What a terminal shows for each key press."""
    words = {step.word: step.text for step in steps if isinstance(step, Word)}

    def heading(step: Step) -> tuple[str, int | None]:
        if isinstance(step, WordStep) and step.stage != "split":
            return step.stage, step.word
        return step.stage, None

    for (stage, word), group in groupby(steps, heading):
        title = stage.capitalize()
        if word is not None:
            title += f": {shorten(words.get(word, f'word {word}'), 40)}"
        for shown in [Steps(tuple(group))] if stage in _TOGETHER else group:
            yield section(describe(shown), title=title)


Tile = tuple[str, str]
"""A text, and its kind: "symbol", "token", "winner", "rejected", or the "rest" of the word."""


@dataclass(frozen=True)
class StepFrame:
    """A word at one step of the stepper, and a sentence on it. The rest is for merges only."""

    tiles: Sequence[Tile]
    says: Sentence
    symbols: Sequence[str] = ()
    """The tiles, as the vocabulary spells them."""
    ranks: Sequence[int | None] = ()
    """For each gap between two tiles, that pair's rank. None if it has no rule."""
    rule: Pair | None = None
    """The rule that merges next."""
    joins: Sequence[int] = ()
    """The gaps that this rule closes."""


@singledispatch
def frames(end: Step, word: WordTrace) -> Iterator[StepFrame]:
    """What the stepper plays for a word that `end` finished. Each model registers its own."""
    yield StepFrame(token_tiles(word), say(strong(count(len(word.tokens), "token") + ".")))


@singledispatch
def picture(end: Step, word: WordTrace, step: int) -> Figure | None:
    """A drawing to go with frame number `step`. A model may register one."""
    return None


@singledispatch
def picture_legend(end: Step) -> Sentence | None:
    """How to read that drawing."""
    return None


def token_tiles(word: WordTrace) -> list[Tile]:
    return [(shown.label, "token") for shown in shown_tokens(word.tokens)]


def word_end(word: WordTrace) -> Step:
    """The record with which the model finished `word`. This loads the module with its frames."""
    end = [*word.of(WordEnd), *word.of(MergeStop), *word.tokens, word.word][0]
    import_module(f"{__package__}.{end.view_module}")
    return end


def word_frames(word: WordTrace) -> Iterator[StepFrame]:
    return frames(word_end(word), word)


def word_picture(word: WordTrace, step: int) -> Figure | None:
    return picture(word_end(word), word, step)


def word_legend(word: WordTrace) -> Sentence | None:
    return picture_legend(word_end(word))
