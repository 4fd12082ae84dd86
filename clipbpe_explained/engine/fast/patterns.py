"""The quick route through a splitting pattern, for text that is all ASCII.

Python's own `re` is several times as quick as `regex`, but knows no Unicode classes. For ASCII,
each class can be written out as the few characters that it takes.
"""

import re
from collections.abc import Callable

import regex

FindAll = Callable[[str], list[str]]

_CLASS = r"\[\^?(?:\\.|[^\[\]\\])+\]|\\[pP]\{\w+\}|\\[sS]"
_BRANCH = r"\(\?P<\w+>"
_SAME_IN_BOTH = r"\(\?i:[\w'|]+\)|\(\?[:!]|\\[|rn]|\{1,\d\}|[+*?](?!\+)|[\w '<>|)]"
_PART = regex.compile(f"(?P<set>{_CLASS})|(?P<branch>{_BRANCH})|{_SAME_IN_BOTH}")
"""A pattern with anything else in it is left to `regex`."""


def finder(pattern: regex.Pattern[str], *, ascii_only: bool) -> FindAll:
    """A function that gives each stretch of a text that `pattern` takes.

    >>> finder(regex.compile(r"(?P<letters> ?\\p{L}+)"), ascii_only=True)("a cat, 2")
    ['a', ' cat']
    """
    parts = list(_PART.finditer(pattern.pattern)) if ascii_only else []
    understood = "".join(part[0] for part in parts) == pattern.pattern
    if understood and pattern.flags == regex.compile("").flags:
        return re.compile("".join(map(_for_ascii, parts))).findall
    return lambda text: [match[0] for match in pattern.finditer(text)]


def _for_ascii(part: regex.Match[str]) -> str:
    if part["set"]:
        taken = regex.findall(part[0], "".join(map(chr, range(128))))
        return f"[{re.escape(''.join(taken))}]" if taken else r"[^\x00-\x7f]"
    return "(?:" if part["branch"] else part[0]
