"""Views of the pipeline's vocabulary, and of the training rows made with it."""

from ..errors import Error
from ..readable import shorten
from ..stages.rows import DroppedLine, Row
from ..wordpiece.corpus import TokenizedCorpus
from ..wordpiece.survey import Survey
from ..wordpiece.vocab import ROUND_TO, Vocab
from . import describe, view
from .blocks import (
    Block,
    Cell,
    Chip,
    Strip,
    code,
    count,
    dim,
    fold,
    folded_table,
    say,
    section,
    strong,
)
from .dictionary import note_lines
from .tokens import MAX_TOKENS

PREVIEW_LINES = 1000


@view.register
def _vocab(vocab: Vocab) -> Block:
    real, length = len(vocab.words), len(vocab)

    def chip(id: int) -> Chip:
        if id >= real:
            return Chip("unused", (str(id),), faded=True)
        return Chip(shorten(vocab[id], 24), (str(id),), 1 if id < 3 else 0)

    unused = f"id {real} is" if length - real == 1 else f"ids {real} to {length - 1} are"
    rounding = say(
        f"The length sizes a model's embedding table and output layer. It is rounded up to a "
        f"multiple of {ROUND_TO} because GPUs multiply 16-bit matrices of such sizes faster. ",
        f"So {unused} padding, with no token." if length > real else "Here none was needed.",
    )
    return section(
        say(
            f"{vocab.name}: ",
            strong(count(real, "entry", "entries")),
            " and ",
            strong(f"length {length:,}"),
            ". Ids 0 to 2 are built in; the rest follow the order of the list.",
        ),
        fold(range(length), 64, "id", lambda ids: Strip(tuple(map(chip, ids)))),
        rounding,
        note_lines(vocab.notes),
    )


@view.register
def _row(row: Row) -> Block:
    def strip(title: str, ids: tuple[int, ...], shift: int) -> Block:
        def chip(slot: int) -> Chip:
            place = slot + shift  # a token keeps its colour as it moves
            padding = place >= row.length + 2
            label = shorten(row.tokens[place], 24)
            return Chip(label, (str(ids[slot]),), None if padding else place, padding)

        slots = range(min(len(ids), row.length + 6))
        chips = fold(slots, MAX_TOKENS, "slot", lambda shown: Strip(tuple(map(chip, shown))))
        rest = say(dim(f"… then {count(len(ids) - len(slots), 'more slot')} of padding."))
        return section(say(strong(title)), chips, rest if len(slots) < len(ids) else None)

    own = "The line has a begin or end token of its own, so the row has two."
    return section(
        say(
            f"A line of {count(row.length, 'token')} goes between the begin and end tokens, padded "
            f"to {len(row.tokens):,}. The input leaves off the last and the output the first, so "
            f"at each of the {len(row.input):,} slots the answer is the next token."
        ),
        strip("input", row.input, 0),
        strip("output", row.output, 1),
        say(own, warning=True) if row.repeats_special else None,
    )


def _line(tokens: tuple[str, ...]) -> Cell:
    return code(shorten(" ".join(tokens), 40)) if tokens else dim("blank")


@view.register
def _dropped(line: DroppedLine) -> Block:
    size = f" has {count(len(line.tokens), 'token')}, and seq_len {line.seq_len:,} allows "
    rule = f"{line.seq_len - 2:,}. The line is dropped, not cut short."
    return say(code(shorten(" ".join(line.tokens), 60)), size, rule, warning=True)


@view.register
def _survey(survey: Survey) -> Block:
    def sample(item: tuple[int, Row]) -> tuple[Cell, ...]:
        number, row = item
        rows = (_line(tuple(map(str, ids))) for ids in (row.input, row.output))
        return number, _line(row.tokens[1 : row.length + 1]), *rows

    def dropped(item: tuple[int, DroppedLine]) -> tuple[Cell, ...]:
        return item[0], _line(item[1].tokens), len(item[1].tokens)

    def rest(total: int, shown: int) -> Block | None:
        return say(dim(f"… and {total - shown:,} more, not shown.")) if total > shown else None

    lines = count(survey.samples + survey.dropped, "line")
    of = f"{survey.name} has {lines}" if survey.complete else f"The first {lines} of {survey.name}"
    samples = strong(count(survey.samples, "sample"))
    parts: list[Block | None] = [say(f"{of}: ", samples, f", {survey.dropped:,} dropped.")]
    if survey.samples:
        parts.append(
            folded_table(("line", "tokens", "input", "output"), survey.first_samples, sample)
        )
        parts.append(rest(survey.samples, len(survey.first_samples)))
    if survey.blank:
        blank = f"{survey.blank:,} here, first at line {survey.first_blank:,}"
        parts.append(say(f"A blank line is a sample too: {blank}."))
    if survey.dropped:
        most = f"seq_len {survey.seq_len:,} allows {count(survey.seq_len - 2, 'token')}"
        parts.append(say(f"Never trained on, because {most}:", warning=True))
        parts.append(folded_table(("line", "tokens", "length"), survey.first_dropped, dropped))
        parts.append(rest(survey.dropped, len(survey.first_dropped)))
    return section(*parts)


@view.register
def _corpus(corpus: TokenizedCorpus) -> Block:
    try:
        return describe(corpus.survey(PREVIEW_LINES))
    except Error as error:
        return say(str(error), warning=True)
