"""Views of the stages' records: bytes, pairs, ids, the model's row, and the way back to text.

Cleaning and merging have files of their own. Importing this one registers their views too.
"""

from collections.abc import Sequence
from dataclasses import fields

from ..engine.composed import OwnIds
from ..engine.parts.spelling import MissingByte
from ..records import Step
from ..stages.bytes import CharacterBytes
from ..stages.decode import DecodeBytes, Decoded, DecodeId
from ..stages.frame import Frame
from ..stages.ids import FIRST_RULE_ID, Origin, Token
from ..stages.pairs import AdjacentPair
from ..wording import character_name, code_point, count, hex_bytes, token_text
from . import cleaning, merging, view  # noqa: F401
from .blocks import Block, Cell, Chip, folded_strip, folded_table, section, table
from .sentences import code, dim, listed, say, some, strong
from .tokens import id_cell, rule


@view.register
def _any_step(step: Step) -> Block:
    """A record that has no view of its own shows its fields."""
    rows = [(each.name, code(repr(getattr(step, each.name)))) for each in fields(step)]
    return section(say(strong(type(step).__name__)), table(("", ""), rows))


def byte_table(steps: Sequence[CharacterBytes]) -> Block:
    def row(step: CharacterBytes) -> tuple[Cell, ...]:
        symbols = listed(map(code, step.symbols), " ")
        return code(step.character), code_point(step.character), hex_bytes(step.data), symbols

    headers = "character", "code point", "UTF-8 bytes", "symbols"
    return folded_table(headers, steps, row, noun="character")


def byte_strip(steps: Sequence[CharacterBytes]) -> Block:
    """Each character over its bytes, over their symbols."""

    def chip(step: CharacterBytes) -> Chip:
        below = hex_bytes(step.data), " ".join(step.symbols)
        return Chip(step.character.replace(" ", "␣"), below, step.word)

    return folded_strip(steps, 120, "character", chip)


def pair_strip(pairs: Sequence[AdjacentPair]) -> Block:
    """Each pair over its rank."""

    def chip(step: AdjacentPair) -> Chip:
        label = rule(step.pair, step.alphabet).text
        if step.rank is None:
            return Chip(label, ("no rule",), step.word, faded=True)
        return Chip(label, (str(step.rank),), step.word)

    return folded_strip(pairs, 100, "pair", chip)


def pair_table(pairs: Sequence[AdjacentPair]) -> Block:
    def row(step: AdjacentPair) -> tuple[Cell, ...]:
        rank = dim("no rule") if step.rank is None else step.rank
        return step.position, rule(step.pair, step.alphabet), rank

    return folded_table(("position", "pair", "rank"), pairs, row, noun="pair")


@view.register
def _character(step: CharacterBytes) -> Block:
    return byte_table([step])


@view.register
def _pair(step: AdjacentPair) -> Block:
    verdict = "has no rule in use" if step.rank is None else f"has rank {step.rank:,}"
    pair = rule(step.pair, step.alphabet)
    return say(f"The pair at position {step.position}, ", pair, f", {verdict}.")


@view.register
def _missing(step: MissingByte) -> Block:
    needs = f"{character_name(step.character)}, typed at {step.span[0]}, needs the symbol "
    lacks = ". The vocabulary lacks it, so it is dropped."
    return say(needs, code(step.symbol), lacks, warning=True)


def origin_text(token: Token) -> str:
    """Where a token's number comes from."""
    match token.origin:
        case Origin.BYTE:
            return f"byte {hex_bytes(token.data)}: place {token.id} in the alphabet"
        case Origin.FINAL_BYTE:
            return f"word-final byte: 256 + place {token.id - 256}"
        case Origin.MERGE:
            return f"{FIRST_RULE_ID} + rank {token.id - FIRST_RULE_ID}"
        case Origin.SPECIAL:
            return "a special token"
        case Origin.LISTED:
            return "listed in the vocabulary"
        case Origin.UNKNOWN:
            return "the unknown token"


def id_table(tokens: Sequence[Token]) -> Block:
    def row(token: Token) -> tuple[Cell, ...]:
        number = id_cell(token.id, token.hypothetical)
        source = origin_text(token) + (" (* a what-if id)" if token.hypothetical else "")
        span = "{}:{}".format(*token.span)
        return code(token_text(token)), code(token.piece), number, source, span

    headers = "token", "spelled", "id", "the id comes from", "typed at"
    return folded_table(headers, tokens, row, limit=80, noun="token")


def decode_table(steps: Sequence[DecodeId], *, with_bytes: bool = True) -> Block:
    columns = 3 if with_bytes else 2

    def row(step: DecodeId) -> tuple[Cell, ...]:
        return (step.id, code(step.piece), hex_bytes(step.data))[:columns]

    return folded_table(("id", "piece", "bytes")[:columns], steps, row, limit=20, noun="id")


@view.register
def _token(token: Token) -> Block:
    return id_table([token])


@view.register
def _own_ids(step: OwnIds) -> Block:
    return own_ids_warning("The tokenizer", step.ids)


def own_ids_warning(tokenizer: str, ids: Sequence[int]) -> Block:
    """What to show in place of an explanation, when a live object does not split as we do."""
    return section(
        say(
            f"{tokenizer} gives this text other ids than its vocabulary and settings do here, so "
            f"its split is not explained. Its own result has {count(len(ids), 'id')}:",
            warning=True,
        ),
        some(ids, 154, str),
    )


@view.register
def _frame(step: Frame) -> Block:
    text = range(step.text_at, step.text_at + step.kept)

    def chip(slot: int) -> Chip:
        if slot in text:
            return Chip(str(step.row[slot]), (str(slot),), 0)
        role = "start" if slot < text.start else "end"
        return Chip(str(step.row[slot]), (f"{slot} {role}",), 1)

    slots = range(max(text.start - step.before, 0), min(text.stop + step.after, len(step.row)))
    cut = say(f"Too long: {count(len(step.dropped), 'token')} cut off the end.", warning=True)
    return section(
        say(_contents(step)),
        folded_strip(slots, 154, "slot", chip, columns=11),
        cut if step.dropped else None,
        _pooling(step),
    )


def _contents(step: Frame) -> str:
    holds = f"The row of {step.slots:,} slots holds {count(step.kept, 'token')}"
    if step.before and step.after:
        holds += " between the start and end tokens"
    elif step.before:
        holds += f" after {count(step.before, 'start token')}"
    elif step.after:
        holds += f" and {count(step.after, 'end token')}"
    if step.empty:
        return f"{holds}, with {count(step.empty, 'slot')} to spare."
    if not step.padding:
        return f"{holds}."
    pad = step.row[0] if step.padding_first else step.row[-1]
    padding = f"{count(step.padding, 'slot')} of padding (id {pad})"
    if pad == 0:
        padding = f"{count(step.padding, 'zero')} of padding"
    if step.padding_first:
        return f"{holds}, with {padding} in front."
    return f"{holds}, then {padding}."


def _pooling(step: Frame) -> Block | None:
    if step.pooled_at is None:
        return None
    if step.first_end_at is not None:
        return say(
            "An added token has a higher id than the end token, so models differ on where they "
            "read the text vector. The original, and transformers with eos_token_id 2 in the text "
            f"model's config, read slot {step.pooled_at}, the first with the row's highest id. "
            f"Otherwise transformers reads slot {step.first_end_at}, the first end token.",
            warning=True,
        )
    early = step.pooled_at < step.text_at + step.kept and len(step.row) > 1
    more = " The text goes on after that slot." if early else ""
    return say(
        f"The model reads its text vector at slot {step.pooled_at}, the first with the "
        f"row's highest id.{more}",
        warning=early,
    )


@view.register
def _decode_id(step: DecodeId) -> Block:
    return decode_table([step])


@view.register
def _decode_bytes(step: DecodeBytes) -> Block:
    return say(f"Read as UTF-8, the {count(len(step.data), 'byte')} spell ", code(step.text))


@view.register
def _decoded(step: Decoded) -> Block:
    markers = dim(" (word markers give way to spacing)") if step.before != step.text else ""
    return say("Decoded: ", code(step.text), markers)
