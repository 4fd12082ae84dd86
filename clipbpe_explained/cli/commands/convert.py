"""`clipbpe encode` and `clipbpe decode`: just the answer, for scripts."""

import json
import re
import reprlib
import sys
from typing import Annotated

import typer

from ...errors import InputError
from .. import common
from ..common import app


@app.command()
def encode(
    text: common.TextArgument = None,
    row: Annotated[bool, typer.Option("--row", help="Print the model's row of 77.")] = False,
    truncate: Annotated[bool, typer.Option("--truncate", help="Cut a long row short.")] = False,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
    ban: common.BanOption = None,
) -> None:
    """Print a text's ids."""
    chosen = common.pick_tokenizer(tokenizer, merges, ban)
    if not (row or truncate):
        ids = chosen.encode(common.read_input(text))
    elif hasattr(chosen, "tokenize"):
        (ids,) = chosen.tokenize(common.read_input(text), truncate=truncate)
    else:
        raise InputError(f"{chosen.name} has no fixed row. Leave out --row and --truncate.")
    print(json.dumps(ids) if as_json else " ".join(map(str, ids)))


@app.command()
def decode(
    ids: Annotated[
        list[str] | None,
        typer.Argument(help="Ids, with spaces or commas between. Default: standard input."),
    ] = None,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
) -> None:
    """Print the text that ids stand for."""
    from ...readable import visible

    words = re.findall(r"[^\s,\[\]]+", common.read_input(" ".join(ids) if ids else None))
    for word in words:
        if not re.fullmatch("-?[0-9]{1,18}", word):
            raise InputError(f"{reprlib.repr(word)} is not an id. Give numbers, such as 320 2368.")
    text = common.pick_tokenizer(tokenizer, merges).decode(map(int, words))
    # A pipe gets the exact text; a terminal is spared control codes.
    print(json.dumps(text) if as_json else visible(text) if sys.stdout.isatty() else text)
