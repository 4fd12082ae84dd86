import json
import pickle
import sys
from functools import cache

import hub
import pytest
import regex
import tokenizers as hf
from hypothesis import example, given
from hypothesis import strategies as st
from screens import Page, flat, on_terminal
from texts import HOSTILE
from tokenizer_files import BYTE_LEVEL, BYTES, both, check_same, document, valid_text, written

import clipbpe_explained as bpe
from clipbpe_explained.engine.old_unicode import normalize

BPE_MODELS = [hub.GPT2, hub.ROBERTA, hub.SMOLLM2]
MODELS = [*BPE_MODELS, hub.BERT, hub.MULTILINGUAL_BERT]
SPECIALS = ["<s>", "</s>", " <mask> ", "<|im_start|>", "[CLS]", "[MASK]", "\x04", "\U00040000"]
model_text = st.lists(valid_text | st.sampled_from(SPECIALS), max_size=3).map("".join)

QWEN2 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
LLAMA3 = QWEN2.replace(r"|\p{N}|", r"|\p{N}{1,3}|")


@cache
def model(name):
    path = hub.hub_file(name)  # skips when offline
    # By its name, SmolLM2 is as transformers 5 rebuilds it, which test_settings.py checks.
    return bpe.load(path if name == hub.SMOLLM2 else name)


def split_by(pattern):
    split = {
        "type": "Split",
        "pattern": {"Regex": pattern},
        "behavior": "Isolated",
        "invert": False,
    }
    return {"type": "Sequence", "pretokenizers": [split, BYTE_LEVEL | {"use_regex": False}]}


def pieces(tokenizer, text):
    return " ".join(tokenizer.pieces[id] for id in tokenizer.encode(text))


@pytest.mark.parametrize("name", MODELS)
def test_hub_models_give_hugging_faces_ids(name):
    ours, theirs = model(name), hub.reference(name)

    @given(model_text)
    def check(text):
        ids = check_same(ours, theirs, text).ids
        assert ours.decode(ids) == theirs.decode(ids, skip_special_tokens=False)

    check()


@pytest.mark.parametrize("name", MODELS)
def test_hub_models_on_a_corpus(name, corpus):
    ours, lines = model(name), corpus.read_text(encoding="utf-8").split("\n")
    expected = hub.reference(name).encode_batch(lines, add_special_tokens=False)
    assert [ours.encode(line) for line in lines] == [encoding.ids for encoding in expected]


@pytest.mark.parametrize("name", MODELS)
def test_hub_models_can_be_explained_and_pickled(name):
    tokenizer = pickle.loads(pickle.dumps(model(name)))
    for text in ["A firecracker's  café, 2024!\n🐱", *SPECIALS, "!\x04! a\x04", *HOSTILE[:4]]:
        traced = check_same(tokenizer, hub.reference(name), text)
        assert bpe.Trace.from_json(traced.to_json()) == traced
        assert "512 +" not in Page(traced).text
        assert len(bpe.why(text, tokenizer).boundaries) == max(len(traced.ids) - 1, 0)
        explorer = bpe.explore(text, tokenizer)
        assert (explorer.error, explorer.trace.ids) == ("", traced.ids)


def test_gpt2_and_roberta():
    gpt2, roberta = model(hub.GPT2), model(hub.ROBERTA)
    assert gpt2.encode("Hello world!") == [15496, 995, 0]
    assert roberta.encode("Hello world!", add_special_tokens=True) == [0, 31414, 232, 328, 2]
    assert [gpt2.vocab[piece] for piece in ["!", "Ġ", "Ċ", "<|endoftext|>"]] == [0, 220, 198, 50256]
    assert [gpt2.vocab["".join(pair)] for pair in gpt2.ranks] == list(range(256, 50256))
    assert roberta.vocab["".join(next(iter(roberta.ranks)))] != 256
    assert roberta.encode("a <mask>") == [*roberta.encode("a"), 50264]
    assert [token.span for token in bpe.trace("Hello world!", gpt2).tokens] == [
        (0, 5),
        (5, 11),
        (11, 12),
    ]


def test_a_byte_that_smollm2_lacks_is_shown_being_dropped():
    shown = flat(on_terminal(bpe.trace("!\x04!", model(hub.SMOLLM2))))
    assert "U+0004, typed at 1, needs the symbol “Ą”. The vocabulary lacks it" in shown


def test_what_ifs_keep_every_id(tmp_path):
    tokenizer = bpe.load(written(tmp_path, document(["abc", "ab", *"abc"], ["a b", "ab c"])))
    assert tokenizer.encode("abc") == [0]
    assert tokenizer.with_merges(1).encode("abc") == [1, 4]
    assert tokenizer.with_merges(1).what_if == "with 1 rules instead of 2"
    assert tokenizer.without(("a", "b")).with_merges(2).encode("abc") == [2, 3, 4]
    assert tokenizer.encode("abc") == [0]
    with pytest.raises(bpe.Error, match="has 2 rules"):
        tokenizer.with_merges(3)
    with pytest.raises(bpe.Error, match="surrogate"):
        tokenizer.encode("\ud83d")


@pytest.mark.parametrize(
    ("entries", "merges", "options", "text", "expected"),
    [
        ("a b b</w> ab</w>", ["a b</w>"], {"end_of_word_suffix": "</w>"}, "abab", "a b ab</w>"),
        ("a b c ab abc", ["a b"], {"ignore_merges": True}, "abc", "abc"),
        ("a b c ab abc", ["a b"], {"ignore_merges": False}, "abc", "ab c"),
        ("a", [], {"unk_token": None}, "aéa", "a a"),
        ("a aa Ã", [["a", "a"]], {}, "aéa猫a", "a Ã aa"),
        ("a b c ab bc", ["a b", "b c", "a b"], {}, "abc", "a bc"),
        ("a b ab aba", ["ab a", "a b"], {}, "aba", "aba"),
    ],
)
def test_model_options(tmp_path, entries, merges, options, text, expected):
    ours, theirs = both(tmp_path, document(entries.split(), merges, model=options))
    check_same(ours, theirs, text)
    assert pieces(ours, text) == expected


def test_a_rule_listed_before_its_parts(tmp_path):
    ours, theirs = both(tmp_path, document(["a", "b", "ab", "aba"], ["ab a", "a b"]))
    assert pieces(ours, "abab") == " ".join(theirs.encode("abab").tokens) == "aba b"
    check_same(ours, theirs, "abab")


symbols = st.text("ab", min_size=1, max_size=2)


@given(st.lists(st.tuples(symbols, symbols), max_size=10), st.text("ab", max_size=12))
def test_any_list_of_rules_gives_hugging_faces_ids(tmp_path_factory, rules, text):
    entries = dict.fromkeys(["a", "b", *(p for pair in rules for p in (*pair, "".join(pair)))])
    ours, theirs = both(tmp_path_factory.getbasetemp(), document(entries, rules))
    assert ours.encode(text) == theirs.encode(text).ids


flags = st.fixed_dictionaries(
    dict.fromkeys(["special", "single_word", "lstrip", "rstrip", "normalized"], st.booleans())
)


@given(
    st.dictionaries(st.sampled_from(["a", "ab", "B c", "<X>", "c ", "猫"]), flags, max_size=4),
    st.lists(st.sampled_from([*"abAB_ \n\xa0猫", "c", "B c", "<X>", "<x>"]), max_size=10),
    st.booleans(),
)
def test_added_tokens_are_cut_out_as_hugging_face_does(tmp_path_factory, added, parts, spaced):
    data = document(
        BYTES,
        added=list(added.items()),
        normalizer={"type": "Lowercase"},
        pre_tokenizer=BYTE_LEVEL | {"add_prefix_space": spaced},
    )
    check_same(*both(tmp_path_factory.getbasetemp(), data), "".join(parts))


@pytest.mark.parametrize(
    "components",
    [
        {"normalizer": {"type": "NFC"}, "pre_tokenizer": split_by(QWEN2)},
        {"pre_tokenizer": split_by(LLAMA3)},
        {"pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": True}},
        {
            "pre_tokenizer": {
                "type": "Sequence",
                "pretokenizers": [{"type": "Digits", "individual_digits": False}, BYTE_LEVEL],
            }
        },
    ],
    ids=["qwen2", "llama3", "prefix space", "digit runs"],
)
def test_other_ways_of_splitting(tmp_path, components):
    ours, theirs = both(tmp_path, document(BYTES, **components))

    @given(valid_text)
    def check(text):
        words = check_same(ours, theirs, text).words
        cleaned = theirs.normalizer.normalize_str(text) if theirs.normalizer else text
        expected = [word for word, _ in theirs.pre_tokenizer.pre_tokenize_str(cleaned)]
        assert ["".join(word.symbols) for word in words] == expected

    check()


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_normal_forms_are_hugging_faces_for_every_character(form):
    everything = "".join(map(chr, [*range(0xD800), *range(0xE000, sys.maxunicode + 1)]))
    affected = regex.findall(r"\P{ccc=0}|\P{dt=none}", everything)
    apart = (hf.normalizers.NFD().normalize_str(character) for character in affected)
    text = " ".join([*apart, *(f"a\u0345{c}\u0301" for c in affected), "\U00011935\U00011930"])
    assert normalize(form, text) == getattr(hf.normalizers, form)().normalize_str(text)


def test_clip_in_hugging_faces_files_has_no_ftfy(tmp_path, original):
    from transformers import CLIPTokenizer

    theirs = CLIPTokenizer(original.encoder, list(original.bpe_ranks)).backend_tokenizer
    whole = bpe.load(written(tmp_path, theirs.to_str()))
    (folder := tmp_path / "pair").mkdir()
    written(folder, json.dumps(original.encoder), "vocab.json")
    written(folder, "\n".join(["#version: 0.2", *map(" ".join, original.bpe_ranks)]), "merges.txt")
    pair = bpe.load(folder)
    assert whole.encode("it’s") == pair.encode("it’s") == [585, 728, 503, 338]

    @given(valid_text)
    @example("<|STARTOFTEXT|>")
    def check(text):
        check_same(whole, theirs, text)
        check_same(pair, theirs, text)

    check()
