"""The splitting patterns that go with rank files, branch by branch."""

from ..engine.parts.splitting import GPT2, LLAMA3, QWEN2

_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"


def _by_case(ending: str, digits: dict[str, str]) -> dict[str, str]:
    """A capital starts a new word, so `camelCase` is two."""
    return {
        "letters": f"{_LEAD}{_UPPER}*{_LOWER}+{ending}",
        "capitals": f"{_LEAD}{_UPPER}+{_LOWER}*{ending}",
        **digits,
        "other": r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
        "newlines": LLAMA3["newlines"],
        "spaces": LLAMA3["spaces"],
    }


R50K = {
    "contraction": r"'(?:[sdmt]|ll|ve|re)",
    "letters": r" ?\p{L}++",
    "digits": r" ?\p{N}++",
    "other": r" ?[^\s\p{L}\p{N}]++",
    "spaces": r"\s++$|\s+(?!\S)|\s",
}
CL100K = {
    "contraction": r"'(?i:[sdmt]|ll|ve|re)",
    "letters": r"[^\r\n\p{L}\p{N}]?+\p{L}++",
    "short_number": r"\p{N}{1,3}+",
    "other": r" ?[^\s\p{L}\p{N}]++[\r\n]*+",
    "last_spaces": r"\s++$",
    "newlines": r"\s*[\r\n]",
    "spaces": r"\s+(?!\S)|\s",
}
O200K = _by_case(LLAMA3["contraction"] + "?", {"short_number": r"\p{N}{1,3}"})
TEKKEN = _by_case("", {"number": r"\p{N}"})
QWEN3_5 = QWEN2 | {
    "letters": _LEAD + r"[\p{L}\p{M}]+",
    "other": r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*",
}

BY_NAME = {
    "gpt2": GPT2,
    "whisper": GPT2,
    "r50k": R50K,
    "cl100k": CL100K,
    "gpt-4": CL100K,
    "o200k": O200K,
    "gpt-4o": O200K,
    "llama3": LLAMA3,
    "llama4": O200K,
    "tekken": TEKKEN,
    "qwen2": QWEN2,
    "qwen3.5": QWEN3_5,
}
BY_TEXT = {"|".join(branches.values()): branches for branches in BY_NAME.values()}
"""Other libraries' regular expressions are other dialects, so only these are taken on trust."""
