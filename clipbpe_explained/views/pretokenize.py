"""The view of a byte that a vocabulary cannot spell."""

from ..readable import character_name
from ..stages.pretokenize import MissingByte
from . import view
from .blocks import Block, code, say


@view.register
def _missing(step: MissingByte) -> Block:
    needs = f"{character_name(step.character)}, typed at {step.span[0]}, needs the symbol "
    lacks = ". The vocabulary lacks it, so it is dropped."
    return say(needs, code(step.symbol), lacks, warning=True)
