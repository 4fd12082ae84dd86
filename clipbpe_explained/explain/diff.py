"""Moved. This file goes when nothing imports it."""

from .prompts.diff import AlignedTokens, TextDiff
from .prompts.diff import diff as diff

Stretch = AlignedTokens
Diff = TextDiff
