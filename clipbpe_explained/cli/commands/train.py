"""`clipbpe train`: learn merge rules from files."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ...errors import InputError
from .. import common
from ..common import app


@app.command()
def train(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Text files, one text a line. Default: standard input."),
    ] = None,
    practice: Annotated[bool, typer.Option("--practice", help="Use the practice corpus.")] = False,
    merges: Annotated[int, typer.Option(help="The most rules to learn.")] = 200,
    ties: Annotated[str, typer.Option(help="greatest, smallest_id or first_seen.")] = "greatest",
    like: Annotated[str, typer.Option(help="Clean and split like clip or gpt2.")] = "clip",
    min_count: Annotated[int, typer.Option(help="How often a pair must occur.")] = 2,
    encoding: Annotated[str | None, typer.Option(help="The files' encoding.")] = None,
    rank: Annotated[int | None, typer.Option(help="Show how this rule was chosen.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save a tokenizer.json here.")
    ] = None,
    force: common.ForceOption = False,
    as_json: common.JsonOption = False,
) -> None:
    """Learn BPE merge rules from text."""
    from ...disk import check_new
    from ...training import trainer
    from ...training.corpus import PRACTICE

    sources = [*(files or []), *[PRACTICE] * practice]
    if not sources and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("No corpus. Name a file, pipe one in, or use --practice.")
    if output is not None:
        target = check_new(output, overwrite=force).resolve()
        if any(target == source.resolve() for source in sources):
            raise InputError(f"{output} is part of the corpus. Save the tokenizer elsewhere.")
        if not target.parent.is_dir():
            raise InputError(f"{output} cannot be written. Name a file in a folder that exists.")
    run = trainer.train(
        sources or Path("-"), merges, ties, like=like, min_count=min_count, encoding=encoding
    )
    if rank is not None and not 0 <= rank < len(run.steps):
        raise InputError(f"No rule has rank {rank}: there are {len(run.steps):,}, counted from 0.")
    if output is not None:
        run.save(output, overwrite=force)
        print(f"Saved {output}. Use it with --tokenizer.", file=sys.stderr)
    common.show(run if rank is None else run.steps[rank], as_json)
