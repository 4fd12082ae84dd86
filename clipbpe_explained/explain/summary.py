"""The answer in a sentence or two: the part of the text that is most worth asking about."""

from collections.abc import Sequence

from ..stages.ids import Origin
from ..stages.split import Word
from ..tokenizers.trace import Trace, WordTrace
from .between_words import is_false_contraction
from .causes import Boundary, Cause
from .matched_words import unknown_notes
from .races import telling
from .wording import counted, quote, quote_rule, quote_token, series

# Most telling first. Each reason must hold for the whole word whenever its cause leads: a word is
# put down to `no_rule` only if none of its boundaries has a cause from higher up.
_BECAUSE = {
    Cause.BANNED: "of a banned rule",
    Cause.INSIDE_CHARACTER: "tokens are built from bytes, and no rule in use joins these",
    Cause.LOST_RACE: "one merge rule got in before another",
    Cause.WORD_END: "no merge rule in use joins these pieces",
    Cause.PAST_CUTOFF: "no merge rule in use joins these pieces",
    Cause.NO_RULE: "no merge rule joins these pieces",
    Cause.RESTART: "the vocabulary lacks the whole word",
    Cause.LONGEST_MATCH: "the vocabulary lacks the whole word",
    Cause.PATTERN: "a fixed pattern cuts text up first, and no token crosses those cuts",
}
_BECAUSE_OF_TWO = _BECAUSE | {
    Cause.WORD_END: "a word's ending and its middle use different tokens",
    Cause.PAST_CUTOFF: "the merge rule that would join them comes too late to be used",
    Cause.NO_RULE: "there is no merge rule to join them",
}
_ORDER = {cause: place for place, cause in enumerate(_BECAUSE)}


def summarise(trace: Trace, boundaries: Sequence[Boundary]) -> tuple[str, Cause | None]:
    """The summary, and the cause that it leads with."""
    tokens, words = trace.tokens, {word.word: word for word in trace.of(Word)}
    if unknown := next(unknown_notes(trace), None):
        return unknown, None
    lead = _lead(boundaries, words)
    if lead is None:
        return _unsplit(trace), None

    # The stretch that the lead is in: its word or, for a cut between words, all up to whitespace.
    def joined(boundary: Boundary) -> bool:
        return boundary.causes[0] is not Cause.SPACE if lead.branches else not boundary.branches

    start, end = lead.index, lead.index + 1
    while start and joined(boundaries[start - 1]):
        start -= 1
    while end < len(boundaries) and joined(boundaries[end]):
        end += 1
    part = tokens[start : end + 1]
    first, last = words[part[0].word], words[part[-1].word]
    subject = quote(trace.cleaned[first.start : last.start + len(last.text)].strip() or first.text)
    setting = f"In this text of {len(tokens):,} tokens, " * (len(part) < len(tokens))
    pieces = series([*map(quote_token, part)], "tokens", limit=7)
    cause = lead.causes[0]
    because = (_BECAUSE_OF_TWO if len(part) == 2 else _BECAUSE)[cause]
    if cause is Cause.PATTERN and len(part) > last.word - first.word + 1:
        pieces += ", partly"  # one of the words splits as well
    return f"{setting}{subject} splits into {pieces} because {because}. {lead.sentences[0]}", cause


def _lead(boundaries: Sequence[Boundary], words: dict[int, Word]) -> Boundary | None:
    """A word that the pattern damaged; or the word with most tokens; or any cut of the pattern."""
    cuts = [boundary for boundary in boundaries if boundary.causes[0] is Cause.PATTERN]
    for cut in cuts:
        if is_false_contraction(words[cut.left.word], words[cut.right.word]):
            return cut
    by_word: dict[int, list[Boundary]] = {}
    for boundary in boundaries:
        if not boundary.branches:
            by_word.setdefault(boundary.left.word, []).append(boundary)
    cuts.sort(key=lambda cut: words[cut.right.word].text in ",.;:!?")  # these surprise nobody
    choices = max(by_word.values(), key=len, default=cuts)
    return min(choices, key=lambda b: (_ORDER[b.causes[0]], telling(b.race)), default=None)


def _unsplit(trace: Trace) -> str:
    words = [word for word in trace.words if word.tokens]
    if len(words) == 1:
        return _one_token(words[0])
    if words:
        return (
            f"No word splits: each of the {len(words):,} words is one token, and the only "
            "boundaries are at whitespace."
        )
    if trace.text:
        return "There are no tokens, because the tokenizer keeps nothing of this text."
    return "There are no tokens, because the text is empty."


def _one_token(word: WordTrace) -> str:
    (token,), merges = word.tokens, word.merges
    opening = f"{quote(word.word.text)} is one token"
    if merges:
        last = f"{quote_rule(merges[-1].pair)} (rank {merges[-1].rank:,})"
        return (
            f"{opening} because merge rules join its {len(token.data):,} bytes together. It takes "
            f"{counted(len(merges), 'rule')}{', ending with' if merges[1:] else ','} {last}."
        )
    if token.origin is Origin.SPECIAL:
        return f"{opening} because it is a special token, which is never taken apart."
    if word.symbols:
        return f"{opening} because it comes to a single byte, so there is nothing to merge."
    return f"{opening} because the vocabulary lists it whole."
