"""A line of tokens becomes a training sample: what a language model reads, and what it must say.

The output is the input moved one place to the left, so each slot's answer is the next token.
"""

from collections.abc import Sequence
from typing import ClassVar

from ..records import Step, record

Entry = tuple[str, int]
"""A token and its id."""


@record
class Row(Step):
    """A sample. `tokens` is the begin token, `length` of the line's, the end token and padding."""

    view_module: ClassVar[str] = "rows"
    stage: ClassVar[str] = "rows"
    tokens: tuple[str, ...]
    length: int
    input: tuple[int, ...]
    output: tuple[int, ...]

    @property
    def repeats_special(self) -> bool:
        """Whether the line came with a begin or an end token of its own."""
        begin, *line, end = self.tokens[: self.length + 2]
        return begin in line or end in line


@record
class DroppedLine(Step):
    """A line with more than `seq_len - 2` tokens. It is left out, never cut short."""

    view_module: ClassVar[str] = "rows"
    stage: ClassVar[str] = "rows"
    tokens: tuple[str, ...]
    seq_len: int


def make_row(
    line: Sequence[Entry], seq_len: int, *, begin: Entry, end: Entry, pad: Entry
) -> Row | DroppedLine:
    """The sample for one line, if the line fits.

    >>> row = make_row([("cat", 9)], 4, begin=("<s>", 0), end=("</s>", 1), pad=("<pad>", 2))
    >>> row.input, row.output
    ((0, 9, 1, 2), (9, 1, 2, 2))
    """
    if len(line) > seq_len - 2:
        return DroppedLine(tuple(token for token, _ in line), seq_len)
    padded = [begin, *line, end]
    padded += [pad] * (seq_len + 1 - len(padded))
    tokens, ids = zip(*padded, strict=True)
    return Row(tokens, len(line), input=ids[:-1], output=ids[1:])
