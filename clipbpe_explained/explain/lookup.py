"""One entry of the vocabulary: where it comes from, what is built on it, how to produce it."""

from typing import ClassVar

from ..errors import UnknownIdError
from ..limits import MAX_TRACE_WORD_BYTES, check_text
from ..records import record
from ..stages.bytes import ALPHABET
from ..stages.decode import look_up
from ..stages.tree import MergeTree
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.protocol import Traceable
from .answer import Answer
from .rules import absence, makers, twin_of
from .vocabulary import Entry, Vocabulary
from .witness import impossibility, witness
from .wording import quote, quote_rule


@record
class Lookup(Answer):
    """An entry, with its family."""

    view_module: ClassVar[str] = "vocabulary"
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
    """The same letters, with `</w>` added or taken off."""


def lookup(id_or_piece: int | str, tokenizer: Traceable | None = None) -> Lookup:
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
    entry, bpe = vocabulary.entry(id), vocabulary.bpe
    head = _summary(entry, vocabulary), vocabulary.tokenizer.name, vocabulary.tokenizer.what_if
    production = _production(id, vocabulary)
    if bpe is None:
        return Lookup(*head, entry, *production)

    def entries(*pieces: str) -> tuple[Entry, ...]:
        return tuple(vocabulary.entry(bpe.vocab[p]) for p in pieces if p in bpe.vocab)

    tree, twin = _tree(entry.piece, bpe), twin_of(entry.piece, bpe)
    children = sorted((r for r in bpe.ranks if entry.piece in r), key=lambda rule: bpe.ranks[rule])
    return Lookup(
        *head,
        entry,
        *production,
        notes=tuple(_also(vocabulary.entry(other), bpe.suffix) for other in others),
        parents=entries(*(part.piece for part in tree.parts)),
        tree=tree,
        built_on=entries(*map("".join, children)),
        twin=entries(twin)[0] if twin else None,
    )


def _ids_of(query: str, vocabulary: Vocabulary) -> list[int]:
    """What `query` may mean: the vocabulary's own spelling, people's text, or that as a word."""
    ids = {piece: id for id, piece in sorted(vocabulary.pieces.items())}
    spellings, bpe = [query], vocabulary.bpe
    if bpe:
        data = query.replace("␣", " ").encode(errors="surrogatepass")
        spelled = "".join(ALPHABET[byte] for byte in data)
        spellings += [spelled, spelled + bpe.suffix, *[query + bpe.suffix] * (query not in ids)]
    if found := [ids[spelling] for spelling in dict.fromkeys(spellings) if spelling in ids]:
        return found
    reason = ""
    if bpe and query:
        as_word = spellings[1].removesuffix(bpe.suffix) + bpe.suffix
        reason = f" As a word, {absence(as_word, bpe)}." if len(as_word) < 80 else ""
    raise UnknownIdError(
        f"The vocabulary has no entry {quote(query)}.{reason} "
        "Use `search` to find entries, or `why` to see how a text splits."
    )


def _also(other: Entry, suffix: str) -> str:
    where = "at the end of a word" if suffix and other.piece.endswith(suffix) else "as plain text"
    return f"If you meant these characters {where}, that is id {other.id}, {quote(other.text)}."


def _tree(piece: str, tokenizer: BytePairTokenizer) -> MergeTree:
    for rule in makers(piece, tokenizer):
        return MergeTree(piece, tokenizer.ranks[rule], tuple(_tree(p, tokenizer) for p in rule))
    return MergeTree(piece)


def _production(id: int, vocabulary: Vocabulary) -> tuple[bool | None, str | None, str]:
    if (text := witness(id, vocabulary)) is not None:
        ids = " ".join(map(str, vocabulary.ids(text)))
        return True, text, f"Text can produce it: {quote(text, 200)} was encoded, and gave {ids}."
    if reason := impossibility(id, vocabulary):
        return False, None, f"No text can produce it: {reason}."
    return None, None, "No text was found that produces it, which is not proof that there is none."


def _summary(entry: Entry, vocabulary: Vocabulary) -> str:
    bpe, data = vocabulary.bpe, vocabulary.data(entry.piece)
    what_if = " (in this what-if only)" * entry.hypothetical
    opening = f"Id {entry.id}{what_if} is {quote(entry.text, 80)}"
    if entry.text != entry.piece and bpe:
        opening += f", which the vocabulary spells {quote(entry.piece, 80)}"
    if bpe and (rules := makers(entry.piece, bpe)):
        return f"{opening}. The rule {quote_rule(rules[0])} (rank {entry.rank:,}) makes it."
    if bpe and len(data) == 1:
        return f"{opening}. It is the single byte {data.hex().upper()}, so no rule has to make it."
    return f"{opening}. No rule in use makes it." if bpe else f"{opening}."
