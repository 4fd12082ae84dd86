"""Each port against the real package."""

import json
import sys
from types import SimpleNamespace
from unittest.mock import patch

import numpy
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import FRAGMENTS, awkward_text

import clipbpe_explained as bpe

SPECIALS = ["<start_of_text>", "<END_OF_TEXT>", "<ſtart_of_text>", "<|endoftext|>", "!", "'ſ", " "]
port_text = st.lists(st.sampled_from(SPECIALS) | awkward_text, max_size=4).map("".join)


@pytest.fixture(scope="module")
def open_clip():
    """open_clip's own tokenizer file, with NumPy standing in for torch."""
    torch = SimpleNamespace(
        Tensor=numpy.ndarray,
        LongTensor=numpy.ndarray,
        long="int64",
        tensor=numpy.array,
        full=numpy.full,
        zeros=lambda *shape, dtype: numpy.zeros(shape, dtype),
    )
    with patch.dict(sys.modules, torch=torch), patch.dict("os.environ"):
        return oracles.load_module("open_clip_torch", "open_clip/tokenizer.py").SimpleTokenizer()


@pytest.fixture(scope="module")
def transformers(tmp_path_factory, tok):
    """transformers' class on files made from our table: as it comes, and with ! as padding."""
    cls = pytest.importorskip("transformers").CLIPTokenizer
    folder = tmp_path_factory.mktemp("clip")
    rules = "".join(f"{left} {right}\n" for left, right in tok.table.first(tok.merges))
    (folder / "merges.txt").write_text("#version: 0.2\n" + rules, "utf-8")
    (folder / "vocab.json").write_text(json.dumps(dict(tok.vocab)), "utf-8")
    return cls.from_pretrained(folder), cls.from_pretrained(folder, pad_token="!")


@pytest.fixture(scope="module")
def check(original, open_clip, transformers):
    def check(text):
        first, second, *rest = bpe.ports(text).ports
        assert [*first.ids] == original.encode(text)
        assert [*first.row] == [*oracles.original_tokenize()(text, truncate=True)[0]]
        assert [*second.ids] == open_clip.encode(text)
        assert [*second.row] == [*open_clip(text)[0]]
        for port, real in zip(rest, transformers, strict=True):
            if not port.row:
                with pytest.raises(TypeError):
                    real(text)
                continue
            assert [*port.ids] == real(text, add_special_tokens=False).input_ids
            row = real(text, padding="max_length", max_length=77, truncation=True).input_ids
            assert [*port.row] == row
        for port in second, *rest:
            stages = {difference.stage for difference in port.differences}
            assert bool(stages - {"frame"}) == (port.ids != first.ids or not port.row)
            assert stages or port.row == first.row

    return check


@given(port_text)
def test_awkward_text(check, text):
    check(text)


def test_every_fragment_and_case(check):
    for text in ["", "cat " * 75, "cat! " * 76, *(f"a{part}b {part}" for part in FRAGMENTS)]:
        check(text)
    for case in oracles.CASES:
        check(case["text"])


@pytest.mark.parametrize(
    ("text", "stages"),
    [
        ("a cat", ["", "", "frame", ""]),
        ("it’s", ["", "", "clean frame", "clean"]),
        ("ΟΔΟΣ", ["", "", "clean frame", "clean"]),
        ("wow!!! cat!", ["", "", "frame", "split"]),
        ("a<|endoftext|>b", ["", "split", "frame", ""]),
        ("?<|endoftext|>", ["", "", "split frame", "split"]),
        ("<|ENDOFTEXT|>", ["", "split", "split frame", "split"]),
        ("a\u0345", ["", "", "split frame", "split"]),
        ("cat " * 80, ["", "frame", "frame", "frame"]),
    ],
    ids=range(9),
)
def test_the_stage_behind_each_difference(text, stages):
    assert [" ".join(d.stage for d in p.differences) for p in bpe.ports(text).ports] == stages
