"""What a model's folder holds, on this computer or on the hub."""

from collections.abc import Callable
from pathlib import Path

from ..data import CLIP_TABLE
from .settings import FILES, Settings, json_in

PAIRS = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}
MODELS = "spiece.model", "tokenizer.model", "sentencepiece.bpe.model"
IN_A_FOLDER = "tokenizer.json", *PAIRS, "vocab.txt", *MODELS, "dict.txt", CLIP_TABLE.name
"""The files that `load` looks for, best first."""

SIGLIP_FILE = "spiece.model"
"""transformers reads SigLIP from this, even if there is a tokenizer.json."""
PIPELINE = "model_index.json"


def pipeline_tokenizers(folder: Path) -> list[str]:
    """The subfolders that hold a diffusion pipeline's tokenizers. Empty for any other folder."""
    parts = json_in(folder, PIPELINE).get(dict, {})
    return sorted(
        name
        for name, part in parts.items()
        if name.isidentifier() and "tokenizer" in name and isinstance(part, list) and all(part)
    )


def gather(fetch: Callable[[str], Path | None]) -> bool:
    """Fetch the files that `load` would read, and say whether there are enough of them."""
    if not fetch("tokenizer.json"):
        if fetch("vocab.json"):
            if not fetch("merges.txt"):
                return False
        elif not any(fetch(name) for name in ("vocab.txt", *MODELS, "dict.txt")):
            return bool(fetch(PIPELINE))
    found = [path for name in FILES if (path := fetch(name))]
    if found and Settings.read(found[0].parent).kind == "Siglip":
        fetch(SIGLIP_FILE)
    return True
