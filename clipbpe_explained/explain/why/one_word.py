"""Why one word is the tokens that it is, in a sentence."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from ...records import Alphabet
from ...stages.ids import Origin, Token
from ...stages.split import Word
from ...traces.causes import BECAUSE, BECAUSE_OF_TWO, Cause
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
from .boundaries import Boundary, branch_kind
from .evidence import Evidence, Remark
from .variants import Change, Variant, faults, remedy


def why_split(word: TypedWord, evidence: Evidence) -> Iterator[Remark]:
    """Why a word splits, and perhaps a second sentence of detail.

    A near spelling that is one token says more than any rule does, so it leads.
    """
    first, *rest = (evidence.tokens[place] for place in word.places)
    if first.data == b" " and len(rest) == 1 and not evidence.has_entry(b" " + rest[0].data):
        reason = "the vocabulary has no entry that joins it to the space before it"
        yield Remark(f"{quote(word.text)} takes 2 tokens because {reason}.")
        return
    variants = evidence.variants(word)
    if variants and len(variants[0].ids) == 1:
        yield by_variant(variants[0])
        if Change.SPACE in variants[0].changes and variants[0].text.startswith(" "):
            yield Remark("A word's token includes the space before it, which “␣” stands for.")
        return
    boundary = evidence.main_boundary(word)
    yield Remark(because(word.places, boundary, evidence))
    verdict = evidence.tokenizer.model.verdict(evidence.words[boundary.left.word].steps)
    if verdict and boundary.causes[0] in (Cause.BEST_SCORE, Cause.NO_PIECE):
        yield Remark(verdict)
    elif "contraction" not in (boundary.branches or ()):  # there the first sentence says it all
        yield Remark(boundary.sentences[0], boundary=boundary)


def by_variant(variant: Variant) -> Remark:
    """Put a word's split down to how it differs from a cheaper spelling."""
    partly = ", partly" if len(variant.ids) > 1 else ""
    sentence = (
        f"{quote_spaced(variant.typed)} splits into {variant.tokens:,} tokens{partly} because "
        f"{faults(variant)}: {remedy(variant)}."
    )
    return Remark(sentence, [variant.span], variant.odd_character)


def because(places: range, boundary: Boundary, evidence: Evidence) -> str:
    """Put the split of the tokens at `places` down to one of their boundaries."""
    tokens = evidence.tokens[places.start : places.stop]
    text = bytes_text(b"".join(token.data for token in tokens)).strip()
    words = [evidence.words[index].word for index in dict.fromkeys(t.word for t in tokens)]
    cause, reason = boundary.causes[0], None
    if boundary.branches:
        reason = _for_the_pattern(words)
        if component := evidence.words[boundary.right.word].word.component:
            reason = reason or f"the pre-tokenizer {component} cuts it there"
    elif cause is Cause.INSIDE_CHARACTER and len(text) > 1:
        cut = quote(_character_at(boundary, evidence))
        reason = f"tokens are built from bytes, and here the bytes of {cut} are not all joined"
    elif regex.fullmatch("[0-9]{2,}", text) and not evidence.tokenizer.what_if:
        reason = _for_a_number(text, tokens, evidence)
    if reason is None:
        usual = BECAUSE_OF_TWO if len(tokens) == 2 else BECAUSE
        reason = usual.get(cause, BECAUSE[Cause.PATTERN])
    pieces = series([quote_token(token) for token in tokens], "tokens", limit=7)
    model_cuts_too = 1 < len(words) < len(tokens)
    beyond_a_contraction = len(words) > 2 and any(w.branch == "contraction" for w in words)
    if model_cuts_too or beyond_a_contraction:
        pieces += ", partly"
    return f"{quote(unicodedata.normalize('NFC', text))} splits into {pieces} because {reason}."


def _character_at(boundary: Boundary, evidence: Evidence) -> str:
    """The character that a boundary is inside."""
    word = evidence.words[boundary.left.word]
    places = range(evidence.first_token[word.index], boundary.index + 1)
    before = b"".join(evidence.tokens[place].data for place in places)
    whole = b"".join(token.data for token in word.tokens).decode(errors="replace")
    return whole[len(before.decode(errors="replace")) - 1]


def _for_a_number(digits: str, tokens: Sequence[Token], evidence: Evidence) -> str | None:
    """People expect a number to be cut by its value, so its split gets a reason of its own."""
    if any(len(token.data.strip()) > 1 for token in tokens):
        return "a number is split like any other word, with no regard for place value"
    pairs = (f"{left}{right}".encode() for left, right in pairwise(digits))
    if evidence.tokenizer.rules and not any(map(evidence.has_entry, pairs)):
        return "the vocabulary joins no two of these digits, so each is a token"
    return None


def _for_the_pattern(words: Sequence[Word]) -> str | None:
    """What it is about these neighbouring words that makes the pattern cut between them."""
    branches = [*dict.fromkeys(word.branch for word in words)]
    if any(regex.match(r"\p{M}", word.text) for word in words) and "letters" in branches:
        return "the pattern cuts a word at each combining mark, such as a vowel sign"
    if "ideograph" in branches:
        return "each ideograph is set apart as a word of its own"
    if "contraction" in branches:
        first = next(word for word in words if word.branch == "contraction")
        return f"the pattern takes {quote(first.text)} as a contraction, and a word of its own"
    if branches == ["letters"] and regex.match(r"\p{P}", words[1].text):
        return f"the pattern starts a new word at {quote(words[1].text[0])}"
    if branches == ["number"]:
        return "the pattern takes each digit on its own"
    if branches == ["short_number"]:
        return "the pattern takes at most three digits at a time, from the left"
    contents = [*dict.fromkeys(branch_kind(branch).contents for branch in branches)]
    if len(contents) == 1 or "" in contents:
        return None
    if "other" in branches and not regex.search(r"\p{P}", "".join(word.text for word in words)):
        contents[contents.index("punctuation")] = "symbols"
    each_digit = ", and takes each digit on its own" if "number" in branches else ""
    return f"the pattern keeps {series(contents)} apart{each_digit}"


def why_whole(evidence: Evidence) -> Iterator[Remark]:
    """Why a text is one token, and perhaps a second sentence of detail."""
    (word,) = evidence.words.values()
    opening = f"{quote_spaced(word.text)} is one token because"
    unit = "byte" if word.alphabet is Alphabet.BYTES else "character"
    if word.tokens[0].origin is Origin.SPECIAL:
        yield Remark(f"{opening} it is a special token, which is never taken apart.")
    elif word.word.branch == "added":
        yield Remark(f"{opening} it is an added token, which is cut out before any splitting.")
    elif merges := word.merges:
        yield Remark(f"{opening} merge rules join its {count(len(word.symbols), unit)} together.")
        last = f"{quote_rule(merges[-1].pair, word.alphabet)} (rank {merges[-1].rank:,})"
        ending = "ending with " if len(merges) > 1 else ""
        yield Remark(f"It takes {counted(len(merges), 'rule')}, {ending}{last}.")
    elif word.symbols:
        yield Remark(f"{opening} it comes to a single {unit}, so there is nothing to merge.")
    elif verdict := evidence.tokenizer.model.verdict(word.steps):
        yield Remark(f"{opening} no split of it scores higher.")
        yield Remark(verdict)
    else:
        yield Remark(f"{opening} the vocabulary lists it whole.")
