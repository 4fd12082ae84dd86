"""Tokenizers made from a list of rules, and the tokenizer.json that each saves as."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..disk import PathLike, new_file
from ..errors import InputError
from ..records import Pair
from ..stages.added import AddedToken
from ..stages.bytes import ALPHABET
from ..stages.ids import END, START
from ..tokenizers.byte_level import ByteLevelTokenizer
from ..tokenizers.byte_pair import BytePairTokenizer
from ..tokenizers.clip import ClipTokenizer
from ..tokenizers.fast import clip_words
from .components import clip_components, framed_by, gpt2_components
from .json_file import Node
from .vocabulary import read_entries, read_rules

MARKER, VERSION = "clipbpe_explained", 1
"""The marker is a member of `model`, because `tokenizers` accepts no strangers at the top."""


class _Saves(BytePairTokenizer):
    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a tokenizer.json for `bpe.load` and for Hugging Face's `tokenizers`."""
        if self.what_if:
            raise InputError(f"A what-if ({self.what_if}) cannot be saved. Save the real one.")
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


Trained = TrainedLikeClip | TrainedLikeGpt2


def from_rules(rules: Sequence[Pair], *, like: str, name: str) -> Trained:
    """A tokenizer that is like "clip" or "gpt2" in all but its rules."""
    if like == "clip":
        return TrainedLikeClip.from_rules(rules, name=name)
    if like != "gpt2":
        raise InputError(f'like must be "clip" or "gpt2", not {like!r}.')
    pieces = [*ALPHABET.values(), *map("".join, rules), END]
    vocab = {piece: id for id, piece in enumerate(pieces)}
    return TrainedLikeGpt2(vocab, rules, name=name, added=[AddedToken(END, vocab[END])])


def _document(tokenizer: BytePairTokenizer) -> dict[str, Any]:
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
    like = "clip" if marker["like"].value == "clip" else "gpt2"
    tokenizer = from_rules(rules, like=like, name=name)
    if _document(tokenizer) != document.value:
        raise InputError(
            f"{document.file} was changed after it was saved. To read it as Hugging Face does, "
            f"without ftfy, delete its entry {marker.place}."
        )
    return tokenizer
