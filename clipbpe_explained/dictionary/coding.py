"""Text to ids and back, through a dictionary. It cuts at whitespace and changes nothing else."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..errors import NotTextError
from ..limits import check_text
from ..records import Step
from ..stages.clean import Cleaned
from ..stages.decode import Decoded, DecodeId
from ..stages.ids import Origin, Token
from ..stages.spans import as_typed
from ..stages.split import Word
from ..tensors import as_tensors
from ..tokenizers.word_by_word import WordByWord
from ..word_lists import Note, check_id, check_whole, utf8, warn
from .markers import remove_markers
from .symbols import Symbols


class Coding(Symbols, WordByWord):
    """The half of `Dictionary` that works on text."""

    what_if = ""

    def encode_line(
        self,
        line: str,
        line_tokenizer: Callable[[str], Iterable[str]] = str.split,
        add_if_not_exist: bool = False,
        consumer: Callable[[str, int], object] | None = None,
        append_eos: bool = True,
        reverse_order: bool = False,
        *,
        return_tensors: str | None = None,
    ) -> Any:
        """A line's ids, then the end id. Unlike fairseq's, this adds no word unless asked to.

        The result is a list, or a 32-bit array with `return_tensors="np"` or `"pt"`.
        """
        words, ids = list(line_tokenizer(check_text(line))), []
        end = [self.eos()] if append_eos else []
        for word in reversed(words) if reverse_order else words:
            ids.append(self.add_symbol(word) if add_if_not_exist else self.index(word))
            if consumer:
                consumer(word, ids[-1])
        return as_tensors(ids + end, return_tensors, dtype="int32")

    def encode(self, text: str) -> list[int]:
        """The id of each word in `text`, with no end id. The dictionary does not change."""
        return [self.index(word) for word in check_text(text).split()]

    def string(
        self,
        tensor: Iterable[Any],
        bpe_symbol: str | None = None,
        escape_unk: bool = False,
        extra_symbols_to_ignore: Iterable[int] | None = None,
        unk_string: str | None = None,
        include_eos: bool = False,
        separator: str = " ",
    ) -> str:
        """Ids as text, without begin and end ids. Rows of ids become lines."""
        ignored = () if extra_symbols_to_ignore is None else extra_symbols_to_ignore
        hidden, unknown = set(_listed(ignored)), None
        if self.nspecial:
            hidden |= {self.bos()} if include_eos else {self.bos(), self.eos()}
            unknown = self.unk()
        if unk_string is None:
            unk_string = f"<{self.unk_word}>" if escape_unk else self.unk_word

        def line(row: Iterable[int]) -> str:
            numbers = (check_whole("An id", id) for id in _listed(row))
            ids = (check_id(id, len(self)) for id in numbers if id not in hidden)
            return separator.join(unk_string if id == unknown else self.symbols[id] for id in ids)

        items = _listed(tensor)
        has_rows = any(isinstance(row, Iterable) and getattr(row, "ndim", 1) for row in items[:1])
        lines = [*map(line, items if has_rows else [items])]
        if bpe_symbol == "wordpiece" and any(" ##" in text for text in lines):
            advice = 'in fairseq it means pieces marked "_". For "##", pass bpe_symbol="##".'
            warn('bpe_symbol="wordpiece"', [Note(advice)])
        return "\n".join(remove_markers(text, bpe_symbol) for text in lines)

    def decode(self, ids: Iterable[int]) -> str:
        """`string` with its defaults, for one row."""
        return self.string([ids])

    def split_steps(self, text: str) -> Iterator[Step]:
        spans = as_typed(len(text))
        yield Cleaned(text, text, spans)
        for index, found in enumerate(re.finditer(r"\S+", text)):
            yield Word(index, found[0], "unspaced", found.start(), spans[slice(*found.span())])

    def word_steps(self, word: Word) -> Iterator[Step]:
        id = self.index(word.text)
        known = Origin.SPECIAL if id < self.nspecial else Origin.LISTED
        origin = known if word.text in self else Origin.UNKNOWN
        yield Token(word.word, id, self[id], utf8(word.text), word.span, origin)

    def decode_steps(self, ids: Iterable[int]) -> Iterator[Step]:
        """Lazily, the records of decoding."""
        row = [check_id(id, len(self)) for id in _listed(ids)]
        yield from (DecodeId(id, self[id], utf8(self[id])) for id in row)
        text = self.decode(row)
        yield Decoded(text, text)


def _listed(ids: Any) -> list[Any]:
    """A list, a NumPy array or a PyTorch tensor, as a list."""
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise NotTextError(f"Expected a list of ids, not {type(ids).__name__}.")
    return list(ids)
