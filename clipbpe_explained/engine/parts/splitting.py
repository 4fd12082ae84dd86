"""Splitting cuts cleaned text into words. No token ever crosses one of these cuts."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import regex

from ...stages.clean import CleanStep
from ...stages.helpers.spans import Edit, Tracked
from ...stages.split import Dropped, Word, named_pattern, split
from ..fast.patterns import FindAll, finder
from ..mappings import ForgetsCaches

_SPACES = r"\s+(?!\S)|\s+"  # a run of spaces leaves its last one for the next word

GPT2 = {
    "contraction": r"'s|'t|'re|'ve|'m|'ll|'d",
    "letters": r" ?\p{L}+",
    "digits": r" ?\p{N}+",
    "other": r" ?[^\s\p{L}\p{N}]+",
    "spaces": _SPACES,
}


def _after_gpt2(digits: dict[str, str]) -> dict[str, str]:
    return {
        "contraction": f"(?i:{GPT2['contraction']})",
        "letters": r"[^\r\n\p{L}\p{N}]?\p{L}+",
        **digits,
        "other": r" ?[^\s\p{L}\p{N}]+[\r\n]*",
        "newlines": r"\s*[\r\n]+",
        "spaces": _SPACES,
    }


QWEN2 = _after_gpt2({"number": r"\p{N}"})
LLAMA3 = _after_gpt2({"short_number": r"\p{N}{1,3}"})

# CLIP's pattern as Hugging Face spells it. No branch takes whitespace, so that is dropped.
PLAIN_CLIP = {
    "contraction": GPT2["contraction"],
    "letters": r"[\p{L}]+",
    "number": r"[\p{N}]",
    "other": r"[^\s\p{L}\p{N}]+",
}
CLIP = {"special_spelling": r"<\|startoftext\|>|<\|endoftext\|>", **PLAIN_CLIP}

EACH_DIGIT = {"number": r"\p{N}", "no_digits": r"\P{N}+"}
DIGIT_RUNS = {"digits": r"\p{N}+", "no_digits": r"\P{N}+"}


def cut(text: str, patterns: Sequence[regex.Pattern[str]]) -> Iterator[tuple[int, str, str]]:
    """Each word's start, text and branch. Each pattern cuts up what the one before it took.

    >>> [word for _, word, _ in cut("In 1984", [named_pattern(EACH_DIGIT), named_pattern(GPT2)])]
    ['In', ' ', '1', '9', '8', '4']
    """
    first, *rest = patterns
    for match in first.finditer(text):
        branch = match.lastgroup or ""
        for start, word, later in cut(match[0], rest) if rest else [(0, match[0], branch)]:
            decided = word == match[0] and branch != "no_digits"
            yield match.start() + start, word, branch if decided else later


class Splitting(ForgetsCaches):
    """Patterns from `named_pattern`. With `prefix_space`, a text first gets a space in front.

    >>> Splitting(named_pattern(GPT2), prefix_space=True).words("It's 4")
    [' It', "'s", ' 4']
    """

    def __init__(self, *patterns: regex.Pattern[str], prefix_space: bool = False) -> None:
        self.patterns, self.prefix_space = patterns, prefix_space

    def prepare(self, text: Tracked) -> Iterator[CleanStep]:
        """The last change to a text, made after its added tokens have been cut out."""
        if self.prefix_space and not text.text.startswith(" "):
            before, start = text.text, text.spans[0][0]
            nowhere = start, start
            text.text, text.spans = " " + before, [nowhere, *text.spans]
            yield CleanStep("add_prefix_space", before, text.text, (Edit("", " ", nowhere),))

    def steps(self, text: Tracked) -> Iterator[Word | Dropped]:
        """The words of a prepared text."""
        if len(self.patterns) == 1:
            yield from split(text.text, text.spans, self.patterns[0])
            return
        for number, (start, word, branch) in enumerate(cut(text.text, self.patterns)):
            yield Word(number, word, branch, start, tuple(text.spans[start : start + len(word)]))

    def words(self, text: str, opens_text: bool = True) -> list[str]:
        """The words of a cleaned text, without records. It may come after an added token."""
        if self.prefix_space and not text.startswith(" "):
            text = " " + text
        words = [text]
        for find_all in self._finders[text.isascii()]:
            if len(words) == 1:
                words = find_all(words[0])
            else:
                words = [part for word in words for part in find_all(word)]
        return words

    @cached_property
    def _finders(self) -> dict[bool, list[FindAll]]:
        """What stands in for each pattern, in a text that is or is not ASCII."""
        return {
            ascii_only: [finder(pattern, ascii_only=ascii_only) for pattern in self.patterns]
            for ascii_only in (False, True)
        }

    def rules_out(self, data: bytes, *, ends_word: bool) -> str | None:
        """A proof that no word has a piece with these bytes, if there is one."""
        return None


AT_WHITESPACE = Splitting(named_pattern({"unspaced": r"[^\s\x1c-\x1f]+"}))
"""Cuts where `str.split` does."""
