"""Views of cleaning and splitting."""

from collections.abc import Sequence

from ..stages.clean import Cleaned, CleanStep
from ..stages.helpers.spans import Edit
from ..stages.split import Dropped, Word
from ..wording import character_name
from . import view
from .blocks import Block, Cell, Chip, folded_strip, folded_table, section, table
from .sentences import Run, Sentence, code, dim, listed, say, some, spaced, strong

FIXES = {
    "unescape_html": "ftfy decoded an HTML entity",
    "fix_encoding": "ftfy repaired mojibake",
    "decode_inconsistent_utf8": "ftfy repaired mojibake in part of the line",
    "fix_c1_controls": "ftfy read a control code as Windows-1252",
    "fix_latin_ligatures": "ftfy took a ligature apart",
    "fix_character_width": "ftfy gave characters their usual width",
    "uncurl_quotes": "ftfy straightened quotation marks",
    "fix_line_breaks": "ftfy made line breaks plain",
    "fix_surrogates": "ftfy joined or replaced surrogates",
    "remove_terminal_escapes": "ftfy removed terminal codes",
    "remove_control_chars": "ftfy removed control characters",
    "normalize": "characters took their standard form (NFC)",
    "fix_text": "ftfy made another repair",
    "decode_entities": "html.unescape decoded an entity",
    "strip": "whitespace left the ends",
    "collapse_whitespace": "each run of whitespace became one space",
    "lower": "capitals became lower case",
    "strip_beside_added_token": "an added token swallowed the whitespace beside it",
    "add_prefix_space": "a space was put in front",
    "plain_spaces": "other whitespace became a plain space",
    "delete_controls": "control and invisible format characters were deleted",
    "space_ideographs": "each CJK ideograph got a space on either side",
    "decompose": "characters were taken apart (NFD)",
    "delete_accents": "accents and other non-spacing marks were deleted",
}

BRANCHES = {
    "special": "a special token's spelling",
    "contraction": "one of 's 't 're 've 'm 'll 'd",
    "letters": "a run of letters",
    "number": "one digit or other number sign",
    "other": "a run of punctuation or symbols",
    "added": "an added token's spelling",
    "digits": "a run of digits or other number signs",
    "spaces": "a run of whitespace",
    "newlines": "whitespace that ends in a line break",
    "short_number": "one to three digits",
    "special_spelling": "a special token's spelling",
    "word": "a run of anything but whitespace and punctuation",
    "punctuation": "one punctuation mark",
    "ideograph": "one CJK ideograph",
    "unspaced": "a run of anything but whitespace",
    "match": "a match of the pattern",
    "rest": "text between matches",
    "joined": "a delimiter with the text beside it",
    "whole": "all of the text, as nothing cuts it",
    "spaced": "a word with the space before it",
}


def fix_text(step: CleanStep) -> str:
    """What a cleaning step did, in words."""
    detail = f" ({step.detail})" if step.detail else ""
    return FIXES.get(step.name, step.name.replace("_", " ")) + detail


def _or_nothing(text: str) -> Run:
    return spaced(text) if text else dim("nothing")


def _edits(edits: Sequence[Edit]) -> Sentence:
    distinct = list(dict.fromkeys((edit.old, edit.new) for edit in edits))
    return some(distinct, 6, lambda edit: listed(map(_or_nothing, edit), " → "), ", ")


def cleaning_table(steps: Sequence[CleanStep]) -> Block:
    def row(step: CleanStep) -> tuple[Cell, ...]:
        return step.name, fix_text(step), _edits(step.edits)

    return folded_table(("fix", "what happened", "changes"), steps, row, limit=20, noun="change")


def word_strip(words: Sequence[Word]) -> Block:
    """Each word over the branch of the pattern that took it."""

    def chip(word: Word) -> Chip:
        return Chip(word.text.replace(" ", "␣"), (word.branch,), word.word)

    return folded_strip(words, 100, "word", chip)


@view.register
def _clean_step(step: CleanStep) -> Block:
    return section(
        say(strong(step.name), f": {fix_text(step)}. ", _edits(step.edits)),
        table(("", ""), [("before", code(step.before)), ("after", code(step.after))]),
    )


@view.register
def _cleaned(step: Cleaned) -> Block:
    if step.text == step.typed:
        return say("Cleaning left the text as it was: ", code(step.text))
    return table(("", ""), [("typed", code(step.typed)), ("cleaned", code(step.text))])


@view.register
def _word(word: Word) -> Block:
    meaning = f": {BRANCHES[word.branch]}" if word.branch in BRANCHES else ""
    start, end = word.span
    branch = say("was taken by the branch ", strong(word.branch), meaning)
    return say(f"Word {word.word}, ", code(word.text), ", ", branch, f". Typed at {start}:{end}.")


@view.register
def _dropped(step: Dropped) -> Block:
    names = ", ".join(map(character_name, step.text))
    where = f", typed at {step.span[0]}, matches no branch of the pattern and is dropped."
    return say(names, where, warning=True)
