"""Why one word is the tokens that it is, in a sentence."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import regex

from ...records import Alphabet
from ...stages.ids import Origin, Token
from ...stages.split import Word
from ...traces.causes import BECAUSE, BECAUSE_OF_TWO, Cause
from ...traces.trace import WordTrace
from ...wording import (
    bytes_text,
    count,
    counted,
    quote,
    quote_rule,
    quote_spaced,
    quote_token,
    series,
)
from ..typed_words import TypedWord
from .boundaries import Boundary
from .evidence import Evidence
from .variants import Change, Variant, faults, remedy


def explain(word: TypedWord, evidence: Evidence) -> tuple[str, str]:
    """Why a word splits, and a second sentence of detail. A near spelling that is one token says
    more than any rule does, so it leads."""
    first, *rest = evidence.tokens[word.first : word.first + word.tokens]
    if first.data == b" " and len(rest) == 1 and not evidence.has_entry(b" " + rest[0].data):
        reason = "the vocabulary has no entry that joins it to the space before it"
        return f"{quote(word.text)} takes 2 tokens because {reason}.", ""
    for variant in evidence.variants(word):
        if len(variant.ids) == 1:
            detail = ""
            if Change.SPACE in variant.changes and variant.text.startswith(" "):
                detail = "A word's token includes the space before it, which “␣” stands for."
            return by_variant(variant), detail
    boundary = evidence.main_boundary(word.places)
    detail = boundary.sentences[0]
    if "contraction" in (boundary.branches or ()):
        detail = ""  # the first sentence says it all
    if boundary.causes[0] in (Cause.BEST_SCORE, Cause.NO_PIECE):
        steps = evidence.words[boundary.left.word].steps
        detail = evidence.tokenizer.model.verdict(steps) or detail
    return _because(word.places, boundary, evidence), detail


def by_variant(variant: Variant) -> str:
    partly = ", partly" if len(variant.ids) > 1 else ""
    return (
        f"{quote_spaced(variant.typed)} splits into {variant.tokens:,} tokens{partly} because "
        f"{faults(variant)}: {remedy(variant)}."
    )


def split(places: range, boundary: Boundary, evidence: Evidence) -> str:
    """Two sentences that put the tokens at `places` down to one of their boundaries."""
    tokens = evidence.tokens[places.start : places.stop]
    setting = f"In this text of {len(evidence.tokens):,} tokens, "
    if len(tokens) == len(evidence.tokens):
        setting = ""
    return f"{setting}{_because(places, boundary, evidence)} {boundary.sentences[0]}"


def _because(places: range, boundary: Boundary, evidence: Evidence) -> str:
    tokens = evidence.tokens[places.start : places.stop]
    text = bytes_text(b"".join(token.data for token in tokens)).strip()
    pieces = series([*map(quote_token, tokens)], "tokens", limit=7)
    cause = boundary.causes[0]
    words = [evidence.words[index].word for index in dict.fromkeys(t.word for t in tokens)]
    because = (BECAUSE_OF_TWO if len(tokens) == 2 else BECAUSE).get(cause, BECAUSE[Cause.PATTERN])
    if boundary.branches:
        because = _for_the_pattern(words) or because
    elif cause is Cause.INSIDE_CHARACTER and len(text) > 1:
        cut = quote(_character_at(boundary, evidence))
        because = f"tokens are built from bytes, and here the bytes of {cut} are not all joined"
    elif regex.fullmatch("[0-9]{2,}", text) and not evidence.tokenizer.what_if:
        because = _for_a_number(text, tokens, evidence) or because
    model_cuts_too = 1 < len(words) < len(tokens)
    beyond_a_contraction = len(words) > 2 and any(w.branch == "contraction" for w in words)
    if model_cuts_too or beyond_a_contraction:
        pieces += ", partly"
    return f"{quote(unicodedata.normalize('NFC', text))} splits into {pieces} because {because}."


def _character_at(boundary: Boundary, evidence: Evidence) -> str:
    """The character that a boundary is inside."""
    word = evidence.words[boundary.left.word]
    places = range(evidence.first_token[word.index], boundary.index + 1)
    before = b"".join(evidence.tokens[place].data for place in places)
    whole = b"".join(token.data for token in word.tokens).decode(errors="replace")
    return whole[len(before.decode(errors="replace")) - 1]


def _for_a_number(digits: str, tokens: Sequence[Token], evidence: Evidence) -> str | None:
    if any(len(token.data.strip()) > 1 for token in tokens):
        return "a number is split like any other word, with no regard for place value"
    pairs = (f"{left}{right}".encode() for left, right in pairwise(digits))
    if evidence.tokenizer.rules and not any(map(evidence.has_entry, pairs)):
        return "the vocabulary joins no two of these digits, so each is a token"
    return None


_CONTENTS = {
    "letters": "letters",
    "word": "letters",
    "number": "digits",
    "digits": "digits",
    "short_number": "digits",
    "other": "punctuation",
    "punctuation": "punctuation",
}


def _for_the_pattern(words: Sequence[Word]) -> str | None:
    """What it is about these neighbouring words that makes the pattern cut between them."""
    branches = [*dict.fromkeys(word.branch for word in words)]
    if any(regex.match(r"\p{M}", word.text) for word in words) and "letters" in branches:
        return "the pattern cuts a word at each combining mark, such as a vowel sign"
    if "ideograph" in branches:
        return "each ideograph is set apart as a word of its own"
    if "contraction" in branches:
        (first, *_) = (word for word in words if word.branch == "contraction")
        return f"the pattern takes {quote(first.text)} as a contraction, and a word of its own"
    if branches == ["letters"] and regex.match(r"\p{P}", words[1].text):
        return f"the pattern starts a new word at {quote(words[1].text[0])}"
    if branches == ["number"]:
        return "the pattern takes each digit on its own"
    if branches == ["short_number"]:
        return "the pattern takes at most three digits at a time, from the left"
    contents = [*dict.fromkeys(_CONTENTS.get(branch, "") for branch in branches)]
    if len(contents) == 1 or "" in contents:
        return None
    if "other" in branches and not regex.search(r"\p{P}", "".join(word.text for word in words)):
        contents[contents.index("punctuation")] = "symbols"
    each_digit = ", and takes each digit on its own" if "number" in branches else ""
    return f"the pattern keeps {series(contents)} apart{each_digit}"


def whole(word: WordTrace, evidence: Evidence) -> tuple[str, str]:
    """Why a word is one token, and a second sentence of detail."""
    (token,), merges = word.tokens, word.merges
    opening = f"{quote_spaced(word.text)} is one token because"
    unit = "byte" if word.alphabet is Alphabet.BYTES else "character"
    if token.origin is Origin.SPECIAL:
        return f"{opening} it is a special token, which is never taken apart.", ""
    if word.word.branch == "added":
        return f"{opening} it is an added token, which is cut out before any splitting.", ""
    if merges:
        last = f"{quote_rule(merges[-1].pair, word.alphabet)} (rank {merges[-1].rank:,})"
        symbols, rules = count(len(word.symbols), unit), counted(len(merges), "rule")
        detail = f"It takes {rules}{', ending with' if merges[1:] else ','} {last}."
        return f"{opening} merge rules join its {symbols} together.", detail
    if word.symbols:
        return f"{opening} it comes to a single {unit}, so there is nothing to merge.", ""
    if verdict := evidence.tokenizer.model.verdict(word.steps):
        return f"{opening} no split of it scores higher.", verdict
    return f"{opening} the vocabulary lists it whole.", ""
