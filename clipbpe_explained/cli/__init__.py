"""The `clipbpe` command. Each module in `commands/` adds its own subcommands."""

import gc
import io
import os
import pkgutil
import signal
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any

from typer.core import TyperGroup

from ..errors import Error
from ..io.disk import NO_WORKING_FOLDER
from ..io.inputs import keeping_inputs
from . import commands
from .common import GATE_FAILED, app, failures
from .messages import with_flags

NARROWEST = 20

for _module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}")


def _complain(message: str) -> None:
    from ..wording import visible

    with suppress(OSError):  # there is nowhere else to say it
        print(f"clipbpe: {visible(message)}", file=sys.stderr, flush=True)


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Report our errors here: to typer, one that is also an `EOFError` means "Aborted!"."""
        failures.clear()
        try:
            with keeping_inputs():
                super().invoke(ctx)
        except Error as error:
            options = self.commands[ctx.invoked_subcommand].params
            _complain(with_flags(str(error), [flag for each in options for flag in each.opts]))
            sys.exit(1)
        if failures:
            sys.stdout.flush()
            for failure in failures:
                _complain(failure)
            sys.exit(GATE_FAILED)


app.info.cls = _Commands


def _prepare_process() -> None:
    gc.set_threshold(100_000)  # start-up makes many objects and almost no garbage
    for stop in signal.Signals:  # unwind, and so remove any draft
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    if sys.stderr is None:  # `print` would send our messages to standard output
        sys.stderr = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe is not UTF-8 by default
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    columns = os.environ.get("COLUMNS", "")
    if columns.isdecimal() and int(columns) < NARROWEST:  # at 0, Rich would print nothing
        del os.environ["COLUMNS"]
    warnings.showwarning = lambda message, *_, **__: _complain(f"warning: {message}")


def _cause(error: OSError) -> str:
    """Files have errors of our own, so one that names no file is about something else."""
    if error.filename is not None:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, FileNotFoundError):
        return NO_WORKING_FOLDER
    return f"The output cannot be written ({error.strerror or error})."


def main() -> None:
    """Run the command. A user's mistake is a line or two on standard error, not a traceback."""
    _prepare_process()
    if sys.stdout is None:
        _complain(f"Standard output is closed. To discard the output, send it to {os.devnull}.")
        sys.exit(1)
    try:
        try:
            app(prog_name="clipbpe", windows_expand_args=False)  # "cat*" may be a text
        finally:
            sys.stdout.flush()
    except MemoryError:
        _complain("Out of memory. Try a smaller input.")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # a reader that has gone needs no message
            _complain(_cause(error))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        sys.exit(1)
    finally:
        gc.freeze()  # there is no need to look for garbage on the way out
