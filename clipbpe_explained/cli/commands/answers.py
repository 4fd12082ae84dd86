"""The subcommands that answer a question about a text or a vocabulary."""

import json
import re
import sys
from typing import Annotated, Any

import typer

import clipbpe_explained as bpe  # each function is loaded when it is first used

from ...errors import InputError
from .. import common
from ..common import TextArgument, answering, app, read_input


@answering
def why(tok: Any, text: TextArgument = None) -> Any:
    """Say why a text splits as it does."""
    return bpe.why(read_input(text), tok)


@answering
def why_not(
    tok: Any,
    word: Annotated[str, typer.Argument(help="The word, such as firecracker.")],
    pieces: Annotated[list[str], typer.Argument(help="The split you expected: fire cracker.")],
) -> Any:
    """Say what stands in the way of another split."""
    return bpe.why_not(word, pieces, tok)


@app.command()
@common.with_tokenizer(leave_out=["merges"])
def whole_at(tok: Any, text: TextArgument = None, as_json: common.JsonOption = False) -> None:
    """Print the fewest rules that make a word one token."""
    rules = bpe.whole_at(read_input(text), tok)
    print(json.dumps(rules) if as_json else "never" if rules is None else rules)


@answering
def growth(tok: Any, text: TextArgument = None) -> Any:
    """Show a word's split as the merge table grows."""
    return bpe.growth(read_input(text), tok)


@answering
def alternatives(tok: Any, text: TextArgument = None) -> Any:
    """Set BPE's split beside longest match and the shortest."""
    return bpe.alternatives(read_input(text), tok)


@answering
def budget(
    tok: Any,
    text: TextArgument = None,
    context_length: Annotated[
        int | None,
        typer.Option(help="The slots in the model's row. Default: its own; 77 for CLIP."),
    ] = None,
    syntax: Annotated[
        str | None, typer.Option(metavar="webui", help="Count as an image-generation web UI does.")
    ] = None,
    fail_on: Annotated[list[str] | None, common.fail_on_option("over-limit")] = None,
) -> Any:
    """Show what fits in the model's slots, and what is cut off."""
    if syntax is not None:
        counted = bpe.budget(read_input(text), tok, context_length=context_length, syntax=syntax)
        if len(counted.chunks) > 1:
            common.fail_if_found(fail_on, {"over-limit": "The prompt needs more than one chunk."})
        return counted
    result = bpe.budget(read_input(text), tok, context_length=context_length)
    if result.dropped:
        common.fail_if_found(fail_on, {"over-limit": f"Tokens cut off: {len(result.dropped):,}."})
    return result


@answering
def diff(
    tok: Any,
    a: Annotated[str, typer.Argument(help="One text.")],
    b: Annotated[str, typer.Argument(help="The other.")],
) -> Any:
    """Align two texts token by token."""
    return bpe.diff(a, b, tok)


@answering
def ports(tok: Any, text: TextArgument = None) -> Any:
    """Compare the original, open_clip and transformers."""
    return bpe.ports(read_input(text), tok)


@answering
def lookup(
    tok: Any,
    entry: Annotated[str, typer.Argument(metavar="ID_OR_PIECE", help="Such as 2368 or 'cat</w>'.")],
    piece: Annotated[bool, typer.Option("--piece", help="Read digits as a piece.")] = False,
) -> Any:
    """Show one entry of the vocabulary, with its family."""
    is_id = not piece and re.fullmatch("[0-9]{1,18}", entry)
    return bpe.lookup(int(entry) if is_id else entry, tok)


@answering
def search(
    tok: Any,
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
) -> Any:
    """Find entries of the vocabulary."""
    return bpe.search(
        query,
        tok,
        match=match,
        whole_words=whole_words,
        min_rank=min_rank,
        max_rank=max_rank,
        script=script,
        page=page,
        page_size=page_size,
    )


@answering
def similar(
    tok: Any,
    text: TextArgument = None,
    limit: Annotated[int, typer.Option(help="How many words at most.")] = 10,
) -> Any:
    """List one-token words that are spelled like a word."""
    return bpe.similar(read_input(text), tok, limit=limit)


@app.command()
def compare(
    text: TextArgument = None,
    tokenizers: Annotated[
        list[str] | None,
        typer.Option(
            "--tokenizer",
            "-t",
            help="clip, a file, a folder or a Hugging Face name. Repeat it for each tokenizer; "
            "one alone is compared with CLIP. --subfolder, --revision and --pattern describe "
            "the last one.",
        ),
    ] = None,
    layouts: Annotated[
        bool, typer.Option("--layouts", help="Show four systems' id layouts instead.")
    ] = False,
    svg: Annotated[str | None, typer.Option(metavar="FILE", help="Draw the splits.")] = None,
    force: common.ForceOption = False,
    as_json: common.JsonOption = False,
    subfolder: common.SubfolderOption = None,
    revision: common.RevisionOption = None,
    pattern: common.PatternOption = None,
) -> None:
    """Line up several tokenizers' splits of a text."""
    if layouts:
        if text is not None or tokenizers or svg:
            raise InputError("--layouts takes no text and no tokenizer. Give it alone.")
        return common.show(bpe.id_layouts(), as_json)
    if not tokenizers:
        raise InputError("Name a tokenizer to compare with CLIP, as in -t openai-community/gpt2.")
    from ...loading.recognise import load_all
    from ...wording import visible

    *others, last = map(common.home_path, tokenizers)
    if subfolder is None and pattern is None:
        choices: list[Any] = [*others, *load_all(last, revision).values()]
    else:
        choices = [*others, bpe.load(last, subfolder, revision, pattern)]
    result = bpe.compare(read_input(text), ["clip", *choices] if len(choices) == 1 else choices)
    if svg is not None:
        result.save_svg(svg, overwrite=force)
        print(f"Saved {visible(svg)}", file=sys.stderr)
    common.show(result, as_json)
