"""What each result looks like.

A view is a function from a result to `blocks`, registered with `@view.register` in the module
that `MODULES` names for it. `html` and `terminal` draw the blocks. `pictures` makes
SVG files from the shapes in `svg`, and `stepping` makes the frames that a stepper plays.
"""

from functools import singledispatch
from importlib import import_module
from typing import TYPE_CHECKING

from ..records import Showable
from .blocks import Block, shortened
from .html import render as render_html

if TYPE_CHECKING:
    from rich.console import RenderableType


MODULES = {
    "auditing": "audit",
    "course": "course",
    "dictionary": "dictionary",
    "explain.compare": "compare",
    "explain.seams": "joins",
    "explain.prompts": "prompts",
    "explain.verify": "verify",
    "explain.vocabulary": "vocabulary",
    "explain.why_ids": "joins",
    "explain": "why",
    "sentencepiece": "lattice",
    "training": "training",
    "wordpiece": "wordpiece",
}
"""The views of the results in each part of the package. All others are in `trace`."""


def load_views(result: Showable) -> None:
    """Import the views of `result`. Importing every view would slow the start of a command."""
    home = type(result).__module__.partition(".")[2]
    module = next((MODULES[part] for part in MODULES if home.startswith(part)), "trace")
    import_module(f"{__name__}.{module}")


@singledispatch
def view(result: object) -> Block:
    """The registry of views. Call `describe`, which loads the right module first."""
    raise TypeError(f"No view is registered for {type(result).__name__}.")


def describe(result: Showable | Block) -> Block:
    """The blocks that show `result`."""
    if not isinstance(result, Showable):
        return result
    load_views(result)
    return view(result)


def to_html(result: Showable | Block) -> str:
    """`result` as static HTML that also works in an untrusted notebook, light or dark."""
    return render_html(describe(result))


def to_rich(result: Showable | Block, *, everything: bool = False) -> "RenderableType":
    """`result` as something that Rich can print. `everything` adds what a notebook folds away."""
    from .terminal import render  # Rich is slow to import, and a browser has no use for it

    block = describe(result)
    return render(block if everything else shortened(block))
