"""Moved. This file goes when nothing imports it."""

from .prompts.diff import AlignedTokens
from .prompts.diff import Diff as Diff
from .prompts.diff import diff as diff

Stretch = AlignedTokens
