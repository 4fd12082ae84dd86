"""Can any text produce this id? Yes needs a text that was really encoded, and no needs a proof."""

from collections.abc import Iterator
from itertools import islice, product

from ..readable import hex_bytes
from ..stages.ids import END, START
from ..tokenizers.clip import ClipTokenizer
from .rules import routes
from .vocabulary import Vocabulary

_CONTINUATIONS = range(0x80, 0xC0)
_LEADS = (
    b"\xd0",
    b"\xe4",
    b"\xe2",
    b"\xe4\xb8",
    b"\xe2\x98",
    b"\xea",
    b"\xf0\x9f",
    b"\xf0\xa0\x80",
)
_BEFORE = ("", " ", "q", "~", "ж")
_AFTER = ("", "q", "ж", "~", "ʻ", "\ue000", "z", " q")
MAX_COMPLETIONS = 400


def witness(id: int, vocabulary: Vocabulary) -> str | None:
    """A short text whose ids include `id`, if the search finds one."""
    piece = vocabulary.pieces[id]
    texts = [*islice(_completions(vocabulary.data(piece)), MAX_COMPLETIONS), piece]
    for before, after, text in product(_BEFORE, _AFTER, texts):
        if id in vocabulary.ids(before + text + after):
            return before + text + after
    return None


def _completions(data: bytes) -> Iterator[str]:
    """Texts whose bytes contain `data`, which may start or end in the middle of a character."""
    heads = [*_LEADS, *(bytes([lead]) for lead in range(0xC2, 0xF5))]
    for head in heads if data[:1] and data[0] in _CONTINUATIONS else [b""]:
        yield from _finished(head + data)


def _finished(data: bytes) -> Iterator[str]:
    try:
        yield data.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            for byte in _CONTINUATIONS:
                yield from islice(_finished(data + bytes([byte])), 2)


def impossibility(id: int, vocabulary: Vocabulary) -> str | None:
    """A reason that no text at all produces `id`, if there is one that can be proved."""
    piece, bpe = vocabulary.pieces[id], vocabulary.bpe
    if bpe is None:
        return None
    data, final = vocabulary.data(piece), bool(bpe.suffix) and piece.endswith(bpe.suffix)
    if never := bytes(byte for byte in data if byte in (0xC0, 0xC1) or byte > 0xF4):
        return f"UTF-8 never uses the byte {hex_bytes(never[:1])}"
    if final and data[-1:] >= b"\xc2":
        return f"the byte {hex_bytes(data[-1:])} starts a longer character, so it never ends a word"
    if not isinstance(bpe, ClipTokenizer):
        return None
    if bpe.vocab[piece] != id:
        return f"the same piece is listed again, and gets id {bpe.vocab[piece]}"
    if any(byte in b" \t\n\r\f" for byte in data):
        return "whitespace only ever separates words, and is never part of one"
    if any(byte < 0x20 or byte == 0x7F for byte in data):
        return "cleaning removes this control character, even when it is written as an entity"
    if data != data.lower():
        return "cleaning ends by turning every capital into lower case"
    if any(byte in b"0123456789" for byte in data) and not (final and len(data) == 1):
        return "the pattern makes each digit a word of its own, so a digit always ends its word"
    if piece not in (START, END) and not routes(piece, bpe, {}):
        return "a rule that it needs is not in use"
    return None
