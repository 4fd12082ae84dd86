"""`clipbpe audit`: what a tokenizer makes of a whole file of texts."""

from contextlib import nullcontext
from typing import Annotated, Any

from typer import Option

import clipbpe_explained as bpe

from ...errors import InputError
from ...io import check_outputs, new_file
from ...wording import count
from .. import common


@common.command()
def audit(
    reading: dict[str, Any],
    tok: Any,
    sources: common.SourcesArgument = None,
    limit: int | None = Option(None, help="How many tokens the model reads. For CLIP, 75."),
    fail_on: Annotated[
        list[str] | None, common.fail_on_option("over-limit", "bad-rows", "changed")
    ] = None,
    html: str | None = common.output_option(help="Save the full report in this file."),
    csv: str | None = common.output_option(help="Save a row for each text in this file."),
    force: common.ForceOption = False,
    as_json: common.JsonOption = False,
    all: common.AllOption = False,
) -> None:
    """Find the long, costly and damaged texts in a caption set."""
    from ...views.audit import in_full

    paths = common.input_paths(sources)
    if "over-limit" in (fail_on or []) and limit is None and tok.framing.room is None:
        raise InputError(f"{tok.name} has no limit, so --fail-on over-limit needs --limit.")
    check_outputs(html, csv, overwrite=force)
    # The page is opened first, so that a bad path is refused before the work and not after it.
    with nullcontext() if html is None else new_file(html, overwrite=force) as page:
        report = bpe.audit(paths, tokenizer=tok, limit=limit, csv=csv, overwrite=force, **reading)
        if page:
            page.write(report.to_html())
    common.show(in_full(report) if all and not as_json else report, as_json, all)
    common.say_saved(html, csv)
    rows = {"over-limit": report.over_limit, "bad-rows": report.bad_rows, "changed": report.changed}
    common.fail_if_found(fail_on, {name: f"{count(n, 'row')}." for name, n in rows.items() if n})
