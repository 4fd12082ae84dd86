"""Other libraries' tokenizer objects, each its own oracle."""

import pickle
import shutil

import family_models
import hub
import pytest
import sentencepiece
import tokenizers as hf
from screens import flat, on_terminal
from tokenizer_files import BYTES, check_like_transformers, clip_folder, written
from transformers import AutoTokenizer, ByT5Tokenizer, GPT2Tokenizer
from transformers.models.bert.tokenization_bert_legacy import BertTokenizerLegacy

import clipbpe_explained as bpe

TEXTS = ["A firecracker, naïve 猫!", "a <toy> b<TOY> <toy>'s", *family_models.awkward_texts(40)]


def toy():
    return GPT2Tokenizer({piece: id for id, piece in enumerate([*BYTES, "ab"])}, [("a", "b")])


@pytest.mark.parametrize("model", [hub.ROBERTA, hub.BERT, "google-t5/t5-small"])
def test_transformers_with_tokens_added(model):
    hub.hub_file(model, "tokenizer_config.json")
    theirs = AutoTokenizer.from_pretrained(model)
    theirs.add_tokens(["<toy>", hf.AddedToken("cracker", rstrip=True)])
    theirs.add_special_tokens({"pad_token": "<filler>"})
    theirs.model_max_length = 16
    theirs("a", truncation=True, max_length=3, padding="max_length")  # which it remembers
    ours = bpe.load(theirs)
    check_like_transformers(ours, theirs, TEXTS)
    assert bpe.trace(TEXTS[1], ours).own_ids is None


def test_every_function_takes_one():
    theirs = toy()
    theirs.add_tokens(["<toy>"])
    ids = theirs.encode("ab<toy>")
    assert bpe.trace("ab<toy>", theirs).ids == ids == [256, 258]
    assert [token.id for token in bpe.why("ab<toy>", tokenizer=theirs).tokens] == ids
    assert bpe.compare("ab<toy>", [theirs, "clip"]).counts["GPT2Tokenizer"] == 2
    assert pickle.loads(pickle.dumps(bpe.load(theirs))).encode("ab<toy>") == ids


def test_a_checkpoints_clip(tmp_path, original):
    theirs = AutoTokenizer.from_pretrained(clip_folder(tmp_path, original, {"pad_token": "!"}))
    theirs.add_tokens(["<toy>"])
    ours = bpe.load(theirs)
    check_like_transformers(ours, theirs, TEXTS)
    assert ours.has_clip_rules
    assert bpe.trace("artstation", ours.with_merges(70_000)).own_ids is None


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("strip_accents", [False, True])
def test_the_slow_bert_composes_accents(tmp_path, lowercase, strip_accents):
    class BertTokenizer(BertTokenizerLegacy):
        """Version 5 keeps the class of version 4 under another name."""

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##\u0301", *"EeÉé=≠\u8c48"]
    (tmp_path / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    theirs = BertTokenizer(
        str(tmp_path / "vocab.txt"), do_lower_case=lowercase, strip_accents=strip_accents
    )
    ours = bpe.load(theirs)
    for text in ("E", "e\u0301 E\u0301 é", "e\u200b\u0301", "=\u0338", "\uf900"):
        ids = theirs.encode(text, add_special_tokens=False)
        assert ours.encode(text) == bpe.trace(text, ours).ids == ids


def test_tokenizers_with_padding_and_truncation():
    theirs = toy().backend_tokenizer
    theirs.enable_truncation(4)
    theirs.enable_padding(length=4, pad_id=257)
    ours = bpe.load(theirs)
    for text in ("ab", "a b c d"):
        traced = bpe.trace(text, ours)
        assert traced.own_ids is None
        assert list(ours.framing.frame(traced.ids).row) == theirs.encode(text).ids


def test_tiktoken():
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"ab": 256}
    theirs = family_models.encoding(ranks, family_models.meta_pattern("llama3"), {"<toy>": 300})
    traced = bpe.trace("ab <toy>", theirs)
    assert (traced.ids, traced.own_ids) == (theirs.encode("ab <toy>", allowed_special="all"), None)


def test_sentencepiece():
    theirs = sentencepiece.SentencePieceProcessor(model_proto=family_models.trained(), add_eos=True)
    ours = bpe.load(theirs)
    assert ours.encode(TEXTS[0], add_special_tokens=True) == theirs.encode(TEXTS[0])
    assert bpe.trace(TEXTS[0], ours).own_ids is None


@pytest.mark.filterwarnings("ignore:This sequence already has")
def test_siglip_is_read_from_its_model_file():
    model = "google/siglip-base-patch16-224"
    hub.hub_file(model, "spiece.model")
    theirs = AutoTokenizer.from_pretrained(model)
    texts = [*family_models.awkward_texts(500), "!A <b> cat</s> dog", "ΟΔΟΣ"]
    expected = [theirs.encode(text, add_special_tokens=False) for text in texts]
    for ours in (bpe.load(model), bpe.load(theirs)):
        assert [ours.encode(text) for text in texts] == expected
        check_like_transformers(ours, theirs, ["A photo of a naïve 猫 , !"])
    assert [bpe.trace(text, ours).ids for text in texts[-40:]] == expected[-40:]


@pytest.mark.parametrize(
    ("file", "config"),
    [
        ("spiece.model", {"tokenizer_class": "T5Tokenizer"}),
        ("sentencepiece.bpe.model", {"tokenizer_class": "XLMRobertaTokenizer"}),
        ("tokenizer.model", {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True}),
        ("tokenizer.model", {"tokenizer_class": "LlamaTokenizer", "legacy": True}),
        ("tokenizer.model", {"tokenizer_class": "LlamaTokenizer", "add_prefix_space": False}),
    ],
)
def test_a_model_file_with_a_class(tmp_path, file, config):
    options = {"model_type": "bpe", "byte_fallback": True} if file == "tokenizer.model" else {}
    if file == "spiece.model":
        options = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    (tmp_path / file).write_bytes(family_models.trained(**options))
    written(tmp_path, config | {"model_max_length": 20}, "tokenizer_config.json")
    theirs = AutoTokenizer.from_pretrained(tmp_path)
    check_like_transformers(bpe.load(tmp_path), theirs, TEXTS)
    theirs.save_pretrained(saved := tmp_path / "saved")
    shutil.copy(tmp_path / "tokenizer_config.json", saved)
    check_like_transformers(bpe.load(saved), AutoTokenizer.from_pretrained(saved), TEXTS)


@pytest.mark.parametrize("changed", ["the cat ", "<toy>"])
def test_an_object_that_gives_other_ids_is_refused_with_the_text(changed):
    class Odd(GPT2Tokenizer):
        def encode(self, text, **options):
            return super().encode(text.replace(changed, "?"), **options)

    theirs = Odd(toy().get_vocab(), [("a", "b")])
    theirs.add_tokens(["<toy>"])
    with pytest.raises(bpe.Error, match=f"Odd is not supported: for '{changed}"):
        bpe.load(theirs)


def test_a_split_that_the_object_does_not_make_is_not_explained():
    theirs = toy()
    ours = bpe.load(theirs)
    theirs.add_tokens(["abab"])
    assert bpe.trace("ab", ours).own_ids is None
    traced = bpe.Trace.from_json(bpe.trace("abab", ours).to_json())
    assert (traced.ids, traced.own_ids) == ([256, 256], [258])
    for result in (traced, traced.stage("merge")):
        shown = flat(on_terminal(result))
        assert "its split is not explained" in shown
        assert "258" in shown
        assert "256" not in shown


def test_what_cannot_be_read_is_named(tmp_path):
    class Shout:
        def normalize(self, text):
            text.uppercase()

    custom = toy().backend_tokenizer
    custom.normalizer = hf.normalizers.Normalizer.custom(Shout())
    for source, options, message in [
        (custom, {}, "a component written in Python is not supported"),
        (ByT5Tokenizer(), {}, "ByT5Tokenizer is not supported"),
        (sentencepiece.SentencePieceProcessor(), {}, "has no model"),
        (GPT2Tokenizer, {}, "not the class GPT2Tokenizer"),
        (5, {}, "Expected a tokenizer, a path or a model's name, not int"),
        (toy(), {"subfolder": "a"}, "subfolder is for a folder"),
        (tmp_path, {"revision": "main"}, "revision is for a Hugging Face name"),
        ("clip", {"pattern": "llama3"}, "pattern is for a tiktoken rank file"),
        (tmp_path, {"subfolder": 2}, "subfolder must be a string"),
    ]:
        with pytest.raises(bpe.Error, match=message):
            bpe.load(source, **options)
