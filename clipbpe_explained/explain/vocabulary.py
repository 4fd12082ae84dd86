"""A tokenizer's vocabulary, read as entries that people can make sense of."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import InputError
from ..readable import piece_text, visible
from ..stages.bytes import BYTE_OF, unspell
from ..stages.match import CONTINUES
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import chosen, trace
from .rules import makers


@dataclass(frozen=True)
class Entry:
    """One id of the vocabulary."""

    id: int
    piece: str
    text: str
    """The piece as people's text, with its marker if it has one."""
    rank: int | None
    """Of the rule in use that makes it. None for a byte or a special token."""
    hypothetical: bool


class Vocabulary:
    """The entries of any tokenizer, with or without merge rules."""

    def __init__(self, tokenizer: Traceable | None) -> None:
        self.tokenizer = chosen(tokenizer)
        self.bpe = self.tokenizer if isinstance(self.tokenizer, BytePairTokenizer) else None
        if not hasattr(self.tokenizer, "pieces"):
            raise InputError(f"{self.tokenizer.name} does not list its vocabulary.")
        self.pieces: Mapping[int, str] = self.tokenizer.pieces
        self.suffix = self.bpe.suffix if self.bpe else ""

    def entry(self, id: int) -> Entry:
        piece, bpe = self.pieces[id], self.bpe
        if bpe is None:
            return Entry(id, piece, visible(piece), None, False)
        rank = next((bpe.ranks[rule] for rule in makers(piece, bpe)), None)
        return Entry(id, piece, piece_text(piece), rank, bpe.is_hypothetical(id))

    def data(self, piece: str) -> bytes:
        """The bytes that a piece stands for, without a marker."""
        if self.bpe is None:
            return (piece.removeprefix(CONTINUES) or piece).encode(errors="surrogatepass")
        stem = piece.removesuffix(self.suffix)
        return unspell(stem) if BYTE_OF.keys() >= set(stem) else stem.encode()

    def letters(self, piece: str) -> str:
        """Those bytes as text. A part of a character is U+FFFD."""
        return self.data(piece).decode(errors="replace")

    def is_whole_word(self, piece: str) -> bool:
        """Whether a piece is whole characters, in the form that a word on its own takes."""
        if self.bpe is None:
            return not piece.startswith(CONTINUES)
        letters = self.letters(piece)
        marked = piece.endswith(self.suffix) if self.suffix else letters.startswith(" ")
        return marked and letters.encode() == self.data(piece)

    def ids(self, text: str) -> list[int]:
        """What the tokenizer really makes of `text`."""
        return self.bpe.encode(text) if self.bpe else trace(text, self.tokenizer).ids
