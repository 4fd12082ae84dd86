"""The tokenizers that are made of SentencePiece's parts."""

import math
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Real

from ..engine.composed import ComposedTokenizer
from ..engine.fast import WordCache
from ..engine.parts.added import AddedToken
from ..engine.parts.spelling import Spelling
from ..errors import InputError
from ..limits import check_text
from ..records import Step
from ..stages.clean import Changes
from ..stages.split import Word
from .cleaning import AT_EACH_SPACE, MarkSplitting
from .rounding import RESET
from .spelling import MARK, MarkSpelling, marked
from .unigram_model import CarriedWord, Unigram


class SentencePieceTokenizer(ComposedTokenizer):
    """Unigram or BPE, with `▁` for a space. `bpe.load` makes one from a model's files."""

    splitting: MarkSplitting

    @cached_property
    def _decoded_pieces(self) -> Mapping[int, str]:
        """An added token that is looked for in cleaned text also decodes as cleaned."""
        late = (token for token in self.added.tokens if token.normalized)
        cleaned = {token.id: marked(self.added.normalize(token.content)) for token in late}
        return {**self.pieces, **cleaned} if cleaned else self.pieces


_Usual = tuple[Sequence[int], Sequence[str], float]
"""A word's ids and its path, and how large a total carried into it can never change them."""


class CarryingTokenizer(SentencePieceTokenizer):
    """Unigram as SentencePiece itself runs it, with one 32-bit total for the whole text.

    Where two splits of a word all but tie, the winner depends on the words before it.
    """

    model: Unigram
    opening = ""
    """A word that is run before each stretch between added tokens, and leaves only its total."""

    def split_steps(self, text: str) -> Iterator[Step]:
        total = self._first_total()
        for step in super().split_steps(text):
            if isinstance(step, Word) and self.added.token_of(step):
                total = self._first_total()
            elif isinstance(step, Word):
                step = CarriedWord(
                    step.word, step.text, step.branch, step.start, step.spans, carried=total[0]
                )
                self._advance(step.text, total)
            yield step

    def words_with_ids(self, text: str, changes: Changes) -> list[tuple[str, Sequence[int]]]:
        return [*self._with_ids(self.words(text, changes))]

    def _with_ids(self, words: Iterable[str | AddedToken]) -> Iterator[tuple[str, Sequence[int]]]:
        total = self._first_total()
        for word in words:
            if isinstance(word, str):
                yield word, self._advance(word, total)
            else:
                yield word.content, [word.id]
                total = self._first_total()

    def ids(self, text: str) -> list[int]:
        ids: list[int] = []
        for place, part in enumerate(self.added.cut(check_text(text), self.cleaning.apply)):
            ids += self._stretch_ids(part, place == 0) if isinstance(part, str) else [part.id]
        return ids

    def encode(self, text: str, *, add_special_tokens: bool = False) -> list[int]:
        ids = self.ids(text)
        return [*self.framing.before, *ids, *self.framing.after] if add_special_tokens else ids

    def _stretch_ids(self, cleaned: str, opens_text: bool) -> list[int]:
        # No total can pass this, so there is usually no need to keep one.
        ceiling = (len(self.opening) + len(cleaned) + 1) * self.model.largest_score
        words, usual = self.splitting.words(cleaned, opens_text), self._usual
        ids: list[int] = []
        for word in words:
            own_ids, _, up_to = usual[word]
            if up_to <= ceiling:
                return [id for _, found in self._with_ids(words) for id in found]
            ids += own_ids
        return ids

    def _first_total(self) -> "array[float]":
        total = array("f", [0.0])
        if self.opening:
            self._advance(self.opening, total)
        return total

    def _advance(self, word: str, total: "array[float]") -> Sequence[int]:
        """The ids of `word`. Its score is added to `total[0]`."""
        ids, path, up_to = self._usual[word]
        model = self.model
        if abs(total[0]) < up_to:
            for part in path:
                total[0] += model.scores.get(part, model.unknown_score)
            return ids
        lattice, total[0] = model.search(word, total[0])
        return self._ids_of([each.piece for each in lattice.path])

    @cached_property
    def _usual(self) -> Mapping[str, _Usual]:
        return WordCache(self._find_usual)  # type: ignore[arg-type, return-value]

    def _find_usual(self, word: str) -> _Usual:
        model = self.model
        path, _, gap = model.quick.best_path(word, model.scores)
        # Each of two rival totals is rounded at most once a character, by 2**-24 of its size.
        largest = min(gap * 2**22 / len(word), RESET)
        return self._ids_of(path), path, largest - len(word) * self.model.largest_score

    def _ids_of(self, path: list[str]) -> list[int]:
        return [*map(self.model.vocab.__getitem__, self.model.pieces_for(path))]


def unigram(scores: Mapping[str, float], *, name: str = "unigram") -> ComposedTokenizer:
    """A Unigram tokenizer with these pieces and log probabilities. `<unk>` has id 0.

    If a piece starts with `▁`, each word gets that mark in front, as in T5.

    >>> unigram({"▁": -2, "a": -2, "▁a": -3}).encode("a ab")
    [3, 3, 0]
    """
    if not isinstance(scores, Mapping) or not scores:
        raise InputError('Give each piece its log probability, as in {"h": -3.0, "ug": -2.5}.')
    for piece, score in scores.items():
        if not isinstance(piece, str) or piece.split() != [piece]:
            raise InputError(f"A piece is a string with no whitespace, not {piece!r:.40}.")
        if not isinstance(score, Real) or not math.isfinite(score) or score > 0:
            raise InputError(
                f"The score of {piece!r:.40} is {score!r:.40}. A score is a log probability, so "
                "it is 0 or less: use math.log(probability)."
            )
    vocab = {piece: id for id, piece in enumerate(dict.fromkeys(["<unk>", *scores]))}
    floats = {piece: float(score) for piece, score in scores.items()}
    if not any(piece.startswith(MARK) for piece in scores):
        return ComposedTokenizer(name, Unigram(vocab, floats, Spelling(), unknown="<unk>"))
    splitting = MarkSplitting(AT_EACH_SPACE, prefix_space=True, tidy=True)
    model = Unigram(vocab, floats, MarkSpelling(), unknown="<unk>")
    return SentencePieceTokenizer(name, model, splitting=splitting)
