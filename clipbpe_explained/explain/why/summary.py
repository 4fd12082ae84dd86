"""The answer in a sentence or two: what is cut off, then what is damaged, then what costs most."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise

import regex

from ...stages.frame import Frame
from ...wording import count, counted, quote, quote_spaced, series
from ...writing_systems import script_of
from ..typed_words import LOOKS_SPECIAL, TypedWord
from ..vocabulary import index_of
from . import notes, one_word
from .boundaries import is_false_contraction
from .evidence import Evidence, Remark
from .variants import Change, faults, remedy

# A script counts as poorly served if it has less than this share of the vocabulary's entries,
# and its words are cut at least this often for each letter. English is cut about 0.02 times.
FEW_ENTRIES = 0.02
MANY_CUTS = 0.3

_DAMAGE = {Change.ENCODING, Change.INVISIBLE, Change.LOOK_ALIKE}
_WITHOUT_SPACES = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]")


def summary(evidence: Evidence, *, with_cut: bool = True) -> Iterator[Remark]:
    """The sentences of the summary. They come lazily, as the first often needs no re-run."""
    if not evidence.tokens:
        why = "the tokenizer keeps nothing of this text" if evidence.text else "the text is empty"
        yield Remark(f"There are no tokens, because {why}.")
    elif len(evidence.tokens) == 1 and not evidence.unknown:
        damage = chain(notes.repaired(evidence), notes.look_alike_letters(evidence))
        yield from islice(chain(islice(damage, 1), one_word.why_whole(evidence)), 2)
    else:
        findings = list(_cut_off(evidence)) if with_cut else []
        findings += list(islice(_surprises(evidence), 1)) or _poorly_served_script(evidence)
        if findings:
            yield from _with_costliest(findings, evidence)
        elif contraction := _false_contraction(evidence):
            yield from contraction
        elif evidence.costliest:
            yield from _split_words(evidence)
        else:
            yield from _no_split_word(evidence)


def _with_costliest(findings: list[Remark], evidence: Evidence) -> Iterator[Remark]:
    """The findings, and then the costliest of the words that they do not quote."""
    *earlier, last = findings
    yield from earlier
    quoted = {at for span in last.quotes for at in range(*span)}
    told = {word.text for word in evidence.typed_words if quoted.issuperset(range(*word.span))}
    others = [word for word in evidence.costliest if word.text not in told]
    others = [word for word in others if not regex.fullmatch(LOOKS_SPECIAL, word.text)]
    if not others or len(evidence.typed_words) == 1:
        yield last
    elif earlier:
        yield replace(last, afterthought=f"the {_costliest(others)}")
    else:
        yield last
        yield Remark(f"The {_costliest(others)}.")


def _cut_off(evidence: Evidence) -> Iterator[Remark]:
    """What does not fit in the model's row."""
    tokens = evidence.tokens
    for row in evidence.trace.of(Frame):
        if row.dropped:
            start = tokens[row.kept].span[0]
            lost = f"anything from {quote(evidence.text[start:].strip(), 30)} on"
            for word in evidence.typed_words:
                if row.kept in word.places[1:]:
                    lost = f"the end of {quote(word.text, 30)}, or anything after it"
            verb = "is" if len(row.dropped) == 1 else "are"
            yield Remark(
                f"{len(row.dropped):,} of the text's {len(tokens):,} tokens {verb} cut off, "
                f"because there is room for only {row.kept:,}: the model never sees {lost}."
            )


def _surprises(evidence: Evidence) -> Iterator[Remark]:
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
        notes.not_special(evidence, whole_alone=True),
        notes.trailing_space(evidence),
        notes.leading_space(evidence),
        notes.special(evidence),
        notes.added(evidence),
        notes.repaired(evidence),
        notes.weights(evidence),
        notes.indentation(evidence),
    )


def _unknown(evidence: Evidence) -> Iterator[Remark]:
    """Text that the model cannot read, with a spelling that it can if there is one."""
    unknown, words = evidence.unknown, evidence.unknown_words
    if not unknown:
        return
    piece = quote(unknown[0].piece)
    lost = {quote(evidence.text[slice(*token.span)].strip(), 20): token.span for token in unknown}
    if words and all(regex.fullmatch(LOOKS_SPECIAL, word.text) for word in words):
        yield from notes.not_special(evidence)
    variants = evidence.variants(words[0]) if words else []
    if len(lost) > 1:
        hint = f", though {remedy(variants[0])}" if variants else ""
        sentence = (
            f"The model cannot read {series(list(lost), limit=3)}, which become the unknown token "
            f"{piece} ({len(unknown):,} of {len(evidence.tokens):,} tokens){hint}."
        )
        yield Remark(sentence, list(lost.values())[:3])
    elif variants:
        best = variants[0]
        verb = "becomes" if words[0].tokens == 1 else "has"
        sentence = (
            f"{quote_spaced(best.typed)} {verb} the unknown token {piece} because "
            f"{faults(best)}: {remedy(best)}."
        )
        yield Remark(sentence, [best.span], best.odd_character)
    else:
        yield from notes.unknown(evidence)


def _damaged(evidence: Evidence) -> Iterator[Remark]:
    """A word that costs more than it should, for a reason that does not show."""
    for word in evidence.costliest:
        if not (word.text.isascii() and word.text.isprintable()):
            for variant in evidence.variants(word):
                saves_much = len(variant.ids) <= 0.75 * variant.tokens
                if _DAMAGE.intersection(variant.changes) or (variant.repairs and saves_much):
                    yield one_word.by_variant(variant)


def _poorly_served_script(evidence: Evidence) -> Iterator[Remark]:
    """A text that is cut up often, in a script that the vocabulary has little of."""
    tokenizer, size = evidence.tokenizer, len(evidence.tokens)
    if evidence.text.isascii() or tokenizer.what_if or not evidence.costliest:
        return
    letters = Counter(map(script_of, regex.findall(r"[\p{L}\p{M}]", evidence.text)))
    script, most = max(letters.items(), key=lambda item: item[1], default=("", 0))
    cuts_inside_words = size - len(evidence.words)
    if script in ("", "Latin", "Other") or most < 2 or cuts_inside_words < MANY_CUTS * most:
        return
    entries, total = len(index_of(tokenizer).in_script(script)), len(tokenizer.pieces)
    if entries < FEW_ENTRIES * total:
        characters = count(len("".join(evidence.text.split())), "character")
        yield Remark(
            f"The text takes {size:,} tokens for {characters} because the vocabulary has little "
            f"{script}: {entries:,} of its {total:,} entries have a whole character of that script."
        )
        if len(evidence.typed_words) == 1:
            boundary = evidence.main_boundary(evidence.costliest[0])
            yield Remark(boundary.sentences[0], boundary=boundary)


def _false_contraction(evidence: Evidence) -> list[Remark]:
    """A word in single quotes whose first letters the pattern took as a contraction."""
    tokens, words = evidence.tokens, evidence.words
    for index, (left, right) in enumerate(pairwise(tokens)):
        first, second = words[left.word], words[right.word]
        if left.word != right.word and is_false_contraction(first.word, second.word):
            end = index + 1 + len(second.tokens)
            if end < len(tokens) and tokens[end].data == b"'":
                end += 1
            places = range(index + 1 - len(first.tokens), end)
            boundary = evidence.boundary(index)
            reason = one_word.because(places, boundary, evidence)
            detail = Remark(boundary.sentences[0], boundary=boundary)
            return [Remark(_setting(len(places), evidence) + reason), detail]
    return []


def _setting(tokens: int, evidence: Evidence) -> str:
    """The opening of a sentence that is about `tokens` of the text's tokens, if not all."""
    size = len(evidence.tokens)
    return "" if tokens == size else f"In this text of {size:,} tokens, "


def _split_words(evidence: Evidence) -> Iterator[Remark]:
    """For a text with nothing wrong: the words that cost most, and why the first does."""
    first, *others = evidence.costliest
    size, setting = len(evidence.tokens), _setting(first.tokens, evidence)
    rooms = [row.room for row in evidence.trace.of(Frame) if row.room / 2 < size <= row.room]
    reasons = one_word.why_split(first, evidence)
    if first.tokens == size or not (rooms or others):
        reason = next(reasons)
        yield replace(reason, sentence=setting + reason.sentence)
        yield from reasons
        return
    listing = _costliest(evidence.costliest)
    if rooms:
        yield Remark(f"The text fits, with {size:,} tokens of {rooms[0]:,}, and its {listing}.")
    elif len(others) > 1:
        yield Remark(f"The text has {size:,} tokens, and its {listing}.")
    else:
        yield Remark(
            f"{setting}{quote(first.text, 30)} splits into {first.tokens:,} and "
            f"{quote(others[0].text, 30)} into {others[0].tokens:,}."
        )
    yield next(reasons)


def _costliest(words: list[TypedWord]) -> str:
    """The first three of `words` with their costs, to follow "the" or "its"."""
    first, *others = words[:3]
    costs = [f"{quote(first.text, 24)} ({first.tokens:,} tokens)"]
    costs += [f"{quote(word.text, 24)} ({word.tokens:,})" for word in others]
    noun = "part" if _WITHOUT_SPACES.search(first.text) else "word"
    return f"costliest {noun}{'s are' if others else ' is'} {series(costs)}"


def _no_split_word(evidence: Evidence) -> Iterator[Remark]:
    """For a text whose words are all whole: what the tokens between them are."""
    tokens, words = evidence.tokens, evidence.typed_words
    if not words:
        yield Remark(f"The text is only whitespace, and takes {len(tokens):,} tokens.")
        return
    yield from islice(chain(notes.gaps(evidence), notes.costly_punctuation(evidence)), 1)
    each = f"each of the {len(words):,} words" if len(words) > 1 else quote(words[0].text)
    sentence = f"No word splits: {each} is one token"
    if rest := [token for place, token in enumerate(tokens) if place not in evidence.in_words]:
        blank = sum(token.data.isspace() for token in rest)
        kinds = {"punctuation": len(rest) - blank, "whitespace": blank}
        costs = [f"{kind} takes {counted(n, 'more token')}" for kind, n in kinds.items() if n]
        sentence += f", and {series(costs)}"
    yield Remark(f"{sentence}.")
