"""Byte-level BPE as Hugging Face runs it: GPT-2, RoBERTa, SmolLM2 and their like."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Self

from ..errors import InputError
from ..limits import check_count, check_text
from ..records import Pair, Step
from ..stages.added import AddedToken, AddedTokens, Part
from ..stages.bert import lower
from ..stages.bytes import BYTE_OF, map_bytes, spell
from ..stages.clean import CleanStep, change, collapse_whitespace
from ..stages.decode import DecodeId, decode
from ..stages.ids import Origin, Token, assign_ids
from ..stages.merge import MergeStop, Stop
from ..stages.pairs import find_pairs
from ..stages.pretokenize import GPT2, MissingByte, compose, cut
from ..stages.spans import Edit, Tracked
from ..stages.split import Word, named_pattern
from .byte_pair import BytePairTokenizer
from .fast import merged
from .long_words import merge_any_length
from .one_place import merged_one_place_at_a_time, out_of_order
from .table import MergeTable

FIXES = {
    "normalize": (compose, r"\X"),
    "collapse_whitespace": (collapse_whitespace, r"\s+"),
    "lower": (lower, "."),
}
"""Each fix that cleaning may use, and the unit of text that it works on."""


class ByteLevelTokenizer(BytePairTokenizer):
    """Rules, and a `vocab` that lists every id. `bpe.load` makes one from a model's files.

    >>> ByteLevelTokenizer({"a": 7, "Ġ": 8, "Ġa": 9}, [("Ġ", "a")], name="toy").encode("a a")
    [7, 9]
    """

    def __init__(
        self,
        vocab: Mapping[str, int],
        rules: Sequence[Pair],
        *,
        name: str,
        added: Iterable[AddedToken] = (),
        fixes: Sequence[str] = (),
        patterns: Sequence[Mapping[str, str]] = (GPT2,),
        add_prefix_space: bool = False,
        suffix: str = "",
        ignore_merges: bool = False,
        framing: tuple[Sequence[int], Sequence[int]] = ((), ()),
    ) -> None:
        self.name, self.suffix, self.ignore_merges = name, suffix, ignore_merges
        self.add_prefix_space, self.patterns = add_prefix_space, [*map(named_pattern, patterns)]
        self._cleaning = _Cleaning(fixes)
        self.added = AddedTokens(added, self._cleaning)
        self._entries, self.framing = vocab, framing
        self.vocab = {**vocab, **{token.content: token.id for token in self.added.tokens}}
        self.table = MergeTable(rules)
        self.merges = self.real_merges = len(rules)
        self.ranks = self.table.ranks
        self._one_place = out_of_order(rules)

    def with_merges(self, merges: int) -> Self:
        if check_count("merges", merges) > len(self.table):
            raise InputError(f"merges={merges:,}, but {self.name} has {len(self.table):,} rules.")
        other = copy.copy(self)
        other.merges, other.ranks = merges, MergeTable(self.table.first(merges)).ranks
        return other.without(*self.banned)

    def words(self, text: str) -> Iterator[str | AddedToken]:
        """The words and added tokens of `text`, without records."""
        for part in self.added.cut(check_text(text)):
            if isinstance(part, AddedToken):
                yield part
            else:
                spaced = " " * self._lacks_space(part) + part
                yield from (word for _, word, _ in cut(spaced, self.patterns))

    def encode(self, text: str, *, add_special_tokens: bool = False) -> list[int]:
        """The ids of `text`. With `add_special_tokens`, the model's own go around them."""
        ids: list[int] = []
        for word in self.words(text):
            ids += self.word_cache[word] if isinstance(word, str) else [word.id]
        before, after = self.framing
        return [*before, *ids, *after] if add_special_tokens else ids

    def split_word(self, word: str) -> list[str]:
        if whole := self._entry(word):
            return [whole]
        merge = merged_one_place_at_a_time if self._one_place else merged
        return merge(self._known(spell(word, self.suffix)), self.ranks)

    def _entry(self, word: str) -> str | None:
        """The entry for a whole word, in a tokenizer that looks for one before it merges."""
        spelled = "".join(spell(word, "")) if self.ignore_merges else None
        return spelled if spelled in self._entries else None

    def _known(self, symbols: Iterable[str]) -> tuple[str, ...]:
        return tuple(symbol for symbol in symbols if symbol in self._entries)

    def _lacks_space(self, part: str) -> bool:
        return self.add_prefix_space and not part.startswith(" ")

    def split_steps(self, text: str) -> Iterator[Step]:
        parts = yield from self.added.steps(text, self._cleaning.steps, self._prefix_space)
        numbers = count()
        for part in parts:
            yield from [part.word(next(numbers))] if part.token else self._words(part, numbers)

    def _prefix_space(self, part: Tracked) -> Iterator[CleanStep]:
        if self._lacks_space(part.text):
            before, nowhere = part.text, (part.spans[0][0],) * 2
            part.text, part.spans = " " + before, [nowhere, *part.spans]
            yield CleanStep("add_prefix_space", before, part.text, (Edit("", " ", nowhere),))

    def _words(self, part: Part, numbers: Iterator[int]) -> Iterator[Word]:
        for start, word, branch in cut(part.text.text, self.patterns):
            spans = tuple(part.text.spans[start : start + len(word)])
            yield Word(next(numbers), word, branch, part.start + start, spans)

    def taken_whole(self, word: Word) -> bool:
        return bool(self.added.token_of(word) or self._entry(word.text))

    def word_steps(self, word: Word) -> Iterator[Step]:
        if added := self.added.token_of(word):
            yield MergeStop(word.word, (added.content,), Stop.WHOLE)
            yield added.token(word)
            return
        if self.taken_whole(word):
            yield from super().word_steps(word)
            return
        symbols = self._known(spell(word.text, self.suffix))
        if self._one_place and merged(symbols, self.ranks) != self.split_word(word.text):
            raise InputError(
                f"{self.name} lists a rule before one that makes its parts, and merges "
                f"{word.text[:40]!r} in an order that cannot be shown. `encode` gives its ids."
            )
        characters = map_bytes(word.text, word=word.word, suffix=self.suffix)
        for step, span in zip(characters, word.spans, strict=True):
            yield replace(step, symbols=self._known(step.symbols))
            lost = (symbol for symbol in step.symbols if symbol not in self._entries)
            yield from (MissingByte(word.word, step.character, symbol, span) for symbol in lost)
        yield from find_pairs(symbols, self.ranks, word=word.word)
        yield from merge_any_length(symbols, self.ranks, word=word.word)
        yield from self.tokens_of(word, self.split_word(word.text))

    def tokens_of(self, word: Word, symbols: Sequence[str]) -> Iterator[Token]:
        characters = zip(word.text, word.spans, strict=True)
        spans = [span for character, span in characters for _ in character.encode()]
        if not self.taken_whole(word):
            spelled = zip(spell(word.text, self.suffix), spans, strict=True)
            spans = [span for symbol, span in spelled if symbol in self._entries]
        for token in assign_ids(symbols, self.vocab, spans, word=word.word, suffix=self.suffix):
            yield replace(token, origin=Origin.LISTED)

    def decode_steps(self, ids: Iterable[int]) -> Iterator[Step]:
        for step in decode(ids, self._spellings, suffix=self.suffix):
            yield replace(step, piece=self.pieces[step.id]) if isinstance(step, DecodeId) else step

    @cached_property
    def _spellings(self) -> dict[int, str]:
        """Each piece in the byte alphabet. An added token, such as a tab, may not be in it."""
        return {
            id: piece if BYTE_OF.keys() >= set(piece) else "".join(spell(piece, ""))
            for id, piece in self.pieces.items()
        }


class _Cleaning:
    """Some of `FIXES`, in order."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    def __call__(self, text: str) -> str:
        for name in self.names:
            text = FIXES[name][0](text)
        return text

    def steps(self, text: Tracked) -> Iterator[CleanStep]:
        for name in self.names:
            yield from change(text, name, *FIXES[name])
