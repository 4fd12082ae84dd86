"""Another library's tokenizer object. We read its data, and run our own stages on that.

Each kind is known by its methods, so none of those libraries is ever imported here.
"""

import json
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..engine.clip import ClipCleaning
from ..engine.composed import ComposedTokenizer
from ..engine.parts.cleaning import NFC, Cleaning, Fix
from ..engine.parts.framing import Framing
from ..errors import Error, InputError
from ..wordpiece.bert import BertCleaning, delete_controls, space_ideographs
from .classes import class_of
from .documents import build
from .json_file import Node, UnsupportedError
from .rank_files import from_encoding
from .rows import apply_row_settings
from .sentencepiece_files import read_model

_ATTRIBUTES = """
    model_max_length padding_side truncation_side split_special_tokens clean_up_tokenization_spaces
    bos_token eos_token pad_token unk_token
"""

ReadFolder = Callable[[Path, str], ComposedTokenizer]


def read_live(live: Any, read_folder: ReadFolder) -> ComposedTokenizer:
    """Our tokenizer for `live` as it is now. `read_folder` is for one that can only save itself."""
    if isinstance(live, type):
        raise InputError(f"Expected a tokenizer, not the class {live.__name__}. Make one first.")
    if hasattr(live, "backend_tokenizer"):
        return _from_fast(live)
    if hasattr(live, "save_pretrained") and hasattr(live, "convert_tokens_to_ids"):
        return _from_slow(live, read_folder)
    if hasattr(live, "to_str") and hasattr(live, "encode"):
        return _from_tokenizers(live)
    if hasattr(live, "_mergeable_ranks"):
        return _from_tiktoken(live)
    if hasattr(live, "serialized_model_proto"):
        return _from_sentencepiece(live)
    fix = "Get one from bpe.ClipTokenizer() or bpe.load(path_or_name)."
    if isinstance(live, list):
        fix = "For a list of merge rules, use bpe.from_rules(rules)."
    elif hasattr(live, "tokenizer"):  # a pipeline or a processor
        fix = "Pass its .tokenizer."
    raise InputError(
        f"Expected a tokenizer, a path or a model's name, not {type(live).__name__}. {fix}"
    )


def _document(backend: Any, name: str) -> Node:
    try:
        return Node(json.loads(backend.to_str()), name)
    except Exception as error:  # `tokenizers` raises nothing more exact
        raise UnsupportedError(
            f"{name}: a component written in Python is not supported ({error})."
        ) from None


def _from_tokenizers(live: Any) -> ComposedTokenizer:
    document = _document(live, type(live).__name__)
    tokenizer = build(document, document.file, exact_scores=True)
    config = {"split_special_tokens": getattr(live, "encode_special_tokens", False)}
    tokenizer = apply_row_settings(tokenizer, Node(config, document.file), document)
    tokenizer = tokenizer.replaced(live_encode=partial(_ids_from_tokenizers, live))
    return tokenizer


def _ids_from_tokenizers(live: Any, text: str) -> Sequence[int]:
    """All of a text's ids, even if `live` is set to pad its rows or to cut them."""
    if live.truncation or live.padding:
        whole = type(getattr(live, "_tokenizer", live)).from_str(live.to_str())
        whole.encode_special_tokens = getattr(live, "encode_special_tokens", False)
        whole.no_truncation()
        whole.no_padding()
        live = whole
    return list(live.encode(text, add_special_tokens=False).ids)


def _from_tiktoken(live: Any) -> ComposedTokenizer:
    tokenizer = from_encoding(live)
    tokenizer = tokenizer.replaced(live_encode=partial(live.encode, allowed_special="all"))
    return tokenizer


def _from_sentencepiece(live: Any) -> ComposedTokenizer:
    name = type(live).__name__
    if not (data := live.serialized_model_proto()):
        raise InputError(f"This {name} has no model. Make it with model_file=.")
    tokenizer = read_model(data, "SentencePiece", name)
    options = {"out_type": int, "add_bos": False, "add_eos": False}
    before = [live.bos_id()] if getattr(live, "_add_bos", False) else []
    after = [live.eos_id()] if getattr(live, "_add_eos", False) else []
    tokenizer = tokenizer.replaced(framing=Framing(before, after))
    tokenizer = tokenizer.replaced(live_encode=partial(live.encode, **options))
    return tokenizer


def _from_fast(live: Any) -> ComposedTokenizer:
    name = _name_of(live)
    document = _document(live.backend_tokenizer, name)
    document.value.update(truncation=None, padding=None)  # left there by its latest call
    tokenizer = build(document, name, exact_scores=True)
    config = {key: getattr(live, key, None) for key in _ATTRIBUTES.split()}
    tokenizer = apply_row_settings(tokenizer, Node(config, name), document, kind=_class_of(live))
    tokenizer = tokenizer.replaced(
        live_encode=partial(live.encode, add_special_tokens=False, verbose=False)
    )
    return tokenizer


def _from_slow(live: Any, read_folder: ReadFolder) -> ComposedTokenizer:
    """One of transformers' tokenizers that are written in Python."""
    name = _name_of(live)
    with tempfile.TemporaryDirectory() as folder:
        try:
            live.save_pretrained(folder)
            tokenizer = read_folder(Path(folder), name)
        except Error as error:
            raise UnsupportedError(str(error).replace(folder, type(live).__name__)) from None
        except Exception as error:  # it is anybody's code
            raise UnsupportedError(f"{name} could not save its data ({error!r}).") from None
    if _class_of(live) == "CLIP" and hasattr(live, "fix_text"):
        tokenizer = tokenizer.replaced(
            cleaning=_slow_clip_cleaning(tokenizer.cleaning, has_ftfy=bool(live.fix_text))
        )
    elif hasattr(live, "basic_tokenizer"):
        tokenizer = tokenizer.replaced(cleaning=_slow_bert_cleaning(tokenizer.cleaning))
    tokenizer = tokenizer.replaced(
        live_encode=partial(live.encode, add_special_tokens=False, verbose=False)
    )
    return tokenizer


def _slow_clip_cleaning(usual: Cleaning, *, has_ftfy: bool) -> Cleaning:
    """transformers 4's `CLIPTokenizer` uses ftfy if that is installed, and else BERT's cleaning."""
    if has_ftfy:
        return ClipCleaning()
    first = [Fix(fix.__name__, fix) for fix in (delete_controls, space_ideographs)]
    return Cleaning([*first, NFC, *usual.fixes[1:]])


def _slow_bert_cleaning(usual: Cleaning) -> Cleaning:
    """The slow `BertTokenizer` applies NFC before it changes case or accents. The fast does not."""
    early = ("delete_controls", "plain_spaces", "space_ideographs")
    before = [fix for fix in usual.fixes if fix.name in early]
    after = [fix for fix in usual.fixes if fix.name not in early]
    return BertCleaning([*before, NFC, *after])


def _name_of(live: Any) -> str:
    return Path(getattr(live, "name_or_path", "")).name or type(live).__name__


def _class_of(live: Any) -> str:
    """ "CLIP" for a subclass of that too. No other class changes how an object's data is read."""
    is_clip = any(class_of(each.__name__, "") == "CLIP" for each in type(live).__mro__)
    return "CLIP" if is_clip else ""
