"""What a `tokenizer=` argument stands for."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Protocol

from ..engine.clip import default_tokenizer
from ..engine.composed import ComposedTokenizer, RecordsOnly
from ..engine.parts.model import Model
from ..engine.protocol import Traceable
from ..records import Step


class Live(Protocol):
    """A tokenizer from another library."""

    def encode(self, *arguments: Any, **options: Any) -> Any: ...


Choice = Traceable | Live | str | os.PathLike[str] | None
"""A tokenizer, anything that `bpe.load` takes, or None for CLIP."""


def as_tokenizer(choice: Choice) -> ComposedTokenizer:
    """Every function that takes a `tokenizer=` hands it to this one.

    >>> as_tokenizer("clip") is as_tokenizer(None)
    True
    """
    if choice is None:
        return default_tokenizer()
    if isinstance(choice, ComposedTokenizer):
        return choice
    if isinstance(choice, Traceable):
        return _Wrapped(choice)
    from .recognise import load  # the readers are slow to import, and CLIP needs none

    loaded: ComposedTokenizer = load(choice)
    return loaded


class _Wrapped(RecordsOnly):
    """A `Traceable` that is not made of parts. All that is known of it is its records."""

    def __init__(self, inner: Traceable) -> None:
        self.inner, self.name, self.model = inner, inner.name, Model({})
        self.model.what_if = inner.what_if

    @cached_property
    def pieces(self) -> Mapping[int, str]:
        pieces: Mapping[int, str] = getattr(self.inner, "pieces", {})
        return pieces

    def steps(self, text: str) -> Iterator[Step]:
        return self.inner.steps(text)

    def decode_steps(self, ids: Iterable[int]) -> Iterator[Step]:
        return self.inner.decode_steps(ids)
