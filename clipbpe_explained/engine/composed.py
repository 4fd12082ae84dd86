"""A tokenizer made of parts. Each part knows its own job, and this puts them in order."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

from ..errors import InputError
from ..limits import MAX_TRACE_CHARACTERS, MAX_TRACE_WORD_BYTES, check_text, check_traceable_word
from ..records import Step, record
from ..stages.clean import Changes, CleanStep
from ..stages.decode import Decoded, decoded_text, look_up
from ..stages.ids import Token
from ..stages.split import Word
from .fast import WordCache
from .mappings import ForgetsCaches, ReadOnly
from .parts.added import AddedToken, AddedTokens
from .parts.cleaning import Cleaning
from .parts.framing import Framing
from .parts.merges import Merges
from .parts.model import Model
from .parts.spelling import Spelling
from .parts.splitting import AT_WHITESPACE, Splitting
from .table import shipped_table

ROLES = "start", "end", "padding", "unknown"


@record
class OwnIds(Step):
    """The live object that the tokenizer was read from gives these `ids`, and our stages do not."""

    stage = "ids"
    ids: tuple[int, ...]


class ComposedTokenizer(ForgetsCaches):
    """Cleaning, splitting, a model with its spelling, and framing. See docs/architecture.md.

    `added` are tokens that are cut out of the text before anything else happens to it.
    """

    name: str
    model: Model
    cleaning: Cleaning = Cleaning()
    splitting: Splitting = AT_WHITESPACE
    framing: Framing = Framing()
    added: AddedTokens = AddedTokens(())
    named_ids: Mapping[str, int] = ReadOnly()
    """The id that the tokenizer's settings name for each of `ROLES`, in a row or not."""
    tidy: Callable[[str], str] | None = None
    """A last change to decoded text."""
    live_encode: Callable[[str], Sequence[int]] | None = None
    """The ids that the live object gives, if this tokenizer was read from one."""

    def __init__(
        self,
        name: str,
        model: Model,
        *,
        cleaning: Cleaning = cleaning,
        splitting: Splitting = splitting,
        framing: Framing = framing,
        added: Iterable[AddedToken] = (),
    ) -> None:
        self.name, self.model = name, model
        self.cleaning, self.splitting, self.framing = cleaning, splitting, framing
        self.added = AddedTokens(added, cleaning.apply)

    @property
    def spelling(self) -> Spelling:
        return self.model.spelling

    @cached_property
    def vocab(self) -> Mapping[str, int]:
        """The id for each piece."""
        added = {token.content: token.id for token in self.added.tokens}
        return ReadOnly(self.model.vocab, **added)

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        """The piece for each id."""
        return ReadOnly(zip(self.vocab.values(), self.vocab, strict=True))

    def roles_of(self, id: int) -> tuple[str, ...]:
        """Which of "start", "end", "padding" and "unknown" this id is used as."""
        unknown = getattr(self.model, "unknown", None)
        used_as = {
            "start": id in self.framing.before,
            "end": id in self.framing.after,
            "padding": id == self.framing.pad,
            "unknown": unknown is not None and self.pieces.get(id) == unknown,
        }
        return tuple(role for role in ROLES if used_as[role] or self.named_ids.get(role) == id)

    def need_row(self, asker: str, length: int | None = None) -> Framing:
        """`framing`, at `length` if that is given, or an error if `asker` has no row to use."""
        if self.framing.cuts_start:
            raise InputError(
                f"{self.name} cuts a long text at its start (truncation_side), which {asker} does "
                "not support. Use `why` or `trace` to see its tokens."
            )
        if length is not None:
            return self.framing.with_length(length)
        if self.framing.length is None:
            raise InputError(
                f"{self.name} has no fixed row of slots, so {asker} does not apply. Give `budget` "
                "the number of slots (context_length), or use `why` or `trace` to see its tokens."
            )
        return self.framing

    # The route with records.

    def steps(self, text: str) -> Iterator[Step]:
        """Lazily, every record: cleaning, splitting, each word in turn, framing, decoding."""
        return self._steps(text) if check_text(text, MAX_TRACE_CHARACTERS) else iter(())

    def _steps(self, text: str) -> Iterator[Step]:
        words, ids = [], []
        for step in self.split_steps(text):
            if isinstance(step, Word):
                check_traceable_word(step.text)
                words.append(step)
            yield step
        for word in words:
            for step in self.word_steps(word):
                if isinstance(step, Token):
                    ids.append(step.id)
                yield step
        yield from self._checked_with_live(text, ids)
        yield from self.frame_steps(ids)
        yield from self.decode_steps(ids)

    def _checked_with_live(self, text: str, ids: list[int]) -> Iterator[OwnIds]:
        if self.live_encode is None or self.what_if:
            return
        try:
            own = list(self.live_encode(text))
        except Exception as error:  # it is another library's code
            raise InputError(f"{self.name} cannot encode this text ({error!r:.200}).") from None
        if own != ids:
            yield OwnIds(tuple(own))

    def split_steps(self, text: str) -> Iterator[Step]:
        """The records of cleaning and splitting."""
        if len(text) > MAX_TRACE_WORD_BYTES // 4:  # refuse by the quick route, before the slow one
            for word in self.words(text):
                check_traceable_word(word if isinstance(word, str) else "")
        parts = yield from self.added.steps(text, self.cleaning.steps, self.splitting.prepare)
        numbers = itertools.count()
        for part in parts:
            if part.token:
                yield part.word(next(numbers))
                continue
            for step in self.splitting.steps(part.text):
                if isinstance(step, Word) and len(parts) > 1:  # each part counted from 0
                    start = part.start + step.start
                    step = Word(next(numbers), step.text, step.branch, start, step.spans)
                yield step

    def word_steps(self, word: Word) -> Iterator[Step]:
        """One word's records, ending in its tokens."""
        if added := self.added.token_of(word):
            yield from self.model.added_steps(word, added.content)
            yield added.token(word)
        else:
            yield from self.model.steps(word)

    def frame_steps(self, ids: Sequence[int]) -> Iterator[Step]:
        """The records of framing, for a model that has a fixed row."""
        return self.framing.steps(ids)

    def decode_steps(self, ids: Iterable[int]) -> Iterator[Step]:
        """Lazily, the records of decoding."""
        for step in self.spelling.decode_steps(ids, self._decoded_pieces):
            if self.tidy and isinstance(step, Decoded):
                step = replace(step, text=self.tidy(step.text))
            yield step

    @property
    def _decoded_pieces(self) -> Mapping[int, str]:
        return self.pieces

    # The quick route.

    def words(self, text: str, changes: Changes | None = None) -> Iterator[str | AddedToken]:
        """The words and added tokens of `text`. Cleaning fills in `changes`."""
        clean = partial(self.cleaning.apply, changes=changes)
        for place, part in enumerate(self.added.cut(check_text(text), clean)):
            if isinstance(part, AddedToken):
                yield part
            else:
                yield from self.splitting.words(part, place == 0)

    def split_word(self, word: str) -> list[str]:
        """The pieces of one word, which is taken as already cleaned."""
        return self.model.split(check_text(word))

    def word_ids(self, word: str) -> Sequence[int]:
        """The ids of one word, which is taken as already cleaned."""
        return self.model.ids(word)

    @cached_property
    def word_cache(self) -> WordCache:
        """`word_ids`, remembered. Copies and pickles start with an empty cache of their own."""
        return WordCache(self.word_ids)

    def words_with_ids(self, text: str, changes: Changes) -> list[tuple[str, Sequence[int]]]:
        """Each of `words`, with its ids."""
        known = self.word_cache
        return [
            (word, known[word]) if isinstance(word, str) else (word.content, [word.id])
            for word in self.words(text, changes)
        ]

    def ids(self, text: str) -> list[int]:
        """The ids of `text`, with no start or end token."""
        ids: list[int] = []
        for place, part in enumerate(self.added.cut(check_text(text), self.cleaning.apply)):
            if isinstance(part, str):
                ids += self.word_cache.ids_of_all(self.splitting.words(part, place == 0))
            else:
                ids.append(part.id)
        return ids

    def encode(self, text: str, *, add_special_tokens: bool = False) -> list[int]:
        """The ids of `text`. With `add_special_tokens`, the model's own go around them."""
        ids = self.ids(text)
        return [*self.framing.before, *ids, *self.framing.after] if add_special_tokens else ids

    def decode(self, ids: Iterable[int], skip_special_tokens: bool = False) -> str:
        """The text that `ids` stand for. Cleaning is not undone.

        `skip_special_tokens` leaves out the start and end tokens, padding, and their like.
        """
        if skip_special_tokens:
            ids = self._text_ids([id for id, _ in look_up(ids, self.pieces)])
        return decoded_text(self.decode_steps(ids))

    def _text_ids(self, ids: Sequence[int]) -> list[int]:
        framing = self.framing
        special = {token.id for token in self.added.tokens if token.special}
        special |= {*framing.before, *framing.after}
        if framing.pad is not None:
            if len(self.pieces.get(framing.pad, "")) == 1:  # CLIP pads with "!", which is also text
                special.discard(framing.pad)
                ids = framing.without_padding(ids)
            else:
                special.add(framing.pad)
        return [id for id in ids if id not in special]

    # What-ifs.

    @property
    def what_if(self) -> str:
        """How this differs from the real tokenizer of the same name. Empty if it does not."""
        return self.model.what_if

    def is_hypothetical(self, id: int) -> bool:
        """Whether the real tokenizer lacks this id, or means something else by it."""
        return self.model.is_hypothetical(id)

    @property
    def rules(self) -> Merges | None:
        """The model, if it is one of merge rules."""
        model = self.model
        return model if isinstance(model, Merges) else None

    @property
    def has_clip_rules(self) -> bool:
        """Whether `rules` are CLIP's own, with its ids, whatever the cleaning and the padding."""
        return self.rules is not None and self.rules.table is shipped_table()

    def need_rules(self, asker: str) -> Merges:
        """`rules`, or an error that says that `asker` is about merge rules."""
        if (rules := self.rules) is None:
            raise InputError(
                f"{self.name} has no merge rules, so {asker} does not apply. "
                "Give it a BPE tokenizer, or use `why`."
            )
        return rules

    def with_model(self, model: Model) -> Self:
        """This tokenizer with another model among the same parts."""
        other = copy.copy(self)
        other.model = model
        return other

    def with_merges(self, merges: int) -> Self:
        """This tokenizer, using the first `merges` rules of its table."""
        return self.with_model(self.need_rules("a number of merges").with_cutoff(merges))

    def without(self, *rules: Any) -> Self:
        """This tokenizer with `rules` banned. Every id keeps its meaning."""
        return self.with_model(self.model.without(*rules))

    def unbanned(self) -> Self:
        """This tokenizer with every ban lifted."""
        return self.with_model(self.model.unbanned())

    def __repr__(self) -> str:
        changes = f", {self.what_if}" if self.what_if else ""
        return f"<{type(self).__name__} {self.name}: {len(self.pieces):,} tokens{changes}>"


class RecordsOnly(ComposedTokenizer):
    """For a subclass that writes its own records. Its quick route reads them."""

    def words_with_ids(self, text: str, changes: Changes) -> list[tuple[str, Sequence[int]]]:
        words: dict[int, tuple[str, list[int]]] = {}
        for step in self.steps(text):
            if isinstance(step, CleanStep):
                changes.setdefault(step.name, (step.before, step.after))
            elif isinstance(step, Word):
                words[step.word] = step.text, []
            elif isinstance(step, Token):
                words[step.word][1].append(step.id)
        return list(words.values())

    def ids(self, text: str) -> list[int]:
        return [id for _, ids in self.words_with_ids(text, {}) for id in ids]
