"""Running someone else's function so that no mistake in it can end, freeze or flood our program.

There are two ways to stop a loop. An alarm costs nothing, but Windows, threads and a browser's
Python have none. Counting steps with `sys.settrace` works everywhere and gives the same result on
every machine, but it is slow, and cannot stop one endless call into a library.
"""

import copy
import dis
import io
import os
import signal
import site
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

Arguments = tuple[Any, ...]

MAX_ITEMS = 1_000_000
MAX_DEPTH = 50
MAX_PRINTED = 400

_FOLDERS = (
    Path(__file__).parents[1],
    Path(traceback.__file__).parent,
    *site.getsitepackages(),
    site.getusersitepackages(),
)
LIBRARIES = (*(f"{folder}{os.sep}" for folder in _FOLDERS), "<frozen")
"""How the file names start, of code that is not the user's own."""
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
"""`while True: pass`, for which Python 3.11 reports no lines."""


@dataclass(frozen=True)
class Attempt:
    """What one call did: it gave a `value`, raised an `error`, or was `stopped`."""

    value: object = None
    error: BaseException | None = None
    stopped: bool = False
    line: str = ""
    """The user's line that raised, or that was running when the call was stopped."""
    printed: str = ""
    """The start of what it printed."""
    steps: int = 0
    """The user's lines and the calls to libraries that it took, if they were counted."""


def attempt(
    function: Callable[..., object],
    arguments: Arguments,
    *,
    seconds: float = 10.0,
    steps: int | None = None,
) -> Attempt:
    """Call `function` on a copy of `arguments`, and stop it after so many `seconds` or `steps`.

    >>> attempt(divmod, (7, 2)).value
    (3, 1)
    >>> type(attempt(divmod, (7, 0)).error)
    <class 'ZeroDivisionError'>
    """
    limit = _Limit(seconds, steps)
    arguments, printed = copy.deepcopy(arguments), _FirstPart()
    value, error, line = None, None, ""
    try:
        with _output_to(printed), limit.enforced():
            value = function(*arguments)
            if isinstance(value, Iterator):
                value = plain(value)
            plain(value)  # a list that holds itself fails here, as the user's mistake
    except KeyboardInterrupt:
        raise
    except BaseException as raised:  # `sys.exit()` too
        error, line = raised, _users_line(raised)
    if limit.reached:
        value, error = None, None
    return Attempt(value, error, limit.reached, line, printed.getvalue(), limit.taken)


def plain(value: Any, depth: int = 0) -> Any:
    """`value` with lists for tuples, arrays and iterators, so that results can be compared.

    >>> plain((1, range(2)))
    [1, [0, 1]]
    """
    if depth > MAX_DEPTH:  # at Python's own limit, unrelated clean-up code would fail too
        raise RecursionError("the result is nested too deeply, or holds itself")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple | range | Iterator):
        items = islice(value, MAX_ITEMS)
        return [item if type(item) in (str, int) else plain(item, depth + 1) for item in items]
    return value


def shrink(arguments: Arguments, still_fails: Callable[..., bool]) -> Arguments:
    """Take parts out of `arguments` for as long as `still_fails(*arguments)`.

    >>> shrink(("a black cat",), lambda text: "b" in text and "t" in text)
    ('bt',)
    """
    while shorter := next((case for case in _shorter(arguments) if still_fails(*case)), None):
        arguments = shorter
    return arguments


def _shorter(case: Arguments) -> Iterator[Arguments]:
    """The case with a stretch taken out of one argument, long stretches first."""
    for place, argument in enumerate(case):
        items: list[Any] = []
        if isinstance(argument, dict):
            items = list(argument.items())
        elif isinstance(argument, set):
            items = sorted(argument)
        elif isinstance(argument, str | list | tuple):
            items = list(argument)
        size = len(items) // 2
        while size:
            for at in range(0, len(items), size):
                kept = items[:at] + items[at + size :]
                shorter = "".join(kept) if isinstance(argument, str) else type(argument)(kept)
                yield (*case[:place], shorter, *case[place + 1 :])
            size //= 2


class _Limit:
    """Raises `_Stop` in code that goes on too long."""

    def __init__(self, seconds: float, steps: int | None) -> None:
        self.taken, self.reached = 0, False
        self._steps, self._seconds, self._end = steps, seconds, time.monotonic() + seconds
        self._counting, self._next_look = False, 0.0

    def enforced(self) -> AbstractContextManager[None]:
        in_main_thread = threading.current_thread() is threading.main_thread()
        if self._steps is None and in_main_thread and sys.platform not in ("win32", "emscripten"):
            return self._by_alarm()
        return self._by_counting()

    @contextmanager
    def _by_alarm(self) -> Iterator[None]:
        handler = signal.signal(signal.SIGALRM, self._on_alarm)
        # It rings again and again, in case a bare `except:` drops the first `_Stop`.
        timer = signal.setitimer(signal.ITIMER_REAL, min(self._seconds, 0.02), 0.02)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)
            signal.setitimer(signal.ITIMER_REAL, *timer)

    def _on_alarm(self, number: int, frame: FrameType | None) -> None:
        if frame and frame.f_globals is not globals() and self._look_around(frame):
            raise _Stop(self, frame)

    @contextmanager
    def _by_counting(self) -> Iterator[None]:
        debugger, self._counting = sys.gettrace(), True
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            self._counting = False
            sys.settrace(debugger)

    def resume(self, frame: FrameType) -> None:
        if self._counting:
            frame.f_trace = self._on_line
            sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        """A library is never interrupted, as that could leave one of its caches half built."""
        self.taken += 1
        if frame.f_code.co_filename.startswith(LIBRARIES):
            return None
        if _JUMP_TO_ITSELF in frame.f_code.co_code:
            frame.f_trace_opcodes = True
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self.taken += 1
        if time.monotonic() > self._next_look:  # only now and then, as it is slow
            self._next_look = time.monotonic() + 0.005
            self._look_around(frame)
        too_many = self._steps is not None and self.taken > self._steps
        if (too_many or self.reached) and event in ("line", "opcode"):
            self.reached = True
            raise _Stop(self, frame)
        return self._on_line

    def _look_around(self, frame: FrameType) -> bool:
        """Whether time is up, or a value that doubles on each turn is about to fill the memory."""
        sizes = [len(v) for v in frame.f_locals.values() if type(v) in (str, list, tuple)]
        self.reached |= time.monotonic() > self._end or max(sizes, default=0) > 10 * MAX_ITEMS
        return self.reached


class _Stop(BaseException):
    """Python ends tracing when a tracer raises. If a bare `except:` drops this, tracing resumes."""

    def __init__(self, limit: _Limit, frame: FrameType) -> None:
        self._limit, self._frame = limit, frame

    def __del__(self) -> None:
        self._limit.resume(self._frame)


def _users_line(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(LIBRARIES)]
    if not theirs:
        return ""
    last = theirs[-1]
    place = f"line {last.lineno}, in {last.name}"
    return f"{last.line}  # {place}" if last.line else place


class _FirstPart(io.StringIO):
    """Keeps the start of what is written to it."""

    def write(self, text: str) -> int:
        room = MAX_PRINTED - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else text[:room] + "…")
        return len(text)


@contextmanager
def _output_to(printed: _FirstPart) -> Iterator[None]:
    with redirect_stdout(printed), redirect_stderr(printed):
        if capture := sys.modules.get("IPython.utils.capture"):  # `display` bypasses stdout
            with capture.capture_output(stdout=False, stderr=False):
                yield
        else:
            yield
