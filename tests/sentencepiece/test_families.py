"""Unigram, SentencePiece's BPE and tiktoken give their own libraries' ids and text."""

import copy
import json
import pickle
import random

import family_models as models
import pytest
from family_models import NAMES, awkward_texts, twins

import clipbpe_explained as bpe
from clipbpe_explained.loading import rank_files
from clipbpe_explained.sentencepiece import unigram
from clipbpe_explained.sentencepiece.rounding import as_tokenizers_reads


def assert_equal(pair, texts, *, traced=15):
    ours, encode, decode = pair
    for place, text in enumerate(texts):
        ids = encode(text)
        assert ours.encode(text) == ids, text
        if place < traced:
            trace = bpe.trace(text, ours)
            assert trace.ids == ids, text
            assert bpe.Trace.from_json(trace.to_json()) == trace
            assert all(0 <= t.span[0] <= t.span[1] <= len(text) for t in trace.tokens)
        if place < 10 * traced:
            assert ours.decode(ids) == decode(ids), text


@pytest.mark.parametrize("name", NAMES)
def test_awkward_text(name):
    assert_equal(twins(name), awkward_texts(400))


@pytest.mark.parametrize("name", NAMES)
def test_every_line_of_a_corpus(name, corpus):
    assert_equal(twins(name), corpus.read_text(encoding="utf-8").split("\n"), traced=1)


@pytest.mark.parametrize("name", NAMES)
def test_decoding_any_ids(name):
    ours, _, decode = twins(name)
    pick = random.Random(0)
    for _ in range(300):
        tops = pick.choices([8, 300, 1100, len(ours.pieces)], k=pick.randrange(6))
        ids = [*map(pick.randrange, tops)]
        assert ours.decode(ids) == decode(ids), ids


@pytest.mark.parametrize("name", ["t5.json", "mistral.model", "mistral.json", "llama3"])
def test_long_words(name):
    pick = random.Random(0)
    words = ["".join(pick.choices(letters, k=150)) for letters in ("ab", "-", " ", "猫犬é🦩", "0.")]
    assert_equal(twins(name), words)


def test_a_tie_depends_on_the_words_before_it():
    """SentencePiece keeps one 32-bit total for a text, and resets it when it passes 100,000."""
    ours, encode, _ = pair = twins("t5.model")
    pick = random.Random(0)
    runs = [pick.choice("0.-1w") * pick.randint(3, 14) for _ in range(3500)]
    assert [id for run in runs[:200] for id in encode(run)] != encode(" ".join(runs[:200]))
    assert_equal(pair, [" ".join(runs[:60]), " ".join(runs)], traced=1)
    assert sum(ours.model.score_of(ours.pieces[id]) for id in encode(" ".join(runs))) < -100_000


def test_scores_are_read_as_tokenizers_reads_them():
    text = models.json_text("t5")
    theirs = pytest.importorskip("tokenizers").Tokenizer.from_str(text).to_str()
    written, read = ([s for _, s in json.loads(t)["model"]["vocab"]] for t in (text, theirs))
    assert written != read == [*map(as_tokenizers_reads, written)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"user_defined_symbols": ["<s1>", "ha", "ﬁ", "▁the▁"], "control_symbols": ["[INST]"]},
        {"split_by_whitespace": False, "byte_fallback": True, "vocab_size": 700},
        {"add_dummy_prefix": False, "normalization_rule_name": "nmt_nfkc_cf"},
        {"remove_extra_whitespaces": False, "allow_whitespace_only_pieces": True},
        {"remove_extra_whitespaces": False, "add_dummy_prefix": False, "unk_surface": "?"},
        {"model_type": "bpe"},
        {"model_type": "bpe", "user_defined_symbols": ["ha"], "split_by_whitespace": False},
        {"model_type": "bpe", "byte_fallback": True, "split_by_whitespace": False},
        {"model_type": "bpe", "byte_fallback": True, "user_defined_symbols": ["ha", "▁▁", "ﬁ"]},
    ],
    ids=str,
)
def test_trained_models(options):
    lines = models.PRACTICE.read_text(encoding="utf-8").splitlines()[:20]
    assert_equal(models.of_model(models.trained(**options)), [*awkward_texts(200), *lines])


def metaspace(scheme, split=True):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": split}


def replace(old, new):
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
@pytest.mark.parametrize(
    "parts",
    [
        {"pre_tokenizer": metaspace("first")},
        {"pre_tokenizer": metaspace("never"), "decoder": metaspace("never")},
        {"pre_tokenizer": metaspace("always", split=False)},
        {"normalizer": {"type": "NFKC"}},
        {"normalizer": {"type": "Strip", "strip_left": False, "strip_right": True}},
        {"normalizer": replace("'s", "\\1")},
        {
            "normalizer": replace(" ", "▁"),
            "pre_tokenizer": {
                "type": "Split",
                "pattern": {"String": " "},
                "behavior": "MergedWithPrevious",
                "invert": False,
            },
        },
    ],
    ids=lambda parts: json.dumps(parts)[:90],
)
def test_other_parts_of_a_tokenizer_json(model_type, parts):
    document = models.small_document(model_type) | parts
    assert_equal(models.of_json(json.dumps(document)), awkward_texts(120), traced=8)


@pytest.mark.parametrize("name", models.PATTERN_SOURCES)
def test_each_pattern_in_a_live_encoding(name):
    special = {"<|endoftext|>": 9000, "[INST]": 9001}
    theirs = models.encoding(models.few_ranks(), models.pattern_of(name), special)
    texts = ["lone \ud83d, and \ud83d\ude00", "a  \n", *awkward_texts(300)]
    assert_equal(models.of_encoding(theirs), texts, traced=5)
    assert bpe.load(theirs).encode(texts[0]) == theirs.encode(texts[0])


@pytest.mark.parametrize("name", ["o200k_base", "llama4", "tekken", "qwen3.5"])
def test_each_pattern_in_a_tokenizer_json(name, tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    nfkc = tokenizers.normalizers.NFKC()
    saved = models.byte_level_json(models.few_ranks(), models.pattern_of(name), nfkc)
    (tmp_path / "tokenizer.json").write_text(saved, encoding="utf-8")
    ours, theirs = bpe.load(tmp_path / "tokenizer.json"), tokenizers.Tokenizer.from_str(saved)
    for text in awkward_texts(300):
        assert ours.encode(text) == theirs.encode(text).ids, text


def test_entries_that_no_merges_reach():
    ours, encode, _ = twins("llama3")
    assert len(encode(" việc")) == 1 and ours.encode(" việc") == encode(" việc")
    *_, stop = ours.model.merge_steps(ours.spelling.symbols(" việc"), ours.ranks)
    assert len(stop.symbols) > 1


def test_an_encoding_by_its_name(monkeypatch):
    tiktoken = pytest.importorskip("tiktoken")
    theirs = models.encoding(models.few_ranks(), models.pattern_of("cl100k_base"))
    monkeypatch.setattr(tiktoken, "get_encoding", {"cl100k_base": theirs}.get)
    assert bpe.load("cl100k_base").encode("It's 2024") == theirs.encode("It's 2024")

    def offline(name):
        raise ConnectionError("no route")

    monkeypatch.setattr(tiktoken, "get_encoding", offline)
    with pytest.raises(bpe.Error, match="o200k_base: tiktoken could not get"):
        rank_files.from_name("o200k_base")


@pytest.mark.parametrize("name", ["t5.json", "t5.model", "mistral.model", "mistral.json"])
def test_pickles_and_surrogates(name):
    ours, encode, _ = twins(name)
    again = pickle.loads(pickle.dumps(ours))
    assert again.encode("ﬁre  🦩") == copy.copy(ours).encode("ﬁre  🦩") == encode("ﬁre  🦩")
    for route in ours.encode, lambda text: bpe.trace(text, ours):
        with pytest.raises(bpe.Error, match="surrogate"):
            route("a \ud83d")


@pytest.mark.parametrize("scores", [{}, [], {"a": 0.5}, {"a": "-1"}, {"a b": -1}, {"": -1}])
def test_a_toy_needs_log_probabilities(scores):
    with pytest.raises(bpe.Error, match=r"log probability|no whitespace"):
        unigram(scores)
