"""Moved. This file goes when nothing imports it."""

from .boundaries import Rerun as Rerun
