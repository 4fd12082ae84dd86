"""What a `tokenizer=` argument stands for."""

import os
from typing import Any, Protocol

from ..engine.clip import default_tokenizer
from ..engine.composed import ComposedTokenizer


class Live(Protocol):
    """A tokenizer from another library."""

    def encode(self, *arguments: Any, **options: Any) -> Any: ...


Choice = ComposedTokenizer | Live | str | os.PathLike[str] | None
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
    from .recognise import load  # the readers are slow to import, and CLIP needs none

    loaded: ComposedTokenizer = load(choice)
    return loaded


def all_in(choice: Choice) -> dict[str, ComposedTokenizer]:
    """The tokenizer that `choice` stands for or, for a pipeline, all of them by their names."""
    if not isinstance(choice, str | os.PathLike) or choice == "clip":
        return {"": as_tokenizer(choice)}
    from .recognise import load_all

    return load_all(choice)
