"""Rebuild a record or a result by the names of its class and fields, wherever it now lives."""

import dataclasses
import enum
import inspect
import pkgutil
from functools import cache
from importlib import import_module

from .reading import PACKAGE, CannotUpgrade

RENAMED = {
    ("Diff", "same"): "TextDiff",
    ("Entry", "count"): "DictionaryEntry",
    ("Layout", "first_row"): "IdLayout",
    ("Stretch", "same"): "AlignedTokens",
}
"""Today's name for a class, by its old name and a field: some names were used twice."""

ADDED_FIELDS = {
    ("Split", "made"): lambda old: "".join(old.rule or ()),
    ("Why", "other_notes"): lambda old: old.notes,
}
"""By today's class and field: a function that gives the field's value for an old record.

A new field needs an entry only if it has no default, or if that would be wrong.
"""

SAME_ATTRIBUTES = ("SimpleTokenizer", "TokenizedCorpus", "Vocab")
"""Classes that are no records, and still keep what they kept."""

UPPER_LAYERS = ("__main__", "cli", "course", "views", "widgets")
"""Nothing of theirs was a result."""


@cache
def todays_classes():
    """Every class of the installed package."""
    classes = []
    for found in pkgutil.walk_packages(import_module(PACKAGE).__path__, f"{PACKAGE}."):
        if found.name.split(".")[1] not in UPPER_LAYERS:
            members = inspect.getmembers(import_module(found.name), inspect.isclass)
            classes += [cls for _, cls in members if cls.__module__ == found.name]
    return classes


@cache
def todays_class(name, fields):
    """The class of this name. Of two, the one that has more of these fields."""

    def shared(cls):
        return len(fields & set(getattr(cls, "__dataclass_fields__", ())))

    return max((cls for cls in todays_classes() if cls.__name__ == name), key=shared, default=None)


def rebuilt(old, upgrade):
    """Today's object for the stand-in `old`. `upgrade` converts what it holds."""
    name = old_name = type(old).kind
    for field in vars(old):
        name = RENAMED.get((old_name, field), name)
    cls = todays_class(name, frozenset(vars(old)))
    if isinstance(cls, enum.EnumType):
        return cls(*old.arguments)
    if name == "History":  # the merges of a long word
        rules = getattr(old.ranks, "contents", {})
        return cls(old.symbols, rules, old.word, leftmost=getattr(old, "leftmost", False))
    if name == "Replayed":
        return cls(upgrade(old.history), upgrade(old._build))
    if name in SAME_ATTRIBUTES:
        new = cls.__new__(cls)
        vars(new).update(upgrade(vars(old)))
        return new
    if not dataclasses.is_dataclass(cls):
        raise CannotUpgrade(
            f"it holds a {old_name} from {PACKAGE}.{old.home}. Only whole tokenizers of the "
            "package's own, traces, training runs and results can be converted."
        )
    values = {}
    for field in dataclasses.fields(cls):
        if field.name in vars(old):
            values[field.name] = upgrade(vars(old)[field.name])
        elif (name, field.name) in ADDED_FIELDS:
            values[field.name] = ADDED_FIELDS[name, field.name](old)
    return cls(**values)
