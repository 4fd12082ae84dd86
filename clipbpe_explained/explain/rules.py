"""Questions about a tokenizer's merge rules that several explanations ask."""

from itertools import islice, product

from ..errors import InputError
from ..records import Pair
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import chosen
from .wording import counted, quote_piece

MAX_ROUTES = 200
"""Where several rules make the same piece (never in CLIP), this many choices are followed."""

Route = frozenset[Pair]
"""Rules that are enough to build a piece from its bytes."""


def with_rules(tokenizer: Traceable | None, asker: str) -> BytePairTokenizer:
    """What a `tokenizer=` argument stands for, in a function that is about merge rules."""
    tokenizer = chosen(tokenizer)
    if not isinstance(tokenizer, BytePairTokenizer):
        raise InputError(
            f"{tokenizer.name} has no merge rules, so {asker} does not apply. "
            "Give it a BPE tokenizer, or use `why`."
        )
    return tokenizer


def halves(piece: str, suffix: str) -> list[Pair]:
    """Every pair that a rule making `piece` could join.

    >>> halves("cat</w>", "</w>")
    [('c', 'at</w>'), ('ca', 't</w>')]
    """
    return [(piece[:at], piece[at:]) for at in range(1, len(piece.removesuffix(suffix)))]


def makers(piece: str, tokenizer: BytePairTokenizer) -> list[Pair]:
    """The rules in use that make `piece`, lowest rank first. CLIP never has more than one."""
    rules = [pair for pair in halves(piece, tokenizer.suffix) if pair in tokenizer.ranks]
    return sorted(rules, key=lambda pair: tokenizer.ranks[pair])


def routes(piece: str, tokenizer: BytePairTokenizer, known: dict[str, list[Route]]) -> list[Route]:
    """The ways in which the rules in use can build `piece`. Answers are kept in `known`."""
    if len(piece.removesuffix(tokenizer.suffix)) == 1:
        return [frozenset()]
    if piece not in known:
        found = (
            left | right | {rule}
            for rule in makers(piece, tokenizer)
            for left, right in product(*(routes(part, tokenizer, known) for part in rule))
        )
        known[piece] = [*islice(found, MAX_ROUTES)]
    return known[piece]


def absence(piece: str, tokenizer: BytePairTokenizer) -> str:
    """Why the vocabulary lacks `piece`, to follow a colon."""
    ranks = map(tokenizer.table.rank_of, halves(piece, tokenizer.suffix))
    rank = min((rank for rank in ranks if rank is not None), default=None)
    if rank is None:
        reason = "no rule in the table makes it"
    else:
        reason = f"the rule that makes it has rank {rank:,}, and {cutoff_clause(tokenizer)}"
    if twin := twin_of(piece, tokenizer):
        place = "at the end of a word" if twin.endswith(tokenizer.suffix) else "if the word goes on"
        reason += f". Those letters are a token only {place}, as {quote_piece(twin)}"
    return reason


def twin_of(piece: str, tokenizer: BytePairTokenizer) -> str | None:
    """The vocabulary's entry for the same letters, with the word-end marker added or taken off."""
    suffix = tokenizer.suffix
    twin = piece.removesuffix(suffix) if piece.endswith(suffix) else piece + suffix
    return twin if suffix and twin in tokenizer.vocab else None


def called(tokenizer: Traceable) -> str:
    """What to call a tokenizer in a sentence. A what-if never goes by the real one's name."""
    return "this what-if" if tokenizer.what_if else tokenizer.name


def cutoff_clause(tokenizer: BytePairTokenizer) -> str:
    rules = counted(tokenizer.merges, "rule")
    return f"{called(tokenizer)} uses {'only the first ' * (tokenizer.merges > 1)}{rules}"
