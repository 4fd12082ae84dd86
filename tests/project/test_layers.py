"""Imports point up the list of layers, as docs/architecture.md says, and never go in a circle."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

import clipbpe_explained

PACKAGE = Path(clipbpe_explained.__file__).parent
LAYERS = """
    _moved errors limits records serial scripts data _io stages wording tokenizers simple_tokenizer
    traces wordpiece dictionary sentencepiece tiktoken files training explain auditing course
    views widgets cli __main__
""".split()  # noqa: SIM905
FILES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
    if file != PACKAGE / "__init__.py"
}


def imports(module):
    """The package's modules that `module` imports, other than in the two allowed ways."""
    tree = ast.parse(FILES[module].read_text(encoding="utf-8"))
    folder = FILES[module].relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*folder[: len(folder) + 1 - node.level], *filter(None, [node.module])]
            for name in node.names:
                inside = ".".join([*base, name.name])
                target = inside if inside in FILES else ".".join(base)
                below = re.match("views|widgets|cli", module) is None
                shows_itself = below and re.match("views|widgets", target) and node not in tree.body
                loads = (module, target) == ("tokenizers.choosing", "files.recognise")
                if target and not (shows_itself or loads):
                    yield target


def layer(module):
    return LAYERS.index(module.partition(".")[0])


def test_imports_point_up():
    assert [(a, b) for a in FILES for b in imports(a) if layer(b) > layer(a)] == []


def test_no_circles():
    """A folder's `__init__.py` may hand on to its own modules, which import from it in turn."""
    graph = {
        module: {target for target in imports(module) if not target.startswith(f"{module}.")}
        for module in FILES
    }
    assert "stages.pairs" in graph["stages.merge"]
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("folder", ["explain", "auditing", "widgets", "cli"])
def test_nothing_asks_what_class_a_tokenizer_is(folder):
    sources = (file.read_text(encoding="utf-8") for file in (PACKAGE / folder).rglob("*.py"))
    asking = r"(?:isinstance|issubclass)\([^()]*Tokenizer\b"
    assert [found for source in sources for found in re.findall(asking, source)] == []


def test_stages_holds_clips_stages_alone():
    stages = "clean split bytes pairs merge ids frame decode chain __init__"
    assert {file.stem for file in (PACKAGE / "stages").glob("*.py")} == set(stages.split())
