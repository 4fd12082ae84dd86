"""The pipeline's vocabulary, in which an id is a position, and the training rows made with it.

A row's output is its input moved one place to the left, so each slot's answer is the next token.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self, overload

from ..engine.word_lists import (
    Note,
    check_id,
    lines_of,
    quoted,
    read_list,
    refuse_other_formats,
    warn,
)
from ..errors import InputError, UnknownIdError
from ..io.disk import PathLike, as_path
from ..limits import check_count, check_text
from ..records import Showable, Step, record

TokenAndId = tuple[str, int]


@record
class Row(Step):
    """A sample. `tokens` is the begin token, `length` of the line's, the end token and padding."""

    view_module = "wordpiece"
    stage = "rows"
    tokens: tuple[str, ...]
    length: int
    input: tuple[int, ...]
    output: tuple[int, ...]

    @property
    def repeats_special(self) -> bool:
        """Whether the line came with a begin or an end token of its own."""
        begin, *line, end = self.tokens[: self.length + 2]
        return begin in line or end in line


@record
class DroppedLine(Step):
    """A line with more than `seq_len - 2` tokens. It is left out, never cut short."""

    view_module = "wordpiece"
    stage = "rows"
    tokens: tuple[str, ...]
    seq_len: int


def make_row(
    line: Sequence[TokenAndId], seq_len: int, *, begin: TokenAndId, end: TokenAndId, pad: TokenAndId
) -> Row | DroppedLine:
    """The sample for one line, if the line fits.

    >>> row = make_row([("cat", 9)], 4, begin=("<s>", 0), end=("</s>", 1), pad=("<pad>", 2))
    >>> row.input, row.output
    ((0, 9, 1, 2), (9, 1, 2, 2))
    """
    if len(line) > seq_len - 2:
        return DroppedLine(tuple(token for token, _ in line), seq_len)
    padded = [begin, *line, end]
    padded += [pad] * (seq_len + 1 - len(padded))
    tokens, ids = zip(*padded, strict=True)
    return Row(tokens, len(line), input=ids[:-1], output=ids[1:])


ROUND_TO = 8


class Vocab(Showable):
    """The entries of the file at `vocab_path`, after the begin, end and padding tokens.

    The file is cut at any whitespace, and has to supply the unknown token itself.

    >>> vocab = Vocab.from_words("<unk> play ##ing")
    >>> vocab["play"], vocab[5], len(vocab.words), len(vocab)
    (4, '##ing', 6, 8)
    """

    view_module = "wordpiece"
    words: list[str]
    """The token for each id."""
    vocab: dict[str, int]
    """The id for each token."""
    notes: list[Note]
    """What is odd about the entries."""

    def __init__(
        self,
        vocab_path: PathLike,
        unk_token: str = "<unk>",
        bos_token: str = "<s>",
        eos_token: str = "</s>",
        pad_token: str = "<pad>",
    ) -> None:
        text, notes = read_list(vocab_path)
        refuse_other_formats(vocab_path, text)
        self._adopt(lines_of(text), unk_token, bos_token, eos_token, pad_token)
        self.name, self.notes = as_path(vocab_path).name, notes + self.notes
        warn(vocab_path, self.notes)

    @classmethod
    def from_words(
        cls,
        words: str | Iterable[str],
        *,
        unk_token: str = "<unk>",
        bos_token: str = "<s>",
        eos_token: str = "</s>",
        pad_token: str = "<pad>",
    ) -> Self:
        """The vocabulary of a file that has one of `words` on each line."""
        vocab = cls.__new__(cls)
        vocab._adopt(tokens_in(words), unk_token, bos_token, eos_token, pad_token)
        warn(vocab.name, vocab.notes)
        return vocab

    def _adopt(self, lines: Sequence[str], *specials: str) -> None:
        for name in specials:
            if not isinstance(name, str) or name.split() != [name]:
                raise InputError(f"A special token's name must be one word, not {name!r}.")
        self.name = "vocabulary"
        self.unk_token, self.bos_token, self.eos_token, self.pad_token = self.specials = specials
        self.words = [*specials[1:], *(word for line in lines for word in line.split())]
        self.vocab = {word: id for id, word in enumerate(self.words)}  # the last of a repeat wins
        self.notes = [*self._line_notes(lines), *self._content_notes()]

    def _line_notes(self, lines: Sequence[str]) -> Iterator[Note]:
        id = 3
        for number, line in enumerate(lines, start=1):
            words = line.split()
            if not words and id < len(self.words):
                yield Note("it is blank and takes no id, so each later id is one lower.", number)
            elif words and len(lines) > 1 and words != [line.strip(" \t")]:
                read = f"{quoted(line)} is cut at whitespace, and read as "
                many = f"{len(words):,} entries. Each later id is that much higher."
                yield Note(read + (many if words[1:] else f"{quoted(words[0])}."), number)
            for word in words:
                if self.vocab[word] == id and word in self.words[:3]:
                    yield Note(f"{quoted(word)} is built in; this repeat makes it id {id}.", number)
                elif (last := self.vocab[word]) != id:
                    unused = f"comes again as id {last}, so no text gets id {id}."
                    yield Note(f"{quoted(word)} {unused}", number)
                id += 1

    def _content_notes(self) -> Iterator[Note]:
        if self.unk_token not in self:
            yield Note(self._lacks_unknown())
        if "[CLS]" in self and "[UNK]" in self:
            yield Note(
                "this looks like BERT's vocabulary. Here every id is BERT's + 3, all text is "
                "lowered and accents stay. BertTokenizer gives BERT's own ids.",
                warning=False,
            )

    def _lacks_unknown(self) -> str:
        fix = 'Pass unk_token="[UNK]".' if "[UNK]" in self else "Add it to the file."
        return f"{quoted(self.unk_token)} is not an entry, so an unknown word has no id. {fix}"

    @overload
    def __getitem__(self, key: str) -> int: ...
    @overload
    def __getitem__(self, key: int) -> str: ...
    def __getitem__(self, key: str | int) -> int | str:
        """A token's id, or an id's token."""
        if not isinstance(key, str):
            return self.words[check_id(key, len(self.words), padded=len(self))]
        if key == self.unk_token and key not in self.vocab:
            raise UnknownIdError(f"{self.name}: {self._lacks_unknown()}")
        if key not in self.vocab:
            raise UnknownIdError(f"{quoted(key)} is not in the vocabulary. Tokenize text first.")
        return self.vocab[key]

    def __contains__(self, token: object) -> bool:
        return isinstance(token, str) and token in self.vocab

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        """The number of entries, rounded up to a multiple of 8: the size of a model's tables."""
        return len(self.words) + -len(self.words) % ROUND_TO

    @property
    def unk_idx(self) -> int:
        """The id of the unknown token."""
        return self[self.unk_token]

    @property
    def bos_idx(self) -> int:
        """The id of the begin token."""
        return self[self.bos_token]

    @property
    def eos_idx(self) -> int:
        """The id of the end token."""
        return self[self.eos_token]

    @property
    def pad_idx(self) -> int:
        """The id of the padding token."""
        return self[self.pad_token]

    def row(self, tokens: str | Iterable[str], seq_len: int) -> Row | DroppedLine:
        """The training sample for one line of already tokenized text."""

        def entry(token: str) -> TokenAndId:
            return token, self[token]

        line = [*map(entry, tokens_in(tokens))]
        begin, end, pad = map(entry, self.specials[1:])
        seq_len = check_count("seq_len", seq_len, least=2)
        return make_row(line, seq_len, begin=begin, end=end, pad=pad)

    def __repr__(self) -> str:
        return f"<Vocab {self.name}: {len(self.words):,} entries, length {len(self):,}>"


def tokens_in(tokens: str | Iterable[str]) -> list[str]:
    """Token strings, from a list of them or from one string with whitespace between them."""
    if isinstance(tokens, str | bytes) or not isinstance(tokens, Iterable):
        return check_text(tokens).split()
    return [check_text(token) for token in tokens]
