"""The quick route through a pattern.

Python's own `re` is several times as quick as `regex`, but knows no Unicode classes. For a text
that is all ASCII, each class can be written out as the few characters that it takes.
"""

import re
from typing import Any

import regex

_CLASS = r"\[\^?(?:\\.|[^\[\]\\&])+\]|\\[pP]\{[\w=]+\}|\\[sSwWdD]"
_REPEAT = r"(?<!\))(?:[+*]|\{\d+(?:,\d*)?\})(?!\+)|\?(?!\+)"  # `re` is slow to give up on (a+)+
_SAME_IN_BOTH = rf"\(\?i:[\w'|]+\)|\(\?[:!=]|\\[\WAZnrt]|{_REPEAT}|[^\\\[\]({{}}+*?]"
_PART = regex.compile(f"(?P<set>{_CLASS})|{_SAME_IN_BOTH}", regex.DOTALL)
"""A pattern with anything else in it is left to `regex`."""
_BRANCH_NAME = regex.compile(r"\(\?P<\w+>")
_NEEDS_UNICODE = regex.compile(r"\\[pPsSwWdD]|\(\?i")


def stand_in(pattern: regex.Pattern[str], *, ascii_only: bool) -> Any:
    """A pattern with the same matches. Its one group is the whole match, so `split` keeps it.

    >>> stand_in(regex.compile(r"(?P<letters> ?\\p{L}+)"), ascii_only=True).split("a cat, 2")
    ['', 'a', '', ' cat', ', 2']
    """
    unnamed = _BRANCH_NAME.sub("(?:", pattern.pattern)
    parts = list(_PART.finditer(unnamed))
    if "".join(part[0] for part in parts) == unnamed and not pattern.flags & regex.IGNORECASE:
        if not _NEEDS_UNICODE.search(unnamed):
            return re.compile(f"({unnamed})")
        if ascii_only:
            return re.compile(f"({''.join(map(_for_ascii, parts))})")
    return regex.compile(f"({unnamed})", pattern.flags)


def stand_ins(pattern: regex.Pattern[str]) -> dict[bool, Any]:
    """The stand-in for a text is `stand_ins(pattern)[text.isascii()]`."""
    return {ascii_only: stand_in(pattern, ascii_only=ascii_only) for ascii_only in (False, True)}


def _for_ascii(part: regex.Match[str]) -> str:
    if not part["set"]:
        return part[0]
    if taken := regex.findall(part[0], "".join(map(chr, range(128)))):
        return f"[{re.escape(''.join(taken))}]"
    return r"[^\x00-\x7f]"
