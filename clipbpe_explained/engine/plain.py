"""BPE as textbooks show it: characters for symbols, no cleaning, and no end-of-word marker."""

from collections.abc import Iterable, Iterator, Sequence

from ..records import Pair, Step
from ..stages.bytes import CharacterBytes, utf8
from ..stages.helpers.spans import cover
from ..stages.ids import Origin, Token
from ..stages.split import Word, named_pattern
from .composed import ComposedTokenizer
from .parts.merges import Merges
from .parts.splitting import Splitting
from .table import MergeTable

UNKNOWN = "[UNK]"


class PlainMerges(Merges):
    """A character outside the alphabet stays in its place, joins nothing, and becomes `[UNK]`."""

    unknown_because = "the character is not in the alphabet"
    scanner = None  # it would merge a table that is out of order in another way

    def _symbols(self, word: str) -> tuple[str, ...]:
        return self.spelling.symbols(word)

    def _without_missing(self, word: Word, characters: Iterable[CharacterBytes]) -> Iterator[Step]:
        return iter(characters)

    def split(self, word: str) -> list[str]:
        return [piece if piece in self.vocab else UNKNOWN for piece in super().split(word)]

    def tokens_of(self, word: Word, pieces: Sequence[str]) -> Iterator[Token]:
        at = 0
        for piece in pieces:
            span = cover(word.spans[at : at + len(piece)])
            known = piece in self.vocab
            entry = piece if known else UNKNOWN
            origin = Origin.LISTED if known else Origin.UNKNOWN
            yield Token(word.word, self.vocab[entry], entry, utf8(piece), span, origin)
            at += len(piece)


def plain(alphabet: Iterable[str], rules: Sequence[Pair], *, name: str) -> ComposedTokenizer:
    """Ids go to the sorted `alphabet`, then to what each rule makes, and last to `[UNK]`.

    >>> plain("hug", [("u", "g")], name="toy").encode("hug mug")
    [1, 3, 4, 3]
    """
    made = [left + right for left, right in rules]
    pieces = dict.fromkeys([*sorted(set(alphabet)), *made, UNKNOWN])
    vocab = {piece: id for id, piece in enumerate(pieces)}
    at_whitespace = Splitting(named_pattern({"unspaced": r"\S+"}))
    return ComposedTokenizer(name, PlainMerges(vocab, MergeTable(rules)), splitting=at_whitespace)
