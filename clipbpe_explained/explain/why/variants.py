"""Near spellings of a word that cost less. Each is run through the tokenizer, never assumed."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import regex

from ...engine.composed import ComposedTokenizer
from ...errors import Error
from ...records import Span
from ...stages.ids import Origin, Token
from ...wording import INVISIBLE, character_name, code_points, counted, quote, quote_spaced
from ...writing_systems import is_latin_text, look_alikes, script_of
from ..tracing import trace
from ..typed_words import TypedWord

LONGEST_WORD = 100
"""A longer word is not tried in other spellings."""


class Change(StrEnum):
    """One way in which a near spelling differs from what was typed."""

    ENCODING = "encoding"
    """Text that was read in the wrong encoding is repaired."""
    INVISIBLE = "invisible"
    """Invisible characters are taken out, and unusual spaces become plain ones."""
    LOOK_ALIKE = "look_alike"
    """Letters of another script become those that they look like."""
    QUOTE = "quote"
    """A curly apostrophe becomes a straight one."""
    FORM = "form"
    """The same characters in another Unicode form."""
    SPACE = "space"
    """A leading space is added, or taken off."""
    CASE = "case"


@dataclass(frozen=True)
class Variant:
    """`text` encodes to `ids`. They are fewer than the `tokens` of `typed`, or are not unknown."""

    text: str
    ids: tuple[int, ...]
    changes: tuple[Change, ...]
    typed: str
    """The word as it was typed, with the space before it if that is part of its tokens."""
    span: Span
    """Where `typed` first is in the text."""
    tokens: int

    @property
    def repairs(self) -> bool:
        """Whether it reads the same as the typed word, so that the difference is hard to see."""
        unseen = {Change.ENCODING, Change.INVISIBLE, Change.LOOK_ALIKE, Change.QUOTE, Change.FORM}
        return unseen.issuperset(self.changes)


# Joiners and selectors belong in emoji, and in scripts such as Persian and Devanagari.
NEEDED = regex.compile(
    r"(?<=[^\x00-\x7f\p{Latin}\p{Cyrillic}\p{Greek}\p{Z}])"
    r"[\u200c\u200d\p{Variation_Selector}\U000e0020-\U000e007f]|\ufe0f(?=\u20e3)"
)
_NOT_STRAY = regex.compile(r"[\t\n\r\p{Private_Use}\p{Unassigned}]")  # a font may draw the last two
_MOJIBAKE = regex.compile(r"[ÂÃÐÑâð][^\x00-\x7f]")


def stray_invisibles(text: str) -> list[str]:
    """The invisible characters of `text`, other than line breaks and those that it needs.

    >>> stray_invisibles("a\\u200db\\n👩\\u200d🚀")
    ['\\u200d']
    """
    found = (m for m in INVISIBLE.finditer(text) if not NEEDED.match(text, m.start()))
    return [match[0] for match in found if not _NOT_STRAY.match(match[0])]


def _without_invisibles(word: str) -> str:
    for character in stray_invisibles(word):
        word = word.replace(character, " " if character.isspace() else "")
    return word


def _decoded_again(word: str) -> str:
    if not _MOJIBAKE.search(word):
        return word
    import ftfy  # slow to load, and seldom needed

    return ftfy.fix_encoding(word)


def _plain_form(word: str) -> str:
    """Full-width letters and ligatures become plain ones, and accents join their letters."""
    plain = unicodedata.normalize("NFKC", word)
    changes_meaning = regex.search(r"\p{No}", word)  # x² is not x2
    return plain if plain.isascii() and not changes_meaning else unicodedata.normalize("NFC", word)


def respellings(
    word: str, *, spaces: Sequence[str], latin_text: bool
) -> Iterator[tuple[str, tuple[Change, ...]]]:
    """Each near spelling of `word`, with what was changed. `spaces` are what may go before it,
    starting with what does.

    >>> [text for text, _ in respellings("It’s", spaces=[""], latin_text=False)]
    ["It's", 'it’s', "it's", 'IT’S', "IT'S"]
    """
    repairs: dict[Change, Callable[[str], str]] = {
        Change.ENCODING: _decoded_again,
        Change.INVISIBLE: _without_invisibles,
        Change.LOOK_ALIKE: lambda w: w.translate(str.maketrans(look_alikes(w, latin_text))),
        Change.QUOTE: lambda w: w.replace("’", "'"),
        Change.FORM: _plain_form,
    }
    forms: dict[str, tuple[Change, ...]] = {word: ()}
    repaired = word
    for change, repair in repairs.items():
        if (after := repair(repaired)) != repaired:
            forms.setdefault(after, (*forms[repaired], change))
            repaired = after
    forms.setdefault(unicodedata.normalize("NFD", word), (Change.FORM,))

    cased = dict(forms)
    for recase in str.lower, str.capitalize, str.upper:
        for form, changes in forms.items():
            cased.setdefault(recase(form), (*changes, Change.CASE))
    for space in spaces:
        for form, changes in cased.items():
            if space != spaces[0]:
                yield space + form, (*changes, Change.SPACE)
            elif changes:
                yield space + form, changes


def variants_of(
    word: TypedWord,
    tokens: Sequence[Token],
    text: str,
    tokenizer: ComposedTokenizer,
    *,
    latin_text: bool,
) -> list[Variant]:
    """The cheaper spellings of a `word` of `text` that came to `tokens`, the cheapest first."""
    if len(word.text) > LONGEST_WORD or _cost(tokens) == (0, 1):
        return []
    start, end = word.span
    ids = [token.id for token in tokens]
    after_space = text[start - 1 : start] == " " and tokens[0].data.startswith(b" ")
    if after_space and tokenizer.ids(" " + word.text) == ids:
        spaces = [" ", ""] if start == 1 else [" "]  # between two words, the space has to stay
    else:
        spaces = [""] if text[start - 1 : start] == " " or word.text[0].isspace() else ["", " "]
    typed = spaces[0] + word.text

    found: list[Variant] = []
    typed_words = list(tokenizer.words(typed))
    candidates = respellings(word.text, spaces=spaces, latin_text=latin_text)
    for candidate, changes in sorted(candidates, key=lambda each: len(each[1])):
        if Change.SPACE not in changes and list(tokenizer.words(candidate)) == typed_words:
            continue  # cleaning undoes the change
        cheaper = _ids_or_none(candidate, tokenizer)
        if not cheaper or (0, len(cheaper)) >= _cost(tokens):
            continue
        # Beside its neighbours a word may split otherwise than alone. Only a space can mend that.
        if Change.SPACE not in changes and tokenizer.ids(typed) != ids:
            continue
        simpler = (v for v in found if set(v.changes) < set(changes) or v.ids == cheaper)
        if all(len(cheaper) < len(v.ids) for v in simpler) and _is_sound(candidate, tokenizer):
            span = start - len(spaces[0]), end
            found.append(Variant(candidate, cheaper, changes, typed, span, len(tokens)))
    return sorted(found, key=lambda variant: len(variant.ids))


def _cost(tokens: Sequence[Token]) -> tuple[int, int]:
    return sum(token.origin is Origin.UNKNOWN for token in tokens), len(tokens)


def _ids_or_none(text: str, tokenizer: ComposedTokenizer) -> tuple[int, ...]:
    try:
        return tuple(tokenizer.ids(text))
    except (Error, KeyError):  # a small vocabulary may have no way to spell it
        return ()


def _is_sound(text: str, tokenizer: ComposedTokenizer) -> bool:
    """Whether `text` has no unknown token, and a live object agrees on its ids."""
    try:
        traced = trace(text, tokenizer)
    except Error:
        return False
    unknown, _ = _cost(traced.tokens)
    return not unknown and traced.own_ids is None


def faults(variant: Variant) -> str:
    """What makes the typed word dearer than its variant, to follow "because"."""
    return ", and ".join(_fault(change, variant) for change in variant.changes)


def remedy(variant: Variant) -> str:
    """What the variant costs, to follow a colon."""
    how = {Change.LOOK_ALIKE: "in one script, ", Change.FORM: "in another form, "}
    opening = how.get(variant.changes[0], "")
    return f"{opening}{quote_spaced(variant.text)} is {counted(len(variant.ids), 'token')}"


def look_alike_clause(found: dict[str, str]) -> str:
    """Name the first of a word's look-alike letters, and its script."""
    odd, usual = next(iter(found.items()))
    return (
        f"its {quote(odd)} is {script_of(odd)} ({character_name(odd)}), "
        f"and only looks like the {script_of(usual)} {quote(usual)}"
    )


def _fault(change: Change, variant: Variant) -> str:
    typed = variant.typed
    match change:
        case Change.ENCODING:
            return "it was read in the wrong encoding"
        case Change.INVISIBLE:
            name = character_name(stray_invisibles(_decoded_again(typed))[0])
            return f"it has an invisible character, {name}"
        case Change.LOOK_ALIKE:
            word = _without_invisibles(_decoded_again(typed))
            to_latin = is_latin_text(variant.text)
            return look_alike_clause(look_alikes(word, to_latin) or look_alikes(word, True))
        case Change.QUOTE:
            return f"its apostrophe is the curly one, {character_name('’')}"
        case Change.FORM:
            letters = regex.findall(r"\X", typed)
            odd = next((c for c in letters if c.lower() not in variant.text.lower()), typed)
            return f"its {quote(odd)} is written as {code_points(odd)}"
        case Change.SPACE:
            return f"it has {'a' if typed.startswith(' ') else 'no'} space in front"
        case Change.CASE:
            if typed.islower():
                return "it is in lower case"
            return "it is in capitals" if typed.isupper() else "case matters"
