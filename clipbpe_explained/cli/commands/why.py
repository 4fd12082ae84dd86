"""`clipbpe why`, and the what-ifs: `why-not`, `whole-at`, `growth` and `alternatives`."""

import json
from typing import Annotated

import typer

from .. import common
from ..common import app


@app.command()
def why(
    text: common.TextArgument = None,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
    ban: common.BanOption = None,
) -> None:
    """Say why a text splits as it does."""
    from ...explain.why import why

    chosen = common.pick_tokenizer(tokenizer, merges, ban)
    common.show(why(common.read_input(text), chosen), as_json)


@app.command()
def why_not(
    word: Annotated[str, typer.Argument(help="The word, such as firecracker.")],
    pieces: Annotated[list[str], typer.Argument(help="The split you expected: fire cracker.")],
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
    ban: common.BanOption = None,
) -> None:
    """Say what stands in the way of another split."""
    from ...explain.why_not import why_not

    common.show(why_not(word, pieces, common.pick_tokenizer(tokenizer, merges, ban)), as_json)


@app.command()
def whole_at(
    text: common.TextArgument = None,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    ban: common.BanOption = None,
) -> None:
    """Print the fewest rules that make a word one token."""
    from ...explain.growth import whole_at

    rules = whole_at(common.read_input(text), common.pick_tokenizer(tokenizer, ban=ban))
    print(json.dumps(rules) if as_json else "never" if rules is None else rules)


@app.command()
def growth(
    text: common.TextArgument = None,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    ban: common.BanOption = None,
) -> None:
    """Show a word's split as the merge table grows."""
    from ...explain.growth import growth

    common.show(growth(common.read_input(text), common.pick_tokenizer(tokenizer, ban=ban)), as_json)


@app.command()
def alternatives(
    text: common.TextArgument = None,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
    ban: common.BanOption = None,
) -> None:
    """Set BPE's split beside longest match and the shortest."""
    from ...explain.alternatives import alternatives

    chosen = common.pick_tokenizer(tokenizer, merges, ban)
    common.show(alternatives(common.read_input(text), chosen), as_json)
