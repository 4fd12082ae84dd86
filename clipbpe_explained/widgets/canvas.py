"""The anywidget that draws scenes, and a panel built around one."""

import json
from collections.abc import Sequence
from typing import Any

import anywidget
from traitlets import Any as Trait
from traitlets import Dict, List, link

from ..views import to_html
from .page import module, style_sheet
from .panel import Panel


class Canvas(anywidget.AnyWidget):
    """The state that `web/main.js` shows. The browser changes only `cursor`."""

    _esm = module()
    _css = style_sheet()

    scene = Dict().tag(sync=True, to_json=lambda scene, _: json.dumps(scene, separators=(",", ":")))
    """Sent as one string, so that no layer on the way walks through its thousands of cells."""
    stories = Dict().tag(sync=True)
    cursor = List(default_value=[None, 0]).tag(sync=True)
    """A word, and a step of its story."""
    why: Any = Dict(default_value=None, allow_none=True).tag(sync=True)
    answers = Dict().tag(sync=True)
    """The value of each control that the scene was made for. If one differs, the scene is old."""


class CanvasPanel(Panel):
    """Controls above a canvas."""

    def __init__(self, controls: Sequence[Any]) -> None:
        self._canvas = Canvas()
        super().__init__(controls, [self._canvas])
        self._canvas.on_msg(self._asked)

    def _answer(self, message: dict[str, Any]) -> None:
        """Do what a button on the canvas asked for."""

    def _asked(self, _canvas: object, message: dict[str, Any], _buffers: object) -> None:
        self._answer(message)
        self._canvas.send("done")

    def _draw(self, scene: dict[str, Any], *controls: Any) -> None:
        """Show `scene`, which answers the present values of `controls`."""
        with self._canvas.hold_sync():
            self._canvas.scene = scene
            self._canvas.answers = {control.model_id: _setting(control) for control in controls}


def _setting(control: Any) -> dict[str, Any]:
    """A control's value as the browser knows it: for a menu, that is the index."""
    state: dict[str, Any] = control.get_state("value" if "value" in control.keys else "index")
    return state


class FormPanel(CanvasPanel):
    """A panel that is drawn afresh from its `inputs`, each of which becomes a trait."""

    def __init__(self, controls: Sequence[Any], **inputs: Any) -> None:
        super().__init__(controls)
        self._inputs = inputs.values()
        self.add_traits(**{name: Trait() for name in inputs})
        for name, control in inputs.items():
            link((control, "value"), (self, name))
        self.observe(self._changed, [*inputs])
        self._changed()

    def _scene(self) -> dict[str, Any]:
        return {"html": to_html(self.static_view())}

    def _changed(self, _change: object = None) -> None:
        with self.reporting():
            self._draw(self._scene(), *self._inputs)
