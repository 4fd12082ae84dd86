"""Every tokenizer class of the installed transformers is exact, or is refused by name.

`pytest -s` prints the counts. test_transformers_4.py runs this again with that version.
"""

import json
from collections import defaultdict

import family_models
import pytest
import tokenizers as hf
import transformers
from tokenizer_files import written
from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES

import clipbpe_explained as bpe

pytestmark = pytest.mark.filterwarnings("ignore")

TEXTS = [*family_models.awkward_texts(30, seed=20), "    return x", "the cat ", "a\nb"]
SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<|startoftext|>", "<|endoftext|>"]
SPECIALS += ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def class_names():
    """Version 4 lists a slow and a fast class for each model, and version 5 only one."""
    names = set()
    for listed in TOKENIZER_MAPPING_NAMES.values():
        names.update(listed if isinstance(listed, tuple) else [listed])
    return sorted({name.removesuffix("Fast") for name in names if name} - {"RagTokenizer"})


@pytest.fixture(scope="module")
def vocabularies(tmp_path_factory):
    """One small vocabulary of each kind: its files' contents, by transformers' name for each."""
    folder, corpus = tmp_path_factory.mktemp("trained"), [str(family_models.PRACTICE)]
    options = {"vocab_size": 700, "special_tokens": SPECIALS, "show_progress": False}
    found = {}
    for kind, made in [
        ("bytes", hf.ByteLevelBPETokenizer()),
        ("bert", hf.BertWordPieceTokenizer()),
    ]:
        made.train(corpus, **options)
        paths = made.save_model(str(folder), kind)
        contents = [(folder / path).read_bytes() for path in paths]
        found[kind] = dict(zip(["vocab_file", "merges_file"], contents, strict=False))
    vocab = json.loads(found["bytes"]["vocab_file"])
    for byte in sorted(hf.pre_tokenizers.ByteLevel.alphabet()):
        vocab[f"{byte}</w>"] = len(vocab)
    found["bytes"]["vocab_file"] = json.dumps(vocab).encode()
    like_t5 = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": 3, "control_symbols": "[CLS],[SEP]"}
    for kind, converter, options in [
        ("unigram", "XLMRoberta", {}),
        ("t5", "T5", like_t5),
        ("bpe", "Llama", {"model_type": "bpe", "byte_fallback": True}),
    ]:
        model = family_models.trained(**options)
        found[kind] = {"vocab_file": model, "spm_file": model}
        maker = getattr(transformers, f"{converter}TokenizerFast")
        (folder / kind).mkdir()
        (folder / kind / maker.vocab_files_names["vocab_file"]).write_bytes(model)
        made = maker.from_pretrained(folder / kind)
        found[f"{kind}-json"] = {"tokenizer_file": made.backend_tokenizer.to_str().encode()}
    return found


def folders(name, vocabularies, root):
    """A folder for the class `name` with each vocabulary that has the files that it reads."""
    try:
        found = getattr(transformers, f"{name}Fast", None) or getattr(transformers, name)
        files = found.vocab_files_names | {"tokenizer_file": "tokenizer.json"}
    except (AttributeError, ImportError):  # it needs a package that is not installed
        return
    for kind, contents in vocabularies.items():
        wanted = {key: file for key, file in files.items() if key in contents}
        ending = {"bytes": ".json", "bert": ".txt"}.get(kind, (".model", "tokenizer.json"))
        if any(file.endswith(ending) for file in wanted.values()):
            folder = root / f"{name}-{kind}"
            folder.mkdir()
            for key, file in wanted.items():
                (folder / file).write_bytes(contents[key])
            written(folder, {"tokenizer_class": name}, "tokenizer_config.json")
            yield folder


def verdict(folder):
    """The word "exact", or why it was refused. None if transformers cannot open the folder."""
    try:
        theirs = transformers.AutoTokenizer.from_pretrained(folder)
    except Exception:
        return None
    try:
        ours = bpe.load(folder)
    except bpe.Error as error:
        return str(error)
    for text in TEXTS:
        try:
            ids = theirs.encode(text)
        except Exception:  # the class's unknown token is not in this vocabulary
            continue
        assert ours.encode(text, add_special_tokens=True) == ids, (folder.name, text)
        if text in TEXTS[-6:]:
            assert bpe.trace(text, ours).own_ids is None, (folder.name, text)
    return "exact"


def test_each_class_is_exact_or_refused_by_name(vocabularies, tmp_path):
    groups = defaultdict(list)
    for name in class_names():
        verdicts = []
        for folder in folders(name, vocabularies, tmp_path):
            verdicts.append(verdict(folder))
            if "exact" in verdicts:
                break
        if "exact" in verdicts:
            groups["exact"].append(name)
        elif any(verdicts):
            groups["refused"].append(name)
            reasons = [each for each in verdicts if each and "is not supported" in each]
            assert reasons, verdicts
            print(reasons[0][:250])
        else:
            groups["not built"].append(name)
    for group, names in groups.items():
        print(f"transformers {transformers.__version__}, {group}: {len(names)}:", *names)
    needed = "Albert Bert BigBird CLIP CodeLlama GPT2 Llama Nllb Pegasus Qwen2 T5 XGLM XLNet"
    assert {f"{name}Tokenizer" for name in needed.split()} <= set(groups["exact"])


def test_codellamas_infilling_is_refused_and_not_misread(vocabularies, tmp_path):
    ours = bpe.load(next(folders("CodeLlamaTokenizer", vocabularies, tmp_path)))
    with pytest.raises(bpe.Error, match="rearranges a text at <FILL_ME>"):
        ours.encode("def f(<FILL_ME>):")


def test_a_bert_folder_gives_a_bert_tokenizer(vocabularies, tmp_path):
    ours = bpe.load(next(folders("BertTokenizer", vocabularies, tmp_path)))
    assert isinstance(ours, bpe.wordpiece.BertTokenizer)
