"""An explanation is data: frozen records that know how to show themselves."""

import reprlib
from dataclasses import dataclass, fields
from typing import Any, ClassVar, TypeVar, dataclass_transform

T = TypeVar("T")

Span = tuple[int, int]
"""A start and an end position in a text, as in `text[start:end]`."""

Pair = tuple[str, str]
"""Two adjacent symbols. A merge rule is the pair that it joins."""


@dataclass_transform(frozen_default=True)
def record(cls: type[T]) -> type[T]:
    """Make `cls` a frozen dataclass that keeps the short `repr` of `Showable`."""
    return dataclass(frozen=True, repr=False)(cls)


class Showable:
    """Shows itself as the last line of a notebook cell, and through `rich.print`."""

    view_module: ClassVar[str]
    """The module in `views/` that describes this class. It is imported when first needed."""

    def _repr_html_(self) -> str:
        from .views import to_html

        return to_html(self)

    def __rich__(self) -> Any:
        from .views import to_rich

        return to_rich(self)

    def __repr__(self) -> str:
        shown = [field.name for field in fields(self) if field.repr]  # type: ignore[arg-type]
        values = (f"{name}={reprlib.repr(getattr(self, name))}" for name in shown)
        return f"{type(self).__name__}({', '.join(values)})"


@record
class Step(Showable):
    """One thing that a stage did."""

    view_module: ClassVar[str] = "steps"
    stage: ClassVar[str]


@record
class WordStep(Step):
    """One thing that a stage did to one word."""

    word: int
    """The word's place in the text, from 0."""
