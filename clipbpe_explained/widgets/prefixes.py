"""A WordPiece word's story: one step for each prefix that was tried."""

from collections.abc import Iterator

from ..readable import token_text, visible
from ..stages.match import Matching, MatchStep, MatchStop, Restart
from ..tokenizers.trace import WordTrace
from ..views.blocks import Sentence, code, say
from ..views.matching import narrate

Tiles = list[tuple[str, str]]
"""Each tile's text, and its kind: a token, the winner, a rejected prefix, or the rest."""


def tries(word: WordTrace) -> Iterator[tuple[Tiles, Sentence]]:
    """What the word looks like at each try, and a sentence on it."""
    found: Tiles = []

    def tiles(piece: str, kind: str, rest: str) -> Tiles:
        return [*found, (visible(piece), kind), *([(visible(rest), "rest")] if rest else [])]

    for step in word.of(Matching):
        if isinstance(step, MatchStep):
            for prefix in step.rejected:
                rest = step.text[step.start + len(prefix) - len(step.marker) :]
                yield tiles(prefix, "rejected", rest), say(code(prefix), " is not an entry.")
            if step.piece is not None:
                yield tiles(step.piece, "winner", step.text[step.end :]), narrate(step)
                found.append((visible(step.piece), "token"))
        elif isinstance(step, MatchStop):
            yield [(visible(token_text(token)), "token") for token in word.tokens], narrate(step)
        elif isinstance(step, Restart):
            yield tiles(step.text[step.start :], "rest", ""), narrate(step)
