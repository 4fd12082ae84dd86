"""Words that were matched against a list, as in WordPiece, and words that the list lacks."""

from collections.abc import Iterator
from itertools import pairwise

from ..stages.ids import Origin
from ..stages.match import MatchStep, MatchStop, Outcome, Restart
from ..tokenizers.trace import Trace, WordTrace
from .causes import Boundary, Cause
from .wording import counted, quote, series


def matched_boundaries(word: WordTrace) -> Iterator[Boundary]:
    """The boundaries that longest match left in a word, numbered from 0."""
    found = [step for step in word.of(MatchStep) if step.piece is not None]
    restarts = {step.start for step in word.of(Restart)}
    for index, (step, sides) in enumerate(zip(found, pairwise(word.tokens), strict=False)):
        said = {}
        if step.end in restarts:
            said[Cause.RESTART] = (
                f"No entry continues a word with {quote(step.text[step.end :])} or its first "
                "letters, so that part is matched as if it were a new word."
            )
        piece, longer = quote(sides[0].piece), step.marker + step.text[step.start : step.end + 1]
        more = len(step.text) - step.end - 1
        others = f", nor {counted(more, 'longer candidate')}" * bool(more)
        said[Cause.LONGEST_MATCH] = (
            f"Matching takes the longest entry that fits, and here that is {piece}: "
            f"the vocabulary does not have {quote(longer)}{others}."
        )
        yield Boundary(index, *sides, (*said,), (*said.values(),))


def unknown_notes(trace: Trace) -> Iterator[str]:
    """For each word that became the unknown token, why it did."""
    for word in trace.words:
        for token in word.tokens:
            if token.origin is Origin.UNKNOWN:
                opening = f"{quote(word.word.text)} becomes the unknown token {quote(token.piece)}"
                yield f"{opening} because {_why_unknown(word)}."


def _why_unknown(word: WordTrace) -> str:
    match word.of(MatchStop):
        case [MatchStop(outcome=Outcome.TOO_LONG) as stop]:
            return f"it has {len(stop.text):,} characters, and the limit is {stop.limit:,}"
        case [MatchStop(outcome=Outcome.NO_START) as stop]:
            return f"no entry matches its start, not even {quote(stop.text[0])} alone"
        case [MatchStop() as stop]:
            found = series([*map(quote, stop.pieces)], "pieces")
            return (
                f"after {found}, no entry matches the start of {quote(stop.text[stop.at :])}. "
                "Matching never goes back, so the whole word is lost"
            )
    return "it is not in the vocabulary, and this tokenizer never splits a word"
