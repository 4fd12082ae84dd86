"""Views of ids, of the model's row, and of the way back to text."""

from collections.abc import Sequence

from ..engine.composed import OwnIds
from ..stages.decode import DecodeBytes, Decoded, DecodeId
from ..stages.frame import Frame
from ..stages.ids import FIRST_RULE_ID, Origin, Token
from ..wording import count, hex_bytes, token_text
from . import view
from .blocks import Block, Cell, Chip, Grid, code, dim, fold, folded_table, say, section
from .tokens import id_text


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
        number = id_text(token) if token.hypothetical else token.id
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
        fold(ids, 154, "id", lambda shown: say(" ".join(map(str, shown)))),
    )


@view.register
def _frame(step: Frame) -> Block:
    text = range(step.text_at, step.text_at + step.kept)

    def chip(slot: int) -> Chip:
        role = "" if slot in text else "start" if slot < text.start else "end"
        below = (f"{slot} {role}".strip(),)
        return Chip(str(step.row[slot]), below, 1 if role else 0)

    slots = range(max(text.start - step.before, 0), min(text.stop + step.after, len(step.row)))
    cut = say(f"Too long: {count(len(step.dropped), 'token')} cut off the end.", warning=True)
    return section(
        say(_contents(step)),
        fold(slots, 154, "slot", lambda shown: Grid(tuple(map(chip, shown)))),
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
    return (
        f"{holds}, with {padding} in front." if step.padding_first else f"{holds}, then {padding}."
    )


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
