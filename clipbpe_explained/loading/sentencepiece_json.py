"""Reading a tokenizer.json that was made from a SentencePiece model: Unigram, or Llama 2's BPE."""

import base64
import re
import reprlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import count

from ..engine.nfkc import NFKC
from ..engine.parts.added import AddedTokens
from ..engine.parts.cleaning import LOWER, NFC, Fix
from ..engine.parts.framing import Framing
from ..engine.parts.leftmost_merges import LeftmostMerges
from ..engine.table import MergeTable
from ..sentencepiece.bpe_model import FallbackMerges
from ..sentencepiece.charsmap import ByGrapheme
from ..sentencepiece.cleaning import (
    AT_EACH_SPACE,
    NOWHERE,
    PREFIX,
    SINGLE_SPACES,
    UNMARK,
    WHITESPACE,
    ChunkedFix,
    MarkCleaning,
    MarkSplitting,
    replacing,
    stripping,
    where_no_piece_crosses,
)
from ..sentencepiece.decoding import FallbackDecoder, MetaspaceDecoder
from ..sentencepiece.spelling import BYTE_PIECES, MARK, MarkSpelling
from ..sentencepiece.tokenizer import SentencePieceTokenizer
from ..sentencepiece.unigram_model import Unigram
from .json_file import Node
from .tokenizer_json import components, read_added, read_entries, read_framing, read_rules

_FIXES = {"Lowercase": LOWER, "NFC": NFC, "NFKC": NFKC}
_NORMALIZERS = *_FIXES, "Precompiled", "Prepend", "Replace", "Strip"
_PUNCTUATION_CLASS = re.compile(r"\[(?:\\[!-/:-@\[-`{-~]|[!\"#$%'()*+,./:;<=>?@_`{|}~])+\]")
_WHITESPACE_PATTERNS = {r"\s+": f"[{WHITESPACE}]+", " {2,}": "  +"}
_REPLACE_MARKS = {"pattern": {"String": MARK}, "content": " "}
_STRIP_ONE_SPACE = {"content": " ", "start": 1, "stop": 0}


def is_sentencepiece(document: Node) -> bool:
    """Whether `build` is the reader for this tokenizer.json."""
    model = document["model"]
    return _is_unigram(model) or model["byte_fallback"].value is True


def _is_unigram(model: Node) -> bool:
    kind = model["type"].value
    return kind == "Unigram" or (kind is None and isinstance(model["vocab"].value, list))


def build(document: Node, name: str, *, exact_scores: bool = False) -> SentencePieceTokenizer:
    """The tokenizer that `document` describes.

    Scores are read as `tokenizers` reads them from a file, unless `exact_scores` is set.
    """
    node = document["model"]
    spelling = MarkSpelling(
        byte_fallback=node["byte_fallback"].get(bool, False), decoder=_decoder(document["decoder"])
    )
    fixes = [*_fixes(document["normalizer"])]
    model: Unigram | LeftmostMerges
    if _is_unigram(node):
        model, uncut = _unigram(node, spelling, exact_scores), NOWHERE
    else:
        model = _bpe(node, spelling)
        uncut = where_no_piece_crosses(model.vocab)
    if spelling.byte_fallback and not all(p in model.vocab for p in (MARK, *BYTE_PIECES)):
        node.refuse(f"byte_fallback without a piece for {MARK} and for each of the 256 bytes")
    return SentencePieceTokenizer(
        name,
        model,
        cleaning=MarkCleaning(fixes),
        splitting=_splitting(document["pre_tokenizer"], fixes, uncut),
        framing=Framing(*read_framing(document["post_processor"])),
        added=AddedTokens(
            read_added(_without_repeats(document["added_tokens"]), model.vocab),
            MarkCleaning(fixes).apply,
        ),
    )


def _without_repeats(added: Node) -> Node:
    """SigLIP lists `<unk>` twice in a row."""
    tokens = added.get(list, [])
    kept = [token for at, token in enumerate(tokens) if at == 0 or token != tokens[at - 1]]
    return replace(added, value=kept)


def _unigram(node: Node, spelling: MarkSpelling, exact_scores: bool) -> Unigram:
    rows = node["vocab"].need(list)
    try:
        scores = dict(rows)
    except (TypeError, ValueError):
        scores = {}
    kinds = {*map(type, scores.values())}
    if not scores or {*map(type, scores)} != {str} or not kinds <= {float, int}:
        node["vocab"].damaged("should be a list of pieces, each with its score")
    if len(scores) != len(rows) or "" in scores:
        node["vocab"].damaged("has an empty piece, or the same piece twice")
    if not all(-1e30 < score < 1e30 for score in scores.values()):
        node["vocab"].damaged("has a score that is not a log probability")
    if int in kinds:
        scores = {piece: float(score) for piece, score in scores.items()}
    unknown = None
    if node["unk_id"].value is not None:
        if not 0 <= (id := node["unk_id"].need(int)) < len(rows):
            node["unk_id"].damaged("is not an id of the vocabulary")
        unknown = rows[id][0]
    vocab = dict(zip(scores, count()))
    return Unigram(vocab, scores, spelling, unknown=unknown, from_json=not exact_scores)


def _bpe(node: Node, spelling: MarkSpelling) -> LeftmostMerges:
    if node["type"].get(str, "BPE") != "BPE":
        node.refuse(f"the model {node['type'].value:.40} with byte_fallback")
    for option in ("dropout", "continuing_subword_prefix", "end_of_word_suffix", "ignore_merges"):
        if node[option].value:
            node.refuse(f"BPE with byte_fallback and {option}")
    entries = read_entries(node["vocab"])
    rules = read_rules(node["merges"].need(list), entries, f"{node.file}, merge")
    if problem := fallback_problem({left + right for left, right in rules}, entries):
        node.refuse(f"BPE with {problem}")
    return FallbackMerges(entries, MergeTable(rules), spelling)


def fallback_problem(merged: Collection[str], others: Collection[str]) -> str | None:
    """What, if anything, would let a character's bytes take part in building a `merged` piece."""
    for piece in merged:
        if "<0x" in piece and any(byte in piece for byte in BYTE_PIECES):
            return f"the piece {reprlib.repr(piece)}, which is made from a byte's piece"
    for character in sorted({*"".join(merged)}):
        if character not in merged and character not in others:
            return f"a piece that has {character!r}, which is no piece itself"
    return None


def _fixes(node: Node) -> Iterator[Fix]:
    """Llama 2's `Prepend` and `Replace` write marks. We keep spaces, which comes to the same."""
    normalizers = components(node, "normalizers", _NORMALIZERS)
    kinds = [normalizer["type"].value for normalizer in normalizers]
    for place, (kind, normalizer) in enumerate(zip(kinds, normalizers, strict=True)):
        if kind in _FIXES:
            yield _FIXES[kind]
        elif kind == "Precompiled":
            yield _precompiled(normalizer["precompiled_charsmap"])
        elif kind == "Strip":
            sides = (side for side in ("left", "right") if normalizer[f"strip_{side}"].need(bool))
            yield stripping(**dict.fromkeys(sides, WHITESPACE))
        elif kind == "Prepend":
            rest = normalizers[place + 1 :]
            if normalizer["prepend"].value != MARK or not (rest and all(map(_marks_spaces, rest))):
                normalizer.refuse("this Prepend", f"only {MARK}, just before spaces become {MARK}")
            yield PREFIX
        elif _marks_spaces(normalizer) and place == len(normalizers) - 1:
            yield UNMARK
        else:
            yield _replace(normalizer)


def _marks_spaces(normalizer: Node) -> bool:
    pattern, content = normalizer["pattern"].value, normalizer["content"].value
    return bool(pattern == {"String": " "} and content == MARK)


def _precompiled(node: Node) -> Fix:
    try:
        table = ByGrapheme(base64.b64decode(node.need(str), validate=True))
    except ValueError:
        node.damaged("is not a table of replacements")
    return ChunkedFix("normalize", table.apply, chunks=table.chunks)


def _replace(normalizer: Node) -> Fix:
    """Hugging Face's regular expressions are another dialect, so only a few are taken on trust."""
    new, pattern = normalizer["content"].need(str), normalizer["pattern"]
    if len(new) <= 8:
        if old := pattern["String"].get(str, ""):
            return replacing("replace", re.escape(old), new)
        rule = pattern["Regex"].get(str, "")
        if rule == r"\s+" and new == " ":
            return SINGLE_SPACES
        if rule in _WHITESPACE_PATTERNS:
            return replacing("collapse_whitespace", _WHITESPACE_PATTERNS[rule], new)
        if _PUNCTUATION_CLASS.fullmatch(rule):
            return replacing("replace" if new else "remove_punctuation", rule, new)
    normalizer.refuse(f"the normalizer Replace of {pattern.value!r:.60} by {new!r:.20}")


def _splitting(node: Node, fixes: list[Fix], uncut: str) -> MarkSplitting:
    """`uncut` is the pattern for a text that reaches the model whole."""
    parts = components(node, "pretokenizers", ["WhitespaceSplit", "Metaspace", "Split"])
    kinds = [part["type"].value for part in parts]
    if UNMARK in fixes:
        # Gemma's file goes on to split at spaces, of which none are left.
        if not all(part["pattern"].value == {"String": " "} for part in parts) or any(
            part["invert"].value for part in parts
        ):
            node.refuse(f"a pre_tokenizer after the normalizer has turned spaces into {MARK}")
        return MarkSplitting(uncut)
    if kinds not in (["Metaspace"], ["WhitespaceSplit", "Metaspace"]):
        node.refuse(
            f"this model with the pre_tokenizer {' and '.join(kinds[:4]) or 'null'}",
            "only Metaspace is, after WhitespaceSplit or alone",
        )
    scheme, cuts = _prepend_scheme(parts[-1]), parts[-1]["split"].get(bool, True)
    tidy = len(parts) == 2
    if tidy and not (cuts and scheme == "always"):
        node.refuse("WhitespaceSplit with a Metaspace that does not always prepend and split")
    if scheme == "first" and fixes:
        node.refuse("Metaspace with prepend_scheme first after a normalizer")
    return MarkSplitting(
        AT_EACH_SPACE if cuts else uncut,
        prefix_space=scheme != "never",
        only_first=scheme == "first",
        tidy=tidy,
    )


def _prepend_scheme(metaspace: Node) -> str:
    if metaspace["replacement"].value != MARK:
        metaspace.refuse(f"Metaspace with a replacement other than {MARK}")
    older = "always" if metaspace["add_prefix_space"].get(bool, True) else "never"
    scheme = metaspace["prepend_scheme"].get(str, older)
    if scheme not in ("always", "first", "never") or (older == "never" and scheme != older):
        metaspace["prepend_scheme"].damaged("is unknown, or contradicts add_prefix_space")
    return scheme


def _decoder(node: Node) -> MetaspaceDecoder | FallbackDecoder:
    parts = components(node, "decoders", ["Metaspace", "Replace", "ByteFallback", "Fuse", "Strip"])
    kinds = [part["type"].value for part in parts]
    if kinds == ["Metaspace"]:
        return MetaspaceDecoder(drops_first_spaces=_prepend_scheme(parts[0]) != "never")
    if kinds[:3] == ["Replace", "ByteFallback", "Fuse"] and _has(parts[0], _REPLACE_MARKS):
        if not kinds[3:]:
            return FallbackDecoder(drops_first_space=False)
        if kinds[3:] == ["Strip"] and _has(parts[3], _STRIP_ONE_SPACE):
            return FallbackDecoder(drops_first_space=True)
    node.refuse(
        f"this model with the decoder {' and '.join(kinds[:5]) or 'null'}",
        "only Metaspace is, and Llama 2's Replace, ByteFallback, Fuse and Strip",
    )


def _has(component: Node, settings: Mapping[str, object]) -> bool:
    return all(component[key].value == value for key, value in settings.items())
