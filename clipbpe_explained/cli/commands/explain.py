"""`clipbpe explain`, `encode` and `decode`: a text's way through the stages, and the result."""

import json
import re
import reprlib
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import InputError
from .. import common
from ..common import app

if TYPE_CHECKING:
    from ...engine.composed import ComposedTokenizer
    from ...records import Step
    from ...traces.trace import StageTrace, Steps, Trace


@app.command()
@common.with_tokenizer()
def explain(
    tok: "ComposedTokenizer",
    text: common.TextArgument = None,
    stage: Annotated[
        str | None,
        typer.Option(help="One of clean, split, bytes, pairs, merge, match, ids, frame, decode."),
    ] = None,
    word: Annotated[int | None, typer.Option(help="Only this word, counting from 0.")] = None,
    step: Annotated[bool, typer.Option("--step", help="Advance by key press.")] = False,
    as_json: common.JsonOption = False,
    all: common.AllOption = False,
    html: Annotated[
        str | None, common.output_option(help="Write a page that steps and plays.")
    ] = None,
    svg: Annotated[
        str | None, common.output_option(help="Draw the tokens, or with --word its merge tree.")
    ] = None,
    svg_step: Annotated[
        int | None, typer.Option(metavar="N", help="With --svg, draw only this step, from 0.")
    ] = None,
    force: common.ForceOption = False,
) -> None:
    """Take a text through every stage of the tokenizer."""
    from ...explain.tracing import trace
    from ...traces.storing import entries
    from ...traces.trace import word_index

    if step and as_json:
        raise InputError("--step is for people and --json is for programs. Choose one.")
    if (html or svg) and (step or as_json or stage):
        raise InputError("--html and --svg write a file. Leave out --step, --json and --stage.")
    if svg_step is not None and not svg:
        raise InputError("--svg-step needs --svg.")
    whole = trace(common.read_input(text), tok)
    if html or svg:
        _export(whole, word=word, html=html, svg=svg, step=svg_step, force=force)
        return
    part: Steps = whole if word is None else whole.words[word_index(whole, word)]
    shown: Steps | StageTrace = part if stage is None else part.stage(stage)
    if as_json:
        print(whole.to_json() if shown is whole else json.dumps([*entries(shown.steps)]))
    elif step and shown.steps:
        _step_through(shown.steps, whole.tokenizer, whole.what_if)
    else:
        common.show(shown, all=all)


def _export(
    trace: "Trace",
    *,
    word: int | None,
    html: str | None,
    svg: str | None,
    step: int | None,
    force: bool,
) -> None:
    from ...io.disk import check_outputs
    from ...views.blocks import say

    check_outputs(html, svg, overwrite=force)
    if svg:  # first, because it refuses more
        trace.save_svg(svg, word=word, step=step, overwrite=force)
    if html:
        trace.save_html(html, word=word, overwrite=force)
    for path in filter(None, (html, svg)):
        common.show(say(f"Wrote {path}"))


def _step_through(steps: Sequence["Step"], name: str, what_if: str) -> None:
    from ...views.blocks import dim, say, section
    from ...views.stepping import pages
    from ...views.tokens import what_if_warning

    pause = sys.stdout.isatty()  # nobody is there to press a key for a pipe
    keys = say(dim("Any key: next step. a: all the rest. q: quit."))
    common.show(section(what_if_warning(name, what_if), keys if pause else None))
    for number, page in enumerate(pages(steps)):
        if number and pause:
            key = _key()
            if key == "q":
                return
            pause = key != "a"
        print()
        common.show(page)


def _key() -> str:
    try:
        return typer.getchar().lower()
    except (EOFError, OSError):
        return "q"


@app.command()
@common.with_tokenizer()
def encode(
    tok: "ComposedTokenizer",
    text: common.TextArgument = None,
    row: Annotated[bool, typer.Option("--row", help="Print the row that the model reads.")] = False,
    truncate: Annotated[bool, typer.Option("--truncate", help="Cut a long row short.")] = False,
    context_length: Annotated[
        int | None, typer.Option(help="The slots in the row. Default: the model's, 77 for CLIP.")
    ] = None,
    as_json: common.JsonOption = False,
) -> None:
    """Print a text's ids."""
    ids = tok.ids(common.read_input(text))
    if row or truncate or context_length is not None:
        ids = list(tok.need_row("--row", context_length).frame(ids, truncate=truncate).row)
    print(json.dumps(ids) if as_json else " ".join(map(str, ids)))


@app.command()
@common.with_tokenizer(leave_out=["ban"])
def decode(
    tok: "ComposedTokenizer",
    ids: Annotated[
        list[str] | None,
        typer.Argument(help="Ids, with spaces or commas between. Default: standard input."),
    ] = None,
    skip_special_tokens: Annotated[
        bool, typer.Option("--skip-special-tokens", help="Leave out start, end and padding.")
    ] = False,
    as_json: common.JsonOption = False,
) -> None:
    """Print the text that ids stand for."""
    from ...wording import visible

    words = re.findall(r"[^\s,\[\]]+", common.read_input(" ".join(ids) if ids else None))
    for word in words:
        if not re.fullmatch("-?[0-9]{1,18}", word):
            raise InputError(f"{reprlib.repr(word)} is not an id. Give numbers, such as 320 2368.")
    text = tok.decode(map(int, words), skip_special_tokens=skip_special_tokens)
    # A pipe gets the exact text; a terminal is spared control codes.
    print(json.dumps(text) if as_json else visible(text) if sys.stdout.isatty() else text)
