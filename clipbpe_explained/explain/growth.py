"""Moved. This file goes when nothing imports it."""

from .what_ifs import Growth as Growth
from .what_ifs import Split as Split
from .what_ifs import growth as growth
from .what_ifs import whole_at as whole_at
