"""`clipbpe compare`: several tokenizers side by side."""

from typing import Annotated

import typer

from ...errors import InputError
from .. import common
from ..common import app


@app.command()
def compare(
    text: common.TextArgument = None,
    tokenizers: Annotated[
        list[str] | None,
        typer.Option(
            "--tokenizer",
            "-t",
            help="clip, a file, a folder or a Hugging Face name. Repeat it for each tokenizer; "
            "one alone is compared with CLIP.",
        ),
    ] = None,
    layouts: Annotated[
        bool, typer.Option("--layouts", help="Show four systems' id layouts instead.")
    ] = False,
    as_json: common.JsonOption = False,
) -> None:
    """Line up several tokenizers' splits of a text."""
    if layouts:
        from ...explain.compare_layouts import id_layouts

        if text is not None or tokenizers:
            raise InputError("--layouts takes no text and no tokenizer. Give it alone.")
        return common.show(id_layouts(), as_json)
    if not tokenizers:
        raise InputError("Name a tokenizer to compare with CLIP, as in -t openai-community/gpt2.")
    from ...explain.compare import compare

    names = ["clip", *tokenizers] if len(tokenizers) == 1 else tokenizers
    common.show(compare(common.read_input(text), names), as_json)
