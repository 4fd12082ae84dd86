"""Moved. This file goes when nothing imports it."""

from .vocabulary import Search as Search
from .vocabulary import search as search
