"""The simplest model, which Hugging Face calls WordLevel: a word is one token, or unknown."""

from collections.abc import Iterator, Mapping

from ...stages.bytes import utf8
from ...stages.ids import Origin, Token
from ...stages.split import Word
from .model import Model


class WholeWords(Model):
    """A word that `vocab` lacks becomes the piece `unknown`.

    >>> WholeWords({"cat": 0, "[UNK]": 1}, "[UNK]").split("cats")
    ['[UNK]']
    """

    def __init__(self, vocab: Mapping[str, int], unknown: str) -> None:
        super().__init__(vocab)
        self.unknown = unknown

    def steps(self, word: Word) -> Iterator[Token]:
        (piece,) = self.split(word.text)
        origin = Origin.LISTED
        if piece != word.text:
            origin = Origin.UNKNOWN
        yield Token(word.word, self.vocab[piece], piece, utf8(word.text), word.span, origin)

    def split(self, word: str) -> list[str]:
        if word in self.vocab:
            return [word]
        return [self.unknown_for(word)]
