"""Reading tiktoken's data: a rank file, a live `Encoding`, or an encoding's name."""

import base64
import re
import reprlib
from collections.abc import Mapping
from typing import Any

from ..errors import DamagedFileError, FileError, InputError, MissingPackageError
from ..tiktoken import TiktokenTokenizer
from ..tiktoken.patterns import BY_NAME, BY_TEXT
from .json_file import UnsupportedError

ENCODINGS = "r50k_base", "p50k_base", "p50k_edit", "cl100k_base", "o200k_base", "o200k_harmony"

_FIRST_LINES = re.compile(r"\s*(?:[A-Za-z0-9+/]{2}==[ \t]+[0-9]+\s+){2}")
_LINE = re.compile(r"\s*([A-Za-z0-9+/]+={0,2})\s+([0-9]{1,9})\s*")


def is_rank_file(text: str) -> bool:
    """Whether `text` opens as a rank file does: with single bytes in base64, each with a rank."""
    return bool(_FIRST_LINES.match(text))


def read_rank_file(text: str, name: str, source: object, pattern: object) -> TiktokenTokenizer:
    """The tokenizer in a rank file, which has no special tokens. Errors call it `source`."""
    if pattern is None:
        raise UnsupportedError(
            f"{source}, line 1: a tiktoken rank file does not say how to cut text into words. Give "
            f"load its model's pattern, as in pattern='llama3'. Known: {', '.join(BY_NAME)}."
        )
    branches = _branches(pattern, source)
    ranks: dict[bytes, int] = {}
    taken = set()
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        found = _LINE.fullmatch(line)
        if not found or len(found[1]) % 4:
            problem = "is not some base64, a space and a rank"
        elif (data := base64.b64decode(found[1])) in ranks or int(found[2]) in taken:
            problem = "repeats the bytes or the rank of an earlier line"
        else:
            ranks[data] = int(found[2])
            taken.add(ranks[data])
            continue
        raise DamagedFileError(
            f"{source}, line {number}: {reprlib.repr(line)} {problem}. Get a new copy of the file."
        )
    return TiktokenTokenizer(_checked(ranks, source), branches, name=name)


def from_encoding(encoding: Any) -> TiktokenTokenizer:
    """The tokenizer that has a live `tiktoken.Encoding`'s ranks, pattern and special tokens."""
    source = f"The encoding {encoding.name!r:.60}"
    return TiktokenTokenizer(
        _checked(encoding._mergeable_ranks, source),
        _branches(encoding._pat_str, source),
        name=encoding.name,
        special_tokens=encoding._special_tokens,
    )


def is_encoding_name(source: str) -> bool:
    return source in ENCODINGS


def from_name(name: str) -> TiktokenTokenizer:
    """One of `ENCODINGS`. tiktoken downloads it the first time."""
    try:
        import tiktoken
    except ImportError:
        raise MissingPackageError(
            f"{name} is one of tiktoken's encodings. Run pip install tiktoken, or load its rank "
            "file with pattern=."
        ) from None
    try:
        encoding = tiktoken.get_encoding(name)
    except (OSError, ValueError) as error:
        raise FileError(
            f"{name}: tiktoken could not get this encoding ({error!s:.200}). Check the "
            "connection, or load its rank file with pattern=."
        ) from None
    return from_encoding(encoding)


def _branches(pattern: object, source: object) -> Mapping[str, str]:
    if not isinstance(pattern, str):
        raise InputError(f"pattern= takes a name or a regular expression, not {pattern!r:.40}.")
    if branches := BY_TEXT.get(pattern) or BY_NAME.get(pattern.lower().removesuffix("_base")):
        return branches
    raise UnsupportedError(
        f"{source}: the pattern {pattern!r:.60} is not supported, as Python might read it "
        f"differently. These are, by name or written out: {', '.join(BY_NAME)}."
    )


def _checked(ranks: Mapping[bytes, int], source: object) -> Mapping[bytes, int]:
    if max(ranks.values(), default=0) >= 10**9:
        raise DamagedFileError(f"{source}: a rank is too large. Ranks should count up from 0.")
    for byte in range(256):
        if bytes([byte]) not in ranks:
            raise DamagedFileError(
                f"{source}: the byte {byte:02X} has no rank, so some texts have no tokens. "
                "Check that the ranks are all there."
            )
    return ranks
