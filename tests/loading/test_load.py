import copy
import gzip
import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import hub
import pytest
import tokenizers as hf
from hypothesis import given
from hypothesis import strategies as st
from tokenizer_files import BYTE_LEVEL, BYTES, both, check_same, document, written

import clipbpe_explained as bpe
from clipbpe_explained.data import CLIP_TABLE

TEXT = "Hello  12 Cafés, ## naïve <|endoftext|> <mask> [MASK] 猫!"
TOY = document(["a", "b", "ab"], ["a b"])
VOCAB_JSON = json.dumps({piece: id for id, piece in enumerate([*BYTES, "##", "ab"])})
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:0f\nsize 12\n"
BERT_NORMALIZER = {"type": "BertNormalizer"} | dict.fromkeys(
    ["clean_text", "handle_chinese_chars", "lowercase"], True
)
WORDPIECE = document(
    ["[UNK]", "a", "##b", "e", "é", "A", "[CLS]"],
    model={
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 3,
    },
    added=[("[CLS]", {"special": True})],
    normalizer=BERT_NORMALIZER,
    pre_tokenizer={"type": "BertPreTokenizer"},
    post_processor=json.loads(
        hf.processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 6)]).__getstate__()
    ),
    decoder={"type": "WordPiece", "prefix": "##", "cleanup": True},
)
del WORDPIECE["model"]["merges"]


def copied(folder, model, *names):
    for name in names:
        shutil.copy(hub.hub_file(model, name), folder / name)


@pytest.mark.parametrize("model", [hub.GPT2, hub.ROBERTA])
def test_vocab_json_with_merges_txt(tmp_path, model):
    copied(tmp_path, model, "vocab.json", "merges.txt")
    for source in (tmp_path, str(tmp_path / "merges.txt")):
        tokenizer = bpe.load(source)
        check_same(tokenizer, hub.reference(model), TEXT)
    assert len(tokenizer.ranks) == 50_000
    assert sum(left.startswith("#") for left, _ in tokenizer.ranks) == 8


def test_a_pair_takes_its_pattern_from_the_tokenizer_json_beside_it(tmp_path):
    copied(tmp_path, hub.SMOLLM2, "vocab.json", "merges.txt")
    with pytest.raises(bpe.Error, match=r"load the model's tokenizer\.json"):
        bpe.load(tmp_path)
    copied(tmp_path, hub.SMOLLM2, "tokenizer.json")
    check_same(bpe.load(tmp_path / "vocab.json"), hub.reference(hub.SMOLLM2), TEXT)


@pytest.mark.parametrize("model", [hub.BERT, hub.MULTILINGUAL_BERT])
def test_vocab_txt_alone_shows_whether_it_is_cased(tmp_path, model):
    copied(tmp_path, model, "vocab.txt")
    check_same(bpe.load(tmp_path), hub.reference(model), TEXT)


def test_vocab_txt_with_capitals_keeps_the_case(tmp_path):
    written(tmp_path, "[UNK]\na\nA\n", "vocab.txt")
    assert bpe.load(tmp_path).encode("A") == [2]


def test_an_empty_merges_txt_is_an_error(tmp_path):
    written(tmp_path, VOCAB_JSON, "vocab.json")
    written(tmp_path, "\n", "merges.txt")
    with pytest.raises(bpe.Error, match=r"merges\.txt, line 1: the file has no merge rules"):
        bpe.load(tmp_path)


def test_marian_and_gguf_are_refused_by_their_names(tmp_path):
    (tmp_path / "model.gguf").write_bytes(b"GGUF\3\0\0\0\xff")
    for source in (tmp_path, tmp_path / "model.gguf"):
        with pytest.raises(bpe.Error, match="GGUF, the format of llama"):
            bpe.load(source)
    written(tmp_path, "", "source.spm")
    for source in (tmp_path, written(tmp_path, VOCAB_JSON, "vocab.json")):
        with pytest.raises(bpe.Error, match="Marian's tokenizer is not supported"):
            bpe.load(source)


def test_control_characters_in_a_name_are_made_visible(tmp_path):
    folder = tmp_path / "a\x1b[2Jb"
    folder.mkdir()
    with pytest.raises(bpe.Error) as raised:
        bpe.load(folder)
    assert "\x1b" not in str(raised.value)
    written(folder, TOY)
    assert bpe.load(folder).name == bpe.load(written(folder, TOY, folder.name)).name == "a‹ESC›[2Jb"


@pytest.mark.parametrize(
    "options", [{}, {"strip_accents": False}, {"lowercase": False, "strip_accents": True}, None]
)
def test_bert_normalizer_options(tmp_path, options):
    normalizer = None if options is None else BERT_NORMALIZER | options
    check_same(*both(tmp_path, WORDPIECE | {"normalizer": normalizer}), "A é ab abbb[CLS]a\0b")


def test_clips_table(tmp_path):
    assert bpe.load(CLIP_TABLE).name == bpe.load("CLIP").name == "CLIP"
    start = gzip.decompress(CLIP_TABLE.read_bytes()).decode().split("\n", 2)[:2]
    assert bpe.load(written(tmp_path, "\n".join(start), "mine.txt")).encode("ink") == [512, 330]


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
@pytest.mark.parametrize(
    ("files", "ids"),
    [
        ({"tokenizer.json": json.dumps(TOY, indent=1)}, [2]),
        ({"vocab.json": VOCAB_JSON, "merges.txt": "#version: 0.2\n# #\na b\n"}, [257]),
        ({"encoder.json": VOCAB_JSON, "vocab.bpe": "a b\n"}, [257]),
        ({"vocab.txt": "a\n\n[UNK]\n##b\na\n"}, [4, 3]),
        ({"dict.txt": "x 2\nab 1\n"}, [5]),
    ],
)
def test_a_bom_or_crlf_changes_nothing(tmp_path, files, ids, encoding, end):
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.replace("\n", end).encode(encoding))
    for source in (tmp_path, *tmp_path.iterdir()):
        assert bpe.load(source).encode("ab") == ids


def changed(data, **model):
    return data | {"model": data["model"] | model}


def split(pattern, behavior="Isolated"):
    cut = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior}
    return {"type": "Sequence", "pretokenizers": [cut, BYTE_LEVEL]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (changed(TOY, dropout=0.1), "dropout is not supported"),
        (changed(TOY, unk_token="a"), "a rule that merges the unk_token 'a' is not supported"),
        (changed(TOY, continuing_subword_prefix="##"), "lacks the continuing_subword_prefix"),
        (changed(TOY, type="Newer"), "model Newer is not"),
        (TOY | {"normalizer": {"type": "Precompiled"}}, "is not a table of replacements"),
        (TOY | {"normalizer": {"type": "Prepend"}}, "normalizer.prepend should be a string"),
        (TOY | {"pre_tokenizer": {"type": "UnicodeScripts"}}, "pre_tokenizer UnicodeScripts is"),
        (TOY | {"pre_tokenizer": split("[[:alpha:]]")}, "Split by .* is not"),
        (TOY | {"pre_tokenizer": split("a", "Kept")}, "behavior should be one of"),
        (TOY | {"decoder": {"type": "CTC"}}, "decoder CTC is not"),
        (TOY | {"post_processor": {"type": "New"}}, "post_processor New is not"),
        (changed(TOY, merges=["a b", "b a"]), "merge 1: the rule 'b a' needs 'ba'"),
        (changed(TOY, merges=["a b c"]), "merge 0: .* not two symbols"),
        (changed(TOY, vocab={"a": 0, "b": 0}), "gives id 0 to 'a' and 'b'"),
        (changed(TOY, vocab={"a": "0"}), "which is no id"),
        (TOY | {"added_tokens": [{"content": "x", "id": 9}]}, "id 9, but its place makes it 3"),
        ('{\n"model": {\n"vocab"', "line 3: not valid JSON"),
        ("[" * 100_000, "too deep"),
        (LFS, "line 1: this is a Git LFS pointer"),
        ({"model_type": "gpt2"}, "neither a tokenizer.json nor a vocab.json"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_tokenizer_json_is_refused_by_name(tmp_path, data, message):
    with pytest.raises(bpe.Error, match=rf"tokenizer\.json.*{message}"):
        bpe.load(written(tmp_path, data))


def test_a_rule_written_as_a_pair_may_hold_a_space(tmp_path):
    ours, _ = both(tmp_path, document(["a", " ", "a "], [["a", " "]]))
    assert list(ours.ranks) == [("a", " ")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r50k.tiktoken", "IQ== 0\nIg== 1\n", "rank file does not say .* pattern="),
        ("codes", "#version: 0.2\na b\nab c</w>\n", "subword-nmt"),
        ("codes", "a b\nab </w>\nc d\n", "subword-nmt"),
        ("bpecodes", "t h 9\nth e</w> 7\n", "fastBPE"),
        ("spm.vocab", "<unk>\t0\n▁the\t-3.1\n", "SentencePiece"),
        ("spiece.model", "\n\x0e\n\x05<unk>\x15\0\0\0\0", "SentencePiece"),
        ("vocab.txt", LFS, "Git LFS pointer"),
        ("vocab.txt", "", "no tokens"),
        ("vocab.txt", "<unk>\nplay\n##ing\n", r"wordpiece\.Vocab"),
        ("vocab.json", VOCAB_JSON, r"needs its merges\.txt"),
        ("dict.txt", "", "no tokens"),
        ("dict.txt", "a 2\nb\n", "line 2"),
        ("words.txt", "a 2\nb 1.5\n", "line 2"),
        ("page.txt", "<!DOCTYPE html>\n", "web page"),
    ],
    ids=lambda value: value[:20],
)
def test_other_files_are_refused_by_name(tmp_path, name, text, message):
    with pytest.raises(bpe.Error, match=f"{name}.*{message}"):
        bpe.load(written(tmp_path, text, name))


@pytest.mark.parametrize("row", ["", "a", "a b c", "a\tb", "b a"])
def test_a_bad_row_of_merges_txt_is_named(tmp_path, row):
    written(tmp_path, VOCAB_JSON, "vocab.json")
    written(tmp_path, f"#version: 0.2\n# #\n{row}\na b\n", "merges.txt")
    with pytest.raises(bpe.Error, match=r"merges\.txt, line 3: "):
        bpe.load(tmp_path)


def test_paths_that_lead_nowhere(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    for source, message in [
        (tmp_path, "has none of tokenizer.json"),
        ("tokenzier.json", "no such file. Check the path"),
        ("./models/gpt2", "no such file. Check the path"),
        (Path("models/gpt2"), "no such file. Check the path"),
        ("models/gpt2", "no such file or folder, and .* needs the hub extra"),
        ("", "Expected a file's path"),
        (None, "Expected a file's path"),
    ]:
        with pytest.raises(bpe.Error, match=message):
            bpe.load(source)


# Any input gives a tokenizer that works, or one of our errors.

json_values = st.recursive(
    st.sampled_from(
        [None, True, False, -1, 0, 3, 2**40, 0.5, "", "a", "a b", "\ud83d", "Sequence"]
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "a", "id", "", "\ud83d"]), inner, max_size=2)
    ),
    max_leaves=4,
)
STORED = json.loads((Path(__file__).parents[1] / "stored" / "trained_clip_v1.json").read_bytes())
UNMARKED = changed(STORED, clipbpe_explained=None)


def use(source):
    tokenizer = bpe.load(source)
    ids = tokenizer.encode("a ab é")
    assert bpe.trace("a ab é", tokenizer).ids == ids
    assert isinstance(tokenizer.decode(tokenizer.pieces), str)
    return ids


def try_to_use(source):
    with suppress(bpe.Error):
        use(source)


@pytest.mark.parametrize("sound", [TOY, WORDPIECE, STORED, UNMARKED], ids=range(4))
def test_what_is_fuzzed_loads_when_it_is_sound(tmp_path, sound):
    assert use(written(tmp_path, sound))


@pytest.mark.parametrize("sound", [TOY, WORDPIECE, STORED, UNMARKED], ids=range(4))
@given(data=st.data())
def test_a_tokenizer_json_with_any_part_replaced(tmp_path_factory, sound, data):
    damaged = parent = copy.deepcopy(sound)
    while True:
        key = data.draw(
            st.sampled_from([*(parent if type(parent) is dict else range(len(parent)))])
        )
        if not (type(parent[key]) in (dict, list) and parent[key] and data.draw(st.integers(0, 3))):
            break
        parent = parent[key]
    parent[key] = data.draw(json_values)
    try_to_use(written(tmp_path_factory.getbasetemp(), damaged))


scraps = [b"a", b"b", b" ", b"1", b"\n", b"\r", b"\t", b"{", b'"', b"}", b":", b"[UNK]", b"\xff"]
scraps += [b"#version: 0.2\n", b"bpe_simple_vocab", b"\0", b"\x1f\x8b", b"\xff\xfe", b"</w>"]


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(["merges.txt", "vocab.txt", "dict.txt", "tokenizer_config.json", "other"]),
    st.lists(st.sampled_from(scraps), max_size=12).map(b"".join),
)
def test_a_file_with_any_bytes(tmp_path_factory, name, content):
    folder = tmp_path_factory.mktemp("any")
    written(folder, VOCAB_JSON, "vocab.json")
    written(folder, "a b", "merges.txt")
    assert use(folder)
    (folder / name).write_bytes(content)
    try_to_use(folder / name)
    try_to_use(folder)
