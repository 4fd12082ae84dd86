"""Views for checking a prompt: `budget`, `diff` and `ports`."""

from collections.abc import Sequence
from itertools import groupby

from ..explain.prompts.budget import Budget, Cost, PipelineBudget
from ..explain.prompts.diff import AlignedTokens, TextDiff
from ..explain.prompts.ports import VERSIONS, Port, Ports, full_name
from ..explain.prompts.webui import CHUNK, LONG_RUN, Ending, WebUiBudget
from ..stages.frame import CONTEXT_LENGTH
from ..stages.ids import Origin, Token
from ..wording import bytes_text, count, piece_text, token_text
from . import describe, view
from .blocks import Bar, Block, Cell, Chip, fold, folded_strip, folded_table, more, section, table
from .sentences import Run, Sentence, code, dim, listed, say, some, strong
from .tokens import MAX_TOKENS, answer, chat_table, id_text, legend, note_list, prose, token_tile

LABEL = 8
"""The most characters in a slot. The tables below have every word in full."""
COSTLIEST = 5
ENDINGS = {
    Ending.BREAK: "BREAK ends it.",
    Ending.FULL: "It is full.",
    Ending.COMMA: "It was full, so it ends at its last comma, and passes {spare} on to the next.",
    Ending.RUN: f"The next run does not fit. It has under {LONG_RUN} tokens, so it moves whole.",
    Ending.TEXT: "The prompt ends here, with {spare} to spare.",
}


def _slots(budget: Budget) -> Block:
    row = budget.frame
    text = range(row.text_at, row.text_at + row.kept)
    filled = range(text.start - row.before, text.stop + row.after)

    def chip(slot: int) -> Chip:
        if slot not in filled:
            return Chip(str(slot), faded=True)
        if slot not in text:
            return Chip("START" if slot < text.start else "END", (str(slot),))
        token = budget.kept[slot - text.start]
        if token.origin is Origin.UNKNOWN:
            return Chip(_label(token), (str(slot),), faded=True)
        return Chip(_clipped(_label(token), LABEL), (str(slot),), token.word)

    slots = range(len(row.row)) if len(row.row) <= CONTEXT_LENGTH else filled
    grid = folded_strip(slots, 143, "slot", chip, columns=11)
    pad = row.row[0 if row.padding_first else -1] if row.padding else None
    spare = say(dim(f"The {count(row.padding, 'spare slot')} hold the padding, id {pad}."))
    return section(grid if slots else None, spare if row.padding > 1 else None)


def _clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _label(token: Token) -> str:
    if token.origin is Origin.UNKNOWN:
        return token.piece
    return bytes_text(token.data.replace(b" ", "␣".encode())) or token.piece


def _costs(costs: Sequence[Cost], noun: str) -> Block:
    most = max(cost.tokens for cost in costs)

    def row(cost: Cost) -> tuple[Cell, ...]:
        ends = dict.fromkeys(map(str, cost.positions[:1] + cost.positions[-1:]))
        lost = f", {cost.dropped:,} cut off" if cost.dropped else ""
        slots = "–".join(ends) + lost if ends else "cut off"
        bar = Bar(cost.tokens / max(most, 8), f"{cost.tokens:,}")
        return code(_clipped(cost.text, 36)), slots, bar

    return folded_table((noun, "slots", "tokens"), costs, row, limit=200, noun=noun)


def _costliest(costs: Sequence[Cost], noun: str) -> Block | None:
    several = [cost for cost in costs if cost.tokens > 1]
    top = sorted(several, key=lambda cost: -cost.tokens)[:COSTLIEST]
    return section(_costs(top, noun), title=f"Costliest {noun}s") if top else None


@view.register
def _budget(budget: Budget) -> Block:
    phrases, words = budget.phrases, budget.words
    is_lossy = not budget.fits or any(token.origin is Origin.UNKNOWN for token in budget.kept)
    opening = section(answer(budget, warning=is_lossy), note_list(budget.notes))
    if budget.messages:
        tokens = budget.kept + budget.dropped
        return section(opening, chat_table(tokens, budget.messages, len(budget.kept)))
    cut_off = some(budget.dropped, 60, lambda token: Run(_label(token), "tile"))
    return section(
        opening,
        _slots(budget),
        section(cut_off, title="Cut off") if budget.dropped else None,
        _costliest(phrases, "phrase") if phrases[1:] else None,
        _costliest(words, "word"),
        more(_costs(phrases, "phrase"), title="Every phrase") if phrases[1:] else None,
        more(_costs(words, "word"), title="Every word") if words[1:] else None,
    )


@view.register
def _pipeline_budget(result: PipelineBudget) -> Block:
    lines = (
        say(strong(f"{each.tokenizer}: "), prose(each.summary), warning=not each.fits)
        for each in result.budgets
    )
    notes = dict.fromkeys(note for each in result.budgets for note in each.notes)
    details = (more(describe(each), title=f"Tokens of {each.tokenizer}") for each in result.budgets)
    return section(*lines, note_list([*notes]), *details)


def _weighted(tokens: Sequence[Token], weights: Sequence[float]) -> Sentence:
    """The tokens in a line. Those of one weight stand out together, with that weight."""
    parts = []
    for weight, group in groupby(zip(tokens, weights, strict=True), lambda pair: pair[1]):
        labels = [_label(token) for token, _ in group]
        if weight == 1:
            parts.append(listed((Run(label, "tile") for label in labels), " "))
        else:
            parts.append(say(Run(" ".join(labels), "winner"), strong(f"×{weight:.3g}")))
    return listed(parts, " ")


def counter_line(result: WebUiBudget) -> Sentence:
    """The count in a few words, for the explorer."""
    size = f"{count(result.used, 'token')} in {count(len(result.chunks), 'chunk')}"
    if not result.is_exact:
        return say(
            strong("The count is not known: "), f"some syntax is not modelled. Ignoring it: {size}."
        )
    if result.counter is None:
        return say(strong(size), ", with nothing cut off.")
    counter = strong(f"{result.counter:,}/{CHUNK * len(result.chunks):,}")
    return say(counter, f" on a web UI's counter: {size}.")


@view.register
def _webui_budget(result: WebUiBudget) -> Block:
    def chunk(number: int) -> Block:
        tokens, weights = result.chunks[number], result.weights[number]
        ending = ENDINGS[result.endings[number]].format(spare=count(CHUNK - len(tokens), "token"))
        return section(
            _weighted(tokens, weights) if tokens else None,
            say(dim(ending)),
            title=f"Chunk {number + 1}: {count(len(tokens), 'token')}",
        )

    def row(place: tuple[int, int]) -> tuple[Cell, ...]:
        number, at = place
        token, weight = result.chunks[number][at], result.weights[number][at]
        return number + 1, at + 1, code(token_text(token)), token.id, f"{weight:.4g}"

    places = [(n, at) for n, tokens in enumerate(result.chunks) for at in range(len(tokens))]
    every = folded_table(("chunk", "slot", "token", "id", "weight"), places, row, limit=600)
    tags = say(dim("Taken out, at no cost: "), listed(map(code, result.tags[:8])))
    return section(
        answer(result),
        note_list(result.notes),
        tags if result.tags else None,
        fold(range(len(result.chunks)), 12, "chunk", chunk),
        more(every, title="Every token") if places else None,
    )


def _side(tokens: Sequence[Token], *, same: bool) -> Sentence:
    """Tokens that differ stand out, with their ids. A long stretch keeps its two ends."""

    def shown(token: Token) -> Sentence:
        if same:
            return say(token_tile(token))
        id = id_text(token.id, token.hypothetical)
        return say(Run(token_text(token), "winner"), dim(f" {id}"))

    ends = 3 if same else 8
    if len(tokens) <= 2 * ends + 1:
        return listed(map(shown, tokens), " ") if tokens else say(dim("nothing"))
    middle = dim(f"… {len(tokens) - 2 * ends:,} more …")
    return listed([*map(shown, tokens[:ends]), middle, *map(shown, tokens[-ends:])], " ")


def _stretch_row(stretch: AlignedTokens) -> tuple[Cell, ...]:
    a, b = (_side(side, same=stretch.same) for side in (stretch.a, stretch.b))
    return a, dim("same") if stretch.same else strong("differ"), b


@view.register
def _diff(diff: TextDiff) -> Block:
    a = [token for stretch in diff.stretches for token in stretch.a]
    b = [token for stretch in diff.stretches for token in stretch.b]
    headers = f"A: {count(len(a), 'token')}", "", f"B: {count(len(b), 'token')}"
    return section(
        answer(diff),
        table(("", ""), [("A", code(diff.a)), ("B", code(diff.b))]),
        folded_table(headers, diff.stretches, _stretch_row) if diff.stretches else None,
        note_list(diff.notes),
        legend((t.piece for t in a + b), starred=any(t.hypothetical for t in a + b)),
    )


def _port_tokens(port: Port, result: Ports) -> Block:
    """The tokens of a port. One that the original does not have at all is marked."""
    known = set(result.ports[0].ids)

    def chip(at: int) -> Chip:
        label, id = piece_text(port.pieces[at], result.alphabet), port.ids[at]
        number = id_text(id, id in result.hypothetical)
        if id in known:
            return Chip(label, (number,), 0)
        return Chip(label, (number, "new"), 1)

    return folded_strip(range(len(port.ids)), MAX_TOKENS, "token", chip)


def _port_row(port: Port, result: Ports) -> Sentence:
    """The row of a port, in which a long run of one id is only counted."""
    parts = []
    for id, repeats in groupby(port.row):
        number, times = id_text(id, id in result.hypothetical), len([*repeats])
        parts += [f"{number}×{times}"] if times > 3 else [number] * times
    return say(dim("Row: "), " ".join(parts))


def _port(port: Port, result: Ports) -> Block:
    """A port, without the tokens or the row that an earlier one has shown."""
    twin = next(other for other in result.ports if other.ids == port.ids)
    has_new_row = next(other for other in result.ports if other.row == port.row) is port
    if not port.row:
        outcome = "fails"
    elif twin is port:
        outcome = count(len(port.ids), "token")
    else:
        outcome = f"the same ids as {full_name(twin.name)}"
    title = f"{full_name(port.name)}: {outcome}"
    if not has_new_row and not port.differences:  # there would be nothing to unfold
        return say(strong(title))
    return section(
        _port_tokens(port, result) if port.ids and twin is port else None,
        _port_row(port, result) if port.row and has_new_row else None,
        *(say(strong(f"{d.stage.capitalize()}. "), prose(d.sentence)) for d in port.differences),
        title=title,
    )


@view.register
def _ports(result: Ports) -> Block:
    return section(
        answer(result),
        *(_port(port, result) for port in result.ports),
        say(dim(f"This speaks for {VERSIONS}.")),
        legend(result.ports[0].pieces, starred=bool(result.hypothetical)),
    )
