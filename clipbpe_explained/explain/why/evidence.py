"""What can be found out about a traced text. Each part is worked out when it is first needed,
so one sentence about a long text costs little more than one word."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from ...engine.composed import ComposedTokenizer
from ...stages.merge import MergeStop
from ...traces.causes import BECAUSE, Cause
from ...traces.trace import Trace, WordEnd, WordTrace
from ...wording import quote_token
from ...writing_systems import is_latin_text
from ..rules import tokens_after_ban
from ..typed_words import TypedWord, typed_words
from .boundaries import Boundary, MergedWord, Rerun, between
from .variants import Variant, variants_of

Inside = tuple[Sequence[Boundary], Sequence[Rerun]]

_ORDER = {cause: place for place, cause in enumerate(BECAUSE)}


class Evidence:
    """The boundaries, typed words and near spellings of a text that `tokenizer` traced."""

    def __init__(self, traced: Trace, tokenizer: ComposedTokenizer) -> None:
        self.trace, self.tokenizer = traced, tokenizer
        self.text, self.cleaned, self.tokens = traced.text, traced.cleaned, traced.tokens
        self.typed_words = list(typed_words(self.text, self.tokens, self.cleaned))
        self._inside: dict[int, Inside] = {}
        self._first_like: dict[tuple[str, ...], int] = {}
        self._variants: dict[tuple[object, ...], list[Variant]] = {}
        self.first_token: dict[int, int] = {}
        for place, token in enumerate(self.tokens):
            self.first_token.setdefault(token.word, place)
        self.words = {word.index: word for word in traced.words if word.index in self.first_token}
        self._main: dict[range, Boundary] = {}

    def boundary(self, index: int) -> Boundary:
        """The boundary after the token at `index`."""
        left, right = self.tokens[index : index + 2]
        word, next_word = self.words[left.word], self.words[right.word]
        if left.word == right.word:
            inside = self.inside(word)[0][index - self.first_token[left.word]]
            return replace(inside, index=index, left=left, right=right)
        cause, sentence = between(word.word, next_word.word, self.cleaned)
        branches = word.word.branch, next_word.word.branch
        return Boundary(index, left, right, (cause,), (sentence,), branches=branches)

    def main_boundary(self, places: range) -> Boundary:
        """Of the boundaries between the tokens at `places`, the one that explains most."""
        if places not in self._main:
            self._main[places] = self._main_boundary(places)
        return self._main[places]

    def _main_boundary(self, places: range) -> Boundary:
        found = [self.boundary(index) for index in places[:-1]]
        inside = [boundary for boundary in found if not boundary.branches]
        mostly_inside = 2 * len(inside) >= len(found)
        return min(
            inside if mostly_inside else [boundary for boundary in found if boundary.branches],
            key=lambda b: (_ORDER.get(b.causes[0], len(_ORDER)), tokens_after_ban(b.race)),
        )

    def inside(self, word: WordTrace) -> Inside:
        """The boundaries in one of the pattern's words, numbered from 0, and its re-runs."""
        if word.index not in self._inside:
            key = word.text, word.word.branch, *(token.piece for token in word.tokens)
            first = self._first_like.setdefault(key, word.index)
            same = self._inside.get(first)
            self._inside[word.index] = same or _inside(word, self.tokenizer)
        return self._inside[word.index]

    def variants(self, word: TypedWord) -> list[Variant]:
        """The cheaper spellings of a word, the cheapest first."""
        tokens = self.tokens[word.first : word.first + word.tokens]
        key = word.text, *(token.id for token in tokens)
        if key not in self._variants:
            self._variants[key] = variants_of(
                word, tokens, self.text, self.tokenizer, latin_text=self.latin_text
            )
        return self._variants[key]

    def has_entry(self, data: bytes) -> bool:
        """Whether the vocabulary has an entry for just these bytes, with no marker."""
        return self.tokenizer.spelling.piece(data) in self.tokenizer.model.vocab

    @cached_property
    def in_words(self) -> set[int]:
        """The places of the tokens that belong to a typed word."""
        return {place for word in self.typed_words for place in word.places}

    @cached_property
    def latin_text(self) -> bool:
        return is_latin_text(self.text)

    @cached_property
    def costliest(self) -> list[TypedWord]:
        """Each different typed word that splits. Those with most tokens come first."""
        split: dict[str, TypedWord] = {}
        for word in self.typed_words:
            if word.tokens > 1:
                split.setdefault(word.text, word)
        return sorted(split.values(), key=lambda word: (-word.tokens, not word.text.isalpha()))


def _inside(word: WordTrace, tokenizer: ComposedTokenizer) -> Inside:
    """A word's records say how to explain it."""
    if len(word.tokens) == 1:
        return (), ()
    if word.of(MergeStop) and tokenizer.rules:
        merged = MergedWord(word, tokenizer, tokenizer.rules)
        boundaries = [*merged.boundaries()]
        winners = dict.fromkeys(b.race.winner for b in boundaries if b.race and b.race.decisive)
        return boundaries, [*map(merged.rerun, winners)]
    reasons = [reason for end in word.of(WordEnd) for reason in end.cut_reasons(word)]
    boundaries = []
    for index, (left, right) in enumerate(pairwise(word.tokens)):
        silent = f"It ends a token after {quote_token(left)}, and its records do not say why."
        said = reasons[index] if reasons else {Cause.MODEL: silent}
        boundaries.append(Boundary(index, left, right, tuple(said), tuple(said.values())))
    return boundaries, ()
