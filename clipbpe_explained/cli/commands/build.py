"""`clipbpe train` and `clipbpe dict`: making a vocabulary from files."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import InputError
from .. import common
from ..common import app


@app.command()
def train(
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Text files, one text a line. Default: standard input."),
    ] = None,
    practice: Annotated[bool, typer.Option("--practice", help="Use the practice corpus.")] = False,
    merges: Annotated[int, typer.Option(help="The most rules to learn.")] = 200,
    ties: Annotated[str, typer.Option(help="greatest, smallest_id or first_seen.")] = "greatest",
    like: Annotated[
        str, typer.Option(help="clip, gpt2, or plain (characters, as in textbooks).")
    ] = "clip",
    min_count: Annotated[int, typer.Option(help="How often a pair must occur.")] = 2,
    encoding: Annotated[str | None, typer.Option(help="The files' encoding.")] = None,
    rank: Annotated[int | None, typer.Option(help="Show how this rule was chosen.")] = None,
    output: Annotated[
        str | None, common.output_option("--output", "-o", help="Save a tokenizer.json here.")
    ] = None,
    svg: Annotated[
        str | None, common.output_option(help="Draw the curve, or with --rank that step's counts.")
    ] = None,
    force: common.ForceOption = False,
    as_json: common.JsonOption = False,
    all: common.AllOption = False,
) -> None:
    """Learn BPE merge rules from text."""
    from ...io.disk import check_outputs
    from ...training import trainer
    from ...training.trainer import PRACTICE
    from ...wording import visible

    sources = [Path(name) for name in common.matching_paths(files)]
    if practice:
        sources.append(PRACTICE)
    if not sources and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("No corpus. Name a file, pipe one in, or use --practice.")
    check_outputs(output, svg, overwrite=force)
    if svg is not None:
        from ...widgets.slides import check_svg_name

        check_svg_name(svg)
    run = trainer.train(
        sources or Path("-"), merges, ties, like=like, min_count=min_count, encoding=encoding
    )
    if rank is not None and not 0 <= rank < len(run.steps):
        raise InputError(f"No rule has rank {rank}: there are {len(run.steps):,}, counted from 0.")
    if output is not None:
        run.save(output, overwrite=force)
        print(f"Saved {visible(output)}. Use it with --tokenizer.", file=sys.stderr)
    if svg is not None:
        run.save_svg(svg, step=None if rank is None else rank + 1, overwrite=force)
        print(f"Saved {visible(svg)}", file=sys.stderr)
    common.show(run if rank is None else run.steps[rank], as_json, all)


if TYPE_CHECKING:
    from ...dictionary.dictionary import Listing


@app.command("dict")
def dictionary(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="A dict.txt; with --build, text files.")
    ],
    build: Annotated[bool, typer.Option("--build", help="Count the words in text files.")] = False,
    finalize: Annotated[
        bool, typer.Option("--finalize", help="Sort a dict.txt by count again. Ids can change.")
    ] = False,
    threshold: Annotated[int | None, typer.Option(help="The lowest count to keep.")] = None,
    nwords: Annotated[int | None, typer.Option(help="The most symbols, with specials.")] = None,
    padding_factor: Annotated[
        int | None, typer.Option(help="Fill up to a multiple of this. Default: 8.")
    ] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show how the ids arise.")] = False,
    text: Annotated[
        str | None, typer.Option(help="Look up the ids that --tokenizer gives this text.")
    ] = None,
    tokenizer: common.TokenizerOption = None,
    subfolder: common.SubfolderOption = None,
    revision: common.RevisionOption = None,
    pattern: common.PatternOption = None,
    output: Annotated[
        str | None, common.output_option("--output", "-o", help="Save it here.")
    ] = None,
    force: common.ForceOption = False,
    encoding: Annotated[str | None, typer.Option(help="With --build, the files' encoding.")] = None,
    as_json: common.JsonOption = False,
    all: common.AllOption = False,
) -> None:
    """List a fairseq dictionary's tokens, ids and counts, or build a dict.txt."""
    from ...dictionary import Dictionary
    from ...io.disk import check_outputs
    from ...wording import count, visible

    files = common.matching_paths(files)
    given = {"threshold": threshold, "nwords": nwords, "padding_factor": padding_factor}
    options = {name: value for name, value in given.items() if value is not None}
    if not build and len(files) > 1:
        raise InputError("Give one dict.txt to list, or add --build to count words in text files.")
    if options and not (build or finalize):
        raise InputError("--threshold, --nwords and --padding-factor need --build or --finalize.")
    if encoding is not None and not build:
        raise InputError("--encoding needs --build. Save a dict.txt as UTF-8.")
    if (text is None) != (tokenizer is None) or (steps and text is not None):
        raise InputError("--text and --tokenizer go together, and without --steps.")
    check_outputs(output, overwrite=force)

    made = Dictionary.from_files(*files, encoding=encoding) if build else Dictionary.load(files[0])
    working = made.finalize(**options) if build or finalize else None
    renumbering = None
    if text is not None:  # before saving, so that every input has been read
        tok = common.pick_tokenizer(
            tokenizer, subfolder=subfolder, revision=revision, pattern=pattern
        )
        renumbering = made.renumber(common.valid_text(text), tok)
    if output is not None:
        made.save(output, overwrite=force)
        print(
            f"Saved {count(len(made) - made.nspecial, 'row')} to {visible(output)}.",
            file=sys.stderr,
        )

    if renumbering is not None:
        common.show(renumbering, as_json, all)
    elif steps or (finalize and not as_json):
        common.show(working or made.listing(), as_json, all)
    elif as_json:
        common.show(made.listing(), as_json, all)
    elif output is None:
        _print_all(made.listing())


def _print_all(listing: "Listing") -> None:
    """Every entry, with tabs between the columns for a pipe and spaces for a terminal."""
    from rich.cells import cell_len

    from ...wording import visible

    rows = [("token", "id", "count")]
    rows += [(visible(e.token).replace(" ", "␣"), str(e.id), str(e.count)) for e in listing.entries]
    if sys.stdout.isatty():
        width = min(max(cell_len(token) for token, _, _ in rows), 40)
        lines = (f"{t}{' ' * (width - cell_len(t))} {id:>7} {n:>12}" for t, id, n in rows)
    else:
        lines = ("\t".join(row) for row in rows)
    print("\n".join(lines))
    for note in listing.notes:
        if not note.warning:  # a warning has been printed already
            print(visible(f"clipbpe: note: {listing.name}, {note}"), file=sys.stderr)
