"""transformers 4, in a process of its own. Its slow tokenizers are only there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import family_models
import hub
import pytest
from tokenizer_files import clip_folder, written

HERE = Path(__file__).parent

OPEN = """
from transformers import AutoTokenizer
from tokenizer_files import check_like_transformers
theirs = AutoTokenizer.from_pretrained({!r}, use_fast={})
"""


@pytest.fixture(scope="module")
def version_4():
    with hub.python(4) as run:
        assert run("import transformers; print(transformers.__version__)") == "4.49.0"
        yield run


def test_each_class():
    command = [sys.executable, "-m", "pytest", "-q", "-s", HERE / "test_classes.py"]
    env = os.environ | hub.paths_for(4) | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, env=env, text=True, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout
    assert "transformers 4.49.0, exact" in done.stdout


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize("model", [hub.ROBERTA, hub.BERT])
def test_real_models(version_4, model, fast):
    hub.hub_file(model, "tokenizer_config.json")
    source = repr(model) if fast else "theirs"
    texts = ["A firecracker , naïve 猫!", "a <mask> [MASK] b", "e\u0301 12  345"]
    if not fast:
        texts.remove("a <mask> [MASK] b")  # a slow one decodes with spaces around these
    check = f"check_like_transformers(bpe.load({source}), theirs, {texts!r})"
    assert version_4(OPEN.format(model, fast) + check) == ""


def test_a_pipelines_clip(version_4, tmp_path, original):
    clip_folder(tmp_path / "tokenizer", original, {"pad_token": "!"})
    written(tmp_path, {"tokenizer": ["transformers", "CLIPTokenizer"]}, "model_index.json")
    code = f"clip = bpe.load({str(tmp_path)!r}); print(clip.encode('a cat!'), clip.has_clip_rules)"
    assert version_4(code) == "[320, 2368, 0] True"


@pytest.mark.parametrize(
    ("ftfy", "text", "ids"),
    [(True, "it’s hot!", [585, 568, 2069, 256]), (False, "小狗", [34720, 493, 163, 233, 501])],
)
def test_the_slow_clip_with_ftfy_and_without(version_4, tmp_path, original, ftfy, text, ids):
    code = OPEN.format(str(clip_folder(tmp_path, original, {})), False)
    if not ftfy:
        code = f"sys.modules['ftfy'] = None{code}del sys.modules['ftfy']"
    code += (
        f"\nours = bpe.load(theirs); print(ours.encode({text!r}), bpe.trace({text!r}, ours).ids)"
    )
    assert version_4(code) == f"{ids} {ids}"
    differing = """
import family_models
for text in family_models.awkward_texts(100):
    ids = theirs.encode(text, add_special_tokens=False)
    if not ours.encode(text) == bpe.trace(text, ours).ids == ids:
        print(ascii(text))
"""
    assert version_4(differing) == ""


def test_the_slow_llama_is_refused_with_the_text(version_4, tmp_path):
    shutil.copy(family_models.model_path("mistral"), tmp_path / "tokenizer.model")
    config = {"tokenizer_class": "LlamaTokenizer", "legacy": False}
    written(tmp_path, config, "tokenizer_config.json")
    said = version_4(OPEN.format(str(tmp_path), False) + "bpe.load(theirs)")
    assert said.startswith("Error: ")
    assert "is not supported: for ' " in said
    assert "pass the fast one" in said


def test_the_slow_t5_is_refused_as_it_normalizes_in_another_way(version_4):
    hub.hub_file("google-t5/t5-small", "spiece.model")
    said = version_4(OPEN.format("google-t5/t5-small", False) + "bpe.load(theirs)")
    assert "pass the fast one" in said


def test_siglip_which_lowers_one_character_at_a_time_there(version_4):
    model = "google/siglip-base-patch16-224"
    hub.hub_file(model, "spiece.model")
    code = f"""{OPEN.format(model, True)}
import family_models
ours, texts = bpe.load({model!r}), ["ΟΔΟΣ", *family_models.awkward_texts(100)]
print([t for t in texts if ours.encode(t) != theirs.encode(t, add_special_tokens=False)])
"""
    assert version_4(code) == "[]"
