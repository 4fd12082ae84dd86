"""BERT's cleaning, as Hugging Face does it. Unlike the pipeline's, it can strip accents."""

import re
import unicodedata
from collections.abc import Callable

from .bert_characters import ACCENTS, CONTROLS, IDEOGRAPHS, NEW_CAPITALS, TOO_NEW_FOR_NFD
from .normalize import plain_spaces

_CONTROL, _ACCENT = re.compile(f"[{CONTROLS}]"), re.compile(f"[{ACCENTS}]")
_IDEOGRAPH, _OLD_ENOUGH = re.compile(f"[{IDEOGRAPHS}]"), re.compile(f"[^{TOO_NEW_FOR_NFD}]+")

Fixes = dict[str, Callable[[str], str]]


def delete_controls(text: str) -> str:
    """This comes first, so a form feed joins two words where the pipeline would part them."""
    return _CONTROL.sub("", text)


def space_ideographs(text: str) -> str:
    return _IDEOGRAPH.sub(r" \g<0> ", text)


def decompose(text: str) -> str:
    """NFD: `é` becomes `e` and an accent, and a Hangul syllable becomes its letters."""
    return _OLD_ENOUGH.sub(lambda run: unicodedata.normalize("NFD", run[0]), text)


def delete_accents(text: str) -> str:
    return _ACCENT.sub("", text)


def lower(text: str) -> str:
    """Each letter is lowered on its own, so a word's last sigma gets no final form.

    >>> lower("ΟΔΟΣ"), "ΟΔΟΣ".lower()
    ('οδοσ', 'οδος')
    """
    return text.replace("Σ", "σ").translate(NEW_CAPITALS).lower()


def bert_fixes(
    *, clean_text: bool, ideographs: bool, strip_accents: bool, lowercase: bool
) -> Fixes:
    """The fixes that these options switch on, in order, by name."""
    fixes = [
        (clean_text, delete_controls),
        (clean_text, plain_spaces),
        (ideographs, space_ideographs),
        (strip_accents, decompose),
        (strip_accents, delete_accents),
        (lowercase, lower),
    ]
    return {fix.__name__: fix for wanted, fix in fixes if wanted}
