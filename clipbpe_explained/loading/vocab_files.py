"""vocab.json with merges.txt, and vocab.txt: what models had before tokenizer.json.

These files list pieces and rules, but not how a text is cut up. That comes from the files beside
them, and otherwise from the model that the format is known for.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..engine.composed import ComposedTokenizer
from ..errors import DamagedFileError, LimitError
from ..io.text import read_text
from ..limits import MAX_RULES
from ..stages.bytes import ALPHABET, WORD_END
from ..stages.ids import END, START
from ..wordpiece import read_bert_vocab
from .classes import CLASSES, bert_normalizer, content_of
from .json_file import Node
from .settings import Settings, configured, json_in
from .tokenizer_json import read_entries, read_rules
from .trained import framed_by


def read_pair(vocab: Path, merges: Path, name: str) -> ComposedTokenizer:
    """GPT-2's steps, or Hugging Face's for CLIP if the entries have `</w>`."""
    entries = read_entries(Node.parse(read_text(vocab), vocab))
    text = read_text(merges).rstrip()
    if text.count("\n") > MAX_RULES:
        raise LimitError(f"{merges}: has over {MAX_RULES:,} lines. Check that it is a merges.txt.")
    rows = text.split("\n")
    header = "#version" in rows[0] or rows == [""]  # any other row may start with "#"
    rules = read_rules(map(str.strip, rows[header:]), entries, f"{merges}, line", 1 + header)
    settings = Settings.read(vocab.parent)
    if described := _tokenizer_json(vocab, entries):
        return configured(described, settings, name, rules)

    _check_class(settings, ["GPT2", "Roberta", "CLIP"])
    suffix = WORD_END if any(symbol + WORD_END in entries for symbol in ALPHABET.values()) else ""
    if not all(symbol + suffix in entries for symbol in ALPHABET.values()):
        Node(None, str(vocab)).refuse(
            "a vocab.json that lacks some of the 256 bytes", "load the model's tokenizer.json"
        )
    like = "CLIP" if suffix else "Roberta" if entries.get("<s>") == 0 else "GPT2"
    usual = _usual(like, entries)
    if "mask_token" in usual:
        usual["mask_token"] = {"content": "<mask>", "lstrip": True}
    document = CLASSES[like].components(settings.config, Node(None, str(vocab)))
    document["model"] = {"type": "BPE", "vocab": entries, "end_of_word_suffix": suffix}
    ends = ("<s>", "</s>") if like == "Roberta" else (START, END)
    document["post_processor"] = framed_by(*ends, entries)
    return configured(Node(document, str(vocab)), settings, name, rules, usual=usual)


def read_vocab_txt(path: Path, name: str) -> ComposedTokenizer:
    """BERT's steps. If no file says otherwise, a vocabulary with capitals keeps the case."""
    entries = read_bert_vocab(path)
    settings = Settings.read(path.parent)
    if described := _tokenizer_json(path, entries):
        return configured(described, settings, name)
    _check_class(settings, ["Bert"])
    config = settings.merged(CLASSES["Bert"].defaults)
    if (unknown := content_of(config["unk_token"])) not in entries:
        raise DamagedFileError(
            f"{path}: not a tokenizer's file that load knows. BERT's vocab.txt has a line "
            f"{unknown:.40}; the WordPiece pipeline's, with <unk>, is for "
            "clipbpe_explained.wordpiece.Vocab."
        )
    cased = any(piece != piece.lower() for piece in entries if not piece.startswith(("[", "<")))
    document = CLASSES["Bert"].components(config, Node(None, str(path)))
    document["normalizer"] = bert_normalizer(config, lowercase=not cased)
    document["model"] |= {"vocab": entries}
    document["post_processor"] = framed_by("[CLS]", "[SEP]", entries)
    return configured(Node(document, str(path)), settings, name, usual=_usual("Bert", entries))


def _usual(kind: str, entries: Collection[str]) -> dict[str, Any]:
    """Those of a class's special tokens that the vocabulary has."""
    return {key: token for key, token in CLASSES[kind].defaults.items() if token in entries}


def _tokenizer_json(path: Path, entries: dict[str, int]) -> Node | None:
    """The tokenizer.json beside `path`, if it is the same model's. It alone has the pattern."""
    document = json_in(path.parent, "tokenizer.json")
    return document if document["model"]["vocab"].value == entries else None


def _check_class(settings: Settings, classes: list[str]) -> None:
    config = settings.config
    if settings.named and settings.kind not in classes:
        named = config["tokenizer_class"].get(str, f"{settings.kind}Tokenizer")
        config.refuse(f"the tokenizer_class {named:.40} without a tokenizer.json")
    if not config["do_basic_tokenize"].get(bool, True) or config["never_split"].value:
        config.refuse("never_split, or do_basic_tokenize switched off,")
