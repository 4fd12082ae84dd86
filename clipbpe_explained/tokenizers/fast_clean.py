"""The quick route through cleaning: ftfy's steps, each skipped where it would change nothing.

`stages/clean.py` is the version to learn from. Property tests hold this one equal to the original.
"""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import groupby

import ftfy
import regex
from ftfy import chardata, fixes

from ..errors import LimitError
from ..limits import cleaning_rounds
from ..stages.clean import readable_entities

KNOWN_FTFY = ftfy.__version__.startswith("6.3.")
"""The shortcuts rest on what these releases do. Any other is simply called."""

# ftfy repairs each line alone, and takes a very long line a million characters at a time.
_LINES = re.compile(r"[^\n]{1,999999}(?s:.)?|\n")

# Each of ftfy's signs of mojibake has two of these characters side by side, or one of a few alone.
_SUSPECT = "\x80-\u04ff\u2010-\u25ff\uf8ff\ufb01\ufb02\ufffd"
MAYBE_MOJIBAKE = re.compile(f"[{_SUSPECT}](?:[{_SUSPECT}]|(?<=[\x80-\x9fÂÃŒœ]))")

_MAPPED = "".join(map(chr, [*chardata.LIGATURES, *chardata.WIDTH_MAP, *chardata.CONTROL_CHARS]))
REPLACED = re.compile(
    f"[{re.escape(_MAPPED)}\r\x80-\x9f\u02bc\u2018-\u201f\u2028\u2029\ud800-\udfff]"
)
"""Every character that one of the fixes below replaces or removes."""
CHARACTER_FIXES = (
    fixes.fix_c1_controls,
    fixes.fix_latin_ligatures,
    fixes.fix_character_width,
    fixes.uncurl_quotes,
    fixes.fix_line_breaks,
    fixes.fix_surrogates,
    fixes.remove_terminal_escapes,
    fixes.remove_control_chars,
)

_LONG = 1000
"""Up to this length, even work that grows with the square of a line is soon done."""
_MANY_MARKS = regex.compile(r"\p{M}{30,}")
_DEFAULTS = ftfy.TextFixerConfig()


def repaired(text: str) -> str:
    """`text` after ftfy, and two more rounds of decoding entities.

    >>> repaired("cafÃ© &amp;amp; “bar”")
    'café & "bar"'
    """
    if "&" not in text and KNOWN_FTFY and _is_plain(text):
        return text
    with readable_entities():
        return html.unescape(html.unescape(fix_text(text)))


def _is_plain(text: str) -> bool:
    if text.isascii() and text.isprintable():
        return True
    suspect = MAYBE_MOJIBAKE.search(text) or REPLACED.search(text)
    return not suspect and unicodedata.is_normalized("NFC", text)


def fix_text(text: str) -> str:
    """What `ftfy.fix_text` returns."""
    if not KNOWN_FTFY:
        return ftfy.fix_text(text)
    lines, entities = [], True
    for line in _LINES.findall(text):
        entities = entities and "<" not in line
        lines.append(_settled(partial(_one_round, entities), line))
    return "".join(lines)


def _settled(fix: Callable[[str], str], text: str) -> str:
    """Apply `fix` until nothing changes. Each round reads the whole text, so they are rationed."""
    rounds = cleaning_rounds(len(text))
    for _ in range(rounds):
        before, text = text, fix(text)
        if text == before:
            return text
    raise LimitError(
        f"A long line has damage nested over {rounds:,} layers deep, as in &amp;amp;amp;... "
        "Cleaning undoes one layer at a time, which would take too long. Remove it."
    )


def _one_round(entities: bool, line: str) -> str:
    if entities and "&" in line:
        line = fixes.unescape_html(line)
    if MAYBE_MOJIBAKE.search(line):
        line = _settled(_undo_mojibake, line)
    if REPLACED.search(line):
        for fix in CHARACTER_FIXES:
            line = fix(line)
    if len(line) > _LONG:
        line = _MANY_MARKS.sub(_in_order, line)
    return unicodedata.normalize("NFC", line)


def _undo_mojibake(line: str) -> str:
    """Undo one layer."""
    if len(line) > _LONG:
        for stretch in chardata.UTF8_DETECTOR_RE.finditer(line):
            if _LONG < len(stretch[0]) < len(line):
                _settled(_undo_mojibake, stretch[0])  # a trial: ftfy will do this with no ration
    return ftfy._fix_encoding_one_step_and_explain(line, _DEFAULTS).text


def _in_order(marks: regex.Match[str]) -> str:
    """A run of accents in Unicode's order. `normalize` sorts them too, but in quadratic time."""
    apart = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(apart, key=lambda mark: unicodedata.combining(mark) > 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))
