"""What whitespace costs, in a tokenizer that keeps it."""

from collections.abc import Iterator

import regex

from ...records import Span
from ...stages.ids import Token
from ...wording import count, counted, quote_spaced
from ..typed_words import places_in
from .evidence import Evidence


def trailing_space(evidence: Evidence) -> Iterator[str]:
    """The commonest mistake in a prompt for a language model."""
    tokens = evidence.tokens
    ends_in_space = evidence.text.endswith(" ") and evidence.text.strip()
    space_leads = evidence.has_entry(b" a") or evidence.has_entry(b" the")
    if ends_in_space and space_leads and tokens and not tokens[-1].data.strip(b" "):
        yield (
            f"The space at the end is a token of its own (id {tokens[-1].id}), because a space "
            "belongs to the word after it: leave it off if a model is to continue the text."
        )


def leading_space(evidence: Evidence) -> Iterator[str]:
    text, tokens = evidence.text, evidence.tokens
    doubled = regex.match(r" \S", text) and evidence.cleaned.startswith("  ")
    if doubled and len(evidence.tokenizer.ids(text[1:])) == len(tokens) - 1:
        yield "The space at the start costs a token, because the tokenizer puts one there itself."


def indentation(evidence: Evidence) -> Iterator[str]:
    runs = [*regex.finditer(r"(?m)^(?: [ \t]|\t)[ \t]*+(?=\S)", evidence.text)]
    cost = sum(len(_blank_tokens(run.span(), evidence)) for run in runs)
    if not cost:
        return
    deepest = max(runs, key=lambda run: len(run[0]))
    opening = f"Indentation costs {cost:,} of the {len(evidence.tokens):,} tokens"
    if "\t" in deepest[0]:
        yield f"{opening}."
        return
    tokens = _blank_tokens(deepest.span(), evidence)
    spaces = sum(token.data.count(b" ") for token in tokens)
    if len(tokens) > 1 and not evidence.has_entry(b"  "):
        yield f"{opening}, because the vocabulary has no token for two spaces."
    elif tokens and spaces == len(deepest[0]) - 1:
        yield (
            f"{opening}: of {len(deepest[0])} spaces, the last goes with the next word, and the "
            f"rest take {counted(len(tokens), 'token')}."
        )
    else:
        yield f"{opening}."


def gaps(evidence: Evidence) -> Iterator[str]:
    """Line breaks in a row that were not joined, and doubled spaces."""
    runs = regex.finditer(r"(?<=\S)(?:(?:\r?\n){2,}+|  ++)(?=\S)", evidence.text)
    for gap, span in {run[0]: run.span() for run in runs}.items():
        tokens = _blank_tokens(span, evidence)
        if gap[0] == " " and tokens:
            yield (
                f"A gap of {len(gap)} spaces costs {counted(len(tokens), 'extra token')}, because "
                "only one space goes with the next word."
            )
        elif len({token.word for token in tokens}) > 1:
            breaks = count(gap.count("\n"), "line break")
            alone = len(evidence.tokenizer.ids(gap))
            if alone < len(tokens):
                yield (
                    f"The {breaks} in a row are {len(tokens)} tokens because the pattern cuts off "
                    f"the last whitespace before a word: with nothing after it, "
                    f"{quote_spaced(gap)} is {counted(alone, 'token')}."
                )


def _blank_tokens(span: Span, evidence: Evidence) -> list[Token]:
    """Those that are only whitespace. A word's own space, left unjoined, counts to the word."""
    places = (place for place in places_in(span, evidence.tokens) if place not in evidence.in_words)
    return [evidence.tokens[place] for place in places if evidence.tokens[place].data.isspace()]
