"""What all byte-level BPE tokenizers share: everything from a word's bytes to its ids."""

import copy
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from ..errors import InputError
from ..records import Pair, Step
from ..stages.bytes import map_bytes, spell
from ..stages.decode import decode, decoded_text
from ..stages.ids import Token, assign_ids
from ..stages.merge import MergeStop, Stop
from ..stages.pairs import Ranks, find_pairs
from ..stages.split import Word
from .fast import WordCache, merged
from .long_words import merge_any_length
from .subset import Without
from .table import MergeTable
from .word_by_word import WordByWord


class BytePairTokenizer(WordByWord):
    """A subclass says how text becomes words; this class does the rest."""

    name: str
    table: MergeTable
    """Every rule in the file, in use or not."""
    merges: int
    """The cutoff: rules of this rank and above are not used."""
    real_merges: int
    """The cutoff of the real tokenizer, which a what-if may have moved."""
    ranks: Ranks
    """The rules in use."""
    vocab: Mapping[str, int]
    suffix: str = ""
    """The marker on a word's last symbol, if there is one."""
    banned: tuple[Pair, ...] = ()

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """The ids of `text`, with no start or end token."""

    @abstractmethod
    def with_merges(self, merges: int) -> Self:
        """This tokenizer, using the first `merges` rules of its table."""

    @abstractmethod
    def taken_whole(self, word: Word) -> bool:
        """Whether `word` is looked up as it stands, without merging."""

    def word_steps(self, word: Word) -> Iterator[Step]:
        """One word's records: bytes, pairs, merges, ids."""
        if self.taken_whole(word):
            symbols: tuple[str, ...] = ("".join(spell(word.text, "")),)
            yield MergeStop(word.word, symbols, Stop.WHOLE)
        else:
            symbols = spell(word.text, self.suffix)
            yield from map_bytes(word.text, word=word.word, suffix=self.suffix)
            yield from find_pairs(symbols, self.ranks, word=word.word)
            for step in merge_any_length(symbols, self.ranks, word=word.word):
                yield step
                if isinstance(step, MergeStop):
                    symbols = step.symbols
        yield from self.tokens_of(word, symbols)

    def tokens_of(self, word: Word, symbols: Sequence[str]) -> Iterator[Token]:
        """The tokens for a word's final symbols. The bytes of one character share its span."""
        characters = zip(word.text, word.spans, strict=True)
        spans = [span for character, span in characters for _ in character.encode()]
        for token in assign_ids(symbols, self.vocab, spans, word=word.word, suffix=self.suffix):
            yield replace(token, hypothetical=True) if self.is_hypothetical(token.id) else token

    def split_word(self, word: str) -> list[str]:
        """The pieces that merging makes of one word, which is taken as already cleaned."""
        return merged(spell(word, self.suffix), self.ranks)

    def word_ids(self, word: str) -> Sequence[int]:
        """The ids of one word, which is taken as already cleaned."""
        return [self.vocab[piece] for piece in self.split_word(word)]

    @cached_property
    def word_cache(self) -> WordCache:
        """`word_ids`, remembered. Copies and pickles start with an empty cache of their own."""
        return WordCache(self.word_ids)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "word_cache"}

    def decode(self, ids: Iterable[int]) -> str:
        """The text that `ids` stand for."""
        return decoded_text(self.decode_steps(ids))

    def decode_steps(self, ids: Iterable[int]) -> Iterator[Step]:
        """Lazily, the records of decoding."""
        return decode(ids, self.pieces, suffix=self.suffix)

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        """The piece for each id."""
        return {id: piece for piece, id in self.vocab.items()}

    def without(self, *rules: Pair) -> Self:
        """This tokenizer with `rules` banned. Every id keeps its meaning."""
        pairs = [self._known_rule(rule) for rule in rules]
        other = copy.copy(self)
        other.banned = tuple(dict.fromkeys([*self.banned, *pairs]))
        other.ranks = Without(self.ranks, pairs) if pairs else self.ranks
        return other

    def unbanned(self) -> Self:
        """This tokenizer with every ban lifted."""
        other = copy.copy(self)
        other.banned = ()
        return other.with_merges(self.merges)

    def _known_rule(self, rule: object) -> Pair:
        match rule:
            case [str(left), str(right)]:
                pair = left, right
            case _:
                raise InputError(f"A rule is a pair of symbols such as ('re', 'c'), not {rule!r}.")
        if pair not in self.ranks and self.table.rank_of(pair) is None:
            hint = f" At a word's end the second symbol ends in {self.suffix}." * bool(self.suffix)
            raise InputError(f"The table has no rule {pair!r} to ban.{hint}")
        return pair

    def is_hypothetical(self, id: int) -> bool:
        """Whether the real tokenizer lacks this id, or means something else by it."""
        return False

    @property
    def what_if(self) -> str:
        """How this differs from the real tokenizer of the same name. Empty if it does not."""
        changes = []
        if self.merges != self.real_merges:
            changes.append(f"with {self.merges:,} rules instead of {self.real_merges:,}")
        if self.banned:
            changes.append("without " + ", ".join(map(" + ".join, self.banned)))
        return ", ".join(changes)

    def __repr__(self) -> str:
        changes = f", {self.what_if}" if self.what_if else ""
        return f"<{type(self).__name__} {self.name}: {len(self.vocab):,} tokens{changes}>"
