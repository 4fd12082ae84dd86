"""Fetching a model's tokenizer files from the Hugging Face hub, or giving up quickly.

The hub's own client retries for minutes, and no timeout of its covers a name lookup. So each
request runs in a thread, and the caller keeps the time.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from ..errors import FileError, MissingFileError, MissingPackageError

T = TypeVar("T")

PATIENCE = 5.0
"""Seconds to wait for each of the hub's answers."""
SLOWEST = 100_000
"""Bytes a second. A download that takes longer than this allows has stalled."""

Fetch = Callable[[str], Path | None]
"""Gets the file of that name. None if the model does not have it."""


def snapshot(
    model: str, revision: str | None, gather: Callable[[Fetch], bool], *, folder: str = ""
) -> Path | None:
    """The cache's folder for one commit of `model`. None if `gather` asked for nothing it has.

    `gather` fetches the files that it wants from `folder`, and says whether they are enough. The
    hub is not asked if the cache already knows about every one of them.
    """
    try:
        import huggingface_hub  # noqa: F401
    except ImportError:
        fix = "run `pip install huggingface_hub`"
        if sys.platform == "emscripten":
            fix = "upload the model's files, as a browser cannot use the hub"
        raise MissingPackageError(
            f"{model}: no such file or folder, and a Hugging Face name needs the hub extra. "
            f"Check the path, or {fix}."
        ) from None
    cache = _Cache(model, revision, folder)
    enough = False
    try:
        enough = gather(cache.fetch)
        if enough and not cache.unknown:
            return cache.root
        return _download(model, revision, folder, gather)
    except FileError:
        raise
    except Exception as error:  # the client's errors share no base class
        if not enough:
            raise _explained(error, model, revision) from None
    if "tokenizer_config.json" in cache.unknown:
        warnings.warn(
            f"{model}: the hub gave no answer, and the cached copy has no tokenizer_config.json. "
            "If the model has one, its settings are not applied.",
            stacklevel=2,
        )
    return cache.root


class _Cache:
    """The files of one revision that are on this computer."""

    def __init__(self, model: str, revision: str | None, folder: str) -> None:
        self.model, self.revision, self.folder = model, revision, folder
        self.root: Path | None = None
        self.unknown: list[str] = []
        """The files that the cache neither has nor remembers to be missing."""

    def in_repository(self, name: str) -> str:
        return f"{self.folder}/{name}" if self.folder else name

    def fetch(self, name: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        file = self.in_repository(name)
        found = try_to_load_from_cache(self.model, file, revision=self.revision)
        if found is None:
            self.unknown.append(name)
        if not isinstance(found, str):
            return None
        self.root = Path(found).parents[file.count("/")]
        return Path(found)


class _Hub(_Cache):
    """The files of one revision, asked for afresh."""

    def __init__(self, model: str, revision: str | None, folder: str) -> None:
        super().__init__(model, revision, folder)
        self.commits: list[str] = []
        """The commit that each answer came from."""
        self.paths: dict[str, Path | None] = {}

    def fetch(self, name: str) -> Path | None:
        file = self.in_repository(name)
        if file not in self.paths:
            self.paths[file] = self._download(file)
        return self.paths[file]

    def _download(self, file: str) -> Path | None:
        import huggingface_hub as hub
        from huggingface_hub.errors import HfHubHTTPError

        url = hub.hf_hub_url(self.model, file, revision=self.revision)

        def ask(patience: float) -> Any:
            return _within(patience, lambda: hub.get_hf_file_metadata(url, timeout=patience))

        def download() -> str:
            return hub.hf_hub_download(self.model, file, revision=self.revision)

        try:
            size = ask(PATIENCE).size or 0
        except HfHubHTTPError as error:
            headers = error.response.headers
            about_the_file = headers.get("X-Error-Code", "EntryNotFound") == "EntryNotFound"
            if error.response.status_code != 404 or not about_the_file:
                raise
            if commit := headers.get("X-Repo-Commit"):
                self.commits.append(commit)
            return None
        try:
            with _no_progress_bars():
                path = _within(PATIENCE + size / SLOWEST, download)
        except TimeoutError:
            ask(PATIENCE / 5)  # if the client is waiting out a rate limit, this raises that
            raise
        self.root = Path(path).parents[file.count("/")]
        self.commits.append(self.root.name)
        return Path(path)

    def remember(self) -> None:
        """Note which files the commit lacks, in the place where the hub's client notes it."""
        if self.root is None:
            return
        notes = self.root.parent.with_name(".no_exist") / self.root.name
        for file, path in self.paths.items():
            with suppress(OSError):  # then the hub is asked again next time
                if path:
                    (notes / file).unlink(missing_ok=True)
                else:
                    (notes / file).parent.mkdir(parents=True, exist_ok=True)
                    (notes / file).touch()


def _download(
    model: str, revision: str | None, folder: str, gather: Callable[[Fetch], bool]
) -> Path | None:
    hub = _Hub(model, revision, folder)
    gather(hub.fetch)
    if len(set(hub.commits)) > 1:  # the model changed meanwhile
        hub = _Hub(model, hub.root.name if hub.root else hub.commits[-1], folder)
        gather(hub.fetch)
    hub.remember()
    return hub.root


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    """The client's bar is a widget in a notebook, and shows as an error once that is saved."""
    bars = import_module("huggingface_hub.utils")
    were_on = not bars.are_progress_bars_disabled()
    bars.disable_progress_bars()
    try:
        yield
    finally:
        if were_on:
            bars.enable_progress_bars()


def _within(seconds: float, call: Callable[[], T]) -> T:
    answer: Future[T] = Future()

    def run() -> None:
        try:
            answer.set_result(call())
        except Exception as error:
            answer.set_exception(error)

    Thread(target=run, daemon=True).start()
    return answer.result(seconds)


def _explained(error: Exception, model: str, revision: str | None) -> FileError:
    from huggingface_hub import constants, errors

    cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
    status = getattr(getattr(cause, "response", None), "status_code", None)
    if status == 429:
        return FileError(
            f"{model}: the Hugging Face hub has set a rate limit, after too many requests. "
            "Wait a few minutes, or log in to the hub for a higher limit."
        )
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
        return FileError(
            f"{model}: Hugging Face's cache, {constants.HF_HUB_CACHE}, cannot be written "
            f"({error.strerror}). Set HF_HOME to a folder that you may write to."
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return MissingFileError(
            f"{model}: the model has no revision {revision!r}. Name a branch, a tag or a commit."
        )
    if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
        problem = "the Hugging Face hub has no model of that name that you may read"
        fix = "Check the path or the name; for a gated model, log in to the hub"
    elif sys.platform == "emscripten":
        problem, fix = "a browser cannot use the Hugging Face hub", "Upload the model's files"
    else:
        problem = f"the Hugging Face hub could not be reached ({type(error).__name__})"
        fix = "Check the path or the connection, or load a copy of the model's folder"
    return MissingFileError(f"{model}: no such file or folder, and {problem}. {fix}.")
