"""What each of the explorer's panels leaves for a reader who has no kernel."""

from collections.abc import Sequence

from ..explain.causes import Boundary
from ..stages.pairs import AdjacentPair
from ..tokenizers.trace import Trace, WordTrace
from ..views import describe
from ..views.blocks import Block, code, dim, say, section, strong
from ..views.spelling import pair_strip
from ..views.tokens import tiles, what_if_warning
from ..views.trace import headline, stage_block, word_merges

HINT = say(dim("This is a still view. Run the cell to use the widget."))


def view(trace: Trace, panels: Sequence[str], word: int | None, boundary: Boundary | None) -> Block:
    """The nearest static view to `panels`, open at `word` and `boundary`."""
    shown = None if word is None or "stepper" not in panels else trace.words[word]
    if shown and "predict" in panels and shown.merges:
        return section(what_if_warning(trace.tokenizer, trace.what_if), _question(shown), HINT)
    return section(
        describe(trace) if "lanes" in panels else headline(trace),
        describe(boundary) if boundary else None,
        _working(shown) if shown else None,
        HINT,
    )


def _question(word: WordTrace) -> Block:
    question = say(strong("Which pair merges first? "), tiles(word.symbols))
    answer = section(word_merges(word), title="Answer", closed=True)
    return section(question, pair_strip(word.of(AdjacentPair)), answer)


def _working(word: WordTrace) -> Block:
    stage = "match" if "match" in word.stages else "merge"
    return section(say("Step by step: ", code(word.word.text)), stage_block(word, stage))
