"""What becomes of a corpus's lines, including those that training would never see."""

from collections.abc import Iterable
from typing import ClassVar

from ..records import Showable, record
from ..stages.rows import DroppedLine, Row

MAX_EXAMPLES = 8


@record
class Survey(Showable):
    """Counts of lines, and the first few of each kind with their line numbers."""

    view_module: ClassVar[str] = "rows"
    name: str
    seq_len: int
    samples: int
    blank: int
    """Samples with no token between the begin and end tokens."""
    dropped: int
    first_samples: tuple[tuple[int, Row], ...]
    first_blank: int | None
    first_dropped: tuple[tuple[int, DroppedLine], ...]
    complete: bool = True
    """False if the file has more lines than were read."""


def survey(name: str, seq_len: int, rows: Iterable[Row | DroppedLine]) -> Survey:
    """Sum up `rows`, one for each line, without keeping them all."""
    samples = blank = dropped = 0
    first_samples, first_blank, first_dropped = [], None, []
    for number, row in enumerate(rows, start=1):
        if isinstance(row, DroppedLine):
            if (dropped := dropped + 1) <= MAX_EXAMPLES:
                first_dropped.append((number, row))
            continue
        if (samples := samples + 1) <= MAX_EXAMPLES:
            first_samples.append((number, row))
        if not row.length:
            blank, first_blank = blank + 1, first_blank or number
    firsts = tuple(first_samples), first_blank, tuple(first_dropped)
    return Survey(name, seq_len, samples, blank, dropped, *firsts)
