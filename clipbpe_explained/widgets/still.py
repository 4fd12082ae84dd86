"""What each of the explorer's panels leaves for a reader who has no kernel."""

from collections.abc import Sequence

from ..explain.why.boundaries import Boundary
from ..stages.bytes import CharacterBytes
from ..stages.pairs import AdjacentPair
from ..traces.trace import Trace, WordTrace
from ..views import describe
from ..views.blocks import Block, Cell, code, dim, folded_table, say, section, some, strong
from ..views.stepping import word_end
from ..views.steps import pair_strip
from ..views.tokens import MAX_SYMBOLS, shown_tokens, tiles, what_if_warning
from ..views.trace import headline, stage_block, word_merges
from ..wording import hex_bytes
from .story import why_no_game


def still_view(
    trace: Trace, panels: Sequence[str], word: int | None, boundary: Boundary | None
) -> Block:
    """The nearest static view to `panels`, open at `word` and `boundary`."""
    shown = None if word is None or "stepper" not in panels else trace.words[word]
    no_game = why_no_game(shown) if shown and "predict" in panels else ""
    if shown and "predict" in panels and not no_game:
        return section(what_if_warning(trace.tokenizer, trace.what_if), _question(shown))
    return section(
        say(no_game) if no_game else None,
        headline(trace),
        _lanes(trace) if "lanes" in panels and trace.words else None,
        describe(boundary) if boundary else None,
        _working(shown) if shown else None,
    )


def _lanes(trace: Trace) -> Block:
    def row(word: WordTrace) -> tuple[Cell, ...]:
        typed, tokens = trace.text[slice(*word.word.span)], shown_tokens(word.tokens)
        data = hex_bytes(b"".join(step.data for step in word.of(CharacterBytes)))
        pieces = some(tokens, MAX_SYMBOLS, lambda shown: code(shown.label))
        ids = some(tokens, MAX_SYMBOLS, lambda shown: shown.id)
        return code(typed), code(word.text), dim(data), pieces, ids

    headers = "typed", "cleaned word", "bytes", "tokens", "ids"
    return folded_table(headers, trace.words, row, limit=20, noun="word")


def _question(word: WordTrace) -> Block:
    question = say(strong("Which pair merges first? "), tiles(word.symbols, word.alphabet))
    answer = section(word_merges(word), title="Answer", closed=True)
    return section(question, pair_strip(word.of(AdjacentPair)), answer)


def _working(word: WordTrace) -> Block:
    return section(say("Step by step: ", code(word.text)), stage_block(word, word_end(word).stage))
