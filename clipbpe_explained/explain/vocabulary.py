"""Questions about a vocabulary: `lookup`, `search` and `similar`."""

import math
import time
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, product
from weakref import WeakKeyDictionary

import regex

from ..engine.parts.merges import Merges
from ..engine.parts.model import Model
from ..engine.parts.spelling import Spelling
from ..errors import InputError, LimitError, UnknownIdError
from ..limits import MAX_TRACE_WORD_BYTES, check_count, check_text
from ..loading.choosing import Choice, as_tokenizer
from ..records import Alphabet, record
from ..stages.bytes import any_bytes
from ..stages.decode import look_up
from ..stages.ids import Origin, Token
from ..traces.answer import Answer, about
from ..traces.trace import MergeTree
from ..wording import counted, hex_bytes, piece_text, quote, quote_rule, series
from ..writing_systems import script_pattern
from .rules import absence, makers, routes
from .tracing import trace


@dataclass(frozen=True)
class Entry:
    """One id of the vocabulary."""

    id: int
    piece: str
    text: str
    """The piece as people's text, with its marker if it has one."""
    rank: int | None
    """Of the rule in use that makes it. None for a byte or a special token."""
    hypothetical: bool
    score: float | None = None
    """In Unigram, the log of its probability."""


class TextIndex:
    """What each entry stands for, worked out once for each tokenizer so that searches are quick.
    Its lists are in step with each other, in the order of id."""

    def __init__(self, pieces: Mapping[int, str], spelling: Spelling) -> None:
        self.source, self.spelling = pieces, spelling
        self.ids = sorted(pieces)
        self.pieces = [pieces[id] for id in self.ids]
        self.letters = [spelling.data(piece).decode(errors="replace") for piece in self.pieces]
        self.by_script: dict[str, list[int]] = {}
        self._by_character: dict[str, list[int]] = {}

    def containing(self, sought: str) -> list[int]:
        """The places of the entries whose text, in lower case, has `sought` in it."""
        texts, first = self.lowered, sought[:1]
        if first not in self._by_character:
            self._by_character[first] = [at for at, text in enumerate(texts) if first in text]
        return [at for at in self._by_character[first] if sought in texts[at]]

    @cached_property
    def lowered(self) -> list[str]:
        return [letters.lower() for letters in self.letters]

    @cached_property
    def place_of(self) -> dict[str, int]:
        """Where each piece is in the lists. If it is listed twice, the later place."""
        return {piece: place for place, piece in enumerate(self.pieces)}

    @cached_property
    def whole_words(self) -> frozenset[int]:
        """The places of the entries that can be a word on their own."""
        is_whole = self.spelling.is_whole_word
        return frozenset(place for place, piece in enumerate(self.pieces) if is_whole(piece))


_INDEXES: WeakKeyDictionary[Model, TextIndex] = WeakKeyDictionary()


class Vocabulary:
    """The entries of any tokenizer, with or without merge rules."""

    def __init__(self, tokenizer: Choice) -> None:
        self.tokenizer = as_tokenizer(tokenizer)
        self.pieces, self.rules = self.tokenizer.pieces, self.tokenizer.rules
        self.spelling = self.tokenizer.spelling
        if not self.pieces:
            raise InputError(f"{self.tokenizer.name} does not list its vocabulary.")

    def entry(self, id: int) -> Entry:
        piece, rules = self.pieces[id], self.rules
        rank = next((rules.ranks[rule] for rule in makers(piece, rules)), None) if rules else None
        text = piece_text(piece, self.spelling.alphabet)
        score = self.tokenizer.model.score_of(piece)
        return Entry(id, piece, text, rank, self.tokenizer.is_hypothetical(id), score)

    @cached_property
    def index(self) -> TextIndex:
        index = _INDEXES.get(self.tokenizer.model)
        if index is None or index.source is not self.pieces:  # a dictionary can grow
            index = _INDEXES[self.tokenizer.model] = TextIndex(self.pieces, self.spelling)
        return index

    def in_script(self, script: str) -> list[int]:
        """The places in `index` of the entries that have a character of `script`."""
        pattern, index = script_pattern(script), self.index
        if pattern is None:
            raise InputError(
                f"Unicode has no script called {quote(script)}. Try Latin, Greek, Cyrillic, "
                "Arabic, Han, Hiragana or Hangul."
            )
        if script not in index.by_script:
            found = (at for at, letters in enumerate(index.letters) if pattern.search(letters))
            index.by_script[script] = list(found)
        return index.by_script[script]

    def letters(self, piece: str) -> str:
        """What a piece stands for, without its marker. A part of a character is U+FFFD."""
        return self.spelling.data(piece).decode(errors="replace")


LEAST_SCORE = 0.5


@dataclass(frozen=True)
class SimilarWord:
    """A word that was encoded, and came to the one token `id`."""

    word: str
    id: int
    score: float
    """The share of the two words' characters that line up, from 0.5 to 1."""
    hypothetical: bool


@record
class Similar(Answer):
    """The nearest one-token words, nearest first. Near in spelling need not be near in meaning."""

    view_module = "vocabulary"
    text: str
    tokens: tuple[Token, ...]
    words: tuple[SimilarWord, ...]


def similar(word: str, tokenizer: Choice = None, *, limit: int = 10) -> Similar:
    """Find up to `limit` other words that are one token each and are spelled like `word`.

    >>> [found.word for found in similar("firecracker", limit=2).words]
    ['cracker', 'crackers']
    """
    vocabulary, limit = Vocabulary(tokenizer), check_count("limit", limit, least=1)
    traced = trace(word, vocabulary.tokenizer)
    if not traced.tokens:
        raise InputError(f"{quote(word)} has no tokens. Give a word, such as firecracker.")

    cleaned, scored = traced.cleaned.strip(), []
    matcher = SequenceMatcher(None, b=cleaned, autojunk=False)
    index = vocabulary.index
    for place in index.whole_words:
        id, text = index.ids[place], index.letters[place]
        matcher.set_seq1(text.strip())
        ratios = matcher.real_quick_ratio, matcher.quick_ratio, matcher.ratio  # cheap bounds first
        if all(ratio() >= LEAST_SCORE for ratio in ratios):
            scored.append((-matcher.ratio(), id, text))
    adds_space = traced.tokens[0].data.startswith(b" ") and not word.startswith(" ")
    checked = (
        SimilarWord(text, id, round(-score, 3), vocabulary.entry(id).hypothetical)
        for score, id, spaced in sorted(scored)
        for text in [spaced.removeprefix(" ") if adds_space else spaced]
        if traced.ids != [id] and vocabulary.tokenizer.ids(text) == [id]
    )
    words = tuple(islice(checked, min(limit, len(scored))))

    unknown = all(token.origin is Origin.UNKNOWN for token in traced.tokens)
    size = "unknown" if unknown else counted(len(traced.tokens), "token")
    nearest = series([quote(found.word) for found in words[:3]])
    verdict = "No other one-token word is spelled much like it."
    if words:
        verdict = (
            f"The one-token {'words' if words[1:] else 'word'} spelled most like it: {nearest}."
        )
    summary = f"{quote(word)} is {size}. {verdict}"
    return Similar(
        **about(vocabulary.tokenizer),
        summary=summary,
        text=word,
        tokens=tuple(traced.tokens),
        words=words,
    )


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


MAX_SECONDS = 10
MAX_REPEATS = 100_000
_MATCHES = {"substring": "containing", "text": "spelling", "regex": "matching"}


@record
class Search(Answer):
    """One page of the entries that were found, in the order of their ids."""

    view_module = "vocabulary"
    query: str
    total: int
    page: int
    """From 1."""
    pages: int
    entries: tuple[Entry, ...]


def search(
    query: str = "",
    tokenizer: Choice = None,
    *,
    match: str = "substring",
    whole_words: bool = False,
    min_rank: int | None = None,
    max_rank: int | None = None,
    script: str | None = None,
    page: int = 1,
    page_size: int = 20,
) -> Search:
    """Find entries by the text that they stand for, in any case and without their markers.

    `match` is "substring", "text" (all of it) or "regex". `whole_words` keeps those that can be
    a word on their own; `min_rank` and `max_rank` those made by a rule in that range; `script`
    those with a character of, say, "Greek" or "Han".

    >>> [entry.piece for entry in search("^photos?$", match="regex", whole_words=True).entries]
    ['photo</w>', 'photos</w>']
    """
    vocabulary = Vocabulary(tokenizer)
    page, size = check_count("page", page, least=1), check_count("page_size", page_size, least=1)
    index = vocabulary.index
    found = _matching(check_text(query, MAX_TRACE_WORD_BYTES), match, index)
    filters: list[Container[int]] = []
    if whole_words:
        filters.append(index.whole_words)
    if script is not None:
        filters.append(set(vocabulary.in_script(check_text(script, 100))))
    if min_rank is not None or max_rank is not None:
        filters.append(_in_ranks(min_rank, max_rank, vocabulary))
    for allowed in filters:
        found = [place for place in found if place in allowed]

    pages = max(math.ceil(len(found) / size), 1)
    if page > pages:
        raise InputError(f"There is no page {page:,}: the last is page {pages:,}.")
    shown = found[(page - 1) * size : page * size]
    entries = tuple(vocabulary.entry(index.ids[place]) for place in shown)
    number = counted(len(found), "entry", "entries")
    sought = f" {_MATCHES[match]} {quote(query)}" if query else ""
    filtered = " within these filters" if filters else ""
    summary = f"The vocabulary has {number}{sought}{filtered}."
    return Search(
        **about(vocabulary.tokenizer),
        summary=summary,
        query=query,
        total=len(found),
        page=page,
        pages=pages,
        entries=entries,
    )


def _matching(query: str, match: str, index: TextIndex) -> list[int]:
    """The places in `index` of the entries that match, in order."""
    if match not in _MATCHES:
        raise InputError(f"match must be one of {', '.join(_MATCHES)}, not {match!r}.")
    if match == "regex":
        matches = _regex_matcher(query)
        return [place for place, letters in enumerate(index.letters) if matches(letters)]

    # A marker in the query is taken at its word: "cat</w>" finds what ends a word in "cat".
    spelling, texts = index.spelling, index.lowered
    prefix = spelling.prefix if query.startswith(spelling.prefix) else ""
    suffix = spelling.suffix if query.endswith(spelling.suffix) else ""
    sought = query.removeprefix(prefix).removesuffix(suffix).replace("␣", " ").lower()
    if spelling.piece(b" ") == "▁":
        sought = sought.replace("▁", " ")
    found = index.containing(sought)
    if prefix:
        found = [at for at in found if index.pieces[at].startswith(prefix)]
        found = [at for at in found if texts[at].startswith(sought)]
    if suffix:
        found = [at for at in found if index.pieces[at].endswith(suffix)]
        found = [at for at in found if texts[at].endswith(sought)]
    if match == "text":
        found = [at for at in found if sought in (texts[at], texts[at].lstrip(" "))]
    as_spelled = index.place_of.get(query)
    return found if as_spelled is None or as_spelled in found else sorted([*found, as_spelled])


def _regex_matcher(query: str) -> Callable[[str], bool]:
    # Compiling writes each counted repeat out in full, which could use up all memory.
    counts = regex.findall(r"\{\s*([0-9]{1,12})", query)
    if math.prod(max(int(count), 1) for count in counts) > MAX_REPEATS:
        raise LimitError(f"The regex {quote(query)} repeats too much. Use smaller {{counts}}.")
    try:
        pattern = regex.compile(query, regex.IGNORECASE)
    except (regex.error, ValueError, KeyError, RecursionError, OverflowError) as error:
        raise InputError(
            f"{quote(query)} is not a valid regex: {error}. Correct it, or search by substring."
        ) from None
    deadline = time.monotonic() + MAX_SECONDS

    def matches(letters: str) -> bool:
        try:
            if (left := deadline - time.monotonic()) > 0:
                return bool(pattern.search(letters, timeout=left))
        except (TimeoutError, MemoryError):
            pass
        raise LimitError(f"The regex {quote(query)} takes too long to run. Simplify it.")

    return matches


def _in_ranks(low: int | None, high: int | None, vocabulary: Vocabulary) -> set[int]:
    ranks = vocabulary.tokenizer.need_rules("a search by rank").ranks
    first = 0 if low is None else check_count("min_rank", low)
    last = math.inf if high is None else check_count("max_rank", high, least=first)
    made = ("".join(rule) for rule, rank in ranks.items() if first <= rank <= last)
    place_of = vocabulary.index.place_of
    return {place_of[piece] for piece in made if piece in place_of}
