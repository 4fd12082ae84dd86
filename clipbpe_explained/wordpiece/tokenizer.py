"""The pipeline's tokenizer. It keeps accents, always lowers the case, and gives token strings."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import regex

from ..engine.composed import ComposedTokenizer
from ..engine.mappings import ReadOnly
from ..engine.parts.added import AddedToken
from ..engine.parts.cleaning import Cleaning, Fix
from ..engine.parts.spelling import Spelling
from ..engine.parts.splitting import Splitting
from ..errors import InputError, NotTextError
from ..limits import check_count, check_text
from ..records import Step
from ..stages.clean import Changes, Cleaned, CleanStep, change
from ..stages.decode import decoded_text
from ..stages.helpers.spans import Tracked, align
from ..stages.split import Word, named_pattern, split
from .join import join
from .match import CONTINUES
from .model import LongestMatch
from .vocab import Vocab, tokens_in

IDEOGRAPHS = (
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f"
)
PUNCTUATION = r"\p{P}!-/:-@\[-`{-~"


def word_pattern(punctuation: str, ideographs: str) -> regex.Pattern[str]:
    """Each ideograph and each punctuation mark is a word, and so is each run of anything else."""
    branches = {
        "word": rf"[^\s{ideographs}{punctuation}]+",
        "punctuation": f"[{punctuation}]",
        "ideograph": r"\S",  # nothing else is left
    }
    return named_pattern(branches)


WORD = word_pattern(PUNCTUATION, IDEOGRAPHS)
CHUNK = regex.compile(f"[{IDEOGRAPHS}]|[^ {IDEOGRAPHS}]+| +")
_OTHER_WHITESPACE = regex.compile(r"[^\S ]|[\x1c-\x1f]")
_CONTROLS = regex.compile(r"[\p{C}\ufffd]")


def plain_spaces(text: str) -> str:
    return _OTHER_WHITESPACE.sub(" ", text)


def delete_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


def normalize(typed: str, specials: Container[str]) -> Iterator[Step]:
    """Yield each change made to `typed`, the result, and then its words.

    >>> [step.text for step in normalize("<s> A<s>", {"<s>"}) if isinstance(step, Word)]
    ['<s>', 'a', '<', 's', '>']
    """
    text = Tracked.typed(typed)
    yield from change(text, "plain_spaces", plain_spaces)
    yield from change(text, "delete_controls", delete_controls)

    # A chunk that spells a special token is neither lowered nor cut. `<S>` is not such a chunk.
    before, chunks = text.text, CHUNK.findall(text.text)
    lowered = [chunk if chunk in specials else chunk.lower() for chunk in chunks]
    pairs = list(zip(chunks, lowered, strict=True))
    if edits := text.rewrite(part for pair in pairs for part in _lowering(*pair)):
        yield CleanStep("lower", before, text.text, edits)
    yield Cleaned(typed, text.text, tuple(text.spans))

    words, at = [], 0
    for chunk, cleaned in pairs:
        part = Tracked(cleaned, text.spans[at : at + len(cleaned)])
        if chunk in specials:
            words.append(Word(0, chunk, "special", at, tuple(part.spans)))
        else:
            words += words_in(part, at, WORD)
        at += len(cleaned)
    yield from numbered(words)


def _lowering(old: str, new: str) -> list[tuple[str, str]]:
    return [(old, new)] if old == new else align(old, new, str.lower)


def words_in(part: Tracked, start: int, pattern: regex.Pattern[str]) -> Iterator[Word]:
    """The words of a part that begins at `start` in the cleaned text."""
    for word in split(part.text, part.spans, pattern):
        if isinstance(word, Word):
            yield replace(word, start=start + word.start)


def numbered(words: Iterable[Word]) -> Iterator[Word]:
    """The words of several parts, counted from 0."""
    return (replace(word, word=index) for index, word in enumerate(words))


@dataclass(frozen=True)
class PipelineSpelling(Spelling):
    def join_steps(self, pieces: Sequence[str]) -> Iterator[Step]:
        return join(pieces)


class PipelineMatch(LongestMatch):
    """Longest match with restarts, in a `Vocab`, whose special tokens are taken whole."""

    def __init__(self, vocab: Vocab, limit: int) -> None:
        spelling = PipelineSpelling(prefix=CONTINUES)
        super().__init__(vocab.vocab, spelling, vocab.unk_token, limit, restart=True)
        self.source = vocab

    def steps(self, word: Word) -> Iterator[Step]:
        if word.branch == "special" and (name := word.text) in self.vocab:
            yield from self.added_steps(word, name)
            yield AddedToken(name, self.vocab[name]).token(word)
        else:
            yield from super().steps(word)

    def split(self, word: str) -> list[str]:
        return (
            [word] if word in self.source.specials and word in self.vocab else super().split(word)
        )

    def ids(self, word: str) -> list[int]:
        return [self.source[piece] for piece in self.split(word)]

    def _unknown_id(self) -> int:
        return self.source.unk_idx


class Tokenizer(ComposedTokenizer):
    """Lowers text, cuts it into words, and spells each with the longest entries of `vocab`.

    >>> tokenizer = Tokenizer(Vocab.from_words("<unk> un play ##able"))
    >>> tokenizer.encode("Unplayable"), tokenizer.ids("Unplayable")
    (['un', 'play', '##able'], [4, 5, 6])
    >>> tokenizer.decode(['un', 'play', '##able'])
    'un playable'
    """

    model: PipelineMatch

    def __init__(self, vocab: Vocab, max_word_len: int = 100) -> None:
        if not isinstance(vocab, Vocab):
            raise InputError(f"Expected a Vocab, not {type(vocab).__name__}. Pass Vocab(path).")
        super().__init__(
            "WordPiece",
            PipelineMatch(vocab, check_count("max_word_len", max_word_len)),
            cleaning=Cleaning(Fix(fix.__name__, fix) for fix in (plain_spaces, delete_controls)),
            splitting=Splitting(WORD),
        )

    @property
    def vocab(self) -> Vocab:  # type: ignore[override]
        return self.model.source

    @property
    def max_word_len(self) -> int:
        """A word with more characters than this is unknown."""
        return self.model.limit

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        return ReadOnly(enumerate(self.vocab.words))

    def words(self, text: str, changes: Changes | None = None) -> Iterator[str]:
        for chunk in CHUNK.findall(self.cleaning.apply(check_text(text), changes)):
            yield from (
                [chunk] if chunk in self.vocab.specials else self.splitting.words(chunk.lower())
            )

    def words_with_ids(self, text: str, changes: Changes) -> list[tuple[str, Sequence[int]]]:
        return [(word, self.route.cache[word]) for word in self.words(text, changes)]

    def ids(self, text: str) -> list[int]:
        return self.route.cache.ids_of_all(self.words(text))

    def encode(self, text: str) -> list[str]:  # type: ignore[override]
        """The tokens of `text` as strings, with no begin or end token. `ids` gives their ids."""
        tokens_of = cache(self.split_word)
        return [token for word in self.words(text) for token in tokens_of(word)]

    def decode(  # type: ignore[override]
        self, tokens: Iterable[str], skip_special_tokens: bool = False
    ) -> str:
        """Token strings as text. Case, deleted characters and the true spacing are lost."""
        try:
            skipped = self.vocab.specials if skip_special_tokens else ()
            return decoded_text(join([t for t in tokens_in(tokens) if t not in skipped]))
        except NotTextError:
            raise NotTextError(
                "This decode takes a list of token strings. For ids, pass [vocab[i] for i in ids]."
            ) from None

    def split_steps(self, text: str) -> Iterator[Step]:
        return normalize(text, self.vocab.specials)
