"""The ipywidgets controls that the panels share."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets
from traitlets import Int, Unicode, link

from .state import EXAMPLES

_SURROGATE = re.compile("[\ud800-\udfff]")


def sendable(text: str, _widget: object = None) -> str:
    """`text` without lone surrogates, on which Jupyter's messages fail without a word."""
    return _SURROGATE.sub("\ufffd", text)


class TextBox(ipywidgets.Textarea):  # type: ignore[misc]
    """A labelled box that grows with its text."""

    value = Unicode().tag(sync=True, to_json=sendable, echo_update=False)

    def __init__(self, value: str = "", description: str = "text", **options: Any) -> None:
        super().__init__(value=value, description=description, rows=1, **options)
        self.add_class("clipbpe-text")


class SearchBox(ipywidgets.Text):  # type: ignore[misc]
    """A box for one line."""

    value = Unicode().tag(sync=True, to_json=sendable, echo_update=False)


def menu(description: str, choices: Sequence[str] | Mapping[str, str], value: str) -> Any:
    """A labelled menu. A mapping gives the value for each label."""
    options = [*choices.items()] if isinstance(choices, Mapping) else [*choices]
    made = ipywidgets.Dropdown(options=options, value=value, description=description)
    return made.add_class("clipbpe-menu")


def example_menu(box: TextBox) -> Any:
    """A menu that puts an example in `box`, and shows none once the text has been edited."""
    examples = menu("examples", {"choose…": "", **EXAMPLES}, "")

    def pick(change: Any) -> None:
        if change.new:
            box.value = change.new

    def edited(change: Any) -> None:
        if change.new != examples.value:
            examples.index = 0

    examples.observe(pick, "value")
    box.observe(edited, "value")
    return examples


def row(*controls: Any) -> Any:
    """Controls side by side, wrapping when there is no room."""
    return ipywidgets.HBox(controls).add_class("clipbpe-row")


class RuleCount(ipywidgets.HBox):  # type: ignore[misc]
    """A slider and a number box for how many of a table's rules are in use.

    The first few thousand rules do most of the work, so the slider gives them most of its length.
    If the real tokenizer stops short of the table's end, its number has a notch.
    """

    value = Int()
    LENGTH = 200
    NOTCH = range(115, 126)  # controls.css draws it at 60%

    def __init__(self, value: int, total: int) -> None:
        self._counts = self._count_at_each_position(value, total)
        self.slider = ipywidgets.IntSlider(max=self.LENGTH, readout=False, description="rules")
        self.number = ipywidgets.BoundedIntText(max=total, description="in use:")
        super().__init__([self.slider, self.number, ipywidgets.Label(f"of {total:,}")], value=value)
        self.add_class("clipbpe-row").add_class("clipbpe-rules")
        if self._counts[self.NOTCH[0]] == self._counts[self.NOTCH[-1]] < total:
            self.add_class("clipbpe-notched")
        link((self, "value"), (self.number, "value"))
        self._follow()
        self.observe(self._follow, "value")
        self.slider.observe(self._slid, "value")

    def _count_at_each_position(self, real: int, total: int) -> list[int]:
        def curve(low: int, high: int, steps: int, power: int = 3) -> list[int]:
            return [round(low + (high - low) * (at / steps) ** power) for at in range(steps + 1)]

        if real >= total:
            return curve(0, total, self.LENGTH)
        below = curve(0, real, self.NOTCH[0])
        above = curve(real, total, self.LENGTH - self.NOTCH[-1], power=2)
        return [*below, *[real] * (len(self.NOTCH) - 2), *above]

    def _position(self) -> int:
        """Where `value` is on the slider: in the middle, if several positions stand for it."""
        first, past = bisect_left(self._counts, self.value), bisect_right(self._counts, self.value)
        return min((first + past) // 2, self.LENGTH) if first else 0

    def _follow(self, _change: object = None) -> None:
        if self._counts[self.slider.value] != self.value:
            self.slider.value = self._position()

    def _slid(self, _change: object) -> None:
        if self._position() != self.slider.value:
            self.value = self._counts[self.slider.value]
