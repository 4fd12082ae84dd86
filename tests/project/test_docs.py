"""The examples in the README and the manual run, each page in an empty folder."""

import doctest
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from screens import flat

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(block, scope):
    test = doctest.DocTestParser().get_doctest(block, scope, "example", None, 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed == 0
    scope.update(test.globs)


def run_commands(block):
    """Each `$` line must succeed, and print the lines under it. `...` stands for anything."""
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = os.environ | {"PATH": path, "COLUMNS": "80"}
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        done = subprocess.run(command, shell=True, env=environment, input=b"", capture_output=True)
        assert done.returncode == 0, f"{command}\n{done.stderr.decode()}"
        if expected.strip():
            wanted, got = flat(expected), flat(done.stdout.decode())
            assert doctest.OutputChecker().check_output(wanted, got, FLAGS), f"{command}\n{got}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    import hub

    text, scope = page.read_text("utf-8"), {}
    blocks = BLOCK.findall(text)
    for model in (hub.GPT2, hub.ROBERTA, hub.BERT, hub.MULTILINGUAL_BERT, hub.SMOLLM2):
        if any(model in block for _, block in blocks):
            hub.hub_file(model)
    monkeypatch.chdir(tmp_path)
    for kind, block in blocks:
        if kind == "pycon":
            run_python(block, scope)
        else:
            run_commands(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
