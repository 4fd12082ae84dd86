"""Imports point up the list of layers, as docs/architecture.md says."""

import ast
from pathlib import Path

import clipbpe_explained

PACKAGE = Path(clipbpe_explained.__file__).parent
LAYERS = ["data", "stages", "tokenizers", "wordpiece", "dictionary", "files", "training"]
LAYERS += ["explain", "course", "views", "widgets", "cli"]


def imports_pointing_down(layer, file):
    below = set(LAYERS[LAYERS.index(layer) + 1 :])
    tree = ast.parse(file.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level == len(file.relative_to(PACKAGE).parts):
            target = (node.module or "").split(".")[0]
            shows_itself = target in ("views", "widgets") and node not in tree.body
            if target in below and not shows_itself:
                yield f"{file.name} imports {target}"


def test_layers():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)
    files = [(layer, file) for layer in LAYERS for file in (PACKAGE / layer).rglob("*.py")]
    assert [fault for layer, file in files for fault in imports_pointing_down(layer, file)] == []
