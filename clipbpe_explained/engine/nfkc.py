"""NFKC, by the old edition of Unicode that Hugging Face's `tokenizers` uses."""

import re
import unicodedata

from .old_unicode import _OLD_ENOUGH
from .parts.cleaning import Fix

_OLD_COMPATIBLES = re.compile(
    "[^\u32ff\ua7f1-\ua7f4\uab69\U00010781-\U000107ba\U0001ccd6-\U0001ccf9"
    "\U0001e030-\U0001e06d\U0001f16c\U0001fbf0-\U0001fbf9]+"
)
"""Anything but the characters that only a newer edition replaces."""


def compose_compatibly(text: str) -> str:
    """Put plain characters in place of their variants, and compose accents.

    >>> compose_compatibly("ﬁ²㋿")
    'fi2㋿'
    """
    return _OLD_ENOUGH.sub(lambda run: _OLD_COMPATIBLES.sub(_nfkc, run[0]), text)


def _nfkc(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", run[0])


NFKC = Fix("normalize_nfkc", compose_compatibly, r"\X")
