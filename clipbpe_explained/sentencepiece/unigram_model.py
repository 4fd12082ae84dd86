"""Unigram as a model: a word's lattice, its tokens, the quick route and the what-if."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from ..engine.parts.model import Model
from ..engine.parts.spelling import Spelling
from ..errors import InputError
from ..records import Step, record
from ..stages.bytes import utf8
from ..stages.helpers.spans import cover
from ..stages.ids import Origin, Token
from ..stages.split import Word
from ..wording import quote
from .lattice import UNKNOWN_PENALTY, Candidate, Lattice, best_arrivals, find_candidates
from .quick import QuickSearch
from .rounding import as_tokenizers_reads, single, single_arrivals
from .spelling import MarkSpelling, byte_pieces, marked, unmarked

CLOSE = 1e-11
"""Totals that differ by less than this share of their size may swap places when rounded."""


@record
class CarriedWord(Word):
    """A word, and the total score of the text before it, from which SentencePiece adds on."""

    carried: float = 0.0


class Unigram(Model):
    """`scores` has the log probability of each piece that a text may be split into.

    `unknown` is the piece for a run of characters that have none. `lowest` is the worst score
    that counts in scoring those. For `in_32_bits` and `from_json`, see `rounding.py`.
    """

    scores_pieces = True
    banned: tuple[str, ...] = ()

    def __init__(
        self,
        vocab: Mapping[str, int],
        scores: Mapping[str, float],
        spelling: Spelling,
        *,
        unknown: str | None,
        lowest: float | None = None,
        in_32_bits: bool = False,
        from_json: bool = False,
    ) -> None:
        super().__init__(vocab, spelling)
        self.real_scores = self.scores = scores
        self.unknown, self.in_32_bits, self.from_json = unknown, in_32_bits, from_json
        self.longest = max(map(len, scores), default=1)
        self.byte_fallback = isinstance(spelling, MarkSpelling) and spelling.byte_fallback
        lowest = min(scores.values(), default=0.0) if lowest is None else lowest
        penalised = (as_tokenizers_reads(lowest) if from_json else lowest) - UNKNOWN_PENALTY
        self.unknown_score = single(penalised) if in_32_bits else penalised
        self.quick = QuickSearch(scores, self.unknown_score)
        self.largest_score = max(abs(self.unknown_score), max(scores.values(), default=0.0))
        """The most that one character can move a total, up or down."""

    def steps(self, word: Word) -> Iterator[Step]:
        """One word's records: its lattice, and its tokens."""
        carried = word.carried if isinstance(word, CarriedWord) else 0.0
        lattice, _ = self.search(word.text, carried, word=word.word)
        if self.banned:
            real, _ = self.unbanned().search(word.text, carried)
            lattice = replace(lattice, unbanned=tuple(each.piece for each in real.path))
        yield lattice
        yield from self.tokens_for(word, [each.piece for each in lattice.path])

    def search(self, text: str, carried: float = 0.0, *, word: int = 0) -> tuple[Lattice, float]:
        """The lattice of one word, and the total to carry into the next."""
        utf8(text)
        text = marked(text)
        found = tuple(find_candidates(text, self.scores, self.unknown_score, self.longest))
        if self.from_json:
            found = tuple(map(_reread, found))
        if self.in_32_bits:
            winners, carried = single_arrivals(found, carried)
        else:
            winners = best_arrivals(found)
        return Lattice(word, text, found, tuple(winners)), carried

    def tokens_for(self, word: Word, path: Sequence[str]) -> Iterator[Token]:
        """The tokens for `path`, which spells `word` in pieces and unknown characters."""
        spans, at, done = word.byte_spans, 0, 0
        for part, known in self._fused(path):
            data = utf8(word.text[at : at + len(part)])
            at += len(part)
            pieces = [part] if known else self._stand_ins(part)
            in_bytes = self.byte_fallback and not known
            origin = Origin.LISTED if known or in_bytes else Origin.UNKNOWN
            for place, piece in enumerate(pieces):
                own = data[place : place + 1] if in_bytes else data
                span = cover(spans[done : done + len(own)])
                yield Token(word.word, self.vocab[piece], piece, own, span, origin)
                done += len(own)

    def pieces_for(self, path: list[str]) -> list[str]:
        """`tokens_for`, without records."""
        for part in path:
            if part not in self.scores or part == self.unknown:
                break
        else:
            return path
        pieces = []
        for part, known in self._fused(path):
            pieces += [part] if known else self._stand_ins(part)
        return pieces

    def _fused(self, path: Iterable[str]) -> Iterator[tuple[str, bool]]:
        """Each part, and whether it is a piece. Neighbouring unknowns become one part."""
        waiting: list[str] = []
        for part in (*path, ""):
            if part and (part not in self.scores or part == self.unknown):
                waiting.append(part)
                continue
            if waiting:
                run = "".join(waiting)
                yield run, run in self.scores
                waiting = []
            if part:
                yield part, True

    def _stand_ins(self, text: str) -> list[str]:
        if self.byte_fallback:
            return byte_pieces(text)
        if self.unknown is None:
            raise InputError(
                f"The vocabulary has no piece for {quote(text)}, and no unknown token."
            )
        return [self.unknown]

    # The quick route.

    def split(self, word: str) -> list[str]:
        if not word:
            return []
        path, score, gap = self.quick.best_path(word, self.scores)
        if self.in_32_bits or gap <= CLOSE * len(word) * (1 + abs(score)):
            path = [each.piece for each in self.search(word)[0].path]
        return self.pieces_for(path)

    # What `why` asks.

    def verdict(self, steps: Sequence[Step]) -> str | None:
        return next((step.verdict() for step in steps if isinstance(step, Lattice)), None)

    def score_of(self, piece: str) -> float | None:
        return self.scores.get(piece)

    def score(self, tokens: Sequence[Token]) -> float:
        scores = []
        for token in tokens:
            if token.piece in self.scores and token.data == utf8(unmarked(token.piece)):
                scores.append(self.scores[token.piece])
            else:  # a stand-in: each character counts once, at its first byte
                scores += [self.unknown_score for byte in token.data if not 0x80 <= byte < 0xC0]
        return math.fsum(scores)

    # The what-if.

    def without(self, *banned: Any) -> Self:
        other = copy.copy(self)
        other.banned = tuple(dict.fromkeys([*self.banned, *map(self._known_piece, banned)]))
        other.scores = scores = dict(self.real_scores)
        for piece in other.banned:
            del scores[piece]
        return other

    def unbanned(self) -> Self:
        other = copy.copy(self)
        other.banned, other.scores = (), self.real_scores
        return other

    def _known_piece(self, piece: object) -> str:
        if not isinstance(piece, str):
            raise InputError(
                f"Unigram has no merge rules. Ban a piece, such as '▁fire', not {piece!r:.60}."
            )
        for spelled in piece, marked(piece.replace("␣", " ")):
            if spelled in self.real_scores:
                return spelled
        at_start = marked(" " + piece)
        hint = f" It does have {at_start!r}." if at_start in self.real_scores else ""
        raise InputError(f"The vocabulary has no piece {piece!r:.60} to ban.{hint}")

    @property
    def what_if(self) -> str:  # type: ignore[override]
        return "without " + ", ".join(self.banned) if self.banned else ""


def _reread(candidate: Candidate) -> Candidate:
    if not candidate.known:
        return candidate
    score = as_tokenizers_reads(candidate.score)
    return Candidate(candidate.start, candidate.end, candidate.piece, score)
