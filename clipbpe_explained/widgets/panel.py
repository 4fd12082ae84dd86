"""What every widget shares: a still view, a place for errors, and the canvas that draws scenes."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import anywidget
import ipywidgets
from IPython.display import publish_display_data
from traitlets import Any as Trait
from traitlets import Dict, List, Unicode, link

from ..errors import Error
from ..records import Showable
from ..views import describe, to_html
from ..views.blocks import Block, dim, say, section, strong
from .page import module, second_visit, style_sheet

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
HINT = say(strong("Run this cell to use the widget. "), dim("This is a still view."), warning=True)


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """`controls` above a canvas. While there is an error, it shows in place of the canvas."""

    error = Unicode(read_only=True, help="The message on show, or an empty string.")

    def __init__(self, controls: Sequence[Any]) -> None:
        self._alert, self._canvas = ipywidgets.HTML(), Canvas()
        self._canvas.on_msg(self._asked)
        self._results = ipywidgets.VBox([self._canvas])
        super().__init__([*controls, self._alert, self._results])
        self._alert.layout.margin = "0"
        self.add_class("clipbpe-panel")

    def static_view(self) -> Showable | Block:
        """What a reader sees where widgets do not run, such as in an untrusted notebook."""
        raise NotImplementedError

    def _answer(self, message: dict[str, Any]) -> None:
        """Do what a button on the canvas asked for."""

    def _asked(self, _canvas: object, message: dict[str, Any], _buffers: object) -> None:
        self._answer(message)
        self._canvas.send("done")

    def _draw(self, shown: dict[str, Any], *controls: Any) -> None:
        """Set some of the canvas's traits. `shown` answers the present values of `controls`."""
        if self.comm is None:  # closed
            return
        with self._canvas.hold_sync():
            for name, value in shown.items():
                setattr(self._canvas, name, value)
            self._canvas.answers = {control.model_id: _setting(control) for control in controls}

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show what goes wrong in this block, since Jupyter hides a callback's exceptions."""
        try:
            yield
        except Error as error:
            self._report(str(error))
        except Exception as error:
            self._report(f"This is a bug in clipbpe_explained: {error!r}")
            raise
        else:
            self._report(self._standing_error())

    def _standing_error(self) -> str:
        """An error that stays on show although nothing was raised."""
        return ""

    def _report(self, message: str) -> None:
        self.set_trait("error", message)
        self._alert.value = f'<div role="alert">{self._static_html()}</div>' if message else ""
        self._results.layout.display = "none" if message else None

    def _static_html(self) -> str:
        if self.error:
            return to_html(say(strong("Error: "), self.error, warning=True))
        return to_html(section(HINT, describe(self.static_view())))

    def _repr_mimebundle_(self, **_options: Any) -> dict[str, Any]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        return {WIDGET_VIEW: view, "text/html": self._static_html(), "text/plain": repr(self)}

    def _ipython_display_(self, **_options: Any) -> None:
        """Show the widget, and after it a hidden copy of its still view.

        When a saved notebook is opened with a new kernel, JupyterLab shows "model not found" and
        ignores the still view beside it. The copy has a style sheet that puts it in that place.
        """
        if self.comm is None:
            _publish({"text/plain": f"<{type(self).__name__} widget, closed>"})
            return
        bundle = self._repr_mimebundle_()
        _publish(bundle)
        copy = {"text/html": second_visit(bundle["text/html"]), "text/plain": ""}
        _publish(copy, clipbpe_second_visit=True)

    def close(self) -> None:
        """Close this widget and every control in it."""
        if self.comm is not None:
            parts = [*_parts(self)]
            super().close()
            for part in parts:
                part.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} widget>"


def _publish(bundle: dict[str, Any], **metadata: Any) -> None:
    publish_display_data(bundle, metadata)  # type: ignore[no-untyped-call]


def _parts(widget: Any) -> Iterator[Any]:
    """Every widget inside this one. Layouts and styles are widgets too."""
    yield from (getattr(widget, name) for name in ("layout", "style") if name in widget.keys)
    for child in getattr(widget, "children", ()):
        yield from _parts(child)
        yield child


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


def _setting(control: Any) -> dict[str, Any]:
    """A control's value as the browser knows it: for a menu, that is the index."""
    state: dict[str, Any] = control.get_state("value" if "value" in control.keys else "index")
    return state


class FormPanel(Panel):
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
            self._draw({"scene": self._scene()}, *self._inputs)
