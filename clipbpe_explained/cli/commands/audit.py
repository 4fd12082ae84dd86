"""`clipbpe audit`: what a tokenizer makes of a whole file of texts."""

import re
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import InputError
from .. import common
from ..common import app

if TYPE_CHECKING:
    from ...engine.composed import ComposedTokenizer


@app.command()
@common.with_tokenizer()
def audit(
    tok: "ComposedTokenizer",
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="Text, CSV, TSV, JSON, JSON Lines, Parquet or tar files, or folders. "
            "Leave it out, or give -, for standard input.",
        ),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(
            "--column",
            "-c",
            help="The texts' column: a name, a path such as annotations.caption, or a number.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(help="How many tokens the model reads. Default: its own limit, 75 for CLIP."),
    ] = None,
    fail_on: Annotated[
        list[str] | None, common.fail_on_option("over-limit", "bad-rows", "changed")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(help="txt, csv, tsv, json, jsonl, parquet or tar. Default: by the name."),
    ] = None,
    separator: Annotated[
        str | None,
        typer.Option(help="A table's: comma, semicolon, tab, bar, none, or any one character."),
    ] = None,
    header: Annotated[
        int | None,
        typer.Option(metavar="LINE", help="The line of a table's header, or 0 for none."),
    ] = None,
    extension: Annotated[
        str | None, typer.Option(help="Which files of a folder or tar to read, such as caption.")
    ] = None,
    first_line: Annotated[
        bool, typer.Option("--first-line", help="Read only the first line of each, as kohya does.")
    ] = False,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1251. Default: found.")] = None,
    quotes: Annotated[
        bool | None,
        typer.Option("--quotes/--no-quotes", help="Whether quotation marks wrap a table's fields."),
    ] = None,
    html: Annotated[
        str | None, common.output_option(help="Save the full report in this file.")
    ] = None,
    csv: Annotated[
        str | None, common.output_option(help="Save a row for each text in this file.")
    ] = None,
    force: common.ForceOption = False,
    as_json: common.JsonOption = False,
    all: common.AllOption = False,
) -> None:
    """Find the long, costly and damaged texts in a caption set."""
    from ...auditing.audit import audit
    from ...io.disk import check_outputs, new_file
    from ...views.audit import in_full
    from ...wording import count, visible

    if not sources and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("No input. Name a file or a folder, or pipe the texts in.")
    if "over-limit" in (fail_on or []) and limit is None and tok.framing.room is None:
        raise InputError(f"{tok.name} has no limit, so --fail-on over-limit needs --limit.")
    paths = common.matching_paths(sources) or ["-"]
    check_outputs(html, csv, overwrite=force)
    # The page is opened first, so that a bad path is refused before the work and not after it.
    with nullcontext() if html is None else new_file(html, overwrite=force) as page:
        report = audit(
            paths[0] if len(paths) == 1 else [Path(path) for path in paths],
            int(column) if column and re.fullmatch("[1-9][0-9]{0,5}", column) else column,
            tok,
            limit=limit,
            format=format,
            encoding=encoding,
            quotes=quotes,
            separator=separator,
            header=header,
            extension=extension,
            first_line=first_line,
            csv=csv,
            overwrite=force,
        )
        if page:
            page.write(report.to_html())
    common.show(in_full(report) if all and not as_json else report, as_json, all)
    for path in filter(None, (html, csv)):
        print(f"Saved {visible(path)}", file=sys.stderr)
    counts = {
        "over-limit": report.over_limit,
        "bad-rows": report.bad_rows,
        "changed": report.changed,
    }
    found = {name: f"{count(rows, 'row')}." for name, rows in counts.items() if rows}
    common.fail_if_found(fail_on, found)
