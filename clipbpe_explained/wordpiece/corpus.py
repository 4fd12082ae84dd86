"""Training samples from a file of already tokenized lines."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from typing import Any, ClassVar

from ..disk import PathLike, as_path
from ..errors import DamagedFileError, Error, InputError, UnknownIdError
from ..limits import check_count
from ..offsets import Line, lines_from, place, starts_line, words_of
from ..records import Showable
from ..stages.rows import DroppedLine, Row
from ..tensors import as_tensors
from ..word_lists import Note, check_whole, quoted, warn
from .survey import Survey, survey
from .vocab import Vocab


class EndOfData(Error, EOFError):
    """A corpus that does not repeat has nothing left."""


class Dataset:
    """What a training loop needs from its data."""

    def skip(self, count: int) -> None:
        raise NotImplementedError

    def fetch(self, batch: int | None = None) -> dict[str, Any]:
        raise NotImplementedError

    def where(self) -> dict[str, Any]:
        raise NotImplementedError

    def assign(self, where: Mapping[str, Any]) -> None:
        raise NotImplementedError


class TokenizedCorpus(Dataset, Showable):
    """Each line of the file becomes an input row and an output row of `seq_len` ids.

    A token that `vocab` lacks is an error, unless `map_unknown` is set. The file is open only
    during a call, and a call that fails leaves the position where it was.
    """

    view_module: ClassVar[str] = "rows"

    def __init__(
        self,
        corpus_path: PathLike,
        vocab: Vocab,
        seq_len: int,
        repeat: bool = True,
        *,
        map_unknown: bool = False,
    ) -> None:
        if not isinstance(vocab, Vocab):
            raise InputError(f"Expected a Vocab, not {type(vocab).__name__}. Pass Vocab(path).")
        starts_line(corpus_path, 0)  # fails now if the file cannot be read
        self.path, self.vocab = as_path(corpus_path).absolute(), vocab
        self.seq_len = check_count("seq_len", seq_len, least=2)
        self.repeat, self.map_unknown = repeat, map_unknown
        self.dropped = 0
        """How many times `fetch` has passed over a line that was too long."""
        self._offset, self._warned = 0, False

    def fetch(
        self, batch: int | None = None, *, return_tensors: str | None = None
    ) -> dict[str, Any]:
        """The next sample's "input" and "output", or `batch` rows of each.

        Without `repeat`, the last batch may be short, and the call after it raises `EndOfData`.
        Rows are lists, or 64-bit arrays with `return_tensors="np"` or `"pt"`.
        """
        size = 1 if batch is None else check_count("batch", batch, least=1)
        rows, offset, dropped = self._next_rows(size)
        if not rows:
            raise EndOfData(f"{self.path} has no more samples. Pass repeat=True to start again.")
        sample = {}
        for key in ("input", "output"):
            lists = [list(getattr(row, key)) for row in rows]
            shaped = lists[0] if batch is None else lists
            sample[key] = as_tensors(shaped, return_tensors, dtype="int64")
        self._offset, self.dropped = offset, self.dropped + dropped
        return sample

    def _next_rows(self, size: int) -> tuple[list[Row], int, int]:
        """Up to `size` rows, the offset after them, and how many lines were dropped."""
        rows: list[Row] = []
        offset, dropped = self._offset, 0
        while True:
            whole_pass, before = offset == 0, len(rows)
            with closing(lines_from(self.path, offset)) as lines:
                for line in lines:
                    offset = line.end
                    if isinstance(row := self._row(line), DroppedLine):
                        dropped += 1
                        continue
                    self._warn_of_specials(row, line)
                    rows.append(row)
                    if len(rows) == size:
                        return rows, offset, dropped
            if not self.repeat:
                return rows, offset, dropped
            if whole_pass and len(rows) == before:
                raise self._fruitless(empty=offset == 0)
            offset = 0

    def _row(self, line: Line) -> Row | DroppedLine:
        tokens = words_of(self.path, line)
        for at, token in enumerate(tokens):
            if token in self.vocab.vocab:
                continue
            if not self.map_unknown:
                raise UnknownIdError(
                    f"{place(self.path, line)}: {quoted(token)} is not in the vocabulary. Lines "
                    "must be tokenized already: use Tokenizer.encode, or pass map_unknown=True."
                )
            tokens[at] = self.vocab.unk_token
        return self.vocab.row(tokens, self.seq_len)

    def _warn_of_specials(self, row: Row, line: Line) -> None:
        if not self._warned and row.repeats_special:
            self._warned = True
            advice = "the line has a begin or end token of its own, and gets another. Remove it."
            warn(place(self.path, line), [Note(advice)])

    def _fruitless(self, *, empty: bool) -> Error:
        if empty:
            return DamagedFileError(f"{self.path}: the file is empty. Check the path.")
        return InputError(
            f"{self.path}: every line has more than {self.seq_len - 2:,} tokens, the most that "
            f"seq_len={self.seq_len} allows. Raise seq_len, or shorten the lines."
        )

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Fetch one sample after another. With `repeat` this never ends."""
        with suppress(EndOfData):
            while True:
                yield self.fetch()

    def skip(self, count: int) -> None:
        """Pass over `count` lines, not samples: a line that `fetch` would drop counts too."""
        offset, left = self._offset, check_whole("count", count)
        while left > 0:
            whole_pass, passed = offset == 0, 0
            with closing(lines_from(self.path, offset)) as lines:
                for line in lines:
                    offset, passed = line.end, passed + 1
                    if passed == left:
                        self._offset = offset
                        return
            if not self.repeat:
                raise EndOfData(f"Cannot skip {count:,} lines: {self.path} has {passed:,} left.")
            if whole_pass and not passed:
                raise self._fruitless(empty=True)
            offset, left = 0, (left - 1) % passed + 1 if whole_pass else left - passed

    def where(self) -> dict[str, Any]:
        """The position, as a byte offset that `assign` takes."""
        return {"offset": self._offset}

    def assign(self, where: Mapping[str, Any]) -> None:
        """Go to a position that `where` gave, here or in another corpus on the same file."""
        if not isinstance(where, Mapping) or "offset" not in where:
            raise InputError(f"Expected what where() returns, as in {{'offset': 8}}: {where!r}.")
        offset = check_count("offset", where["offset"])
        if not starts_line(self.path, offset):
            raise InputError(
                f"No line of {self.path} starts at byte {offset:,}. Pass a position that where() "
                "gave for this file, unchanged since."
            )
        self._offset = offset

    def survey(self, lines: int | None = None) -> Survey:
        """What becomes of the file's lines, or of the first `lines`. The position does not move."""
        limit = None if lines is None else check_count("lines", lines, least=1)
        with closing(lines_from(self.path)) as source:
            found = survey(self.path.name, self.seq_len, map(self._row, islice(source, limit)))
            return replace(found, complete=not any(source))

    def __repr__(self) -> str:
        return f"<TokenizedCorpus {self.path.name}: seq_len {self.seq_len}, at byte {self._offset}>"
