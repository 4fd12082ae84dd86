"""What the subcommands share: the app, common options, and how text comes in and goes out."""

import glob
import inspect
import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import __version__
from ..errors import InputError, LimitError
from ..io.disk import opened, unpacked
from ..io.text import decode_text
from ..limits import MAX_ENCODE_CHARACTERS

if TYPE_CHECKING:
    from rich.console import Console

    from ..engine.composed import ComposedTokenizer
    from ..records import Showable
    from ..views.blocks import Block

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Subcommand = Callable[..., Any]

GATE_FAILED = 3
failures: list[str] = []
"""What `--fail-on` has found while the subcommand ran."""

TextArgument = Annotated[
    str | None,
    typer.Argument(metavar="TEXT", help="The text. Leave it out, or give -, for standard input."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead.")]
AllOption = Annotated[bool, typer.Option("--all", help="Show everything: fold nothing away.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]
TokenizerOption = Annotated[
    str | None,
    typer.Option("--tokenizer", "-t", help="A file, folder or Hugging Face name. Default: CLIP."),
]
SubfolderOption = Annotated[
    str | None, typer.Option(help="The tokenizer's folder inside a model, such as tokenizer_2.")
]
RevisionOption = Annotated[
    str | None, typer.Option(help="The branch, tag or commit of a Hugging Face model.")
]
PatternOption = Annotated[
    str | None, typer.Option(help="How to cut words, for a tokenizer file that does not say.")
]
MergesOption = Annotated[
    int | None, typer.Option("--merges", help="What if only the first N rules were used?")
]
BanOption = Annotated[
    list[str] | None,
    typer.Option("--ban", help="What if a rule, such as 're + c', or a Unigram piece were banned?"),
]


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _clipbpe(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """See how CLIP's tokenizer reads a text, and why."""


def valid_text(argument: str) -> str:
    """`argument` as text. Python keeps the bytes that the locale cannot decode as surrogates."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode()
    except (UnicodeDecodeError, UnicodeEncodeError) as error:
        stray = ascii(error.object[error.start : error.end]).removeprefix("b")
        raise InputError(
            f"An argument is not valid UTF-8: it has {stray}. "
            "Set the terminal to UTF-8, or pipe the text in."
        ) from None


def read_input(argument: str | None) -> str:
    """The argument, or standard input without its last line break."""
    if argument not in (None, "-"):
        return valid_text(str(argument))
    if sys.stdin is None or (argument is None and sys.stdin.isatty()):
        raise InputError("No input. Give it as an argument, or pipe it in.")
    most = 4 * MAX_ENCODE_CHARACTERS + 8  # four bytes a character, a BOM and a line break
    with opened("-") as file:
        data = unpacked(file).read(most + 1)
    if len(data) > most:
        raise LimitError(
            f"Standard input has over {MAX_ENCODE_CHARACTERS:,} characters. Use `clipbpe audit`."
        )
    text, _ = decode_text(data, "standard input")
    return text.removesuffix("\n").removesuffix("\r")


def home_path(argument: str) -> str:
    """A file's name, with `~` made the home folder. Windows' shells leave that to the program."""
    return argument if os.path.lexists(argument) else os.path.expanduser(argument)  # noqa: PTH111


def output_option(*flags: str, help: str) -> Any:
    """An option that names a file to write."""

    def checked(name: str | None) -> str | None:
        if name == "":
            raise typer.BadParameter("the file's name is empty.")
        return name and home_path(name)

    return typer.Option(*flags, metavar="FILE", callback=checked, help=help)


def matching_paths(arguments: Iterable[str] | None) -> list[str]:
    """Files' names, with patterns such as `*.txt` filled in. A name that exists is no pattern."""
    paths = []
    for name in map(home_path, arguments or []):
        if not name:
            raise InputError("A file's name is empty. For the working folder, write a dot.")
        matches = [] if os.path.lexists(name) else glob.glob(name, recursive=True)  # noqa: PTH207
        paths += sorted(matches) or [name]
    return paths


def console() -> "Console":
    """A console that honours NO_COLOR, and writes plain text into a pipe."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


def show(result: "Showable | Block", as_json: JsonOption = False, all: AllOption = False) -> None:
    """Print a result's view, or its fields as JSON."""
    if as_json:
        from ..serial import to_data

        print(json.dumps(to_data(result)))
    else:
        from ..views import to_rich

        console().print(to_rich(result, everything=all))


def fail_on_option(*conditions: str) -> Any:
    """The `--fail-on` option of a subcommand that can test these conditions."""

    def checked(values: list[str] | None) -> list[str]:
        asked = [name.strip() for value in values or [] for name in value.split(",")]
        for name in asked:
            if name not in conditions:
                raise typer.BadParameter(f"{name!r} is not one of: {', '.join(conditions)}.")
        return asked

    return typer.Option(
        "--fail-on",
        metavar="|".join(conditions),
        callback=checked,
        help=f"Exit with status {GATE_FAILED} if this is found.",
    )


def fail_if_found(fail_on: list[str] | None, found: Mapping[str, str]) -> None:
    """Make the subcommand exit with status 3, after its output, if `--fail-on` names a finding.

    `found` has a sentence for each condition that holds.
    """
    failures.extend(f"--fail-on {name}: {found[name]}" for name in found if name in (fail_on or []))


def pick_tokenizer(
    tokenizer: TokenizerOption = None,
    merges: MergesOption = None,
    ban: BanOption = None,
    subfolder: SubfolderOption = None,
    revision: RevisionOption = None,
    pattern: PatternOption = None,
) -> "ComposedTokenizer":
    """The tokenizer that `--tokenizer` and the options beside it describe."""
    from ..loading.choosing import as_tokenizer

    options = {"subfolder": subfolder, "revision": revision, "pattern": pattern}
    given = {name: value for name, value in options.items() if value is not None}
    if tokenizer is not None:
        from ..loading.recognise import load

        picked = as_tokenizer(load(home_path(tokenizer), **given))
    elif given:
        raise InputError(f"--{next(iter(given))} describes a tokenizer. Name one with --tokenizer.")
    else:
        picked = as_tokenizer(None)
    if merges is not None:
        picked.need_rules("--merges")
        picked = picked.with_merges(merges)
    if ban:
        from .bans import read_ban

        picked = picked.without(*(read_ban(valid_text(typed), picked) for typed in ban))
    return picked


def with_tokenizer(*, leave_out: Collection[str] = ()) -> Callable[[Subcommand], Subcommand]:
    """Give a subcommand the options of `pick_tokenizer`, in place of its first parameter."""
    options = inspect.signature(pick_tokenizer).parameters
    picking = {name: option for name, option in options.items() if name not in leave_out}

    def decorate(function: Subcommand) -> Subcommand:
        def command(**given: Any) -> Any:
            tokenizer = pick_tokenizer(**{name: given.pop(name) for name in picking})
            return function(tokenizer, **given)

        _, *own = inspect.signature(function).parameters.values()
        return _dressed_as(function, command, [*own, *picking.values()])

    return decorate


def answering(function: Subcommand) -> None:
    """Make a subcommand of a function that takes a tokenizer first, and returns its answer.

    The subcommand gets the options of `pick_tokenizer` and of `show`.
    """

    def command(tokenizer: "ComposedTokenizer", as_json: bool, all: bool, **given: Any) -> None:
        for name, value in given.items():
            if isinstance(value, str):
                given[name] = valid_text(value)
            elif isinstance(value, list):
                given[name] = [valid_text(each) for each in value]
        show(function(tokenizer, **given), as_json, all)

    own = inspect.signature(function).parameters.values()
    _, *showing = inspect.signature(show).parameters.values()
    app.command()(with_tokenizer()(_dressed_as(function, command, [*own, *showing])))


def _dressed_as(
    function: Subcommand, command: Subcommand, parameters: list[inspect.Parameter]
) -> Subcommand:
    """`command`, which typer will take to have `function`'s name and help, and `parameters`."""
    command.__name__, command.__doc__ = function.__name__, function.__doc__
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {}
    return command
