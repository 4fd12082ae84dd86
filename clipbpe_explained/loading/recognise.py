"""`load`: work out what kind of tokenizer a file, a folder or a Hugging Face name stands for."""

import os
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeGuard

from ..data import CLIP_TABLE
from ..dictionary import Dictionary
from ..engine.clip import ClipTokenizer, default_tokenizer
from ..engine.composed import ComposedTokenizer
from ..engine.word_lists import format_of, refuse_other_formats
from ..errors import DamagedFileError, FileError, InputError
from ..io.disk import as_path, read_bytes
from ..io.text import decode_text
from . import hub, rank_files, sentencepiece_files, trained
from .converted import read_with_class
from .documents import build
from .folders import IN_A_FOLDER, PAIRS, SIGLIP_FILE, gather, pipeline_tokenizers
from .json_file import Node, UnsupportedError
from .live import read_live
from .rows import apply_row_settings
from .settings import Settings, configured
from .vocab_files import read_pair, read_vocab_txt

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_FILE_ENDINGS = ".json", ".txt", ".gz", ".bpe", ".model", ".tiktoken", ".vocab"
_CLIP_HEADER = "bpe_simple_vocab"
_OLD_CODES = re.compile(r"(\S+ (?!-?[0-9])\S+\n){3}")  # rules with no header
_FASTBPE = re.compile(r"(\S+ \S+ [0-9]+\n){2}")


def load(
    source: Any,
    subfolder: str | None = None,
    revision: str | None = None,
    pattern: str | None = None,
) -> Any:
    """The tokenizer in a file or a folder, of a model on the Hugging Face hub, or of an object
    from another library. docs/tokenizers.md lists what it knows.

    `subfolder` is one inside the folder or the model, such as "tokenizer_2". `revision` is a
    branch, a tag or a commit on the hub. `pattern` is for a tiktoken rank file, which has none.

    >>> load("clip").encode("a cat")
    [320, 2368]
    """
    for option, value in {"subfolder": subfolder, "revision": revision, "pattern": pattern}.items():
        if not isinstance(value, str | os.PathLike | None) or "\0" in str(value):
            raise InputError(f"{option} must be a string, not {value!r:.60}.")
    if place := _place_of(source, subfolder, revision):
        return _from_place(place, pattern)
    _not_for(source, subfolder=subfolder, revision=revision)
    if not isinstance(source, str | os.PathLike | None):
        _not_for(source, pattern=pattern)
        is_ours = isinstance(source, ComposedTokenizer)
        return source if is_ours else read_live(source, _from_folder)
    if _is_name(source):
        _not_for(source, pattern=pattern)
        return default_tokenizer() if source.lower() == "clip" else rank_files.from_name(source)
    path = as_path(source)
    return _from_file(path, path.name, pattern)


def load_all(source: Any, revision: str | None = None) -> dict[str, Any]:
    """Each tokenizer of a diffusion pipeline, by its name. Anything else gives just one."""
    place = _place_of(source, None, revision)
    if place and place.choices():
        tokenizers = [load(source, subfolder, revision) for subfolder in place.choices()]
    else:
        tokenizers = [load(source, revision=revision)]
    return {tokenizer.name: tokenizer for tokenizer in tokenizers}


def _not_for(source: object, **options: str | None) -> None:
    """An option that would be ignored is an error."""
    uses = {
        "subfolder": "a folder or a Hugging Face name",
        "revision": "a Hugging Face name",
        "pattern": "a tiktoken rank file",
    }
    what = source if isinstance(source, str | os.PathLike) else f"a {type(source).__name__}"
    for option, value in options.items():
        if value:
            raise InputError(
                f"{option} is for {uses[option]}, and {what} is not one. Leave it out."
            )


def _is_name(source: object) -> TypeGuard[str]:
    """A string is taken as a name only if there is no such path."""
    if not isinstance(source, str) or os.path.lexists(source):
        return False
    return bool(_HUB_NAME.fullmatch(source)) and not source.lower().endswith(_FILE_ENDINGS)


@dataclass(frozen=True)
class _Place:
    """A folder that may hold a tokenizer, and the arguments of `load` that led to it."""

    folder: Path | None
    source: Any
    subfolder: str
    revision: str | None

    @property
    def name(self) -> str:
        model = Path(os.path.abspath(self.source)).name  # noqa: PTH100 (links are not followed)
        return f"{model}/{self.subfolder}" if self.subfolder else model

    def choices(self) -> list[str]:
        """The subfolders to choose from, if this is a pipeline with no tokenizer of its own."""
        if self.folder is None or _best_file(self.folder):
            return []
        return [posixpath.join(self.subfolder, name) for name in pipeline_tokenizers(self.folder)]


def _place_of(source: object, subfolder: str | None, revision: str | None) -> _Place | None:
    """None if `source` is neither a folder nor the name of a model on the hub."""
    if not isinstance(source, str | os.PathLike):
        return None
    if source == "":
        raise InputError("Expected a file's path or a model's name, not an empty string.")
    inside = Path(subfolder).as_posix().strip("/") if subfolder else ""
    if os.path.isdir(path := as_path(source)):  # noqa: PTH112 (Path.is_dir can raise)
        _not_for(source, revision=revision)
        return _Place(path / inside, source, inside, None)
    if _is_name(source) and source.lower() != "clip" and not rank_files.is_encoding_name(source):
        root = hub.snapshot(source, revision or None, gather, folder=inside)
        return _Place(root / inside if root else None, source, inside, revision)
    return None


def _from_place(place: _Place, pattern: str | None) -> Any:
    called = posixpath.join(place.source, place.subfolder) if place.subfolder else place.source
    choices = place.choices()
    if len(choices) == 1:
        return load(place.source, choices[0], place.revision, pattern)
    if choices:
        raise InputError(
            f"{called} is a pipeline with {len(choices)} tokenizers: {', '.join(choices)}. Choose "
            f'one with subfolder="{choices[0]}" (on the command line, --subfolder {choices[0]}), '
            "or give the pipeline to `compare`."
        )
    if place.folder is None or not _best_file(place.folder):
        _nothing_in(called)
    return _from_folder(place.folder, place.name, pattern)


def _best_file(folder: Path) -> Path | None:
    return next((folder / file for file in IN_A_FOLDER if os.path.lexists(folder / file)), None)


def _from_folder(folder: Path, name: str, pattern: str | None = None) -> Any:
    path = _best_file(folder) or _nothing_in(folder)
    settings = Settings.read(folder)
    if settings.kind == "Siglip" and os.path.lexists(folder / SIGLIP_FILE):
        path = folder / SIGLIP_FILE
    return _from_file(path, name, pattern, settings)


def _nothing_in(place: object) -> NoReturn:
    raise FileError(
        f"{place}: has none of {', '.join(IN_A_FOLDER)}. Name the tokenizer's file itself, or "
        "the subfolder that holds it."
    )


def _from_file(path: Path, name: str, pattern: str | None, settings: Settings | None = None) -> Any:
    """`settings` are given if it was the folder that was asked for, and not the file."""
    data = read_bytes(path)
    if sentencepiece_files.is_model_file(data):
        _not_for(path, pattern=pattern)
        if settings and settings.named:
            return read_with_class(data, path, settings, name)
        return sentencepiece_files.read_model(data, name, path)
    text, _ = decode_text(data, path)
    if rank_files.is_rank_file(text):
        return rank_files.read_rank_file(text, name, path, pattern)
    _not_for(path, pattern=pattern)
    kind = format_of(text)
    start = re.sub(r"\r\n?", "\n", text[:1000])
    if kind == "json" or ".json" in path.name.lower() or re.match(r'\s*\{\s*"', start):
        return _from_json(Node.parse(text, path), path, name, settings)
    if kind == "merges" or path.name.endswith(tuple(PAIRS.values())) or _OLD_CODES.match(start):
        return _from_merges(path, start.partition("\n")[0], name)
    if _FASTBPE.match(start) and "dict" not in path.name:
        raise UnsupportedError(
            f"{path}, line 1: fastBPE codes (two symbols and a count) are not supported, as they "
            "have no ids. Load the model's dict.txt."
        )
    if kind == "fairseq" or _like_a_dictionary(path, start):
        return Dictionary.load(path)
    refuse_other_formats(path, text)
    return read_vocab_txt(path, name)


def _like_a_dictionary(path: Path, start: str) -> bool:
    """Whether a dictionary's reader should be the one to say what is wrong with this file."""
    counted = re.match(r"\S+[ \t][0-9]+\n", start)
    return bool(counted or path.name.startswith("dict.") or path.name.endswith(".dict.txt"))


def _from_json(document: Node, path: Path, name: str, settings: Settings | None) -> Any:
    if isinstance(document["model"].value, dict):
        if document["model"][trained.MARKER].value is not None:
            return trained.restore(document, name)
        if settings:
            return configured(document, settings, name)
        return apply_row_settings(build(document, name), Node(None, str(path)), document)
    if not any(type(id) is int for id in document.value.values()) or "config" in path.name:
        raise DamagedFileError(
            f"{path}, line 1: this JSON is neither a tokenizer.json nor a vocab.json. "
            "Name one of those, or the model's folder."
        )
    merges = _partner(path, PAIRS)
    if merges is None:
        raise FileError(f"{path}: a vocab.json needs its merges.txt. Put the two in one folder.")
    return read_pair(path, merges, name)


def _from_merges(path: Path, header: str, name: str) -> Any:
    if _CLIP_HEADER in header + path.name:
        same = read_bytes(path).split() == read_bytes(CLIP_TABLE).split()
        return default_tokenizer() if same else ClipTokenizer(path)
    if vocab := _partner(path, {merges: vocab for vocab, merges in PAIRS.items()}):
        return read_pair(vocab, path, name)
    raise UnsupportedError(
        f"{path}, line 1: these merge rules have no ids. Put their vocab.json beside them. "
        "subword-nmt codes look the same, and are not supported. For CLIP's steps with these "
        f"rules, call bpe.ClipTokenizer(path), or start the file's name with {_CLIP_HEADER}."
    )


def _partner(path: Path, partners: dict[str, str]) -> Path | None:
    """The other file of a pair. Both may have a prefix, as in gpt2-vocab.json."""
    for ending, other in partners.items():
        found = path.with_name(path.name.removesuffix(ending) + other)
        if path.name.endswith(ending) and os.path.lexists(found):
            return found
    return None
