"""Views of WordPiece's matching, and of its decoding."""

from collections.abc import Sequence

from ..readable import shorten
from ..stages.join import JoinStep
from ..stages.match import Matching, MatchStep, MatchStop, Outcome, Restart
from ..tokenizers.trace import Steps
from . import view
from .blocks import (
    Block,
    Cell,
    Chip,
    Run,
    Sentence,
    Strip,
    code,
    count,
    dim,
    fold,
    folded_table,
    listed,
    say,
    section,
    strong,
)
from .trace import STAGE_VIEWS, per_word

MAX_CANDIDATES = 24


def _short(text: str) -> Run:
    return code(shorten(text, 24))


def _pieces(pieces: Sequence[str], limit: int = 20) -> Sentence:
    rest = [dim(f"… ({len(pieces) - limit:,} more)")] if len(pieces) > limit else []
    return listed([*map(_short, pieces[:limit]), *rest], " ")


def narrate(step: Matching) -> Sentence:
    """One sentence on what happened, and why."""
    if isinstance(step, MatchStop):
        return _ending(step)
    assert isinstance(step, MatchStep | Restart)
    rest = _short(step.text[step.start :])
    if isinstance(step, Restart):
        return say(
            strong("Restart. "),
            "No entry continues the word, so ",
            rest,
            " is tried as a new word. BERT would give up here.",
        )
    marked = say(" with ", code(step.marker), " in front") if step.marker else ""
    if step.piece is None:
        return say("No start of ", rest, " is an entry", marked, ".")
    if step.end == len(step.text):
        return say("All of ", rest, " is an entry", marked, ".")
    longest = say("The longest start of ", rest, " that is an entry", marked)
    return say(longest, " is ", _short(step.piece), ".")


def _ending(step: MatchStop) -> Sentence:
    unknown = say(strong("Unknown: "), _short(step.text))
    match step.outcome:
        case Outcome.MATCHED if len(step.pieces) == 1:
            return say(_short(step.text), " is an entry, so it is one token.")
        case Outcome.MATCHED:
            tokens = strong(count(len(step.pieces), "token"))
            return say("The word is spelled in ", tokens, ": ", _pieces(step.pieces))
        case Outcome.SPECIAL:
            return say(_short(step.text), " is taken whole, as a special or added token.")
        case Outcome.TOO_LONG:
            size = f" has {len(step.text):,} characters, and the limit is {step.limit:,}."
            return say(unknown, size, " Nothing is tried.")
        case Outcome.NO_START if len(step.text) == 1:
            return say(unknown, " is not an entry.")
        case Outcome.NO_START:
            return say(unknown, " starts with no entry, not even ", code(step.text[0]), ".")
        case Outcome.STUCK:
            stuck = say(" is stuck at ", _short(step.text[step.at :]), ". ")
            lost = say("No choice is taken back, and ", _pieces(step.pieces), " is thrown away.")
            return say(unknown, stuck, lost)


def _rejections(step: MatchStep) -> tuple[list[str], int]:
    """The last few rejected candidates, and how many longer ones came before them."""
    rejected = step.rejected
    return rejected[-MAX_CANDIDATES:], max(len(rejected) - MAX_CANDIDATES, 0)


def _search_row(step: MatchStep | Restart) -> tuple[Cell, ...]:
    if isinstance(step, Restart):
        return step.start, say(strong("restart"), ": try the rest as a new word"), ""
    shown, longer = _rejections(step)
    first = [dim(f"({longer:,} longer) …")] if longer else []
    rejected = listed([*first, *map(_short, shown)], " ") if shown else dim("none")
    return step.start, rejected, Run(step.piece, "winner") if step.piece else dim("nothing")


def word_matches(word: Steps) -> Block:
    """A word's searches, and how they ended."""
    searches = [step for step in word.steps if isinstance(step, MatchStep | Restart)]
    headers = "at", "tried and rejected, longest first", "found"
    tries = folded_table(headers, searches, _search_row, limit=16, noun="step")
    plain = all(isinstance(s, MatchStep) and s.text in (s.piece, s.text[0]) for s in searches)
    return section(
        None if plain else tries,  # after a single look-up, the sentence says it all
        fold(word.of(MatchStop), 12, "word", lambda shown: section(*map(narrate, shown))),
    )


STAGE_VIEWS["match"] = lambda source: per_word(source, word_matches)


@view.register
def _matching(step: Matching) -> Block:
    return narrate(step)


@view.register
def _search(step: MatchStep) -> Block:
    shown, longer = _rejections(step)
    chips = [Chip(shorten(candidate, 24), ("no",), faded=True) for candidate in shown]
    if step.piece:
        chips.append(Chip(shorten(step.piece, 24), ("yes",), step.word))
    left_out = say(dim(f"{count(longer, 'longer candidate')} came first, not shown."))
    return section(narrate(step), left_out if longer else None, Strip(tuple(chips)))


@view.register
def _join(step: JoinStep) -> Block:
    find, put = (code(text.replace(" ", "␣")) for text in (step.find, step.put))
    change = say("becomes ", put) if step.put else "is deleted"
    return say("Each ", find, " ", change, ": ", code(step.after))
