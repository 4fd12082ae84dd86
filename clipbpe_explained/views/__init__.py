"""What each result looks like.

A view is a function from a result to `blocks`, registered with `@view.register` in the module
that the result's `view_module` names. `html` and `terminal` draw the blocks. `pictures` makes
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


@singledispatch
def view(result: object) -> Block:
    """The registry of views. Call `describe`, which loads the right module first."""
    raise TypeError(f"No view is registered for {type(result).__name__}.")


def describe(result: Showable | Block) -> Block:
    """The blocks that show `result`."""
    if not isinstance(result, Showable):
        return result
    import_module(f"{__name__}.{result.view_module}")
    return view(result)


def to_html(result: Showable | Block) -> str:
    """`result` as static HTML that also works in an untrusted notebook, light or dark."""
    return render_html(describe(result))


def to_rich(result: Showable | Block, *, everything: bool = False) -> "RenderableType":
    """`result` as something that Rich can print. `everything` adds what a notebook folds away."""
    from .terminal import render  # Rich is slow to import, and a browser has no use for it

    block = describe(result)
    return render(block if everything else shortened(block))
