"""The one check that keeps a job, or its result, from writing over a file that the job read."""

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


@dataclass(frozen=True)
class Inputs:
    """The files that one job read. Its result keeps them, and calls `protect` before it saves.

    Any two are equal, since they are no part of the result's value, or of its JSON.
    """

    read: "array[int]" = field(default_factory=lambda: array("q"), compare=False)  # maybe millions
    outputs: dict[int, File] = field(default_factory=dict, compare=False)

    def protect(self, output: File) -> None:
        """Refuse an output that is one of these files."""
        if any(identity in self.read for identity in _identities(output)):
            raise OwnInputError(
                f"{output} is the file being read. Choose another name for the output."
            )


_job: ContextVar[Inputs | None] = ContextVar("job", default=None)


@contextmanager
def keeping_inputs() -> Iterator[Inputs]:
    """Inside this, no file may be both read and replaced, whichever comes first."""
    inputs = _job.get() or Inputs()
    token = _job.set(inputs)
    try:
        yield inputs
    finally:
        _job.reset(token)


def note_input(file: File) -> None:
    """Called by every reader, before it reads."""
    if job := _job.get():
        for identity in _identities(file):
            job.read.append(identity)
            if identity in job.outputs:
                job.protect(job.outputs[identity])


def note_output(path: File) -> None:
    """Called by every writer, before it starts and again before it replaces anything."""
    if job := _job.get():
        job.outputs.update(dict.fromkeys(_identities(path), path))
        job.protect(path)


def _identities(file: File) -> list[int]:
    """Numbers by which a file is known again: through a link, or by its name after an edit."""
    try:
        status = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
        # The time tells it from a later file that is given the same number on the disk.
        on_disk = hash((status.st_dev, status.st_ino, status.st_mtime_ns))
        if isinstance(file, int):
            return [on_disk]
        return [on_disk, hash(os.path.abspath(file))]  # noqa: PTH100 (Path is slow)
    except (OSError, TypeError, ValueError):
        return []
