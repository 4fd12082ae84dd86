"""A tokenizer's vocabulary, read as entries that people can make sense of, and near spellings."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary

from ..engine.parts.model import Model
from ..engine.parts.spelling import Spelling
from ..errors import InputError
from ..limits import check_count
from ..loading.choosing import Choice, as_tokenizer
from ..records import record
from ..stages.ids import Origin, Token
from ..wording import counted, piece_text, quote, series
from ..writing_systems import script_pattern
from .answer import Answer, about
from .rules import makers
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
