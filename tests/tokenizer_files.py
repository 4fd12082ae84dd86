"""Small tokenizer.json documents, and a check of ours against Hugging Face's on any of them."""

import json

import tokenizers as hf
from texts import awkward_text

import clipbpe_explained as bpe

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
BYTES = sorted(hf.pre_tokenizers.ByteLevel.alphabet())

valid_text = awkward_text.map(lambda text: text.encode(errors="replace").decode())
"""Without lone surrogates, which `tokenizers` cannot be given."""


def document(pieces, merges=(), *, model=None, added=(), **components):
    """A byte-level BPE whose ids follow `pieces`. Each of `added` is (content, flags)."""
    vocab = {piece: id for id, piece in enumerate(pieces)}
    fresh = iter(range(len(vocab), len(vocab) + len(added)))
    plain = dict.fromkeys(["special", "single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "added_tokens": [
            {"id": vocab[content] if content in vocab else next(fresh), "content": content}
            | plain
            | flags
            for content, flags in added
        ],
        "pre_tokenizer": BYTE_LEVEL,
        "decoder": BYTE_LEVEL,
        "model": {"type": "BPE", "vocab": vocab, "merges": list(merges), **(model or {})},
        **components,
    }


def written(folder, data, name="tokenizer.json"):
    path = folder / name
    path.write_text(data if isinstance(data, str) else json.dumps(data), encoding="utf-8")
    return path


def both(folder, data):
    """Our tokenizer and Hugging Face's, from one file."""
    path = written(folder, data)
    return bpe.load(path), hf.Tokenizer.from_file(str(path))


def check_same(ours, theirs, text):
    """Both routes give Hugging Face's ids. Returns the trace."""
    expected = theirs.encode(text, add_special_tokens=False).ids
    traced = bpe.trace(text, ours)
    assert ours.encode(text) == traced.ids == expected
    assert ours.encode(text, add_special_tokens=True) == theirs.encode(text).ids
    for word in traced.words:
        assert traced.cleaned[word.word.start :].startswith(word.word.text)
    return traced
