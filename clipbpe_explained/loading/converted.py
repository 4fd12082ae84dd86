"""A SentencePiece .model file in a folder whose settings name one of transformers' classes.

transformers does not run such a file as SentencePiece does. It converts it, and may move its ids.
"""

import base64
from pathlib import Path
from typing import Any

from ..engine.composed import ComposedTokenizer
from ..records import Pair
from .classes import CLASSES, content_of
from .json_file import Node
from .sentencepiece_files import CONTROL, USER_DEFINED, _ModelFile
from .settings import Settings, configured
from .siglip import read_siglip


def read_with_class(data: bytes, path: Path, settings: Settings, name: str) -> ComposedTokenizer:
    """The tokenizer that transformers makes of the .model file at `path`."""
    if settings.kind == "Siglip":
        return read_siglip(data, path, settings, name)
    if settings.kind not in ("T5", "XLMRoberta", "Llama"):
        named = settings.config["tokenizer_class"].get(str, "of this model")
        settings.config.refuse(
            f"the tokenizer_class {named:.40} without a tokenizer.json",
            f"for sentencepiece's own ids, name {path.name} itself",
        )
    proto = _ModelFile(data, path).proto
    config = settings.merged(CLASSES[settings.kind].defaults)
    whole = [CONTROL, USER_DEFINED] if settings.kind == "Llama" else [CONTROL]
    extras = [
        {"content": entry.piece, "special": entry.type == CONTROL, "normalized": False}
        for entry in proto.pieces
        if entry.type in whole
    ]
    document: dict[str, Any] = {"model": _model(proto, settings.kind, config)}
    if table := proto.normalizer_spec.precompiled_charsmap:
        encoded = base64.b64encode(table).decode()
        document["normalizer"] = {"type": "Precompiled", "precompiled_charsmap": encoded}
    return configured(Node(document, str(path)), settings.with_extras(extras), name, usual={})


def _model(proto: Any, kind: str, config: Node) -> dict[str, Any]:
    scored = [(entry.piece, entry.score) for entry in proto.pieces]
    if kind == "Llama":
        vocab = {piece: id for id, (piece, _) in enumerate(scored)}
        return {"type": "BPE", "vocab": vocab, "merges": _every_rule(vocab)}
    if kind == "T5":
        numbers = range(min(config["extra_ids"].get(int, 0), 10_000))
        scored += [(f"<extra_id_{number}>", 0.0) for number in reversed(numbers)]
    else:  # fairseq's layout
        roles = "bos", "pad", "eos", "unk", "mask"
        *first, mask = [(content_of(config[f"{role}_token"]), 0.0) for role in roles]
        scored = [*first, *scored[3:], mask]
    return {"type": "Unigram", "vocab": scored}


def _every_rule(vocab: dict[str, int]) -> list[Pair]:
    """Each way to make a piece from two others, in the order of the pieces' ids."""
    halves = ((piece[:cut], piece[cut:]) for piece in vocab for cut in range(1, len(piece)))
    return [(left, right) for left, right in halves if left in vocab and right in vocab]
