"""Write an old tokenizer as the file that it could have been loaded from."""

import base64
import re
import struct

import clipbpe_explained as bpe
from clipbpe_explained.stages.bytes import unspell

from .reading import CannotUpgrade

MARK = "▁"
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
DIGITS = {r"\p{N}|\P{N}+": True, r"\p{N}+|\P{N}+": False}
"""The patterns that stood for `Digits`, and whether each digit is a word."""


def rules_of(model):
    """All of the rules in a model's table."""
    if model.table.kind == "shipped_table":
        return list(bpe.ClipTokenizer().ranks)
    return model.table.arguments[0]


def plain_pattern(pattern):
    """The text of a pattern, without the names that its branches were given."""
    branches = re.split(r"\|?\(\?P<\w+>", pattern.pattern)[1:]
    return "|".join(branch.removesuffix(")") for branch in branches)


def charsmap(fix):
    """The table of replacements that a fix applies, as a .model file holds it."""
    table = fix.chunks.owner
    units = struct.pack(f"<{len(table.units)}I", *table.units)
    return struct.pack("<I", len(units)) + units + table.replacements


# tokenizer.json


def _replace(kind, pattern, content):
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def _bert(option):
    options = ["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"]
    return {"type": "BertNormalizer"} | {each: each == option for each in options}


NORMALIZERS = {
    "add_prefix_space": {"type": "Prepend", "prepend": MARK},
    "collapse_whitespace": _replace("Regex", r"\s+", " "),
    "decompose": _bert("strip_accents"),
    "delete_accents": None,  # the second half of strip_accents
    "delete_controls": _bert("clean_text"),
    "lower": {"type": "Lowercase"},
    "mark_as_space": _replace("String", " ", MARK),
    "normalize": {"type": "NFC"},
    "normalize_nfkc": {"type": "NFKC"},
    "plain_spaces": None,  # the second half of clean_text
    "space_ideographs": _bert("handle_chinese_chars"),
}
"""What each fix with no settings of its own was read from."""


def _normalizer(fix):
    if not hasattr(fix, "chunks"):
        return NORMALIZERS[fix.name]
    if fix.name == "normalize":
        table = base64.b64encode(charsmap(fix)).decode()
        return {"type": "Precompiled", "precompiled_charsmap": table}
    if fix.name == "strip":
        left, right = fix.chunks.args
        return {"type": "Strip", "strip_left": bool(left), "strip_right": bool(right)}
    compiled, content = fix.chunks.args
    if compiled.pattern == "  +":
        return _replace("Regex", " {2,}", content)
    if fix.name == "collapse_whitespace":
        return _replace("Regex", r"\s+", content)
    if compiled.pattern.startswith("["):
        return _replace("Regex", compiled.pattern, content)
    return _replace("String", re.sub(r"(?s)\\(.)", r"\1", compiled.pattern), content)


def _sequence(members, parts):
    if parts := [part for part in parts if part]:
        return {"type": "Sequence", members: parts}
    return None


def _added_tokens(old, entries):
    """With the ids that a file must give them. A what-if may have moved the old ones."""
    ids = dict(entries)
    return [
        vars(token) | {"id": ids.setdefault(token.content, len(ids))} for token in old.added.tokens
    ]


def _document(old, model, cuts, decoders):
    return {
        "added_tokens": _added_tokens(old, model["vocab"]),
        "normalizer": _sequence(
            "normalizers", map(_normalizer, getattr(old.cleaning, "fixes", ()))
        ),
        "pre_tokenizer": _sequence("pretokenizers", cuts),
        "decoder": _sequence("decoders", decoders),
        "model": model,
    }


def _cut(pattern):
    if pattern in DIGITS:
        return {"type": "Digits", "individual_digits": DIGITS[pattern]}
    split = {"type": "Split", "pattern": {"Regex": pattern}}
    if pattern.endswith(r"[^\s\p{L}\p{N}]+"):  # CLIP's, which leaves whitespace out
        return split | {"behavior": "Removed", "invert": True}
    return split | {"behavior": "Isolated", "invert": False}


def byte_level_json(old):
    model = {"type": "BPE", "merges": [list(rule) for rule in rules_of(old.model)]}
    if old.kind == "ClipCheckpoint":
        model |= {"vocab": dict(bpe.ClipTokenizer().vocab), "end_of_word_suffix": "</w>"}
    else:
        model |= {"vocab": dict(old.model.vocab), "end_of_word_suffix": old.model.spelling.suffix}
        model["ignore_merges"] = old.model.whole_words_first
    patterns = [plain_pattern(pattern) for pattern in old.splitting.patterns]
    last = BYTE_LEVEL | {"add_prefix_space": old.splitting.prefix_space, "use_regex": False}
    if patterns[-1] == GPT2:
        last["use_regex"] = True
        del patterns[-1]
    decoders = [BYTE_LEVEL]
    if model["end_of_word_suffix"]:
        decoders.append(_replace("String", "</w>", " "))
    return _document(old, model, [*map(_cut, patterns), last], decoders)


def bert_json(old):
    model = {
        "type": "WordPiece",
        "vocab": dict(old.model.vocab),
        "unk_token": old.model.unknown,
        "continuing_subword_prefix": old.model.spelling.prefix,
        "max_input_chars_per_word": old.model.limit,
    }
    return _document(old, model, [{"type": "BertPreTokenizer"}], [])


def _metaspace(scheme, split=True):
    return {"type": "Metaspace", "replacement": MARK, "prepend_scheme": scheme, "split": split}


def _marking_cuts(old):
    splitting = old.splitting
    if any(fix.name == "mark_as_space" for fix in old.cleaning.fixes):
        return []  # the normalizer writes the marks
    if splitting.tidy:
        return [{"type": "WhitespaceSplit"}, _metaspace("always")]
    scheme = "never"
    if splitting.only_first:
        scheme = "first"
    elif splitting.prefix_space:
        scheme = "always"
    return [_metaspace(scheme, split=splitting._words.pattern == " [^ ]*|[^ ]+")]


def _marking_decoders(decoder):
    if decoder.kind == "MetaspaceDecoder":
        return [_metaspace("always" if decoder.drops_first_spaces else "never")]
    decoders = [_replace("String", MARK, " "), {"type": "ByteFallback"}, {"type": "Fuse"}]
    if decoder.drops_first_space:
        decoders.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    return decoders


def sentencepiece_json(old):
    vocab, spelling = dict(old.model.vocab), old.model.spelling
    model = {"vocab": vocab, "byte_fallback": spelling.byte_fallback}
    document = _document(old, model, _marking_cuts(old), _marking_decoders(spelling.decoder))
    if old.model.kind == "Unigram":
        scored = [[piece, old.model.real_scores[piece]] for piece in vocab]
        model |= {"type": "Unigram", "vocab": scored, "unk_id": vocab.get(old.model.unknown)}
    else:
        model |= {"type": "BPE", "merges": [list(rule) for rule in rules_of(old.model)]}
    return document


# Other libraries' files


def rank_file(old):
    """The text of a tiktoken rank file."""
    rows = sorted((rank, unspell(piece)) for piece, rank in old.model.vocab.items())
    return "\n".join(f"{base64.b64encode(data).decode()} {rank}" for rank, data in rows)


def _scores(old):
    """The score of each ordinary piece, and the pieces that are always taken whole."""
    if old.model.kind != "Unigram":
        ranks = old.model.table.arguments[0]
        whole = {token.content for token in old.added.tokens}
        return {piece: -rank for piece, rank in ranks.items()}, whole
    scores = old.model.real_scores
    # A trainer's scores are below zero. A user-defined piece was given one that no split can beat.
    whole = {p for p, score in scores.items() if abs(score - 0.1 * (len(p.encode()) - 1)) < 1e-5}
    return {piece: scores[piece] for piece in scores if piece not in whole}, whole


def model_file(old):
    """The bytes of a SentencePiece .model file."""
    try:
        from sentencepiece import sentencepiece_model_pb2
    except ImportError:
        raise CannotUpgrade(
            "it holds a SentencePiece model. Run pip install sentencepiece protobuf."
        ) from None
    proto, decoder = sentencepiece_model_pb2.ModelProto(), old.model.spelling.decoder
    settings, normalizer = proto.trainer_spec, proto.normalizer_spec
    if decoder.kind == "ModelDecoder":
        unknown, controls = decoder.unknown, decoder.controls
        settings.unk_surface, settings.byte_fallback = decoder.unknown_text, decoder.byte_fallback
    else:  # SigLIP, which decodes by itself
        unknown, controls = old.model.unknown, old.model.vocab
        settings.byte_fallback = old.model.byte_fallback
    settings.model_type = settings.UNIGRAM if old.model.kind == "Unigram" else settings.BPE

    scores, whole = _scores(old)
    for piece in old.model.vocab:
        entry = proto.pieces.add(piece=piece, score=scores.get(piece, 0))
        if piece == unknown:
            entry.type = entry.UNKNOWN
        elif piece in scores:
            entry.type = entry.NORMAL
        elif piece in whole:
            entry.type = entry.USER_DEFINED
        elif settings.byte_fallback and re.fullmatch("<0x[0-9A-F]{2}>", piece):
            entry.type = entry.BYTE
        elif piece in controls:
            entry.type = entry.CONTROL
        else:
            entry.type = entry.UNUSED

    fixes = {fix.name: fix for fix in old.cleaning.fixes}
    normalizer.add_dummy_prefix = (
        "add_prefix_space" in fixes or old.cleaning.kind == "SiglipCleaning"
    )
    normalizer.remove_extra_whitespaces = "strip" in fixes
    if "normalize" in fixes:
        normalizer.precompiled_charsmap = charsmap(fixes["normalize"])
    return proto.SerializeToString()
