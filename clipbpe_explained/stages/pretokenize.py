"""How other byte-level tokenizers clean and split. Most keep the case, and every space."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import ClassVar

import regex

from ..records import Span, WordStep, record
from .bert_characters import TOO_NEW_FOR_NFD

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

_NEW_COMPOSITES = "\U000105d2\U000105da\U00011380-\U000113e2\U00011930\U0001611e-\U0001612f"
_OLD_ENOUGH = re.compile(f"[^{TOO_NEW_FOR_NFD}{_NEW_COMPOSITES}\U00016d63-\U00016d6a]+")


@record
class MissingByte(WordStep):
    """The vocabulary has no `symbol` for one of a character's bytes, so that byte is dropped."""

    view_module: ClassVar[str] = "pretokenize"
    stage: ClassVar[str] = "bytes"
    character: str
    symbol: str
    span: Span


def compose(text: str) -> str:
    """NFC, by the old edition of Unicode that Hugging Face's `tokenizers` uses."""
    return _OLD_ENOUGH.sub(lambda run: unicodedata.normalize("NFC", run[0]), text)


def cut(text: str, patterns: Sequence[regex.Pattern[str]]) -> Iterator[tuple[int, str, str]]:
    """Each word's start, text and branch. Each pattern cuts up what the one before it took.

    >>> from .split import named_pattern
    >>> [word for _, word, _ in cut("In 1984", [named_pattern(EACH_DIGIT), named_pattern(GPT2)])]
    ['In', ' ', '1', '9', '8', '4']
    """
    first, *rest = patterns
    for match in first.finditer(text):
        branch = match.lastgroup or ""
        for start, word, later in cut(match[0], rest) if rest else [(0, match[0], branch)]:
            decided = word == match[0] and branch != "no_digits"
            yield match.start() + start, word, branch if decided else later
