"""The surprises in a text that belong to no one boundary. Each can open a summary."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import regex

from ...engine.parts.spelling import MissingByte
from ...stages.clean import CleanStep
from ...stages.ids import Origin
from ...stages.split import Dropped
from ...traces.trace import WordEnd
from ...wording import INVISIBLE, bytes_text, character_name, code_points, counted, quote, series
from ...writing_systems import look_alikes
from ..prompts.ports import transformers_note
from ..typed_words import LOOKS_SPECIAL, places_in
from . import whitespace
from .evidence import Evidence
from .variants import NEEDED, look_alike_clause

MAX_NOTES = 8
"""Of each kind."""

_EVERY_TEXT = "add_prefix_space", "mark_as_space"
"""Cleaning that happens to every text, and so surprises nobody."""

_WEIGHTS = regex.compile(r"\([^()]{1,200}: *[0-9.]+\)|\(\([^()]{1,200}\)\)|<lora:[^>]{1,200}>")


def all_notes(evidence: Evidence) -> tuple[str, ...]:
    """A sentence for each surprise, with repeats left out."""
    kinds = (
        cleaning,
        invisible,
        look_alike_letters,
        dropped,
        special,
        added,
        not_special,
        typed_marker,
        pasted_spelling,
        weights,
        whitespace.leading_space,
        whitespace.trailing_space,
        whitespace.indentation,
        whitespace.gaps,
        unknown,
        _other_libraries,
    )
    return tuple(chain.from_iterable(first_few(kind(evidence)) for kind in kinds))


def first_few(sentences: Iterable[str]) -> Iterator[str]:
    """The first few different sentences, and a count of the rest."""
    distinct = dict.fromkeys(sentences)
    yield from islice(distinct, MAX_NOTES)
    if len(distinct) > MAX_NOTES:
        yield f"{len(distinct) - MAX_NOTES:,} more like the last note are left out."


def cleaning(evidence: Evidence) -> Iterator[str]:
    changes: dict[str, dict[str, None]] = defaultdict(dict)
    for step in evidence.trace.of(CleanStep):
        if step.name in _EVERY_TEXT:
            continue
        for old, new in dict.fromkeys((edit.old, edit.new) for edit in step.edits):
            changes[step.name][_edit(old, new)] = None
    for name, edits in changes.items():
        yield f"Cleaning changed the text ({name}): {series([*edits], limit=3)}."


def _edit(old: str, new: str) -> str:
    if not new:
        return f"{quote(old)} was removed"
    if not old:
        return f"{quote(new)} was put in"
    if unicodedata.normalize("NFKC", old) == unicodedata.normalize("NFKC", new):  # they look alike
        return f"{quote(old)} ({code_points(old)}) became {quote(new)} ({code_points(new)})"
    return f"{quote(old)} became {quote(new)}"


def repaired(evidence: Evidence) -> Iterator[str]:
    """Of all that cleaning does, what shows that the text was damaged before it came."""
    for step in evidence.trace.of(CleanStep):
        edits = series([*dict.fromkeys(_edit(edit.old, edit.new) for edit in step.edits)], limit=2)
        if step.detail:
            yield f"The text was read in the wrong encoding, and cleaning repaired it: {edits}."
        elif step.name in ("unescape_html", "decode_entities"):
            yield f"The text has HTML entities, and cleaning decoded them: {edits}."


def invisible(evidence: Evidence, *, only_costly: bool = False) -> Iterator[str]:
    """With `only_costly`, those that reach the tokens although no emoji or script needs them."""
    text = evidence.text
    kept = {character for word in evidence.words.values() for character in word.text}
    told = {*"\t\n\r", *(lost.character for lost in evidence.trace.of(MissingByte))}
    for match in INVISIBLE.finditer(text + evidence.cleaned):
        character, at = match[0], match.start()
        harmless = character not in kept or NEEDED.match(match.string, at)
        if character in told or (only_costly and harmless):
            continue
        told.add(character)
        where = f"is typed at position {at:,}" if at < len(text) else "appears during cleaning"
        fate = "goes into the tokens" if character in kept else "is removed or replaced"
        yield f"An invisible character, {character_name(character)}, {where} and {fate}."


def look_alike_letters(evidence: Evidence) -> Iterator[str]:
    for word in evidence.typed_words:
        if found := look_alikes(word.text, evidence.latin_text):
            yield f"The word {quote(word.text)} is not what it seems: {look_alike_clause(found)}."


def dropped(evidence: Evidence) -> Iterator[str]:
    for step in evidence.trace.of(Dropped):
        names = series([*map(character_name, step.text)])
        yield f"{names} fits no branch of the splitting pattern, so it is dropped."
    for lost in evidence.trace.of(MissingByte):
        yield f"The vocabulary lacks a byte of {character_name(lost.character)}, so it is dropped."


def special(evidence: Evidence) -> Iterator[str]:
    for token in evidence.tokens:
        if token.origin is Origin.SPECIAL:
            yield (
                f"The text {quote(evidence.text[slice(*token.span)])} became a special token, id "
                f"{token.id}, which the model takes as a signal and not as those characters."
            )


def added(evidence: Evidence) -> Iterator[str]:
    for word in evidence.words.values():
        if word.word.branch == "added" and word.text.strip():
            yield (
                f"{quote(word.text)} is an added token, id {word.tokens[0].id}, so it is cut out "
                "whole before the rest of the text is split."
            )


def not_special(evidence: Evidence) -> Iterator[str]:
    """Text that is a special token to some other model."""
    for match in regex.finditer(LOOKS_SPECIAL, evidence.text):
        size = len(places_in(match.span(), evidence.tokens))
        if size > 1 and len(evidence.tokenizer.ids(match[0])) > 1:
            verdict = "is not a special token here"
            if match[0] in evidence.tokenizer.model.vocab:
                verdict = "is in the vocabulary, but cannot be typed"
            yield (
                f"{quote(match[0])} {verdict}, so it is read as ordinary text and costs {size} "
                "tokens."
            )


def special_taken_apart(evidence: Evidence) -> Iterator[str]:
    """A real special token that its neighbours keep from being found."""
    for match in regex.finditer(LOOKS_SPECIAL, evidence.text):
        size = len(places_in(match.span(), evidence.tokens))
        if size > 1 and len(evidence.tokenizer.ids(match[0])) == 1:
            yield (
                f"{quote(match[0])} is one token on its own, but here it touches other characters "
                f"and is read as ordinary text, in {size} tokens."
            )


def typed_marker(evidence: Evidence) -> Iterator[str]:
    suffix = evidence.tokenizer.spelling.suffix
    if suffix and suffix in evidence.cleaned:
        yield (
            f"A typed “{suffix}” is ordinary text and costs tokens of its own: the real word-end "
            "marker is added by the tokenizer, and cannot be typed."
        )
    prefix = evidence.tokenizer.spelling.prefix
    if prefix and regex.search(rf"(?<!\S){regex.escape(prefix)}\w", evidence.text):
        typed = [t for t in evidence.tokens if prefix[0].encode() == t.data]
        if typed:
            yield (
                f"A typed “{prefix}” is ordinary text and costs tokens of its own: the real "
                "marker only shows that a piece continues a word, and cannot be typed."
            )


def pasted_spelling(evidence: Evidence) -> Iterator[str]:
    """Text such as `ðŁĺĢ`, copied from a list of tokens, unless cleaning happened to repair it."""
    vocab, spelling = evidence.tokenizer.model.vocab, evidence.tokenizer.spelling
    suffix = spelling.suffix
    cleaned = set(evidence.cleaned.lower().split())
    for chunk in dict.fromkeys(evidence.text.split()):
        stem = chunk.removesuffix(suffix)
        listed = stem in vocab or stem + suffix in vocab
        if listed and len(stem) > 1 and chunk.lower() in cleaned:
            meant = spelling.data(stem).decode(errors="replace")
            if meant != stem.removeprefix(spelling.prefix) and "\ufffd" not in meant:
                yield (
                    f"{quote(stem)} is how the vocabulary spells {quote(meant)}, but pasted in as "
                    f"text it is just those {len(stem)} characters: type {quote(meant)} instead."
                )


def weights(evidence: Evidence) -> Iterator[str]:
    found = _WEIGHTS.search(evidence.text) if evidence.tokenizer.has_clip_rules else None
    if found:
        size = counted(len(places_in(found.span(), evidence.tokens)), "token")
        yield (
            f"CLIP has no weight syntax, so {quote(found[0])} is {size} of plain text "
            "(“budget” can count as a web UI does)."
        )


def dear_punctuation(evidence: Evidence) -> Iterator[str]:
    for match in regex.finditer(r"(?!\p{ASCII})\p{P}", evidence.text):
        data = match[0].encode()
        places = places_in(match.span(), evidence.tokens)
        parts = [evidence.tokens[place].data.strip() for place in places]
        if len(parts) > 1 and all(parts) and b"".join(parts) == data:
            name = character_name(match[0])
            yield f"{name} takes {len(parts)} tokens for its {len(data)} bytes."


def unknown(evidence: Evidence) -> Iterator[str]:
    """For each word that has the unknown token, why it does."""
    for token in evidence.tokens:
        if token.origin is Origin.UNKNOWN:
            word = evidence.words[token.word]
            reasons = filter(None, (end.why_unknown() for end in word.of(WordEnd)))
            reason = next(reasons, evidence.tokenizer.model.unknown_because)
            lost = word.text if len(word.tokens) == 1 else bytes_text(token.data)
            yield f"{quote(lost)} becomes the unknown token {quote(token.piece)} because {reason}."


def _other_libraries(evidence: Evidence) -> Iterator[str]:
    if note := transformers_note(evidence.text, evidence.tokenizer):
        yield note
