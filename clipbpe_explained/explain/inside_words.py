"""Boundaries inside a word that BPE merged. Every what-if here is a real re-run."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..readable import hex_bytes
from ..records import Pair
from ..stages.bytes import ALPHABET, CharacterBytes
from ..stages.ids import Token
from ..stages.merge import MergeStep
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.fast import merge_in_place
from ..tokenizers.trace import WordTrace
from .causes import Boundary, Cause
from .races import Race, broken_pairs, cuts, telling
from .rules import cutoff_clause, twin_of
from .wording import counted, quote, quote_piece, quote_rule, quote_split, series

RERUN_BYTES = 64 * 64
"""How much re-running one word gets: enough for every race in a word of 64 bytes. A longer word
has only its first few races re-run, or the time would grow with the square of its length."""


@dataclass(frozen=True)
class Rerun:
    """What the word numbered `word` becomes with one rule banned."""

    word: int
    banned: Pair
    pieces: tuple[str, ...]


class MergedWord:
    """One word's merging, with the evidence for each boundary that it left."""

    def __init__(self, word: WordTrace, tokenizer: BytePairTokenizer) -> None:
        self.word, self.tokenizer, self.tokens = word, tokenizer, word.tokens
        self.cuts = cuts([token.piece for token in self.tokens])
        self.bytes = [
            (step, before)
            for step in word.of(CharacterBytes)
            for before, byte in enumerate(step.data)
            if any(symbol[0] == ALPHABET[byte] for symbol in step.symbols)  # else it was dropped
        ]
        self._reruns: dict[Pair, tuple[tuple[str, ...], set[int]]] = {}
        self._lost: dict[int, list[tuple[MergeStep, Pair, str]]] = defaultdict(list)
        for step, cut, pair, symbol in broken_pairs(word.symbols, word.merges):
            if pair in tokenizer.ranks:
                self._lost[cut].append((step, pair, symbol))

    def boundaries(self) -> Iterator[Boundary]:
        """The word's boundaries, numbered from 0."""
        for index, cut in enumerate(self.cuts):
            yield self._boundary(index, cut, *self.tokens[index : index + 2])

    def rerun(self, banned: Pair) -> Rerun:
        """The re-run behind a race that has one."""
        return Rerun(self.word.word.word, banned, self._reruns[banned][0])

    def _boundary(self, index: int, cut: int, left: Token, right: Token) -> Boundary:
        tokenizer, pair = self.tokenizer, (left.piece, right.piece)
        rank, joined = tokenizer.table.rank_of(pair), left.piece + right.piece
        past = None if rank is None or rank < tokenizer.merges else rank - tokenizer.merges
        twin = None if joined in tokenizer.vocab else twin_of(joined, tokenizer)
        races = (self._race(cut, *lost) for lost in self._lost[cut])
        race = min(races, key=telling, default=None)

        said: dict[Cause, str] = {}
        if rank is not None and past is None:  # merging stopped short of a rule: it must be banned
            said[Cause.BANNED] = f"The rule {quote_rule(pair)} (rank {rank:,}) is banned."
        elif tokenizer.banned and cut not in self._unbanned[0]:
            said[Cause.BANNED] = self._unbanned[1]
        character, before = self.bytes[cut]
        if before:
            said[Cause.INSIDE_CHARACTER] = _inside_character(character, before)
        if race and race.decisive:
            said[Cause.LOST_RACE] = self._lost_race(race)
        if twin:
            said[Cause.WORD_END] = _word_end(twin, tokenizer.suffix)
        if rank is None:
            said[Cause.NO_RULE] = _no_rule(pair, len(tokenizer.table))
        elif past is not None:
            how_far = f"{past:,} past the cutoff" if past else "the very first past the cutoff"
            said[Cause.PAST_CUTOFF] = (
                f"The rule {quote_rule(pair)} is in the table at rank {rank:,}, which is "
                f"{how_far}: {cutoff_clause(tokenizer)}."
            )
        if race and not race.decisive:
            said[Cause.LOST_RACE] = self._lost_race(race)
        return Boundary(
            index, left, right, (*said,), (*said.values(),), None, rank, past, twin, race
        )

    def _race(self, cut: int, step: MergeStep, loser: Pair, contested: str) -> Race:
        affordable = len(self._reruns) < max(RERUN_BYTES // len(self.bytes), 4)
        if step.pair not in self._reruns and affordable:
            pieces = tuple(self.tokenizer.without(step.pair).split_word(self.word.word.text))
            self._reruns[step.pair] = pieces, set(cuts(pieces))
        tokens, decisive = None, False
        if step.pair in self._reruns:
            pieces, new_cuts = self._reruns[step.pair]
            tokens, decisive = len(pieces), len(pieces) < len(self.tokens) and cut not in new_cuts
        loser_rank = self.tokenizer.ranks[loser]
        return Race(step.pair, step.rank, loser, loser_rank, contested, tokens, decisive)

    def _lost_race(self, race: Race) -> str:
        winner, taken = quote_rule(race.winner), quote_piece(race.contested)
        if race.winner == race.loser:
            story = (
                f"The rule {winner} (rank {race.winner_rank:,}) fits here too, but it works from "
                f"left to right and had already used the {taken}"
            )
        else:
            story = (
                f"The rule {winner} (rank {race.winner_rank:,}) took the {taken} before "
                f"{quote_rule(race.loser)} (rank {race.loser_rank:,}) could use it"
            )
        if race.tokens_if_banned is None:
            return f"{story}; the word is too long to re-run without every such rule."
        if race.decisive:
            pieces = quote_split(self._reruns[race.winner][0])
            return f"{story}; ban {winner} and the word becomes {pieces}."
        if race.tokens_if_banned < len(self.tokens):
            return f"{story}, but this boundary stays even with {winner} banned."
        tokens = counted(race.tokens_if_banned, "token")
        return f"{story}, but banning {winner} saves nothing: it gives {tokens}."

    @cached_property
    def _unbanned(self) -> tuple[set[int], str]:
        """The word's cuts when the bans are lifted, and a sentence on that re-run."""
        slots = list(self.word.symbols)
        used = [pair for pair, _ in merge_in_place(slots, self.tokenizer.unbanned().ranks)]
        rules = series([quote_rule(pair) for pair in used if pair not in self.tokenizer.ranks])
        pieces = [symbol for symbol in slots if symbol]
        sentence = f"Without the ban on {rules} there is no boundary here: the word would be "
        return set(cuts(pieces)), f"{sentence}{quote_split(pieces)}."


def _inside_character(step: CharacterBytes, before: int) -> str:
    return (
        f"The character {quote(step.character)} is stored as {len(step.data)} bytes "
        f"({hex_bytes(step.data)}), and a new token starts at byte {before + 1} of them."
    )


def _no_rule(pair: Pair, rules: int) -> str:
    left, right = map(quote_piece, pair)
    return f"The whole table has {counted(rules, 'rule')}, and none joins {left} to {right}."


def _word_end(twin: str, suffix: str) -> str:
    letters = quote_piece(twin.removesuffix(suffix))
    if twin.endswith(suffix):
        where = f"only at the end of a word (with “{suffix}”), and here the word goes on"
    else:
        where = f"only for a word that goes on (without “{suffix}”), and here the word ends"
    return f"The vocabulary does have {letters}, but {where}."
