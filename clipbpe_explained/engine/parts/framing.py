"""Framing puts a text's ids between start and end tokens, in the row that the model reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from ...errors import InputError, TooLongError
from ...records import record
from ...stages.frame import Frame, check_slots


@record
class GeneralFrame(Frame):
    """A row that is not laid out as CLIP's is."""

    before: int = 1
    """How many start tokens there are."""
    after: int = 1
    """How many end tokens there are."""
    empty: int = 0
    """Spare slots that are not padded, and so are not in `row`."""
    padding_first: bool = False
    """Whether the padding comes before the start tokens."""


@dataclass(frozen=True)
class Framing:
    """The ids that go `before` and `after` a text. It also unpacks as those two.

    >>> Framing([7], [8], length=5, pad=0).frame([1]).row
    (7, 1, 8, 0, 0)
    >>> Framing([], [8], length=3).frame([1, 2, 3]).row
    (1, 2, 8)
    """

    before: Sequence[int] = ()
    after: Sequence[int] = ()
    length: int | None = None
    """The slots in the model's row. None if it has no limit that we know."""
    pad: int | None = None
    """The id that fills the spare slots. With None they stay empty."""
    pad_side: Literal["right", "left", "none"] = "right"
    pools: bool = False
    """Whether the model reads its text vector at one slot, as CLIP does."""
    cuts_start: bool = False
    """Whether a long text loses its start. No `Frame` can say that, so it has no row."""

    @property
    def room(self) -> int | None:
        """How many of a text's tokens fit in the row."""
        if self.length is None:
            return None
        return self.length - len(self.before) - len(self.after)

    def with_length(self, length: int) -> Self:
        """The same framing, in a row of another length."""
        least = max(len(self.before) + len(self.after), 1)
        return replace(self, length=check_slots(length, least=least))

    def frame(self, ids: Sequence[int], *, truncate: bool = True) -> Frame:
        """The row for `ids`."""
        room = self.room
        if room is None:
            raise InputError("The tokenizer has no fixed row of slots.")
        if len(ids) > room and not truncate:
            needed = len(self.before) + len(ids) + len(self.after)
            raise TooLongError(
                f"The text is too long for context length {self.length}: with any start and "
                f"end tokens it needs {needed:,} slots. "
                "Shorten it, or ask to truncate (truncate=True)."
            )
        kept = min(len(ids), room)
        filled = [*self.before, *ids[:kept], *self.after]
        padding = [] if self.pad is None or self.pad_side == "none" else [self.pad] * (room - kept)
        row = (*padding, *filled) if self.pad_side == "left" else (*filled, *padding)
        pooled_at = row.index(max(row)) if self.pools and row else None
        contents = row, kept, tuple(ids[kept:]), len(padding), pooled_at
        if (
            len(self.before) == len(self.after) == 1
            and self.pad is not None
            and self.pad_side == "right"
        ):
            return Frame(*contents)
        return GeneralFrame(
            *contents,
            before=len(self.before),
            after=len(self.after),
            empty=room - kept - len(padding),
            padding_first=self.pad_side == "left",
        )

    def steps(self, ids: Sequence[int], *, truncate: bool = True) -> Iterator[Frame]:
        """The row for `ids`, if there is a fixed one."""
        if self.length is not None:
            yield self.frame(ids, truncate=truncate)

    def without_padding(self, ids: Sequence[int]) -> list[int]:
        """`ids` without the padding after an end token. The same id elsewhere is text.

        >>> Framing([7], [8], pad=0).without_padding([7, 0, 1, 8, 0, 0])
        [7, 0, 1, 8]
        """
        kept: list[int] = []
        held: list[int] = []  # padding, unless more text follows
        for id in ids:
            if id == self.pad and kept and kept[-1] in self.after:
                held.append(id)
                continue
            if id not in self.before:
                kept += held
            held = []
            kept.append(id)
        return kept

    def __iter__(self) -> Iterator[Sequence[int]]:
        return iter((self.before, self.after))
