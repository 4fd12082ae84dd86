"""`clipbpe lab`: where a learner's edits go, and the install cell for Colab."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from lessons import FOLDER, LESSONS, read
from screens import clipbpe, flat

WHEEL = "https://example.org/my%20course/clipbpe_explained-0.1.0-py3-none-any.whl"
STOP_BEFORE_SERVING = """
import json, shutil
from jupyterlab.labapp import LabApp
from clipbpe_explained.cli import main

LabApp.launch_instance = lambda argv: print(json.dumps([shutil.which("clipbpe"), *argv]))
main()
"""


def test_lab_opens_a_copy_and_finds_the_command(tmp_path):
    command = [sys.executable, "-c", STOP_BEFORE_SERVING, "lab"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PATH": os.defpath})
    found, *options = json.loads(printed.splitlines()[-1])
    assert f"--ServerApp.root_dir={tmp_path.resolve() / 'clipbpe-lessons'}" in options
    assert "--LabApp.default_url=/lab/tree/contents.ipynb" in options
    assert (tmp_path / "clipbpe-lessons/contents.ipynb").is_file()
    assert Path(found).parent == Path(sys.executable).parent


def test_git_does_not_see_the_copy(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    shutil.copy(FOLDER.parent / ".gitignore", tmp_path)
    assert clipbpe("lab", "--copy-only", cwd=tmp_path).returncode == 0
    status = subprocess.check_output(["git", "status", "--short"], cwd=tmp_path, text=True)
    assert status == "?? .gitignore\n"


def test_the_install_cell_is_all_that_is_added(tmp_path):
    (tmp_path / LESSONS[0].name).write_text("my notes")
    done = clipbpe("lab", "--copy-only", "--folder", tmp_path, "--install-from", WHEEL)
    assert "Only the new copies" in done.stdout
    assert (tmp_path / LESSONS[0].name).read_text() == "my notes"
    for path in LESSONS[1:]:
        copy = read(tmp_path / path.name)
        nbformat.validate(copy)
        assert f'%pip install --quiet "{WHEEL}"' in copy.cells.pop(0).source.split("\n")
        assert copy == read(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--install-from", WHEEL], "Add --copy-only"),
        (["--copy-only", "--install-from", "lite/course.whl"], "not an address"),
        (["--copy-only", "--install-from", "https://example.org/$HOME a.whl"], "not an address"),
    ],
)
def test_a_bad_address_copies_nothing(options, message, tmp_path):
    done = clipbpe("lab", *options, cwd=tmp_path)
    assert done.returncode != 0 and message in flat(done.stderr)
    assert list(tmp_path.iterdir()) == []
