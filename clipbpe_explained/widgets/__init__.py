"""Notebook widgets: the explorer, and each of its panels on its own.

Python computes a *scene* of plain data from a trace, and the ES module in `web/` shows it. The
same module and scene make the page that needs no kernel.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .byte_map import ByteMap as ByteMap
    from .diff import Diff as Diff
    from .explorer import Explorer as Explorer
    from .panel import Panel as Panel
    from .parts import Boundaries as Boundaries
    from .parts import Lanes as Lanes
    from .parts import Predict as Predict
    from .parts import Ruler as Ruler
    from .parts import Stepper as Stepper
    from .training import Trainer as Trainer
    from .vocabulary import Vocabulary as Vocabulary

# Imported on first use, so that exporting a page does not load ipywidgets.
_HOMES = {
    "Explorer": "explorer",
    "Lanes": "parts",
    "Stepper": "parts",
    "Predict": "parts",
    "Boundaries": "parts",
    "Ruler": "parts",
    "ByteMap": "byte_map",
    "Vocabulary": "vocabulary",
    "Diff": "diff",
    "Trainer": "training",
    "Panel": "panel",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(__all__)
