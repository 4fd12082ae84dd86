"""Reading Hugging Face's tokenizer.json. A component is run exactly, or refused by name."""

import reprlib
from collections.abc import Collection, Iterable, Mapping

from ..engine.byte_level import byte_level
from ..engine.clip_checkpoint import are_clips, on_clips_table
from ..engine.composed import ComposedTokenizer
from ..engine.parts import splitting
from ..engine.parts.added import AddedToken
from ..errors import DamagedFileError
from ..records import Pair
from ..stages.bytes import ALPHABET, WORD_END
from ..tiktoken.patterns import O200K, QWEN3_5, TEKKEN
from ..wordpiece import BertTokenizer
from .json_file import Node

_NORMALIZERS = {
    "NFC": "normalize",
    "Lowercase": "lower",
    "Replace": "collapse_whitespace",
    "NFKC": "normalize_nfkc",
}
_POST_PROCESSORS = "ByteLevel", "RobertaProcessing", "BertProcessing", "TemplateProcessing"
_CLIP_PATTERNS = splitting.CLIP, splitting.PLAIN_CLIP

# Hugging Face's regular expressions are another dialect, so only these are taken on trust.
_PATTERNS = {
    "|".join(branches.values()): branches
    for branches in (
        splitting.GPT2,
        splitting.QWEN2,
        splitting.LLAMA3,
        *_CLIP_PATTERNS,
        O200K,
        TEKKEN,
        QWEN3_5,
    )
}


def build(
    document: Node, name: str, rules: list[Pair] | None = None, *, exact_scores: bool = False
) -> ComposedTokenizer:
    """The tokenizer that `document` describes. `rules` are for a model that has a merges.txt.

    `exact_scores` is for Unigram scores that reach `tokenizers` as numbers, and not as a file.
    """
    from . import sentencepiece_json

    if sentencepiece_json.is_sentencepiece(document):
        return sentencepiece_json.build(document, name, exact_scores=exact_scores)
    model = document["model"]
    kind = model_kind(model)
    if kind not in ("BPE", "WordPiece"):
        model.refuse(f"the model {kind:.40}", "only BPE, WordPiece and Unigram are")
    return _byte_level(document, name, rules) if kind == "BPE" else _bert(document, name)


def model_kind(model: Node) -> str:
    """Older files, GPT-2's and BERT's among them, do not name their model."""
    if named := model["type"].get(str, ""):
        return named
    if model["merges"].value is not None:
        return "BPE"
    if model["max_input_chars_per_word"].value is not None:
        return "WordPiece"
    return "Unigram" if isinstance(model["vocab"].value, list) else "WordLevel"


def flattened(node: Node, members: str) -> list[Node]:
    """The components at `node`, with each `Sequence` replaced by its `members`."""
    found, waiting = [], [] if node.value is None else [node]
    while waiting:
        part = waiting.pop()
        if part["type"].need(str) == "Sequence":
            waiting += reversed(part[members].items())
        else:
            found.append(part)
    return found


def components(node: Node, members: str, supported: Collection[str]) -> list[Node]:
    """`flattened`, with an error for any component that is not `supported`."""
    found = flattened(node, members)
    for part in found:
        if (kind := part["type"].value) not in supported:
            only = f"with this kind of model, only {', '.join(supported)}"
            part.refuse(f"the {node.place} {kind:.40}", only)
    return found


def _byte_level(document: Node, name: str, rules: list[Pair] | None) -> ComposedTokenizer:
    model = document["model"]
    for option in ("dropout", "byte_fallback", "continuing_subword_prefix"):
        if model[option].value:
            model.refuse(f"BPE with {option}")
    suffix = model["end_of_word_suffix"].get(str, "")
    if suffix not in ("", WORD_END):
        model.refuse(f"the end_of_word_suffix {suffix!r:.40}", f"only {WORD_END} is")
    fixes = [*map(_fix, components(document["normalizer"], "normalizers", _NORMALIZERS))]
    patterns, add_prefix_space = _splitting(document["pre_tokenizer"])
    for decoder in components(document["decoder"], "decoders", ["ByteLevel", "Replace"]):
        if decoder["type"].value == "Replace" and not _replaces(decoder, {"String": suffix}):
            decoder.refuse("the decoder Replace", f"except of {WORD_END} by a space")

    entries = read_entries(model["vocab"])
    complete = all(symbol + end in entries for symbol in ALPHABET.values() for end in ("", suffix))
    if model["unk_token"].value is not None and not complete:
        fused = " and fuse_unk" if model["fuse_unk"].get(bool, False) else ""
        model.refuse(f"BPE that lacks some bytes and relies on unk_token{fused}")
    if rules is None:
        rules = read_rules(model["merges"].need(list), entries, f"{model.file}, merge")
    ignore_merges = model["ignore_merges"].get(bool, False)
    is_clip = suffix and not ignore_merges and are_clips(entries, rules)
    tokenizer = byte_level(
        entries,
        rules,
        name=name,
        added=read_added(document["added_tokens"], entries),
        fixes=fixes,
        patterns=patterns,
        add_prefix_space=add_prefix_space,
        suffix=suffix,
        ignore_merges=ignore_merges,
        framing=read_framing(document["post_processor"]),
    )
    return on_clips_table(tokenizer) if is_clip else tokenizer


def _replaces(component: Node, pattern: Mapping[str, str]) -> bool:
    return bool(component["pattern"].value == pattern and component["content"].value == " ")


def _fix(normalizer: Node) -> str:
    kind = normalizer["type"].need(str)
    if kind == "Replace" and not _replaces(normalizer, {"Regex": r"\s+"}):
        normalizer.refuse("the normalizer Replace", r"except of \s+ by a space")
    return _NORMALIZERS[kind]


def _splitting(node: Node) -> tuple[list[dict[str, str]], bool]:
    """The patterns that cut a text, in order, and whether a space goes in front of it."""
    parts = components(node, "pretokenizers", ["ByteLevel", "Digits", "Split"])
    kinds = [part["type"].value for part in parts]
    if kinds.count("ByteLevel") != 1 or kinds[-1] != "ByteLevel" or len(parts) > 8:
        node.refuse("BPE whose pre_tokenizer is not a few cuts and then one ByteLevel")
    *cuts, byte_level = parts
    patterns = [*map(_pattern, cuts)]
    if byte_level["use_regex"].get(bool, True):
        patterns.append(splitting.GPT2)
    elif "Split" not in kinds:
        node.refuse("ByteLevel with neither use_regex nor a Split")
    add_prefix_space = byte_level["add_prefix_space"].need(bool)
    if add_prefix_space and cuts:
        node.refuse(f"ByteLevel with add_prefix_space after {kinds[0]}")
    return patterns, add_prefix_space


def _pattern(cut: Node) -> dict[str, str]:
    if cut["type"].value == "Digits":
        each = cut["individual_digits"].need(bool)
        return splitting.EACH_DIGIT if each else splitting.DIGIT_RUNS
    branches = _PATTERNS.get(cut["pattern"]["Regex"].get(str, ""))
    if branches is None:
        known = "only the patterns of GPT-2, GPT-4o, CLIP, Qwen, Llama and Tekken are"
        cut.refuse(f"Split by {cut['pattern'].value!r:.60}", known)
    behavior, invert = cut["behavior"].need(str), cut["invert"].get(bool, False)
    takes_everything = branches not in _CLIP_PATTERNS
    if not ((behavior == "Removed" and invert) or (behavior == "Isolated" and takes_everything)):
        cut.refuse(f"this Split with behavior {behavior:.40}")
    return branches


def _bert(document: Node, name: str) -> BertTokenizer:
    model = document["model"]
    normalizers = components(document["normalizer"], "normalizers", ["BertNormalizer"])
    cuts = components(document["pre_tokenizer"], "pretokenizers", ["BertPreTokenizer"])
    decoders = components(document["decoder"], "decoders", ["WordPiece"])
    if len(normalizers) > 1 or not cuts:
        model.refuse("WordPiece without a BertPreTokenizer, or with two normalizers")
    entries, unknown = read_entries(model["vocab"]), model["unk_token"].need(str)
    if unknown not in entries:
        model["vocab"].damaged(f"lacks the unk_token {unknown!r:.40}")
    if (longest := model["max_input_chars_per_word"].need(int)) < 0:
        model["max_input_chars_per_word"].damaged("is negative")

    def flag(option: str) -> bool:
        return any(normalizer[option].need(bool) for normalizer in normalizers)

    return BertTokenizer(
        entries,
        name=name,
        lowercase=flag("lowercase"),
        strip_accents=any(n["strip_accents"].get(bool, flag("lowercase")) for n in normalizers),
        clean_text=flag("clean_text"),
        handle_chinese_chars=flag("handle_chinese_chars"),
        unk_token=unknown,
        continuing_subword_prefix=model["continuing_subword_prefix"].need(str),
        max_input_chars_per_word=longest,
        cleanup=all(decoder["cleanup"].get(bool, True) for decoder in decoders),
        added=read_added(document["added_tokens"], entries),
        framing=read_framing(document["post_processor"]),
    )


def read_framing(node: Node) -> tuple[list[int], list[int]]:
    """The ids that go before and after one text."""
    processors = components(node, "processors", _POST_PROCESSORS)
    framers = [processor for processor in processors if processor["type"].value != "ByteLevel"]
    if not framers:
        return [], []
    framer, *others = framers
    if others:
        node.refuse("a second post_processor that adds tokens")
    if framer["type"].value != "TemplateProcessing":
        before, after = (framer[end].items()[1:] for end in ("cls", "sep"))
        return [id.need(int) for id in before], [id.need(int) for id in after]
    sides: list[list[int]] = [[]]
    for item in framer["single"].items():
        if item["Sequence"].value is not None:
            sides.append([])
        else:
            ids = framer["special_tokens"][item["SpecialToken"]["id"].need(str)]["ids"]
            sides[-1] += [id.need(int) for id in ids.items()] or ids.need(list)
    if len(sides) != 2:
        node.refuse("a TemplateProcessing that does not hold the text exactly once")
    return sides[0], sides[1]


def read_entries(node: Node) -> dict[str, int]:
    """An object that gives each piece its own id."""
    entries: dict[str, int] = node.need(dict)
    owners: dict[int, str] = {}
    for piece, id in entries.items():
        if type(id) is not int or not 0 <= id < 2**32:
            node.damaged(f"gives {reprlib.repr(piece)} the id {reprlib.repr(id)}, which is no id")
        if owners.setdefault(id, piece) != piece:
            node.damaged(f"gives id {id} to {reprlib.repr(owners[id])} and {reprlib.repr(piece)}")
    return entries


def read_rules(
    rows: Iterable[object], entries: Mapping[str, int], place: str, first: int = 0
) -> list[Pair]:
    """Rules written as `"a b"` or `["a", "b"]`. An error names `place` and the row's number."""
    rules = []
    for number, row in enumerate(rows, first):
        match row.split(" ") if isinstance(row, str) else row:
            case [str(left), str(right)] if left and right:
                if left in entries and right in entries and left + right in entries:
                    rules.append((left, right))
                    continue
                lacking = next(p for p in (left, right, left + right) if p not in entries)
                problem = f"needs {reprlib.repr(lacking)}, which the vocabulary lacks"
            case _:
                problem = "is not two symbols with one space between"
        raise DamagedFileError(
            f"{place} {number}: the rule {reprlib.repr(row)} {problem}. Correct it, or get the "
            "rules and the vocabulary again from one model."
        )
    return rules


def read_added(node: Node, entries: Mapping[str, int]) -> list[AddedToken]:
    """A list of added tokens.

    Hugging Face ignores the id that a file gives one. It takes the vocabulary's, or else counts on
    from the vocabulary's size. A file that says otherwise has no single meaning.
    """
    tokens: dict[str, AddedToken] = {}
    taken, next_id = set(entries.values()), len(entries)
    for item in node.items():
        content, id = item["content"].need(str), item["id"].need(int)
        if not content or content in tokens:
            item.damaged("is empty, or repeats an earlier token")
        if id != (expected := entries.get(content, next_id)):
            item.damaged(f"gives {content!r:.40} id {id}, but its place makes it {expected}")
        if content not in entries:
            if id in taken:
                item.damaged(f"gives {content!r:.40} id {id}, which is in the vocabulary")
            next_id += 1
        special = item["special"].get(bool, False)
        edges = {f: item[f].get(bool, False) for f in ("single_word", "lstrip", "rstrip")}
        normalized = item["normalized"].get(bool, not special)
        tokens[content] = AddedToken(content, id, special, normalized=normalized, **edges)
    return list(tokens.values())
