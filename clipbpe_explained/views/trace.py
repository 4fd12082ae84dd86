"""Views of a whole trace, of one word, and of one stage."""

from collections.abc import Callable, Sequence

from ..engine.parts.spelling import MissingByte
from ..records import Step
from ..stages.bytes import CharacterBytes
from ..stages.clean import Cleaned, CleanStep
from ..stages.decode import DecodeBytes, DecodeId
from ..stages.merge import MergeStop
from ..stages.pairs import AdjacentPair
from ..stages.split import Dropped, Word
from ..traces.trace import STAGES, StageTrace, Steps, Trace, WordTrace
from ..wording import count, shorten
from . import describe, view
from .blocks import Block, fold, section
from .cleaning import cleaning_table, word_strip
from .merging import forest, merge_table
from .sentences import code, dim, say, strong
from .steps import (
    byte_strip,
    byte_table,
    decode_table,
    id_table,
    own_ids_warning,
    pair_strip,
    pair_table,
)
from .tokens import chat_table, token_strip, what_if_warning

MAX_WORDS = 12


def each(steps: Sequence[Step], limit: int = 40) -> Block:
    """The records one after another, each in its own view."""
    return fold(steps, limit, "step", describe)


def _clean(source: Steps) -> Block:
    changes = source.of(CleanStep)
    return section(cleaning_table(changes) if changes else None, each(source.of(Cleaned)))


def _split(source: Steps) -> Block:
    return section(word_strip(source.of(Word)), each(source.of(Dropped), 5))


def _bytes(source: Steps) -> Block:
    steps, missing = source.of(CharacterBytes), each(source.of(MissingByte), 5)
    if isinstance(source, WordTrace):
        return section(byte_table(steps), missing)
    legend = say(dim("Each character, its UTF-8 bytes, and their symbols."))
    return section(legend, byte_strip(steps), missing)


def _pairs(source: Steps) -> Block:
    pairs = source.of(AdjacentPair)
    if isinstance(source, WordTrace):
        return pair_table(pairs)
    return section(say(dim("Each pair of neighbours, and its rule's rank.")), pair_strip(pairs))


def word_merges(word: Steps) -> Block:
    """A word's merges, why they ended, and the trees that they built."""
    merges = word.merges
    trees = forest(word.trees) if merges and isinstance(word, WordTrace) else None
    return section(merge_table(merges) if merges else None, each(word.of(MergeStop)), trees)


def per_word(source: Steps, draw: Callable[[Steps], Block]) -> Block:
    """A titled section for each distinct word."""
    if isinstance(source, WordTrace) or not source.words:
        return draw(source)

    def titled(word: WordTrace) -> Block:
        pieces = count(len(word.tokens), "token")
        return section(draw(word), title=f"{shorten(word.text, 30)} → {pieces}")

    first: dict[str, WordTrace] = {}
    for word in source.words:
        first.setdefault(word.text, word)
    return fold([*first.values()], MAX_WORDS, "word", titled)


def _decode(source: Steps) -> Block:
    ids = source.of(DecodeId)
    rest = [s for s in source.steps if s.stage == "decode" and not isinstance(s, DecodeId)]
    table = decode_table(ids, with_bytes=bool(source.of(DecodeBytes)))
    return section(table if ids else None, each(rest))


STAGE_VIEWS: dict[str, Callable[[Steps], Block]] = {
    "clean": _clean,
    "split": _split,
    "bytes": _bytes,
    "pairs": _pairs,
    "merge": lambda source: per_word(source, word_merges),
    "ids": lambda source: id_table(source.tokens),
    "decode": _decode,
}
"""How to show all of a stage's records together. A stage not listed shows them one by one."""


def stage_block(source: Steps, name: str) -> Block:
    steps = source.stage(name).steps
    if not steps:
        return say(dim(f"The {name} stage had nothing to do."))
    describe(steps[0])  # loads the stage's view module, which may add to STAGE_VIEWS
    return STAGE_VIEWS[name](source) if name in STAGE_VIEWS else each(steps)


def _stages(source: Steps, *, closed: bool = False) -> Block:
    names = source.stages
    if set(names) <= set(STAGES):  # a one-letter first word reaches "ids" before any "pairs"
        names.sort(key=STAGES.index)
    blocks = (
        section(stage_block(source, name), title=f"{number}. {name.capitalize()}", closed=closed)
        for number, name in enumerate(names, start=1)
    )
    return section(*blocks)


@view.register
def _steps(source: Steps) -> Block:
    if len(source.stages) == 1:
        return stage_block(source, source.stages[0])
    return _stages(source)


@view.register
def _stage(stage: StageTrace) -> Block:
    source = stage.source
    if not isinstance(source, Trace):
        return stage_block(source, stage.name)
    if source.own_ids is not None:
        return headline(source)
    warning = what_if_warning(source.tokenizer, source.what_if)
    return section(warning, stage_block(source, stage.name))


@view.register
def _word(word: WordTrace) -> Block:
    names = [name for name in word.stages if name != "split"]
    stages = (section(stage_block(word, name), title=name.capitalize()) for name in names)
    return section(describe(word.word), token_strip(word.tokens), *stages)


def headline(trace: Trace) -> Block:
    """The answer without the working: the text and its tokens."""
    if trace.own_ids is not None:
        return own_ids_warning(trace.tokenizer, trace.own_ids)
    tokens = trace.tokens
    subject = "this chat" if trace.messages else code(trace.text)
    size = strong(count(len(tokens), "token"))
    opening = section(
        what_if_warning(trace.tokenizer, trace.what_if),
        say(f"{trace.tokenizer} reads ", subject, " as ", size, "."),
    )
    if trace.messages:
        return section(
            opening, chat_table(tokens, trace.messages), token_strip(tokens, trace.messages)
        )
    return section(*opening.blocks, token_strip(tokens) if tokens else None)


@view.register
def _trace(trace: Trace) -> Block:
    if trace.own_ids is not None:
        return headline(trace)
    return section(headline(trace), _stages(trace, closed=True))
