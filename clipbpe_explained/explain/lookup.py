"""One entry of the vocabulary: where it comes from, what is built on it, how to produce it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from ..engine.parts.merges import Merges
from ..errors import UnknownIdError
from ..limits import MAX_TRACE_WORD_BYTES, check_text
from ..loading.choosing import Choice
from ..records import Alphabet, record
from ..stages.bytes import any_bytes
from ..stages.decode import look_up
from ..traces.trace import MergeTree
from ..wording import hex_bytes, quote, quote_rule, series
from .answer import Answer, about
from .rules import absence, makers, routes
from .vocabulary import Entry, Vocabulary


@record
class Lookup(Answer):
    """An entry, with its family."""

    view_module = "vocabulary"
    entry: Entry
    producible: bool | None
    """Whether any text produces it. None if no text was found, and no proof that none exists."""
    witness: str | None
    """A text that was encoded, and did produce it."""
    evidence: str
    """A sentence on the witness or the proof."""
    notes: tuple[str, ...] = ()
    parents: tuple[Entry, ...] = ()
    """The two entries that its rule joins."""
    tree: MergeTree | None = None
    built_on: tuple[Entry, ...] = ()
    """The entries that have it as a parent, lowest rank first."""
    twin: Entry | None = None
    """The same letters, with `</w>`, `##` or a leading space added or taken off."""
    roles: tuple[str, ...] = ()
    """Which of "start", "end", "padding" and "unknown" the id also serves as."""


def lookup(id_or_piece: int | str, tokenizer: Choice = None) -> Lookup:
    """Look an entry up by its id, by its piece, or by the text that it stands for.

    >>> found = lookup("photo</w>")
    >>> found.entry.id, found.twin.id, [parent.piece for parent in found.parents]
    (1125, 1153, ['pho', 'to</w>'])
    """
    vocabulary = Vocabulary(tokenizer)
    if isinstance(id_or_piece, str):
        id, *others = _ids_of(check_text(id_or_piece, MAX_TRACE_WORD_BYTES), vocabulary)
    elif isinstance(id_or_piece, bool):
        raise UnknownIdError(f"{id_or_piece} is not an id. Pass a whole number, or a piece.")
    else:
        others = []
        ((id, _),) = look_up([id_or_piece], vocabulary.pieces)
    entry, rules = vocabulary.entry(id), vocabulary.rules
    producible, text, evidence = _production(id, vocabulary)
    twin, roles = _twin(entry, vocabulary), vocabulary.tokenizer.roles_of(id)
    sentences = [_summary(entry, vocabulary), *_role_sentences(id, roles, vocabulary)]
    if twin:
        sentences.append(_twin_sentence(entry, twin, vocabulary))
    found = Lookup(
        **about(vocabulary.tokenizer),
        summary=" ".join(sentences),
        entry=entry,
        producible=producible,
        witness=text,
        evidence=evidence,
        notes=tuple(_also(vocabulary.entry(other), vocabulary.spelling.suffix) for other in others),
        twin=twin,
        roles=roles,
    )
    if rules is None:
        return found

    def entries(*pieces: str) -> tuple[Entry, ...]:
        return tuple(vocabulary.entry(rules.vocab[p]) for p in pieces if p in rules.vocab)

    tree = _tree(entry.piece, rules)
    children = sorted((rank, rule) for rule, rank in rules.ranks.items() if entry.piece in rule)
    return replace(
        found,
        parents=entries(*(part.piece for part in tree.parts)),
        tree=tree,
        built_on=entries(*("".join(rule) for _, rule in children)),
    )


def _twin(entry: Entry, vocabulary: Vocabulary) -> Entry | None:
    spelling, piece = vocabulary.spelling, entry.piece
    if spelling.suffix:
        marked = piece.endswith(spelling.suffix)
        twin = piece.removesuffix(spelling.suffix) if marked else piece + spelling.suffix
    else:
        marker = spelling.prefix or spelling.piece(b" ")
        twin = piece.removeprefix(marker) if piece.startswith(marker) else marker + piece
        if not spelling.data(piece).strip():
            return None
    id = vocabulary.tokenizer.model.vocab.get(twin)
    return None if id is None else vocabulary.entry(id)


def _twin_sentence(entry: Entry, twin: Entry, vocabulary: Vocabulary) -> str:
    marked = len(twin.piece) > len(entry.piece)
    if vocabulary.spelling.suffix:
        where = "At the end of a word" if marked else "Where the word goes on"
    elif vocabulary.spelling.prefix:
        where = "Inside a word" if marked else "At the start of a word"
    else:
        where = "After a space" if marked else "With no space in front"
    return f"{where}, the same text is its twin, {quote(twin.text, 80)} (id {twin.id})."


def _role_sentences(id: int, roles: tuple[str, ...], vocabulary: Vocabulary) -> Iterator[str]:
    tokenizer = vocabulary.tokenizer
    if roles:
        names = ["padding" if role == "padding" else f"the {role} token" for role in roles]
        is_text = len(vocabulary.letters(vocabulary.pieces[id])) == 1
        yield f"It {'also ' if is_text else ''}serves as {series(names)}."
    is_original = tokenizer.has_clip_rules and not tokenizer.named_ids and not tokenizer.what_if
    if is_original and "end" in roles:
        yield "transformers also uses it as the unknown token and, by default, as padding."


def _ids_of(query: str, vocabulary: Vocabulary) -> list[int]:
    """What `query` may mean: the vocabulary's own spelling, people's text, or that as a word."""
    index = vocabulary.index
    ids = dict(zip(index.pieces, index.ids, strict=True))
    suffix = vocabulary.spelling.suffix
    spelled = vocabulary.spelling.piece(any_bytes(query.replace("␣", " ")))
    spellings = [query, spelled, spelled + suffix]
    if query not in ids:
        spellings.append(query + suffix)
    if not suffix and not any(spelling in ids for spelling in spellings):
        spellings.append(vocabulary.spelling.piece(b" ") + spelled)  # most words are listed so
    if found := [ids[spelling] for spelling in dict.fromkeys(spellings) if spelling in ids]:
        return found
    reason, as_word = "", spelled.removesuffix(suffix) + suffix
    if vocabulary.rules and not vocabulary.rules.by_piece and query and len(as_word) < 80:
        reason = f" As a word, {absence(as_word, vocabulary.tokenizer)}."
    raise UnknownIdError(
        f"The vocabulary has no entry {quote(query)}.{reason} "
        "Use `search` to find entries, or `why` to see how a text splits."
    )


def _also(other: Entry, suffix: str) -> str:
    where = "at the end of a word" if suffix and other.piece.endswith(suffix) else "as plain text"
    return f"If you meant these characters {where}, that is id {other.id}, {quote(other.text)}."


def _tree(piece: str, rules: Merges) -> MergeTree:
    alphabet = rules.spelling.alphabet
    for rule in makers(piece, rules):
        parts = tuple(_tree(part, rules) for part in rule)
        return MergeTree(piece, rules.ranks[rule], parts, alphabet=alphabet)
    return MergeTree(piece, alphabet=alphabet)


def _production(id: int, vocabulary: Vocabulary) -> tuple[bool | None, str | None, str]:
    if (text := witness(id, vocabulary)) is not None:
        ids = " ".join(map(str, vocabulary.tokenizer.ids(text)))
        return True, text, f"Text can produce it: {quote(text, 200)} was encoded, and gave {ids}."
    if reason := impossibility(id, vocabulary):
        return False, None, f"No text can produce it: {reason}."
    return None, None, "No text was found that produces it, which is not proof that there is none."


def _summary(entry: Entry, vocabulary: Vocabulary) -> str:
    bpe, data = vocabulary.rules, vocabulary.spelling.data(entry.piece)
    what_if = " (in this what-if only)" if entry.hypothetical else ""
    opening = f"Id {entry.id}{what_if} is {quote(entry.text, 80)}"
    if entry.text != entry.piece and bpe:
        opening += f", which the vocabulary spells {quote(entry.piece, 80)}"
    for added in vocabulary.tokenizer.added.tokens:
        if added.id == entry.id:
            kind = "a special" if added.special else "an added"
            return f"{opening}, {kind} token, which is cut out of a text before any splitting."
    if bpe and entry.piece in bpe.specials:
        return f"{opening}, a special token, which no rule makes."
    if bpe and (rules := makers(entry.piece, bpe)):
        rule = quote_rule(rules[0], bpe.spelling.alphabet)
        return f"{opening}. The rule {rule} (rank {entry.rank:,}) makes it."
    if bpe and len(data) == 1 and bpe.spelling.alphabet is Alphabet.BYTES:
        return f"{opening}. It is the single byte {data.hex().upper()}, so no rule has to make it."
    if len(data) == 1 and entry.piece == f"<0x{hex_bytes(data)}>":
        return f"{opening}, one byte of a character that has no piece of its own."
    if entry.score is not None:
        return f"{opening}. Its score is {entry.score:.2f}, the log of its probability."
    return f"{opening}. No rule in use makes it." if bpe else f"{opening}."


# Can any text produce an id? Yes needs a text that was really encoded, and no needs a proof.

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
    texts = [*islice(_completions(vocabulary.spelling.data(piece)), MAX_COMPLETIONS), piece]
    if "unknown" in vocabulary.tokenizer.roles_of(id):
        texts.append("\U00013000")  # a hieroglyph, which few vocabularies have
    for before, after, text in product(_BEFORE, _AFTER, texts):
        if id in vocabulary.tokenizer.ids(before + text + after):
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
    tokenizer, piece, rules = vocabulary.tokenizer, vocabulary.pieces[id], vocabulary.rules
    if rules is None or any(token.id == id for token in tokenizer.added.tokens):
        return None
    if "unknown" in tokenizer.roles_of(id):  # no rule has to make it
        return None
    data, suffix = rules.spelling.data(piece), rules.spelling.suffix
    final = bool(suffix) and piece.endswith(suffix)
    if never := bytes(byte for byte in data if byte in (0xC0, 0xC1) or byte > 0xF4):
        return f"UTF-8 never uses the byte {hex_bytes(never[:1])}"
    if final and data[-1:] >= b"\xc2":
        return f"the byte {hex_bytes(data[-1:])} starts a longer character, so it never ends a word"
    if rules.vocab[piece] != id:
        return f"the same piece is listed again, and gets id {rules.vocab[piece]}"
    if proof := tokenizer.cleaning.rules_out(data):
        return proof
    if proof := tokenizer.splitting.rules_out(data, ends_word=final):
        return proof
    if not rules.is_whole(vocabulary.letters(piece)) and not routes(piece, rules, {}):
        return "no merges lead to it" if rules.by_piece else "a rule that it needs is not in use"
    return None
