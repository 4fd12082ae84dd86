"""Views of a word's bytes, and of the pairs that they make."""

from collections.abc import Sequence

from ..engine.parts.spelling import MissingByte
from ..stages.bytes import CharacterBytes
from ..stages.pairs import AdjacentPair
from ..wording import character_name, code_point, hex_bytes
from . import view
from .blocks import Block, Cell, Chip, Strip, code, dim, fold, folded_table, listed, say
from .tokens import rule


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

    return fold(steps, 120, "character", lambda shown: Strip(tuple(map(chip, shown))))


def pair_strip(pairs: Sequence[AdjacentPair]) -> Block:
    """Each pair over its rank."""

    def chip(step: AdjacentPair) -> Chip:
        rank = "no rule" if step.rank is None else str(step.rank)
        return Chip(
            rule(step.pair, step.alphabet).text, (rank,), step.word, faded=step.rank is None
        )

    return fold(pairs, 100, "pair", lambda shown: Strip(tuple(map(chip, shown))))


def pair_table(pairs: Sequence[AdjacentPair]) -> Block:
    def row(step: AdjacentPair) -> tuple[Cell, ...]:
        return (
            step.position,
            rule(step.pair, step.alphabet),
            dim("no rule") if step.rank is None else step.rank,
        )

    return folded_table(("position", "pair", "rank"), pairs, row, noun="pair")


@view.register
def _character(step: CharacterBytes) -> Block:
    return byte_table([step])


@view.register
def _pair(step: AdjacentPair) -> Block:
    verdict = "has no rule in use" if step.rank is None else f"has rank {step.rank:,}"
    return say(
        f"The pair at position {step.position}, ", rule(step.pair, step.alphabet), f", {verdict}."
    )


@view.register
def _missing(step: MissingByte) -> Block:
    needs = f"{character_name(step.character)}, typed at {step.span[0]}, needs the symbol "
    lacks = ". The vocabulary lacks it, so it is dropped."
    return say(needs, code(step.symbol), lacks, warning=True)
