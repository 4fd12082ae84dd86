"""What transformers' tokenizer classes do to the files that they load.

A folder names a class, such as `GPT2Tokenizer`. transformers 5 then takes only the vocabulary from
tokenizer.json, and builds the other components from the class and its settings. The functions here
say the result in the words of tokenizer.json. A class is named without its ending, as in "GPT2".
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..engine.parts import splitting
from ..stages.bytes import WORD_END
from ..stages.ids import END, START
from .json_file import Node
from .tokenizer_json import flattened
from .trained import clip_components, gpt2_components

Components = dict[str, Any]
"""Members of a tokenizer.json. Its "model" holds only the options that change."""

_PLAIN_BPE = {
    "dropout": None,
    "unk_token": None,
    "continuing_subword_prefix": None,
    "end_of_word_suffix": None,
    "byte_fallback": False,
    "ignore_merges": False,
    "fuse_unk": False,
}


def _gpt2(config: Node, document: Node) -> Components:
    spaced = config["add_prefix_space"].get(bool, False)
    return gpt2_components(add_prefix_space=spaced) | {"model": _PLAIN_BPE}


def _qwen2(config: Node, document: Node) -> Components:
    components = _gpt2(config, document)
    pattern = {"Regex": "|".join(splitting.QWEN2.values())}
    split = {"type": "Split", "pattern": pattern, "behavior": "Isolated"}
    cuts = _in_turn(split, components["pre_tokenizer"] | {"use_regex": False})
    return components | {"normalizer": {"type": "NFC"}, "pre_tokenizer": cuts}


def _clip(config: Node, document: Node) -> Components:
    model = _PLAIN_BPE | {"end_of_word_suffix": WORD_END, "unk_token": END}
    return clip_components(cut_again=True) | {"model": model}


def bert_normalizer(config: Node, *, lowercase: bool = True) -> dict[str, Any]:
    """BERT's cleaning. `lowercase` is for settings that do not say."""
    return {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": config["tokenize_chinese_chars"].get(bool, True),
        "strip_accents": config["strip_accents"].value,
        "lowercase": config["do_lower_case"].get(bool, lowercase),
    }


def _bert(config: Node, document: Node) -> Components:
    return {
        "normalizer": bert_normalizer(config),
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        "model": {
            "unk_token": content_of(config["unk_token"]),
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }


def _unigram(document: Node, scheme: str, unk_id: int) -> Components:
    normalizers = flattened(document["normalizer"], "normalizers")
    tables = (each.value for each in normalizers if each["type"].value == "Precompiled")
    metaspace = _metaspace(scheme, split=True)
    return {
        "normalizer": next(tables, None),
        "pre_tokenizer": _in_turn({"type": "WhitespaceSplit"}, metaspace),
        "decoder": metaspace,
        "model": {"unk_id": unk_id, "byte_fallback": False},
    }


def _t5(config: Node, document: Node) -> Components:
    return _unigram(document, "always", unk_id=2)


def _xlm_roberta(config: Node, document: Node) -> Components:
    scheme = "always" if config["add_prefix_space"].get(bool, True) else "never"
    return _unigram(document, scheme, unk_id=3)


def _llama(config: Node, document: Node) -> Components:
    scheme = "always" if config["legacy"].get(bool, False) else "first"
    decoders: list[dict[str, Any]] = [
        {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
    ]
    if config["add_prefix_space"].get(bool, True):
        decoders.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    else:
        scheme = "never"
    return {
        "normalizer": None,
        "pre_tokenizer": _metaspace(scheme, split=False),
        "decoder": {"type": "Sequence", "decoders": decoders},
        "model": _PLAIN_BPE | {"byte_fallback": True, "fuse_unk": True},
    }


def _metaspace(scheme: str, *, split: bool) -> dict[str, Any]:
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": split}


def _in_turn(*cuts: dict[str, Any]) -> dict[str, Any]:
    return {"type": "Sequence", "pretokenizers": list(cuts)}


def content_of(token: Node) -> str:
    """The text of a token, which the settings give as a string or as an object."""
    return token["content"].need(str) if isinstance(token.value, dict) else token.need(str)


@dataclass(frozen=True)
class TokenizerClass:
    """What one class builds."""

    model: str
    components: Callable[[Node, Node], Components]
    """From the settings and the tokenizer.json."""
    defaults: Mapping[str, Any]
    """The settings that it has if the folder does not say."""
    frame: tuple[str, str] | None = None
    """The settings that name its start and end tokens. None if the files decide."""


def _tokens(**tokens: str) -> dict[str, Any]:
    return {f"{role}_token": content for role, content in tokens.items()}


_FAIRSEQ = _tokens(
    bos="<s>", eos="</s>", unk="<unk>", sep="</s>", pad="<pad>", cls="<s>", mask="<mask>"
)
_BERT = _tokens(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]")
_CLIP = _tokens(bos=START, eos=END, unk=END, pad=END)
_T5 = _tokens(eos="</s>", unk="<unk>", pad="<pad>") | {"extra_ids": 100}
_LLAMA = _tokens(bos="<s>", eos="</s>", unk="<unk>") | {"padding_side": "left"}

CLASSES = {
    "GPT2": TokenizerClass("BPE", _gpt2, _tokens(bos=END, eos=END, unk=END)),
    "Qwen2": TokenizerClass("BPE", _qwen2, _tokens(eos=END, unk=END, pad=END)),
    "Roberta": TokenizerClass("BPE", _gpt2, _FAIRSEQ, ("cls_token", "sep_token")),
    "CLIP": TokenizerClass("BPE", _clip, _CLIP, ("bos_token", "eos_token")),
    "Bert": TokenizerClass("WordPiece", _bert, _BERT, ("cls_token", "sep_token")),
    "T5": TokenizerClass("Unigram", _t5, _T5, ("", "eos_token")),
    "XLMRoberta": TokenizerClass("Unigram", _xlm_roberta, _FAIRSEQ, ("bos_token", "eos_token")),
    "Llama": TokenizerClass("BPE", _llama, _LLAMA),
}

_SAME_AS = {
    "Roberta": "Bart Longformer LED",
    "Bert": "DistilBert Electra MobileBert SqueezeBert ConvBert",
    "": "PreTrained TokenizersBackend PythonBackend",
}

# The class for each `model_type` in config.json, where no file names one.
_OF_MODEL_TYPE = {
    "GPT2": "gpt2 gpt_neo gptj opt phi codegen starcoder2 dbrx blip-2 instructblip",
    "Qwen2": "qwen2 qwen2_moe qwen2_vl qwen2_5_vl qwen3 qwen3_moe qwen3_vl",
    "Roberta": "roberta bart longformer clap data2vec-text",
    "CLIP": "clip clipseg groupvit owlvit owlv2 xclip",
    "Bert": "bert distilbert electra mobilebert convbert ernie blip chinese_clip layoutlm",
    "T5": "t5 mt5 switch_transformers musicgen",
    "XLMRoberta": "xlm-roberta xmod",
    "Siglip": "siglip",
}

# For a `model_type` that starts so, transformers ignores the class and takes tokenizer.json whole.
_TAKEN_WHOLE = """
    arctic aria ernie4_5 flex_olmo fuyu glm gpt_bigcode granite internlm jamba kimi llava_next
    minicpm minimax_m2 ministral mistral mixtral modernbert molmo nemotron olmo2 olmo3 persimmon
    phi3 phimoe pixtral smolvlm stablelm umt5 vipllava voxtral xlm-roberta-xl qwen3_5
"""


def class_of(named: str, model_type: str) -> str:
    """The class that `AutoTokenizer` picks. Empty for the one that takes tokenizer.json whole."""
    if model_type == "llava" or model_type.startswith(tuple(_TAKEN_WHOLE.split())):
        return ""
    if not named or model_type == "qwen2":
        return _listed_under(model_type, _OF_MODEL_TYPE, "")
    short = named.removesuffix("Fast").removesuffix("Tokenizer")
    return _listed_under(short, _SAME_AS, short)


def _listed_under(word: str, lists: Mapping[str, str], otherwise: str) -> str:
    return next((key for key, words in lists.items() if word in words.split()), otherwise)
