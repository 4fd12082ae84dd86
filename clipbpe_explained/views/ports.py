"""The view of `ports`: each library's tokens and row, and what is behind each difference."""

from collections.abc import Collection
from itertools import groupby

from ..explain.ports import Port, Ports
from ..readable import piece_text
from . import view
from .blocks import Block, Chip, Strip, count, dim, fold, say, section, strong
from .prose import answer, legend, prose
from .tokens import MAX_TOKENS


def _port(port: Port, original: Port, hypothetical: Collection[int]) -> Block:
    def number(id: int) -> str:
        return f"{id}{'*' * (id in hypothetical)}"

    def chip(at: int) -> Chip:
        """A token that the original does not have at all is marked."""
        new = port.ids[at] not in known
        return Chip(piece_text(port.pieces[at]), (number(port.ids[at]), *["new"] * new), int(new))

    known = set(original.ids)
    same = port is not original and port.ids == original.ids
    strip = fold(range(len(port.ids)), MAX_TOKENS, "token", lambda at: Strip((*map(chip, at),)))
    runs = [(number(id), len([*repeats])) for id, repeats in groupby(port.row)]
    row = " ".join(f"{id}×{times}" if times > 3 else " ".join([id] * times) for id, times in runs)
    outcome = "the same ids" if same else count(len(port.ids), "token")
    return section(
        strip if port.ids and not same else None,
        say(dim("Row: "), row) if port.row else None,
        *(say(strong(f"{d.stage.capitalize()}. "), prose(d.sentence)) for d in port.differences),
        title=f"{port.name}: {outcome if port.row else 'fails'}",
    )


@view.register
def _ports(result: Ports) -> Block:
    original = result.ports[0]
    return section(
        answer(result),
        *(_port(port, original, result.hypothetical) for port in result.ports),
        legend(original.pieces, starred=bool(result.hypothetical)),
    )
