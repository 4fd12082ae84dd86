"""A dictionary's core: symbols in the order of their ids, each with a count."""

from collections.abc import Iterable, Iterator, Mapping

from ..errors import InputError, UnknownIdError
from ..limits import check_text
from ..word_lists import Note, check_id, check_whole, quoted


class Symbols:
    """fairseq's four special symbols, then any `extra_special_symbols`, then whatever is added."""

    def __init__(
        self,
        *,
        bos: str = "<s>",
        pad: str = "<pad>",
        eos: str = "</s>",
        unk: str = "<unk>",
        extra_special_symbols: Iterable[str] | None = None,
        add_special_symbols: bool = True,
    ) -> None:
        self.name = "fairseq dictionary"
        self.bos_word, self.pad_word, self.eos_word, self.unk_word = bos, pad, eos, unk
        self.symbols: list[str] = []
        self.count: list[int] = []
        self.indices: dict[str, int] = {}
        self.notes: list[Note] = []
        """What was odd about the file that it was loaded from."""
        self._lines: dict[int, int] = {}
        if isinstance(extra_special_symbols, str):
            raise InputError(f"extra_special_symbols is a list, as in [{extra_special_symbols!r}].")
        if add_special_symbols:
            for symbol in (bos, pad, eos, unk, *(extra_special_symbols or ())):
                self.add_symbol(symbol)
        self._reserved = dict(self.indices)
        self.nspecial = len(self)

    def add_symbol(self, word: str, n: int = 1, overwrite: bool = False) -> int:
        """Add `n` to a symbol's count and return its id. `overwrite` gives it a new id as well."""
        n = check_whole("n", n)
        if check_text(word) in self.indices and not overwrite:
            self.count[self.indices[word]] += n
        else:
            self.indices[word] = len(self)
            self.symbols.append(word)
            self.count.append(n)
        return self.indices[word]

    def update(self, new_dict: "Symbols") -> None:
        """Add each of another dictionary's symbols, with its count."""
        if not isinstance(new_dict, Symbols):
            raise InputError(f"Expected a Dictionary, not {type(new_dict).__name__}.")
        for symbol in list(new_dict):
            self.add_symbol(symbol, new_dict.count[new_dict.indices[symbol]])

    def index(self, sym: str) -> int:
        """A symbol's id, or the unknown id."""
        if check_text(sym) in self.indices:
            return self.indices[sym]
        if not self.nspecial:
            raise UnknownIdError(
                f"{quoted(sym)} is not in the dictionary, which has no unknown id because it was "
                "made with add_special_symbols=False."
            )
        return self.unk()

    def _special(self, symbol: str) -> int:
        if not self.nspecial:
            raise InputError(
                f"This needs an id for {symbol}, and the dictionary has no special symbols. "
                "Make it without add_special_symbols=False."
            )
        return self._reserved[symbol]

    def bos(self) -> int:
        return self._special(self.bos_word)

    def pad(self) -> int:
        return self._special(self.pad_word)

    def eos(self) -> int:
        return self._special(self.eos_word)

    def unk(self) -> int:
        return self._special(self.unk_word)

    bos_index, pad_index, eos_index, unk_index = map(property, (bos, pad, eos, unk))

    @property
    def vocab(self) -> Mapping[str, int]:
        """`indices`, by the name that the other tokenizers use."""
        return self.indices

    @property
    def pieces(self) -> Mapping[int, str]:
        """The symbol for each id."""
        return dict(enumerate(self.symbols))

    def __getitem__(self, id: int) -> str:
        return self.symbols[check_id(id, len(self))]

    def __len__(self) -> int:
        return len(self.symbols)

    def __iter__(self) -> Iterator[str]:
        return iter(self.symbols)

    def __contains__(self, symbol: object) -> bool:
        return isinstance(symbol, str) and symbol in self.indices

    def __eq__(self, other: object) -> bool:
        """Equal dictionaries give each symbol the same id. Counts are ignored."""
        return isinstance(other, Symbols) and self.indices == other.indices
