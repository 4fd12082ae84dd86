"""Moved. This file goes when nothing imports it."""

from .prompts.budget import Budget as Budget
from .prompts.budget import Cost as Cost
from .prompts.budget import budget as budget
from .prompts.budget import budget_of as budget_of
