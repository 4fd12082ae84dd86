"""BPE as a model: everything from a word's symbols to its tokens, and the what-ifs."""

import copy
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from ...errors import InputError
from ...limits import check_count
from ...records import Alphabet, Pair, Span, Step
from ...stages.bytes import CharacterBytes, utf8
from ...stages.merge import MergeStop, Stop
from ...stages.pairs import Ranks, find_pairs
from ...stages.split import Word
from ..fast import SHORT_WORD
from ..fast.queue import merged
from ..fast.scanning import PairScanner, PieceScanner
from ..long_words import merge_any_length
from ..mappings import Without
from ..table import MergeTable, RuleIndex
from .model import Model
from .spelling import MissingByte, Spelling


class Merges(Model):
    """The rules in `table`, with a `vocab` that has every piece that they make.

    >>> Merges({"a": 0, "é": 1, "aé": 2}, MergeTable([("a", "é")])).split("aéa")
    ['aé', 'a']
    """

    banned: tuple[Pair, ...] = ()
    whole_words_first = False
    """Whether a word that is in the vocabulary is taken as it stands."""
    by_piece = False
    """Whether any pair that joins into an entry is a rule, with that entry's rank."""
    one_place = False
    """Whether to look for the best rule again after each place. See `fast/queue.py`."""

    def __init__(
        self, vocab: Mapping[str, int], table: MergeTable, spelling: Spelling | None = None
    ) -> None:
        super().__init__(vocab, spelling)
        self.table = table
        """Every rule in the file, in use or not."""
        self.cutoff = len(table)
        """Rules of this rank and above are not used."""
        self.real_cutoff = len(table)
        """The cutoff of the real tokenizer, which a what-if may have moved."""

    @cached_property
    def index(self) -> RuleIndex:
        return self.table.index(self.cutoff)

    @cached_property
    def ranks(self) -> Ranks:
        """The rules in use."""
        ranks = self.index.ranks_below(self.cutoff)
        return Without(ranks, self.banned) if self.banned else ranks

    @cached_property
    def scanner(self) -> PairScanner | PieceScanner | None:
        """The quickest way to merge many short words, one place at a time, if it applies."""
        if self.what_if:  # a what-if's few words would not repay the tables
            return None
        try:
            return PairScanner(self.ranks, self.vocab)
        except KeyError:  # a rule has a piece that the vocabulary lacks
            return None

    def steps(self, word: Word) -> Iterator[Step]:
        """One word's records: bytes, pairs, merges, ids."""
        if self.taken_whole(word):
            pieces: Sequence[str] = [self._whole_piece(word.text)]
            yield from self.added_steps(word, pieces[0])
        else:
            symbols = self._symbols(word.text)
            yield from self._without_missing(word, self.spelling.map_bytes(word))
            yield from self._labelled(find_pairs(symbols, self.ranks, word=word.word))
            for step in self._labelled(merge_any_length(symbols, self.ranks, word=word.word)):
                yield step
                if isinstance(step, MergeStop):
                    pieces = step.symbols
            self._check_order(word, pieces)
        yield from self.tokens_of(word, pieces)

    def added_steps(self, word: Word, piece: str) -> Iterator[Step]:
        yield MergeStop(word.word, (piece,), Stop.WHOLE, alphabet=self.spelling.alphabet)

    def split(self, word: str) -> list[str]:
        if self.is_whole(word):
            return [self._whole_piece(word)]
        return merged(self._symbols(word), self.ranks, one_place=self.one_place)

    def ids(self, word: str) -> list[int]:
        if self.scanner is None or not 0 < len(word) <= SHORT_WORD or self.is_whole(word):
            return super().ids(word)
        try:
            return self.scanner.ids(self.spelling.symbols(word))
        except KeyError:  # the vocabulary lacks one of its symbols
            return super().ids(word)

    def taken_whole(self, word: Word) -> bool:
        """Whether `word` is looked up as it stands, without merging."""
        return self.is_whole(word.text)

    def is_whole(self, word: str) -> bool:
        listed = self.whole_words_first and self._whole_piece(word) in self.vocab
        return listed or word in self.specials

    def _whole_piece(self, word: str) -> str:
        return self.specials.get(word) or self.spelling.piece(utf8(word))

    def _labelled(self, steps: Iterator[Any]) -> Iterator[Any]:
        """The stages take symbols to be bytes. For any other spelling, each record says so."""
        alphabet = self.spelling.alphabet
        if alphabet is Alphabet.BYTES:
            return steps
        return (replace(step, alphabet=alphabet) for step in steps)

    def _check_order(self, word: Word, pieces: Sequence[str]) -> None:
        if self.one_place and list(pieces) != self.split(word.text):
            raise InputError(
                "The table lists a rule before one that makes its parts, and merges "
                f"{word.text[:40]!r} in an order that cannot be shown. `encode` gives its ids."
            )

    # A symbol that the vocabulary lacks is dropped, as in Hugging Face.

    def _symbols(self, word: str) -> Sequence[str]:
        return tuple(symbol for symbol in self.spelling.symbols(word) if symbol in self.vocab)

    def _without_missing(self, word: Word, characters: Iterable[CharacterBytes]) -> Iterator[Step]:
        for step, span in zip(characters, word.spans, strict=True):
            missing = [symbol for symbol in step.symbols if symbol not in self.vocab]
            if missing:
                step = replace(step, symbols=tuple(s for s in step.symbols if s not in missing))
            yield step
            yield from (MissingByte(word.word, step.character, symbol, span) for symbol in missing)

    def _byte_spans(self, word: Word) -> list[Span]:
        if self.taken_whole(word):
            return word.byte_spans
        symbols = self.spelling.symbols(word.text)
        kept = [symbol in self.vocab for symbol in symbols for _ in self.spelling.data(symbol)]
        return list(itertools.compress(word.byte_spans, kept))

    # What-ifs. Each is a copy that shares the table, so it costs next to nothing to make.

    def with_cutoff(self, merges: int) -> Self:
        other = copy.copy(self)
        other.cutoff = check_count("merges", merges)
        if other.cutoff > len(self.table):
            size = f"{len(self.table):,}"
            raise InputError(
                f"merges={merges:,}, but the table has {size} rules. It can use only {size}."
            )
        return other

    def moved_id(self, old: "Merges", id: int) -> int:
        """The id here of the token that has `id` in `old`, which has another cutoff."""
        return id

    def without(self, *banned: Any) -> Self:
        other = copy.copy(self)
        other.banned = tuple(dict.fromkeys([*self.banned, *map(self._known_rule, banned)]))
        return other

    def unbanned(self) -> Self:
        other = copy.copy(self)
        other.banned = ()
        return other

    def _known_rule(self, rule: object) -> Pair:
        match rule:
            case [str(left), str(right)]:
                pair = left, right
            case _:
                raise InputError(f"A rule is a pair of symbols such as ('re', 'c'), not {rule!r}.")
        if pair not in self.ranks and self.table.rank_of(pair) is None:
            suffix = self.spelling.suffix
            hint = f" At a word's end the second symbol ends in {suffix}." if suffix else ""
            raise InputError(f"The table has no rule {pair!r} to ban.{hint}")
        return pair

    @property
    def what_if(self) -> str:  # type: ignore[override]
        changes = []
        if self.cutoff != self.real_cutoff:
            changes.append(f"with {self.cutoff:,} rules instead of {self.real_cutoff:,}")
        if self.banned:
            changes.append("without " + ", ".join(map(" + ".join, self.banned)))
        return ", ".join(changes)
