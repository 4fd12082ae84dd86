"""Whether a stored trace's records fit together. Views rely on it, as they never check."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from ..records import Step, WordStep
from ..stages.bytes import ALPHABET, WORD_END, CharacterBytes
from ..stages.frame import Frame
from ..stages.ids import Token
from ..stages.match import Matching
from ..stages.merge import MergeStep
from ..stages.pretokenize import MissingByte
from ..stages.split import Word


def check_steps(steps: Sequence[Step]) -> None:
    """Raise a `ValueError` if the records contradict one another."""
    by_word = defaultdict(list)
    for step in steps:
        if isinstance(step, WordStep):
            by_word[step.word].append(step)
        elif isinstance(step, Frame) and not _fills_its_row(step):
            raise ValueError("the row's slots do not add up")
    words = [step for step in steps if isinstance(step, Word)]
    if [word.word for word in words] != [*range(len(by_word))]:
        raise ValueError("the words are not numbered in order")
    for word in words:
        if not _fits(word, by_word[word.word]):
            raise ValueError(f"the steps of word {word.word} do not follow from one another")


def _fills_its_row(frame: Frame) -> bool:
    in_range = min(frame.kept, frame.padding) >= 0 and 0 <= frame.pooled_at < len(frame.row)
    return in_range and len(frame.row) == frame.kept + 2 + frame.padding


def _is_about(text: str, step: WordStep) -> bool:
    match step:
        case Matching():
            return step.text == text
        case MissingByte():
            return len(step.character) == 1 and step.character in text
        case CharacterBytes():
            spelling = {ALPHABET[byte] for byte in step.data}
            return all(symbol.removesuffix(WORD_END) in spelling for symbol in step.symbols)
    return True


def _fits(word: Word, steps: Sequence[WordStep]) -> bool:
    characters = [step for step in steps if isinstance(step, CharacterBytes)]
    merges = [step for step in steps if isinstance(step, MergeStep)]
    tokens = [step for step in steps if isinstance(step, Token)]
    if not word.text or len(word.spans) != len(word.text):
        return False
    if not all(_is_about(word.text, step) for step in steps):
        return False
    if not characters:  # taken whole, or matched
        return not merges and all(token.data for token in tokens)
    symbols = [symbol for step in characters for symbol in step.symbols]
    spelled = [(step.character, step.data) for step in characters]
    if spelled != [(char, char.encode()) for char in word.text]:
        return False
    left = len(symbols)
    for merge in merges:
        if not all(a + 2 <= b for a, b in pairwise([-2, *merge.places, left])):
            return False
        left -= len(merge.places)
    sizes = [len(token.data) for token in tokens]
    return left == len(tokens) and all(sizes) and sum(sizes) == len(symbols)
