"""Where four systems put their special tokens, and how they number the rest."""

from dataclasses import field
from typing import ClassVar

from ..dictionary import Dictionary
from ..records import Showable, record
from ..stages.frame import END_ID, PAD_ID, START_ID
from ..stages.ids import END, FIRST_RULE_ID, START
from ..wordpiece import Vocab

Entry = tuple[int, str]
"""An id and its piece."""


@record
class Layout:
    """One system's ids. A `str` in place of an entry says why there is no fixed one."""

    name: str
    start: Entry
    end: Entry
    padding: Entry
    unknown: Entry | str
    first_row: int
    """The id that the first entry of its file gets."""
    order: str
    size: str


@record
class Layouts(Showable):
    view_module: ClassVar[str] = "compare"
    layouts: tuple[Layout, ...] = field(repr=False)


def id_layouts() -> Layouts:
    """The id layouts of CLIP, the WordPiece pipeline, BERT and fairseq, side by side.

    >>> [layout.padding for layout in id_layouts().layouts]
    [(0, '!'), (2, '<pad>'), (0, '[PAD]'), (1, '<pad>')]
    """
    vocab, dictionary = Vocab.from_words("<unk>"), Dictionary()
    clip = Layout(
        "CLIP",
        (START_ID, START),
        (END_ID, END),
        (PAD_ID, "!"),
        "none needed",
        FIRST_RULE_ID,
        "bytes, word-final bytes, rules, specials",
        f"{END_ID + 1:,}",
    )
    pipeline = Layout(
        "WordPiece pipeline",
        (vocab["<s>"], "<s>"),
        (vocab["</s>"], "</s>"),
        (vocab["<pad>"], "<pad>"),
        "where the file has <unk>",
        vocab["<unk>"],
        "3 specials, then the file's order",
        "rounded up to a multiple of 8",
    )
    bert = Layout(
        "BERT",
        (101, "[CLS]"),
        (102, "[SEP]"),
        (0, "[PAD]"),
        (100, "[UNK]"),
        0,
        "the file's order, specials and all",
        "the file's lines",
    )
    start, end, padding, unknown = (
        (dictionary.index(symbol), symbol) for symbol in ("<s>", "</s>", "<pad>", "<unk>")
    )
    fairseq = Layout(
        "fairseq",
        start,
        end,
        padding,
        unknown,
        len(dictionary),
        "4 specials, then the file's order",
        "filled up to a multiple of 8",
    )
    return Layouts((clip, pipeline, bert, fairseq))
