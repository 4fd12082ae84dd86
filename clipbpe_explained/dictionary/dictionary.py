"""Where a dictionary's ids come from: a file's order, or a text's counts."""

from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from typing import Any, ClassVar, Self, TextIO

from ..disk import PathLike, as_path, new_file
from ..errors import InputError
from ..limits import check_text
from ..offsets import lines_from, words_of
from ..records import Showable, Step
from ..stages.ranking import Moved, rank
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import Steps, trace
from ..word_lists import Note, check_whole, lines_of, quoted, read_list, warn
from .coding import Coding
from .results import Entry, Listing, Renumbering
from .rows import read_rows, row_notes, written

MAX_PADDING_FACTOR = 2**16


class Dictionary(Coding, Showable):
    """fairseq's `Dictionary`. Each way of making one takes the constructor's `options`.

    >>> dictionary = Dictionary.from_text("the cat\\nthe dog")
    >>> steps = dictionary.finalize(padding_factor=1)
    >>> dictionary.encode_line("the bird"), dictionary.string([4, 3, 2])
    ([4, 3, 2], 'the <unk>')
    """

    view_module: ClassVar[str] = "dictionary"

    @classmethod
    def load(cls, f: PathLike | TextIO, **options: Any) -> Self:
        """Read a dict.txt, from a path or an open file. Ids follow the file's order."""
        dictionary = cls(**options)
        if hasattr(f, "read"):
            name, text = getattr(f, "name", "dictionary"), _text_of(f)
        else:
            name, (text, dictionary.notes) = f, read_list(f)
            dictionary.name = as_path(f).name
        rows = read_rows(name, text, dictionary.symbols)
        dictionary.notes += row_notes(rows, dictionary.symbols)
        for row in rows:
            id = dictionary.add_symbol(row.symbol, row.number, overwrite=True)
            dictionary._lines[id] = row.line
        warn(name, dictionary.notes)
        return dictionary

    @classmethod
    def from_text(cls, text: str | Iterable[str], **options: Any) -> Self:
        """Count the words of a text, or of some lines. `finalize` then puts them in order."""
        if isinstance(text, str | bytes) or not isinstance(text, Iterable):
            text = lines_of(check_text(text).removeprefix("\ufeff"))
        dictionary = cls(**options)
        dictionary._count(check_text(line).split() for line in text)
        return dictionary

    @classmethod
    def from_files(cls, *paths: PathLike, **options: Any) -> Self:
        """Count the words of each file in turn. `finalize` then puts them in order."""
        dictionary = cls(**options)
        for path in paths:
            dictionary._count(words_of(path, line) for line in lines_from(path))
        return dictionary

    def _count(self, lines: Iterable[list[str]]) -> None:
        counts: Counter[str] = Counter()
        for words in lines:
            counts.update([*words, self.eos_word])
        for word, count in sorted(counts.items()):
            self.add_symbol(word, count)

    @classmethod
    def from_vocabularies(cls, source: Mapping[str, int], target: Mapping[str, int]) -> Self:
        """The dictionary that turns `source`'s ids into `target`'s, as GPT-2's become RoBERTa's.

        A piece that only `target` has is its own symbol. Counts are not known, and are 0.
        """
        dictionary = cls()
        for place, piece in enumerate(sorted(target, key=target.__getitem__)):
            symbol = str(source[piece]) if piece in source and place >= 4 else piece
            if not place == target[piece] == dictionary.add_symbol(symbol, 0):
                raise InputError(
                    f"No dictionary gives {quoted(piece)} the id {target[piece]}. The target's ids "
                    "must start with <s> <pad> </s> <unk> and have no gaps, as RoBERTa's do."
                )
        return dictionary

    def finalize(self, threshold: int = -1, nwords: int = -1, padding_factor: int = 8) -> Steps:
        """Hand out the ids again by count, and return the steps. Known symbols' ids can change.

        Counts below `threshold` go; `nwords` caps the size, specials included; fillers then bring
        the length to a multiple of `padding_factor`.
        """
        threshold, nwords = check_whole("threshold", threshold), check_whole("nwords", nwords)
        if (factor := check_whole("padding_factor", padding_factor)) > MAX_PADDING_FACTOR:
            raise InputError(f"padding_factor can be at most {MAX_PADDING_FACTOR:,}. Try 8.")
        for symbol, id in self._reserved.items():
            if self.indices[symbol] != id:
                raise InputError(
                    f"Cannot finalize: {quoted(symbol)} is both the special id {id} and the "
                    f"overwriting id {self.indices[symbol]}. Delete its row from the file."
                )
        return Steps(tuple(self._finalize(threshold, nwords, factor)))

    def _finalize(self, threshold: int, nwords: int, factor: int) -> Generator[Step, None, None]:
        old, entries = self.indices, list(zip(self.symbols, self.count, strict=True))
        specials, words = entries[: self.nspecial], entries[self.nspecial :]
        ranked = yield from rank(specials, words, threshold=threshold, nwords=nwords, factor=factor)
        self.symbols, self.count = [symbol for symbol, _ in ranked], [count for _, count in ranked]
        self.indices = {symbol: id for id, symbol in enumerate(self.symbols)}
        self._lines, self.notes = {}, []
        moves = ((symbol, old.get(symbol, id), id) for symbol, id in self.indices.items())
        yield Moved(tuple(move for move in moves if move[1] != move[2]))

    def save(self, f: PathLike | TextIO, *, overwrite: bool = False) -> None:
        """Write every symbol but the specials, to a path or an open file."""
        text = written(self.symbols, self.count, self.nspecial)
        if hasattr(f, "write"):
            f.write(text)
        else:
            with new_file(f, overwrite=overwrite) as file:
                file.write(text)
        four = self.bos_word, self.pad_word, self.eos_word, self.unk_word
        if extra := [symbol for symbol in self._reserved if symbol not in four]:
            advice = f"Load it with extra_special_symbols={extra}, or every later id will be lower."
            warn(self.name, [Note(f"special symbols are not saved. {advice}")])

    def _entry(self, id: int) -> Entry:
        return Entry(id, self.symbols[id], self.count[id], self._lines.get(id))

    def listing(self) -> Listing:
        """Every id with its symbol and count."""
        entries = tuple(map(self._entry, range(len(self))))
        return Listing(self.name, self.nspecial, entries, tuple(self.notes))

    def renumber(self, text: str, tokenizer: Traceable | None = None) -> Renumbering:
        """Tokenize `text`, then look each id up here as a symbol. RoBERTa does this to GPT-2's."""
        first = trace(text, tokenizer)
        ids = [self.index(str(id)) for id in first.ids]
        entries, row = tuple(map(self._entry, ids)), (self.bos(), *ids, self.eos())
        return Renumbering(text, first.tokenizer, first.what_if, (*first.tokens,), entries, row)

    def __repr__(self) -> str:
        return f"<Dictionary {self.name}: {len(self):,} symbols>"


def _text_of(file: Any) -> str:
    try:
        text = file.read()
    except UnicodeDecodeError as error:
        raise InputError(f"The open file is not valid {error.encoding}. Pass its path.") from None
    if not isinstance(text, str):
        raise InputError("The file is open in binary mode. Pass its path.")
    return text.removeprefix("\ufeff")
