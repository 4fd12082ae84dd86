"""The settings beside a tokenizer's vocabulary, obeyed as transformers' `AutoTokenizer` does."""

import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..engine.composed import ComposedTokenizer
from ..io.text import read_text
from ..records import Pair
from .classes import CLASSES, bert_normalizer, class_of, content_of
from .documents import build
from .json_file import Node
from .rows import apply_row_settings
from .tokenizer_json import flattened, model_kind, read_entries

CONFIG, SPECIALS, ADDED = "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"
FILES = CONFIG, SPECIALS, ADDED, "config.json"

_NAMED = [f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]
_EXTRA, _OLD_EXTRA = "extra_special_tokens", "additional_special_tokens"
_REFUSED = "fix_mistral_regex", "fast_tokenizer_files", "init_inputs", "sp_model_kwargs"
_REFUSED_FOR_WHISPER = "language", "task", "predict_timestamps"
_FLAGS = "special", "single_word", "lstrip", "rstrip", "normalized"

AddedEntry = dict[str, Any]
"""An added token as tokenizer.json lists it."""


def json_in(folder: Path, name: str) -> Node:
    """The JSON file of that name. Null if there is none."""
    path = folder / name
    return Node.parse(read_text(path), path) if os.path.lexists(path) else Node(None, str(path))


@dataclass(frozen=True)
class Settings:
    """What the files in one folder say."""

    config: Node
    specials: Node
    added: Node
    kind: str
    """The tokenizer's class, as `classes.py` names it."""
    named: bool
    """Whether the folder says anything about its class, even that it has none of its own."""

    @classmethod
    def read(cls, folder: Path) -> "Settings":
        config, model = json_in(folder, CONFIG), json_in(folder, "config.json")
        named = config["tokenizer_class"].get(str, "") or model["tokenizer_class"].get(str, "")
        kind = class_of(named, model["model_type"].get(str, ""))
        for key in (*_REFUSED, *(_REFUSED_FOR_WHISPER if kind == "Whisper" else ())):
            if config[key].value:
                config.refuse(f"the setting {key}")
        specials, added = json_in(folder, SPECIALS), json_in(folder, ADDED)
        if config["added_tokens_decoder"].value is not None:  # this list replaced those two files
            specials, added = replace(specials, value=None), replace(added, value=None)
        return cls(config, specials, added, kind, named=bool(named or kind))

    def merged(self, defaults: Mapping[str, Any]) -> Node:
        """All the settings as one. special_tokens_map.json wins over tokenizer_config.json."""
        values = {**defaults, **self.config.get(dict, {})}
        for key, value in self.specials.get(dict, {}).items():
            if key in _NAMED and value is not None:
                content_of(self.specials[key])  # so that an error names the right file
            values[key] = value | {"special": True} if isinstance(value, dict) else value
        return replace(self.config, value=values)

    def with_extras(self, extras: list[AddedEntry]) -> "Settings":
        """These settings, with `extras` as the special tokens if the config lists none."""
        values = self.specials.get(dict, {}) | {_OLD_EXTRA: extras}
        return replace(self, specials=replace(self.specials, value=values))

    def added_tokens(
        self, config: Node, document: Node, ids: Mapping[str, int]
    ) -> list[AddedEntry]:
        """All the added tokens. A special one that `ids` lacks gets the next id."""
        tokens = {token["content"]: token for token in self._listed_tokens(config, document)}
        listed = set(tokens)
        next_id = len(ids) + sum(content not in ids for content in tokens)
        for token in self._special_tokens(config):
            content = token["content"]
            if content in listed or not content:
                continue
            id = tokens[content]["id"] if content in tokens else ids.get(content, next_id)
            if id == next_id:
                next_id += 1
            tokens[content] = token | {"id": id}
        return list(tokens.values())

    def _listed_tokens(self, config: Node, document: Node) -> list[AddedEntry]:
        """The added tokens that have ids, in their order."""
        tokens: dict[int, AddedEntry] = {}
        listed = self.config["added_tokens_decoder"]
        for id in listed.get(dict, {}):
            if not (id.isascii() and id.isdigit() and len(id) < 10):
                listed.damaged(f"has {id!r:.40} for an id")
            tokens[int(id)] = _entry(listed[id])
        if self.added.value:
            special = [config[key] for key in _NAMED if config[key].value] + self._own_extras()
            names = set(map(content_of, special))
            for content, number in read_entries(self.added).items():
                tokens[number] = {"content": content, "special": content in names}
        if listed.value is None or self.kind not in CLASSES:
            in_file = {t["id"].need(int): _entry(t) for t in document["added_tokens"].items()}
            tokens = tokens | in_file if listed.value is None else in_file | tokens
        return [token | {"id": id} for id, token in sorted(tokens.items())]

    def _special_tokens(self, config: Node) -> Iterator[AddedEntry]:
        """The tokens that the settings name, in the order in which new ones get their ids."""
        for key in _NAMED:
            if config[key].value:
                yield _entry(config[key]) | {"special": True}
        for key, value in config.need(dict).items():
            is_token = isinstance(value, str) or (isinstance(value, dict) and "content" in value)
            if key.endswith("_token") and key not in _NAMED and is_token:
                yield _entry(config[key]) | {"special": True}
        for source in (self.config[_EXTRA], self.specials[_EXTRA]):
            if isinstance(source.value, dict):
                yield from (_entry(source[key]) | {"special": True} for key in source.value)
        yield from map(_entry, self._extras(config))

    def _own_extras(self) -> list[Node]:
        """The special tokens with no role of their own, under their newer name or the older."""
        newer, older = self.config[_EXTRA], self.config[_OLD_EXTRA]
        own = newer if newer.value else older
        lists = (each for each in (own, self.specials[_EXTRA]) if not isinstance(each.value, dict))
        return [token for each in lists for token in each.items()]

    def _extras(self, config: Node) -> list[Node]:
        if self._own_extras() or self.config[_OLD_EXTRA].value is not None:
            return self._own_extras()
        extras = self.specials[_OLD_EXTRA].items()
        if self.kind == "T5" and not any("<extra_id_" in content_of(each) for each in extras):
            count = min(config["extra_ids"].get(int, 0), 10_000)
            extras += [Node(f"<extra_id_{number}>", config.file) for number in range(count)]
        return extras


def _entry(token: Node) -> AddedEntry:
    if not isinstance(token.value, dict):
        return {"content": token.need(str), "special": True}
    flags = {flag: token[flag].need(bool) for flag in _FLAGS if token[flag].value is not None}
    return {"content": content_of(token), **flags}


def configured(
    document: Node,
    settings: Settings,
    name: str,
    rules: list[Pair] | None = None,
    *,
    usual: Mapping[str, Any] | None = None,
) -> ComposedTokenizer:
    """The tokenizer that `document` describes, as `settings` change it.

    `usual` is given if `document` stands in for files older than tokenizer.json. It holds the
    settings that such files have if they name no class.
    """
    if settings.kind == "Llama" and "ByteLevel" in _kinds_of_cut(document):
        settings = replace(settings, kind="")  # such a model only borrows the name
    own = CLASSES.get(settings.kind)
    config = settings.merged(own.defaults if own else usual or {})
    ids = _ids_in(document["model"]["vocab"])
    added = settings.added_tokens(config, document, ids)
    ids = ids | {token["content"]: token["id"] for token in added}

    changes: dict[str, Any] = {"added_tokens": added}
    if own:
        if (kind := model_kind(document["model"])) != own.model:
            config.refuse(f"the tokenizer_class {settings.kind}Tokenizer with a {kind:.40} model")
        changes |= own.components(config, document)
        changes["model"] = document["model"].value | changes["model"]
        _warn_if_cut_differently(document, changes, settings)
    elif settings.kind:
        changes |= _switched(config, document)
    if own and own.frame:
        changes["post_processor"] = _framed(config, ids, *own.frame)
    elif usual is not None and (own or {"add_bos_token", "add_eos_token"} & set(config.value)):
        start = "bos_token" if config["add_bos_token"].get(bool, False) else ""
        end = "eos_token" if config["add_eos_token"].get(bool, False) else ""
        changes["post_processor"] = _framed(config, ids, start, end)

    changed = replace(document, value=document.value | changes)
    tokenizer = build(changed, name, rules, exact_scores=own is not None)
    tokenizer = apply_row_settings(tokenizer, config, document, kind=settings.kind)
    return tokenizer


def _kinds_of_cut(document: Node) -> list[object]:
    return [cut["type"].value for cut in flattened(document["pre_tokenizer"], "pretokenizers")]


def _warn_if_cut_differently(document: Node, changes: dict[str, Any], settings: Settings) -> None:
    """The class's pattern may not be the one that the model was trained with."""
    theirs, rebuilt = _kinds_of_cut(document), _kinds_of_cut(Node(changes, document.file))
    if theirs[-1:] == ["ByteLevel"] and theirs != rebuilt:
        warnings.warn(
            f"{document.file} cuts text by {' and '.join(map(str, theirs))}, but transformers 5 "
            f"uses the pattern of {settings.kind}Tokenizer instead, and so does this tokenizer. "
            "For the file's own ids, as transformers 4 gave them, load that file itself.",
            stacklevel=2,
        )


def _ids_in(vocab: Node) -> dict[str, int]:
    """Unigram lists its pieces with their scores. The other models map them to their ids."""
    if not isinstance(vocab.value, list):
        return vocab.need(dict)
    try:
        return {piece: id for id, (piece, _) in enumerate(vocab.value)}
    except (TypeError, ValueError):
        vocab.damaged("should be a list of pieces, each with its score")


def _switched(config: Node, document: Node) -> dict[str, Any]:
    """For a class that is not known here: the options that the common settings stand for."""
    changes, normalizer, cut = {}, document["normalizer"], document["pre_tokenizer"]
    if normalizer["type"].value == "BertNormalizer":
        changes["normalizer"] = bert_normalizer(
            config, lowercase=normalizer["lowercase"].need(bool)
        )
    if (spaced := config["add_prefix_space"]).value is not None and cut[
        "type"
    ].value == "ByteLevel":
        changes["pre_tokenizer"] = cut.value | {"add_prefix_space": spaced.need(bool)}
    return changes


def _framed(config: Node, ids: Mapping[str, int], start: str, end: str) -> dict[str, Any]:
    """The post_processor that puts the tokens of the settings `start` and `end` around a text."""
    sides = {}
    for side, key in (("cls", start), ("sep", end)):
        content = content_of(config[key]) if key and config[key].value else ""
        sides[side] = [content, ids[content]] if content else []
    return {"type": "BertProcessing", **sides}
