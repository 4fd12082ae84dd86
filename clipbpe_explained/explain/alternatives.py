"""Moved. This file goes when nothing imports it."""

from .what_ifs import Alternatives as Alternatives
from .what_ifs import alternatives as alternatives
