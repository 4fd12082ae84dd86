"""The card that says why one boundary is there."""

from typing import Any

from ..explain.causes import Boundary
from ..readable import token_text, visible
from ..tokenizers.trace import Trace
from ..views.prose import prose
from ..views.tokens import rule
from .story import runs


def card(boundary: Boundary) -> dict[str, Any]:
    """Its two tokens, its causes, and the rule that won a race there, which can be banned."""
    sides, race = (boundary.left, boundary.right), boundary.race
    return {
        "index": boundary.index,
        "tokens": [{"text": visible(token_text(token)), "word": token.word} for token in sides],
        "causes": [
            {"name": cause.replace("_", " "), "says": runs(prose(sentence))}
            for cause, sentence in zip(boundary.causes, boundary.sentences, strict=True)
        ],
        "winner": race and {"rule": rule(race.winner).text, "pair": race.winner},
    }


def first_split(trace: Trace) -> int | None:
    """The first boundary inside a word, if there is one."""
    tokens = trace.tokens
    return next((at for at, token in enumerate(tokens[1:]) if token.word == tokens[at].word), None)


def nearest(old: Trace, index: int, new: Trace) -> int | None:
    """Where a boundary has gone, now that the same text is split by other rules."""
    was, tokens = old.tokens[index], new.tokens
    near = [at for at, token in enumerate(tokens[:-1]) if token.word == was.word]
    return min(near, key=lambda at: abs(tokens[at].span[1] - was.span[1]), default=None)
