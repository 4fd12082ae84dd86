"""The whole of CLIP's tokenizer: its eight stages, one after another.

A stage yields its records, and returns its result. `result = yield from stage()` takes both.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import ParamSpec

from ..records import Step
from .bytes import map_bytes
from .clean import clean
from .decode import decode
from .frame import frame
from .ids import END, START, assign_ids
from .merge import MergeStop, Stop, merge
from .pairs import Ranks, find_pairs
from .split import split

P = ParamSpec("P")


def as_list(generator: Callable[P, Iterator[Step]]) -> Callable[P, list[Step]]:
    """Make a function give all of its records at once."""

    @wraps(generator)
    def listed(*arguments: P.args, **options: P.kwargs) -> list[Step]:
        return list(generator(*arguments, **options))

    return listed


@as_list
def chain(text: str, ranks: Ranks, vocab: Mapping[str, int]) -> Iterator[Step]:
    """Every record that `text` leaves, given the rules in `ranks` and the ids in `vocab`.

    >>> from clipbpe_explained import ClipTokenizer
    >>> clip = ClipTokenizer()
    >>> [step.id for step in chain("A cat", clip.ranks, clip.vocab) if step.stage == "ids"]
    [320, 2368]
    """
    cleaned = yield from clean(text)
    words = yield from split(cleaned.text, cleaned.spans)

    ids: list[int] = []
    for number, word in enumerate(words):
        if word.text in (START, END):  # a special token is never taken apart
            symbols: tuple[str, ...] = (word.text,)
            yield MergeStop(number, symbols, Stop.WHOLE)
        else:
            symbols = yield from map_bytes(word.text, word=number)
            yield from find_pairs(symbols, ranks, word=number)
            symbols = yield from merge(symbols, ranks, word=number)
        ids += yield from assign_ids(symbols, vocab, word.byte_spans, word=number)

    yield from frame(ids, truncate=True, start=vocab[START], end=vocab[END])
    yield from decode(ids, {id: piece for piece, id in vocab.items()})
