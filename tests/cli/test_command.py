import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from screens import COMMAND, clipbpe, flat

import clipbpe_explained as bpe

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def test_explain_into_a_pipe_has_no_colour():
    done = clipbpe("explain", "A firecracker in a café 🐱")
    assert "[firec] [r] [acker</w>]" in done.stdout
    assert "\x1b" not in done.stdout


def test_explain_one_stage_of_one_word():
    shown = clipbpe("explain", "a café", "--stage", "bytes", "--word", "1").stdout
    assert "é U+00E9 C3 A9 Ã ©</w>" in flat(shown)
    assert "rank" not in shown


def test_explain_as_json():
    assert bpe.Trace.from_json(clipbpe("explain", "a cat", "--json").stdout).ids == [320, 2368]
    steps = json.loads(clipbpe("explain", "lowest", "--json", "--stage", "merge").stdout)
    assert [step.get("rank") for step in steps] == [33, 37, 86, 1081, 11586, None]


def test_what_if_options():
    assert "[fire] [cracker</w>]" in clipbpe("explain", "firecracker", "--ban", "re c").stdout
    assert clipbpe("encode", "cat", "--merges", "0").stdout == "66 64 339\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_standard_input(encoding):
    assert clipbpe("encode", stdin="a café\r\n".encode(encoding)).stdout == "320 15304\n"


def test_encode_and_decode():
    row = clipbpe("encode", "cat", "--row", "--json").stdout
    assert json.loads(row) == [49406, 2368, 49407] + [0] * 74
    assert clipbpe("decode", "320", "2368").stdout == "a cat \n"
    assert clipbpe("decode", "--json", stdin=b"[320, 2368]\n").stdout == '"a cat "\n'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["decode", "99999"], "No token has id 99999"),
        (["decode", "cat"], "“cat” is not an id"),
        (["encode", "--row", "cat " * 76], "too long"),
        (["encode"], "not valid UTF-8"),
        (["explain", "a", "--stage", "x"], "Choose from"),
        (["explain", "a", "--word", "1"], "No word 1"),
        (["explain", "a", "--ban", "rec"], "pair of symbols"),
    ],
)
def test_a_mistake_is_one_line(arguments, message):
    done = clipbpe(*arguments, stdin=b"\x81")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


def test_stepping_into_a_pipe_does_not_wait():
    assert "Decoded" in clipbpe("explain", "cat", "--step").stdout


def in_terminal(*arguments, **environment):
    pexpect = pytest.importorskip("pexpect")
    command = [*COMMAND, *arguments]
    environment = {"TERM": "xterm-256color", "PATH": os.environ["PATH"]} | environment
    return pexpect.spawn(command[0], command[1:], env=environment, encoding="utf-8", timeout=60)


def test_stepping_waits_for_each_key():
    child = in_terminal("explain", "lowest", "--step", "--stage", "merge", NO_COLOR="1")
    for rank, key in [(33, " "), (37, "q")]:
        child.expect(f"its rank, {rank},")
        child.waitnoecho()
        child.send(key)
    assert "its rank" not in child.read()


def test_no_color():
    assert "48;5;" in in_terminal("explain", "cat").read()
    assert "48;5;" not in in_terminal("explain", "cat", NO_COLOR="1").read()


def test_lab_never_overwrites_a_learners_edits(tmp_path):
    clipbpe("lab", "--copy-only", cwd=tmp_path)
    copies = sorted((tmp_path / "clipbpe-lessons").iterdir())
    assert [copy.name for copy in copies] == sorted(n.name for n in NOTEBOOKS.glob("*.ipynb"))
    copies[0].write_text("my notes")
    assert "0 copied" in clipbpe("lab", "--copy-only", cwd=tmp_path).stdout
    assert copies[0].read_text() == "my notes"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_outside_the_checkout(route, tmp_path):
    def run(*command, **options):
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8", **options)

    source = f"git+{NOTEBOOKS.parent.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, NOTEBOOKS.parent)
        (source,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, source)
    installed = {"env": os.environ | {"PYTHONPATH": str(site)}}
    script = "import clipbpe_explained as bpe; print(bpe.__file__)"
    assert run(sys.executable, "-c", script, **installed).startswith(str(site))
    shown = run(site / "bin/clipbpe", "explain", "A firecracker in a café 🐱", **installed)
    assert "320 42806 81 7940 530 320 15304 22979" in flat(shown)
    run(site / "bin/clipbpe", "lab", "--copy-only", **installed)
    assert list(tmp_path.glob("clipbpe-lessons/01_*.ipynb"))
