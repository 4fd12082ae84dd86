"""GPT-2's and CLIP's steps in the words of tokenizer.json, and trained tokenizers that save so."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ..engine.byte_level import ByteLevelTokenizer
from ..engine.byte_pair import MergingTokenizer
from ..engine.clip import ClipTokenizer
from ..engine.fast import clip_words
from ..engine.fast.queue import out_of_order
from ..engine.parts import splitting
from ..engine.parts.added import AddedToken
from ..engine.plain import UNKNOWN, PlainTokenizer
from ..errors import InputError
from ..io.disk import PathLike, new_file
from ..records import Pair
from ..stages.bytes import ALPHABET, WORD_END
from ..stages.ids import END, START
from .json_file import Node
from .tokenizer_json import read_entries, read_rules


def _byte_level(*, add_prefix_space: bool = False, use_regex: bool = True) -> dict[str, Any]:
    options = {"add_prefix_space": add_prefix_space, "trim_offsets": False, "use_regex": use_regex}
    return {"type": "ByteLevel", **options}


def gpt2_components(*, add_prefix_space: bool = False) -> dict[str, Any]:
    """GPT-2's steps, as tokenizer.json says them."""
    cut = _byte_level(add_prefix_space=add_prefix_space)
    return {"normalizer": None, "pre_tokenizer": cut, "decoder": _byte_level()}


def clip_components(*, cut_again: bool = False) -> dict[str, Any]:
    """CLIP's steps, as nearly as tokenizer.json can say them. It has no word for ftfy.

    With `cut_again`, GPT-2's pattern follows CLIP's, as it does in transformers.
    """
    one_space = {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}
    word_end = {"type": "Replace", "pattern": {"String": WORD_END}, "content": " "}
    pattern = {"Regex": "|".join(splitting.CLIP.values())}
    split = {"type": "Split", "pattern": pattern, "behavior": "Removed", "invert": True}
    fixes = [{"type": "NFC"}, one_space, {"type": "Lowercase"}]
    cuts = [split, _byte_level(use_regex=cut_again)]
    return {
        "normalizer": {"type": "Sequence", "normalizers": fixes},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": cuts},
        "decoder": {"type": "Sequence", "decoders": [_byte_level(), word_end]},
    }


def framed_by(start: str, end: str, vocab: Mapping[str, int]) -> dict[str, Any] | None:
    """The post_processor that puts these tokens around a text, if `vocab` has them."""
    if start not in vocab or end not in vocab:
        return None
    return {"type": "BertProcessing", "cls": [start, vocab[start]], "sep": [end, vocab[end]]}


MARKER, VERSION = "clipbpe_explained", 1
"""The marker is a member of `model`, because `tokenizers` accepts no strangers at the top."""


class _Saves(MergingTokenizer):
    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a tokenizer.json for `bpe.load` and for Hugging Face's `tokenizers`."""
        if self.what_if:
            raise InputError(f"A what-if ({self.what_if}) cannot be saved. Save the real one.")
        if out_of_order(self.table.first(self.merges)):
            raise InputError(
                "This table cannot be saved: a rule comes before the rule that makes one of its "
                "parts, and Hugging Face would merge in another order. Move that rule down."
            )
        with new_file(path, overwrite=overwrite) as file:
            print(json.dumps(_document(self), ensure_ascii=False, indent=2), file=file)


class TrainedLikeClip(_Saves, ClipTokenizer):
    """CLIP's cleaning, pattern and id layout, with rules that `bpe.train` learned."""

    def plain_words(self, text: str) -> list[str]:
        """The words of `text` that rules apply to: all but the special tokens."""
        return [word for word in clip_words(text) if word not in (START, END)]


class TrainedLikeGpt2(_Saves, ByteLevelTokenizer):
    """GPT-2's pattern and id layout, with rules that `bpe.train` learned."""

    def plain_words(self, text: str) -> list[str]:
        return [word for word in self.words(text) if isinstance(word, str)]


class TrainedPlain(_Saves, PlainTokenizer):
    """A textbook's BPE, with rules that were learned or typed in."""

    def plain_words(self, text: str) -> list[str]:
        return self.splitting.words(text)


Trained = TrainedLikeClip | TrainedLikeGpt2 | TrainedPlain


def from_rules(
    rules: Sequence[Pair], *, like: str, name: str, alphabet: Iterable[str] = ()
) -> Trained:
    """A tokenizer like "clip" or "gpt2" in all but its rules, or a "plain" one for `alphabet`."""
    if like == "plain":
        return TrainedPlain(alphabet, rules, name=name)
    if like == "clip":
        return TrainedLikeClip.from_rules(rules, name=name)
    if like != "gpt2":
        raise InputError(f'like must be "clip" or "gpt2", or "plain" for characters, not {like!r}.')
    pieces = [*ALPHABET.values(), *map("".join, rules), END]
    vocab = {piece: id for id, piece in enumerate(pieces)}
    return TrainedLikeGpt2(vocab, rules, name=name, added=[AddedToken(END, vocab[END])])


def _plain_document(tokenizer: MergingTokenizer) -> dict[str, Any]:
    return {
        "version": "1.0",
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "decoder": {"type": "Fuse"},
        "model": {
            "type": "BPE",
            MARKER: {"version": VERSION, "like": "plain"},
            "unk_token": UNKNOWN,
            "vocab": dict(tokenizer.vocab),
            "merges": [list(pair) for pair in tokenizer.table.first(tokenizer.merges)],
        },
    }


def _document(tokenizer: MergingTokenizer) -> dict[str, Any]:
    if isinstance(tokenizer, PlainTokenizer):
        return _plain_document(tokenizer)
    vocab, clip = tokenizer.vocab, isinstance(tokenizer, ClipTokenizer)
    specials = [START, END] if clip else [END]
    return {
        "version": "1.0",
        "added_tokens": [asdict(AddedToken(s, vocab[s], normalized=clip)) for s in specials],
        **(clip_components() if clip else gpt2_components()),
        "post_processor": framed_by(START, END, vocab) if clip else None,
        "model": {
            "type": "BPE",
            MARKER: {"version": VERSION, "like": "clip" if clip else "gpt2"},
            "end_of_word_suffix": tokenizer.suffix or None,
            "vocab": dict(vocab),
            "merges": [" ".join(pair) for pair in tokenizer.table.first(tokenizer.merges)],
        },
    }


def restore(document: Node, name: str) -> Trained:
    """The tokenizer that `save` wrote, with the cleaning that its components cannot express."""
    model = document["model"]
    marker = model[MARKER]
    if (version := marker["version"].need(int)) != VERSION:
        raise InputError(
            f"{document.file} has format version {version}, and this release reads version "
            f"{VERSION}. Upgrade clipbpe_explained."
        )
    entries = read_entries(model["vocab"])
    rules = read_rules(model["merges"].need(list), entries, f"{document.file}, merge")
    like = marker["like"].value if marker["like"].value in ("clip", "plain") else "gpt2"
    characters = [piece for piece in entries if len(piece) == 1]
    tokenizer = from_rules(rules, like=like, name=name, alphabet=characters)
    if _document(tokenizer) != document.value:
        raise InputError(
            f"{document.file} was changed after it was saved. To read it as Hugging Face does, "
            f"without ftfy, delete its entry {marker.place}."
        )
    return tokenizer
