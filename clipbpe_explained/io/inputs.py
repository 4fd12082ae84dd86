"""The one check that keeps a job from writing over a file that it reads.

Files are told apart as the system does, so a link or a redirection hides nothing.
"""

import os
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ..errors import InputError

File = str | os.PathLike[str] | int
"""A path, or the descriptor of an open file."""


class OwnInputError(InputError):
    """An output would replace one of the inputs."""

    def __str__(self) -> str:
        return f"{self.args[0]} is the file being read. Choose another name for the output."


@dataclass
class _Job:
    inputs: "array[int]" = field(default_factory=lambda: array("q"))  # there may be millions
    outputs: dict[int, File] = field(default_factory=dict)


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """Inside this, no file may be both read and replaced, whichever comes first."""
    token = _job.set(_job.get() or _Job())
    try:
        yield
    finally:
        _job.reset(token)


def note_input(file: File) -> None:
    """Called by every reader, before it reads."""
    if (job := _job.get()) and (identity := _identity(file)) is not None:
        job.inputs.append(identity)
        if identity in job.outputs:
            raise OwnInputError(job.outputs[identity])


def note_output(path: File) -> None:
    """Called by every writer, before it starts and again before it replaces anything."""
    if (job := _job.get()) and (identity := _identity(path)) is not None:
        job.outputs[identity] = path
        if identity in job.inputs:
            raise OwnInputError(path)


def _identity(file: File) -> int | None:
    try:
        status = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
    except (OSError, TypeError, ValueError):
        return None
    return hash((status.st_dev, status.st_ino))
