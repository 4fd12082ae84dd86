"""`clipbpe lookup`, `search` and `similar`: browsing the vocabulary."""

import re
from typing import Annotated

import typer

from .. import common
from ..common import app


@app.command()
def lookup(
    entry: Annotated[str, typer.Argument(metavar="ID_OR_PIECE", help="Such as 2368 or 'cat</w>'.")],
    piece: Annotated[bool, typer.Option("--piece", help="Read digits as a piece.")] = False,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
    ban: common.BanOption = None,
) -> None:
    """Show one entry of the vocabulary, with its family."""
    from ...explain.lookup import lookup

    is_id = not piece and re.fullmatch("[0-9]{1,18}", entry)
    chosen = common.pick_tokenizer(tokenizer, merges, ban)
    common.show(lookup(int(entry) if is_id else entry, chosen), as_json)


@app.command()
def search(
    query: Annotated[str, typer.Argument(help="What to look for. Default: everything.")] = "",
    match: Annotated[str, typer.Option(help="How: substring, text or regex.")] = "substring",
    whole_words: Annotated[
        bool, typer.Option("--whole-words", help="Only what can be a word on its own.")
    ] = False,
    min_rank: Annotated[int | None, typer.Option(help="Only from this rank on.")] = None,
    max_rank: Annotated[int | None, typer.Option(help="Only up to this rank.")] = None,
    script: Annotated[str | None, typer.Option(help="Only this script, such as Greek.")] = None,
    page: Annotated[int, typer.Option(help="Which page, from 1.")] = 1,
    page_size: Annotated[int, typer.Option(help="Entries on a page.")] = 20,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
) -> None:
    """Find entries of the vocabulary."""
    from ...explain.search import search

    found = search(
        query,
        common.pick_tokenizer(tokenizer, merges),
        match=match,
        whole_words=whole_words,
        min_rank=min_rank,
        max_rank=max_rank,
        script=script,
        page=page,
        page_size=page_size,
    )
    common.show(found, as_json)


@app.command()
def similar(
    text: common.TextArgument = None,
    limit: Annotated[int, typer.Option(help="How many words at most.")] = 10,
    as_json: common.JsonOption = False,
    tokenizer: common.TokenizerOption = None,
    merges: common.MergesOption = None,
) -> None:
    """List one-token words that are spelled like a word."""
    from ...explain.similar import similar

    chosen = common.pick_tokenizer(tokenizer, merges)
    common.show(similar(common.read_input(text), chosen, limit=limit), as_json)
