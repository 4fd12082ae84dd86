"""Widgets that are drawn afresh from a few inputs: a diff, the vocabulary, the byte alphabet."""

from typing import Any

from traitlets import Bool, Enum, Unicode

from ..explain.prompts.diff import diff
from ..explain.vocabulary import Entry, Search, lookup, search
from ..limits import MAX_TRACE_CHARACTERS, check_text
from ..loading.choosing import Choice, as_tokenizer
from ..records import Showable
from ..stages.bytes import ALPHABET, CharacterBytes, map_bytes
from ..views import to_html
from ..views.blocks import Block, Chip, Strip, not_shown, section
from ..views.sentences import code, listed, say, strong
from ..views.steps import byte_strip
from ..views.tokens import id_text, prose
from ..wording import character_name, count, hex_bytes, visible
from .controls import Control, control, menu
from .lanes import label
from .page import page, still_page
from .panel import FormPanel
from .story import runs


class Diff(FormPanel):
    """`bpe.diff`, as you type. The traits `a` and `b` are the two texts."""

    a = Unicode()
    b = Unicode()

    def __init__(self, a: str = "a hot dog", b: str = "a hotdog", tokenizer: Choice = None) -> None:
        self._tokenizer = as_tokenizer(tokenizer)
        check_text(a, MAX_TRACE_CHARACTERS)
        check_text(b, MAX_TRACE_CHARACTERS)
        super().__init__(a=a, b=b)

    def _form(self) -> list[Control]:
        return [control("text", "a", self.a, "text A"), control("text", "b", self.b, "text B")]

    def static_view(self) -> Showable:
        return diff(self.a, self.b, self._tokenizer)

    def to_html(self) -> str:
        """A whole web page that shows this widget as it is now."""
        return still_page(f"{self.a} | {self.b}", self._tokenizer.name, self.static_view())


PAGE_SIZE = 40
MATCHES = {"contains": "substring", "is exactly": "text", "regex": "regex"}


class Vocabulary(FormPanel):
    """`bpe.search` and `bpe.lookup`. Its traits are `query`, `match` and `whole_words`."""

    query = Unicode()
    match = Enum([*MATCHES.values()], "substring")
    whole_words = Bool()

    def __init__(self, query: str = "", tokenizer: Choice = None) -> None:
        self._tokenizer = as_tokenizer(tokenizer)
        self._page, self._opened = 1, None
        super().__init__(query=check_text(query))

    def _form(self) -> list[Control]:
        return [
            control("search", "query", self.query, "search"),
            menu("match", self.match, MATCHES),
            control("tick", "whole_words", self.whole_words, "whole words"),
        ]

    def static_view(self) -> Search:
        options: dict[str, Any] = {"match": self.match, "whole_words": self.whole_words}
        return search(self.query, self._tokenizer, page=self._page, page_size=PAGE_SIZE, **options)

    def to_html(self) -> str:
        """A whole web page that shows the entries that are on show now."""
        return still_page(self.query, f"{self._tokenizer.name}'s vocabulary", self.static_view())

    def _results(self) -> dict[str, Any]:
        found = self.static_view()
        opened = None if self._opened is None else lookup(self._opened, self._tokenizer)
        entries = {
            "says": runs(prose(found.summary)),
            "page": found.page,
            "pages": found.pages,
            "opened": self._opened,
            "found": [*map(_entry, found.entries)],
        }
        return {"scene": {"entries": entries, "html": opened and to_html(opened)}}

    def _changed(self, change: object = None) -> None:
        self._page, self._opened = 1, None
        super()._changed(change)

    def _answer(self, message: dict[str, Any]) -> None:
        if "set" in message:
            super()._answer(message)
            return
        self._page = message.get("page", self._page)
        self._opened = message.get("open")
        super()._changed()


def _entry(entry: Entry) -> tuple[int, str, str]:
    return entry.id, visible(entry.text), id_text(entry.id, entry.hypothetical)


MAX_CHARACTERS = 40


class ByteMap(FormPanel):
    """Each byte's symbol in a 16 by 16 map, with the bytes of `text` marked."""

    text = Unicode()

    def __init__(self, text: str = "café 猫") -> None:
        super().__init__(text=check_text(text, MAX_TRACE_CHARACTERS))

    def _form(self) -> list[Control]:
        return [control("text", "text", self.text)]

    def to_html(self) -> str:
        """A whole web page that shows this widget as it is now, without a kernel."""
        return page(self.text, "The byte alphabet", self._results(), self.static_view())

    def static_view(self) -> Block:
        steps = self._characters()
        used = {byte for step in steps for byte in step.data}

        def chip(byte: int) -> Chip:
            mark = f"{byte:02X}" + ("•" if byte in used else "")
            return Chip(ALPHABET[byte], (mark,), 0 if byte in used else None, _borrows(byte))

        key = say("• marks a byte of the text. A dashed byte is invisible, so it borrows a letter.")
        return section(byte_strip(steps), Strip(tuple(map(chip, range(256))), 16), key)

    def _characters(self) -> list[CharacterBytes]:
        text = check_text(self.text, MAX_TRACE_CHARACTERS)
        return [*map_bytes(text, suffix="")]

    def _results(self) -> dict[str, Any]:
        steps = self._characters()
        data = {
            "cells": [*map(_cell, range(256))],
            "used": sorted({byte for step in steps for byte in step.data}),
            "characters": [*map(_character, steps[:MAX_CHARACTERS])],
            "note": not_shown(len(steps) - MAX_CHARACTERS, "character"),
        }
        return {"scene": {"bytes": data}}


def _borrows(byte: int) -> bool:
    return ALPHABET[byte] != chr(byte)


def _role(byte: int) -> str:
    """What a byte is for in UTF-8."""
    if byte < 0x80:
        return f"Alone, it is {character_name(chr(byte))}."
    if byte < 0xC0:
        return "It continues a character that an earlier byte began."
    if byte < 0xC2 or byte > 0xF4:
        return "UTF-8 never uses it."
    return f"It begins a character of {2 + (byte >= 0xE0) + (byte >= 0xF0)} bytes."


def _cell(byte: int) -> dict[str, Any]:
    spelled = "borrows the symbol " if _borrows(byte) else "is spelled "
    name = strong(f"Byte {byte:02X} ({byte}) ")
    says = say(name, spelled, code(ALPHABET[byte]), f". {_role(byte)}")
    return {"symbol": ALPHABET[byte], "borrowed": _borrows(byte), "says": runs(says)}


def _character(step: CharacterBytes) -> dict[str, Any]:
    size = f" is {count(len(step.data), 'byte')}, spelled "
    says = say(strong(character_name(step.character)), size, listed(map(code, step.symbols), " "))
    data = {"bytes": [*step.data], "hex": hex_bytes(step.data)}
    return data | {"text": label(step.character), "says": runs(says)}
