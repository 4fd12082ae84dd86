"""Reading the pieces that someone expected, and refusing those that no ban could give."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from ..errors import InputError
from ..limits import MAX_TRACE_CHARACTERS, check_text
from ..stages.bytes import ALPHABET, BYTE_OF, unspell
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.trace import Trace, trace
from .between_words import between
from .rules import absence
from .wording import quote, quote_piece


class Impossible(Exception):
    """The split cannot be had. The message says why."""


def expected_pieces(
    traced: Trace, pieces: Iterable[str], tokenizer: BytePairTokenizer
) -> list[str]:
    """`pieces`, which must spell the traced text, as entries of the vocabulary."""
    parts = _as_bytes(traced, pieces, tokenizer)
    ends = [*accumulate(map(len, parts))]
    words = [word for word in traced.words if word.tokens]
    word_ends = [*accumulate(sum(len(token.data) for token in word.tokens) for word in words)]
    cuts, final = {0, *ends}, set(word_ends)
    for end, (left, right) in zip(word_ends, pairwise(words), strict=False):
        if end not in cuts:
            sentence = between(left.word, right.word, traced.cleaned)[1]
            raise Impossible(f"A piece crosses a cut that is made before merging. {sentence}")

    starts, spelled, whole = dict(zip(ends, [0, *ends], strict=False)), [], {}
    for word, (start, end) in zip(words, pairwise([0, *word_ends]), strict=True):
        if not word.symbols:
            if starts[end] != start:
                raise Impossible(f"{quote(word.word.text)} is looked up whole, and never merged.")
            whole[end] = word.tokens[0].piece
    for part, end in zip(parts, ends, strict=True):
        suffix = tokenizer.suffix * (end in final)
        piece = whole.get(end) or "".join(ALPHABET[byte] for byte in part) + suffix
        if end not in whole and piece not in tokenizer.vocab:
            raise Impossible(f"{quote_piece(piece)} is not a token: {absence(piece, tokenizer)}.")
        spelled.append(piece)
    return spelled


def _as_bytes(traced: Trace, pieces: Iterable[str], tokenizer: BytePairTokenizer) -> list[bytes]:
    if isinstance(pieces, str | bytes) or not isinstance(pieces, Iterable):
        raise InputError('Give the pieces as a list of strings, such as ["fire", "cracker"].')
    stems = [check_text(p, MAX_TRACE_CHARACTERS).removesuffix(tokenizer.suffix) for p in pieces]
    data = _data(traced)
    for parts in _readings(stems, tokenizer) if len(stems) <= len(data) else ():
        if parts and all(parts) and b"".join(parts) == data:
            return parts
    raise InputError(
        f"The pieces {quote(' + '.join(stems), 80)} do not spell {quote(traced.cleaned, 80)}. "
        "Give one or more, none of them empty, that make up the whole word in order."
    )


def _readings(stems: list[str], tokenizer: BytePairTokenizer) -> Iterator[list[bytes]]:
    """The pieces as plain text, in the vocabulary's spelling, and as text that needs cleaning."""
    yield [stem.replace("␣", " ").encode(errors="surrogatepass") for stem in stems]
    if BYTE_OF.keys() >= set("".join(stems)):
        yield [*map(unspell, stems)]
    yield [_data(trace(stem, tokenizer)) for stem in stems]


def _data(traced: Trace) -> bytes:
    return b"".join(token.data for token in traced.tokens)
