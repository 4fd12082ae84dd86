"""A tokenizer that gives tiktoken's ids."""

from collections.abc import Mapping, Sequence

from ..engine.composed import ComposedTokenizer
from ..engine.mappings import ReadOnly
from ..engine.parts.added import AddedToken, AddedTokens
from ..engine.parts.cleaning import Cleaning, Fix
from ..engine.parts.leftmost_merges import LeftmostMerges, PieceTable
from ..engine.parts.spelling import ByteSpelling
from ..engine.parts.splitting import Splitting
from ..stages.bytes import ALPHABET, utf8
from ..stages.split import named_pattern


def _spelled(data: bytes) -> str:
    return data.decode("latin-1").translate(ALPHABET)


def _whole_characters(text: str) -> str:
    """Two halves of a surrogate pair become their character, and a lone half becomes U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


SURROGATES = Fix("fix_surrogates", _whole_characters, "[\ud800-\udbff][\udc00-\udfff]")


class RankedBytes(LeftmostMerges):
    """A word that is an entry is taken whole, even if no merges could have built it."""

    whole_words_first = True

    def _symbols(self, word: str) -> Sequence[str]:
        return self._whole_piece(word)

    def _whole_piece(self, word: str) -> str:
        return _spelled(utf8(word))


class TiktokenTokenizer(ComposedTokenizer):
    """`ranks` has all 256 bytes, and longer entries. An entry's rank is also its id.

    A special token in a text becomes its id, as with tiktoken's `allowed_special="all"`.

    >>> ranks = {bytes([byte]): byte for byte in range(256)} | {b"at": 256, b" cat": 257}
    >>> TiktokenTokenizer(ranks, {"letters": " ?[a-z]+"}, name="toy").encode("cat cat")
    [99, 256, 257]
    """

    def __init__(
        self,
        ranks: Mapping[bytes, int],
        branches: Mapping[str, str],
        *,
        name: str,
        special_tokens: Mapping[str, int] = ReadOnly(),
    ) -> None:
        vocab = dict(zip(map(_spelled, ranks), ranks.values(), strict=True))
        super().__init__(
            name,
            RankedBytes(vocab, PieceTable(vocab), ByteSpelling()),
            cleaning=Cleaning([SURROGATES]),
            splitting=Splitting(named_pattern(branches)),
            added=AddedTokens(AddedToken(content, id) for content, id in special_tokens.items()),
        )
