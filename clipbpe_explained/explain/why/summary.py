"""The answer in a sentence or two: what is cut off, then what is damaged, then what costs most."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise

import regex

from ...stages.frame import Frame
from ...stages.ids import Origin
from ...traces.causes import Cause
from ...wording import count, counted, quote, quote_spaced, series
from ...writing_systems import script_of
from ..typed_words import LOOKS_SPECIAL, TypedWord
from ..vocabulary import Vocabulary
from . import notes, one_word, whitespace
from .boundaries import is_false_contraction
from .evidence import Evidence
from .variants import Change, faults, remedy

# A script counts as poorly served if it has less than this share of the vocabulary's entries,
# and its words are cut at least this often for each letter. English is cut about 0.02 times.
FEW_ENTRIES = 0.02
MANY_CUTS = 0.3

_DAMAGE = {Change.ENCODING, Change.INVISIBLE, Change.LOOK_ALIKE}
_WITHOUT_SPACES = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]")


def summarise(
    evidence: Evidence, *, with_cut: bool = True, brief: bool = False
) -> tuple[str, Cause | None]:
    """The summary, and the cause of the split that it is about.

    `brief` asks for the first sentence only, which often needs no re-run.
    """
    if not evidence.tokens:
        why = "the tokenizer keeps nothing of this text" if evidence.text else "the text is empty"
        return f"There are no tokens, because {why}.", None
    if len(evidence.tokens) == 1 and evidence.tokens[0].origin is not Origin.UNKNOWN:
        (word,) = evidence.words.values()
        reason, detail = one_word.whole(word, evidence)
        for surprise in chain(notes.repaired(evidence), notes.look_alike_letters(evidence)):
            return f"{surprise} {reason}", None
        return f"{reason} {detail}".strip(), None

    cut = [*_cut_off(evidence)] if with_cut else []
    surprise = next(_surprises(evidence), "")
    findings = [*cut, surprise] if surprise else cut
    costly = evidence.costliest
    cause = evidence.main_boundary(costly[0].places).causes[0] if costly and not brief else None
    if not findings:
        if bitten := _false_contraction(evidence):
            return bitten, Cause.PATTERN
        return (_split_words(evidence, brief), cause) if costly else _no_split_word(evidence)
    if _unknown_words(evidence):
        cause = None
    others = [word for word in costly if quote(word.text)[1:-1] not in surprise]
    others = [word for word in others if not regex.fullmatch(LOOKS_SPECIAL, word.text)]
    if not others or len(evidence.typed_words) == 1:
        return " ".join(findings), cause
    listing = _costliest(others)
    if len(findings) == 1:
        return f"{findings[0]} The {listing}.", cause
    return f"{findings[0]} {findings[1].removesuffix('.')}; the {listing}.", cause


def _cut_off(evidence: Evidence) -> Iterator[str]:
    tokens = evidence.tokens
    for row in evidence.trace.of(Frame):
        if row.dropped:
            start = tokens[row.kept].span[0]
            lost = f"anything from {quote(evidence.text[start:].strip(), 30)} on"
            for word in evidence.typed_words:
                if row.kept in word.places[1:]:
                    lost = f"the end of {quote(word.text, 30)}, or anything after it"
            verb = "is" if len(row.dropped) == 1 else "are"
            yield (
                f"{len(row.dropped):,} of the text's {len(tokens):,} tokens {verb} cut off, "
                f"because there is room for only {row.kept:,}: the model never sees {lost}."
            )


def _surprises(evidence: Evidence) -> Iterator[str]:
    """Lazily, whatever is wrong with the text or easy to miss, the worst first."""
    return chain(
        _unknown(evidence),
        notes.dropped(evidence),
        notes.pasted_spelling(evidence),
        notes.typed_marker(evidence),
        _damaged(evidence),
        notes.look_alike_letters(evidence),
        notes.invisible(evidence, only_costly=True),
        notes.not_special(evidence),
        notes.special_taken_apart(evidence),
        whitespace.trailing_space(evidence),
        whitespace.leading_space(evidence),
        notes.special(evidence),
        notes.added(evidence),
        notes.repaired(evidence),
        notes.weights(evidence),
        whitespace.indentation(evidence),
        _poorly_served_script(evidence),
    )


def _unknown_words(evidence: Evidence) -> list[TypedWord]:
    places = {at for at, token in enumerate(evidence.tokens) if token.origin is Origin.UNKNOWN}
    return [word for word in evidence.typed_words if places.intersection(word.places)]


def _unknown(evidence: Evidence) -> Iterator[str]:
    unknown = [token for token in evidence.tokens if token.origin is Origin.UNKNOWN]
    if not unknown:
        return
    piece = quote(unknown[0].piece)
    lost = [*dict.fromkeys(quote(evidence.text[slice(*t.span)].strip(), 20) for t in unknown)]
    words = _unknown_words(evidence)
    if words and all(regex.fullmatch(LOOKS_SPECIAL, word.text) for word in words):
        yield from notes.not_special(evidence)
    variants = evidence.variants(words[0]) if words else []
    if len(lost) > 1:
        hint = f", though {remedy(variants[0])}" if variants else ""
        yield (
            f"The model cannot read {series(lost, limit=3)}, which become the unknown token "
            f"{piece} ({len(unknown):,} of {len(evidence.tokens):,} tokens){hint}."
        )
    elif variants:
        best = variants[0]
        verb = "becomes" if words[0].tokens == 1 else "has"
        yield (
            f"{quote_spaced(best.typed)} {verb} the unknown token {piece} because "
            f"{faults(best)}: {remedy(best)}."
        )
    else:
        yield from notes.unknown(evidence)


def _damaged(evidence: Evidence) -> Iterator[str]:
    """A word that costs more than it should, for a reason that does not show."""
    for word in evidence.costliest:
        if not (word.text.isascii() and word.text.isprintable()):
            for variant in evidence.variants(word):
                saves_much = len(variant.ids) <= 0.75 * variant.tokens
                if _DAMAGE.intersection(variant.changes) or (variant.repairs and saves_much):
                    yield one_word.by_variant(variant)


def _poorly_served_script(evidence: Evidence) -> Iterator[str]:
    tokenizer, size = evidence.tokenizer, len(evidence.tokens)
    if evidence.text.isascii() or tokenizer.what_if or not evidence.costliest:
        return
    letters = Counter(map(script_of, regex.findall(r"[\p{L}\p{M}]", evidence.text)))
    script, most = max(letters.items(), key=lambda item: item[1], default=("", 0))
    cuts_inside_words = size - len(evidence.words)
    if script in ("", "Latin", "Other") or most < 2 or cuts_inside_words < MANY_CUTS * most:
        return
    if not tokenizer.pieces:
        return
    vocabulary = Vocabulary(tokenizer)
    entries, total = len(vocabulary.in_script(script)), len(vocabulary.pieces)
    if entries < FEW_ENTRIES * total:
        characters = count(len("".join(evidence.text.split())), "character")
        finding = (
            f"The text takes {size:,} tokens for {characters} because the vocabulary has little "
            f"{script}: {entries:,} of its {total:,} entries have a whole character of that script."
        )
        if len(evidence.typed_words) == 1:
            finding += " " + evidence.main_boundary(evidence.costliest[0].places).sentences[0]
        yield finding


def _false_contraction(evidence: Evidence) -> str | None:
    """A word in single quotes whose first letters the pattern took as a contraction."""
    tokens, words = evidence.tokens, evidence.words
    for index, (left, right) in enumerate(pairwise(tokens)):
        first, second = words[left.word], words[right.word]
        if left.word != right.word and is_false_contraction(first.word, second.word):
            end = index + 1 + len(second.tokens)
            if end < len(tokens) and tokens[end].data == b"'":
                end += 1
            places = range(index + 1 - len(first.tokens), end)
            return one_word.split(places, evidence.boundary(index), evidence)
    return None


def _split_words(evidence: Evidence, brief: bool) -> str:
    """For a text with nothing wrong: the words that cost most, and why the first does."""
    first, *others = evidence.costliest
    size = len(evidence.tokens)
    rows = [row for row in evidence.trace.of(Frame) if row.room / 2 < size <= row.room]
    if first.tokens == size or not (rows or others):
        setting = "" if first.tokens == size else f"In this text of {size:,} tokens, "
        return setting + " ".join(one_word.explain(first, evidence)).strip()
    listing = _costliest(evidence.costliest)
    if rows:
        opening = f"The text fits, with {size:,} tokens of {rows[0].room:,}, and its {listing}."
    elif len(others) > 1:
        opening = f"The text has {size:,} tokens, and its {listing}."
    else:
        opening = (
            f"In this text of {size:,} tokens, {quote(first.text, 30)} splits into "
            f"{first.tokens:,} and {quote(others[0].text, 30)} into {others[0].tokens:,}."
        )
    return opening if brief else f"{opening} {one_word.explain(first, evidence)[0]}"


def _costliest(words: list[TypedWord]) -> str:
    first, *others = words[:3]
    costs = [f"{quote(first.text, 24)} ({first.tokens:,} tokens)"]
    costs += [f"{quote(word.text, 24)} ({word.tokens:,})" for word in others]
    noun = "part" if _WITHOUT_SPACES.search(first.text) else "word"
    return f"costliest {noun}{'s are' if others else ' is'} {series(costs)}"


def _no_split_word(evidence: Evidence) -> tuple[str, Cause | None]:
    tokens, words = evidence.tokens, evidence.typed_words
    rest = [token for place, token in enumerate(tokens) if place not in evidence.in_words]
    blank = sum(token.data.isspace() for token in rest)
    if not words:
        return f"The text is only whitespace, and takes {len(tokens):,} tokens.", None
    each = f"each of the {len(words):,} words" if words[1:] else quote(words[0].text)
    opening = f"No word splits: {each} is one token"
    if not rest:
        summary = f"{opening}."
    else:
        kinds = {"punctuation": len(rest) - blank, "whitespace": blank}
        costs = [f"{kind} takes {counted(n, 'more token')}" for kind, n in kinds.items() if n]
        summary = f"{opening}, and {series(costs)}."
    first = islice(chain(whitespace.gaps(evidence), notes.dear_punctuation(evidence)), 1)
    return " ".join([*first, summary]), None
