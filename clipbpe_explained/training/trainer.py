"""`train`: learn a tokenizer from text, and keep a record of every choice."""

from collections import Counter
from dataclasses import field
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import ClassVar

from ..disk import PathLike
from ..errors import InputError
from ..files.trained import Trained, from_rules
from ..limits import check_count
from ..progress import progress_bar
from ..records import Pair, Showable, record
from ..stages.ids import END, START
from .corpus import Texts, each_text
from .counts import PairCounts
from .learn import TrainStep, learn
from .ties import Ties


class Finish(StrEnum):
    """Why training ended."""

    ENOUGH = "enough"
    """It had as many rules as were asked for."""
    TOO_RARE = "too_rare"
    """No pair occurred `min_count` times."""
    NO_PAIRS = "no_pairs"
    """Every word was one token."""


@record
class Training(Showable):
    """A training run: the corpus in figures, and one step for each rule."""

    view_module: ClassVar[str] = "training"
    like: str
    ties: Ties
    min_count: int
    words: int
    distinct_words: int
    start_tokens: int
    """The corpus's size before any merge: one token for each byte of each word."""
    stop: Finish
    steps: tuple[TrainStep, ...] = field(repr=False)

    @property
    def merges(self) -> list[Pair]:
        """The rules, in the order of their ranks."""
        return [step.pair for step in self.steps]

    @property
    def curve(self) -> list[int]:
        """The corpus's size in tokens after 0, 1, 2, ... merges."""
        return [self.start_tokens, *(step.tokens for step in self.steps)]

    @cached_property
    def tokenizer(self) -> Trained:
        """A tokenizer that uses the rules."""
        return from_rules(self.merges, like=self.like, name="Trained BPE")

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the tokenizer as a tokenizer.json."""
        self.tokenizer.save(path, overwrite=overwrite)


def train(
    texts: Texts,
    merges: int = 200,
    ties: str = "greatest",
    *,
    like: str = "clip",
    min_count: int = 2,
    encoding: str | None = None,
    progress: bool | None = None,
) -> Training:
    """Learn up to `merges` rules from `texts`: a string, a `Path`, or any number of either.

    `ties` is "greatest", "smallest_id" or "first_seen". `like="clip"` cleans, splits and marks
    words as CLIP does; `like="gpt2"` keeps case and spaces. A pair must occur `min_count` times.
    A slow run shows a progress bar in a terminal or a notebook, unless `progress` says otherwise.

    >>> train("low lower lowest", merges=3).merges
    [('l', 'o'), ('w', 'e'), ('lo', 'we')]
    """
    merges, min_count = check_count("merges", merges), check_count("min_count", min_count, least=1)
    ties, blank = Ties.named(ties), from_rules([], like=like, name="")
    with progress_bar(progress) as move:
        words: Counter[str] = Counter()
        for text in each_text(texts, encoding):
            move("Counting words", 0, 0)
            words.update(blank.plain_words(text))
        if not words:
            raise InputError("There is nothing to learn from: the texts have no words.")
        alphabet = [piece for piece in blank.vocab if piece not in (START, END)]
        counts = PairCounts(words, alphabet, suffix=blank.suffix)
        start, steps = counts.tokens, []
        for step in islice(learn(counts, ties, min_count), min(merges, start)):
            steps.append(step)
            move("Merging", len(steps), merges)
    short = Finish.TOO_RARE if counts.of else Finish.NO_PAIRS
    stop = Finish.ENOUGH if len(steps) == merges else short
    return Training(like, ties, min_count, words.total(), len(words), start, stop, (*steps,))
