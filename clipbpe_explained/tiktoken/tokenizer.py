"""A tokenizer that gives tiktoken's ids."""

from collections.abc import Mapping

from ..engine.composed import ComposedTokenizer
from ..engine.mappings import ReadOnly
from ..engine.parts.added import AddedToken, AddedTokens
from ..engine.parts.cleaning import Cleaning, Fix
from ..engine.parts.leftmost_merges import PieceTable
from ..engine.parts.merges import Merges
from ..engine.parts.spelling import ByteSpelling
from ..engine.parts.splitting import Splitting
from ..stages.split import named_pattern


def _whole_characters(text: str) -> str:
    """Two halves of a surrogate pair become their character, and a lone half becomes U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


SURROGATES = Fix("fix_surrogates", _whole_characters, "[\ud800-\udbff][\udc00-\udfff]")


def from_ranks(
    ranks: Mapping[bytes, int],
    branches: Mapping[str, str],
    *,
    name: str,
    special_tokens: Mapping[str, int] = ReadOnly(),
    first_id: int = 0,
) -> ComposedTokenizer:
    """`ranks` has all 256 bytes, and longer entries. An entry's id is its rank plus `first_id`.

    A word that is an entry is taken whole, even if no merges could have built it.
    A special token in a text becomes its id, as with tiktoken's `allowed_special="all"`.

    >>> ranks = {bytes([byte]): byte for byte in range(256)} | {b"at": 256, b" cat": 257}
    >>> from_ranks(ranks, {"letters": " ?[a-z]+"}, name="toy").encode("cat cat")
    [99, 256, 257]
    """
    spelling = ByteSpelling()
    vocab = rank_of = {spelling.piece(data): rank for data, rank in ranks.items()}
    if first_id:
        vocab = {piece: first_id + rank for piece, rank in rank_of.items()}
    return ComposedTokenizer(
        name,
        Merges(vocab, PieceTable(rank_of), spelling, whole_words_first=True),
        cleaning=Cleaning([SURROGATES]),
        splitting=Splitting(named_pattern(branches)),
        added=AddedTokens(AddedToken(content, id) for content, id in special_tokens.items()),
    )
