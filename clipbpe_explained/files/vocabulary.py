"""A tokenizer's entries, rules and added tokens, checked so that no id can shift or be missing."""

import reprlib
from collections.abc import Iterable, Mapping

from ..errors import DamagedFileError
from ..records import Pair
from ..stages.added import AddedToken
from .json_file import Node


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
