"""A trace cut into pages, for stepping through by key press."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ..readable import shorten
from ..records import Step, WordStep
from ..stages.split import Word
from ..tokenizers.trace import Steps
from . import describe
from .blocks import Block, section

# These stages read best as one table. In the others, each record is a page.
_TOGETHER = ("split", "bytes", "pairs", "ids", "decode")


def pages(steps: Sequence[Step]) -> Iterator[Block]:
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
