"""Moved. This file goes when nothing imports it."""

from .vocabulary import Lookup as Lookup
from .vocabulary import lookup as lookup
