"""Moved. This file goes when nothing imports it."""

from ..typed_words import TypedWord as TypedWord
