"""Our ids, rows and decoded text against the original's."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import CASES, original_tokenize
from texts import awkward_text

import clipbpe_explained as bpe
from clipbpe_explained.stages.decode import decoded_text


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_cases(tok, case):
    assert tok.encode(case["text"]) == case["ids"]
    assert bpe.trace(case["text"]).ids == case["ids"]


def assert_as_original(tok, original, text):
    ids = original.encode(text)
    traced = bpe.trace(text, tok)
    assert tok.encode(text) == traced.ids == ids
    assert tok.decode(ids) == decoded_text(traced.steps) == original.decode(ids)


def test_every_line_of_a_corpus(tok, original, corpus):
    for line in corpus.read_text(encoding="utf-8").split("\n"):
        assert_as_original(tok, original, line)


@given(awkward_text)
def test_awkward_text(tok, original, text):
    assert_as_original(tok, original, text)


@pytest.mark.parametrize("letters", [string.ascii_lowercase, "ab", "a", "猫é🐱"])
def test_long_words(tok, original, letters):
    assert_as_original(tok, original, "".join(random.Random(1).choices(letters, k=700)))


@given(st.lists(st.integers(0, 49407) | st.integers(0, 511), max_size=8))
def test_decoding_any_ids(tok, original, ids):
    assert tok.decode(ids) == original.decode(ids)


def test_whole_vocabulary(tok, original):
    assert tok.vocab == original.encoder
    assert tok.ranks == original.bpe_ranks


@given(st.lists(awkward_text, max_size=3), st.integers(1, 80))
def test_rows(tok, texts, length):
    expected = original_tokenize()(texts, length, True)
    assert tok.tokenize(texts, length, True) == expected.tolist()
    array = tok.tokenize(texts, length, True, return_tensors="np")
    assert (array.shape, array.dtype) == (expected.shape, "int32")


def test_the_longest_prompt_that_fits(tok):
    assert tok.tokenize("cat " * 75) == original_tokenize()("cat " * 75).tolist()
    for tokenize in (tok.tokenize, original_tokenize()):
        with pytest.raises(RuntimeError, match="too long for context length 77"):
            tokenize("cat " * 76)
