"""Importing this registers the view of every stage's records."""

from . import cleaning, merging, numbering, spelling

__all__ = ["cleaning", "merging", "numbering", "spelling"]
