"""Reading the split that someone expected, as pieces of the vocabulary."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from ..engine.composed import ComposedTokenizer
from ..errors import InputError
from ..limits import MAX_TRACE_CHARACTERS, check_text
from ..traces.expected import Impossible
from ..traces.trace import Trace, WordEnd
from ..wording import quote, quote_piece
from .rules import absence
from .why.boundaries import between


def expected_pieces(
    traced: Trace, pieces: Iterable[str], tokenizer: ComposedTokenizer
) -> list[str]:
    """`pieces`, which must spell the traced text, as entries of the vocabulary."""
    parts = _as_bytes(traced, pieces, tokenizer)
    ends = [*accumulate(map(len, parts))]
    words = [word for word in traced.words if word.tokens]
    word_ends = [*accumulate(sum(len(token.data) for token in word.tokens) for word in words)]
    cuts, final = {0, *ends}, set(word_ends)
    stage = "merging" if tokenizer.rules else "any piece is chosen"
    for end, (left, right) in zip(word_ends, pairwise(words), strict=False):
        if end not in cuts:
            sentence = between(left.word, right.word, traced.cleaned)[1]
            raise Impossible(f"A piece crosses a cut that is made before {stage}. {sentence}")

    starts, spelled, whole = dict(zip(ends, [0, *ends], strict=False)), [], {}
    for word, (start, end) in zip(words, pairwise([0, *word_ends]), strict=True):
        if not word.symbols and not word.of(WordEnd):
            if starts[end] != start:
                never = "merged" if tokenizer.rules else "split"
                raise Impossible(f"{quote(word.text)} is looked up whole, and never {never}.")
            whole[end] = word.tokens[0].piece
    # A stand-in, such as the piece for a byte, is spelled as the tokenizer spelled it.
    token_ends = [*accumulate(len(token.data) for token in traced.tokens)]
    for token, (start, end) in zip(traced.tokens, pairwise([0, *token_ends]), strict=True):
        if starts.get(end) == start:
            whole[end] = token.piece
    for part, end in zip(parts, ends, strict=True):
        suffix = tokenizer.spelling.suffix if end in final else ""
        prefix = "" if starts[end] == 0 or starts[end] in final else tokenizer.spelling.prefix
        piece = whole.get(end) or prefix + tokenizer.spelling.piece(part) + suffix
        if end not in whole and piece not in tokenizer.vocab:
            shown = quote_piece(piece, tokenizer.spelling.alphabet)
            raise Impossible(f"{shown} is not a token: {absence(piece, tokenizer)}.")
        spelled.append(piece)
    return spelled


def _as_bytes(traced: Trace, pieces: Iterable[str], tokenizer: ComposedTokenizer) -> list[bytes]:
    if isinstance(pieces, str | bytes) or not isinstance(pieces, Iterable):
        raise InputError('Give the pieces as a list of strings, such as ["fire", "cracker"].')
    suffix = tokenizer.spelling.suffix
    stems = [check_text(p, MAX_TRACE_CHARACTERS).removesuffix(suffix) for p in pieces]
    data = _data(traced)
    for parts in _meanings(stems, tokenizer) if len(stems) <= len(data) else ():
        if parts and all(parts):
            for spaced in parts, _with_spaces(parts, data):
                if b"".join(spaced) == data:
                    return spaced
    raise InputError(
        f"The pieces {quote(' + '.join(stems), 80)} do not spell {quote(traced.cleaned, 80)}. "
        "Give one or more, none of them empty, that make up the whole word in order."
    )


def _with_spaces(parts: list[bytes], data: bytes) -> list[bytes]:
    """Where a word's first piece has a space in front, people leave it out."""
    spaced, at = [], 0
    for part in parts:
        needs_space = not data.startswith(part, at) and data.startswith(b" ", at)
        spaced.append(b" " + part if needs_space else part)
        at += len(spaced[-1])
    return spaced


def _meanings(stems: list[str], tokenizer: ComposedTokenizer) -> Iterator[list[bytes]]:
    """The pieces as plain text, in the vocabulary's spelling, and as text that needs cleaning."""
    yield [stem.replace("␣", " ").encode(errors="surrogatepass") for stem in stems]
    yield [*map(tokenizer.spelling.data, stems)]
    yield [_data(Trace.run(stem, tokenizer)) for stem in stems]


def _data(traced: Trace) -> bytes:
    return b"".join(token.data for token in traced.tokens)
