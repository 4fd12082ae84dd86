"""`clipbpe budget`, `diff` and `ports`: for a prompt that does not behave."""

from typing import Annotated

import typer

from .. import common
from ..common import app


@app.command()
def budget(
    text: common.TextArgument = None,
    context_length: Annotated[int, typer.Option(help="The slots in the model's row.")] = 77,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
    ban: common.BanOption = None,
) -> None:
    """Show what fits in the 77 slots, and what is cut off."""
    from ...explain.budget import budget

    chosen = common.pick_tokenizer(tokenizer, merges, ban)
    common.show(budget(common.read_input(text), chosen, context_length=context_length), as_json)


@app.command()
def diff(
    a: Annotated[str, typer.Argument(help="One text.")],
    b: Annotated[str, typer.Argument(help="The other.")],
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
    ban: common.BanOption = None,
) -> None:
    """Align two texts token by token."""
    from ...explain.diff import diff

    common.show(diff(a, b, common.pick_tokenizer(tokenizer, merges, ban)), as_json)


@app.command()
def ports(
    text: common.TextArgument = None,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
) -> None:
    """Compare the original, open_clip and transformers."""
    from ...explain.ports import ports

    common.show(ports(common.read_input(text), common.pick_tokenizer(tokenizer)), as_json)
