"""The 256 symbols of the byte alphabet, as a map."""

from typing import Any

from ..limits import MAX_TRACE_CHARACTERS, check_text
from ..readable import character_name, hex_bytes
from ..stages.bytes import ALPHABET, CharacterBytes, map_bytes
from ..views.blocks import Block, Chip, Grid, code, count, listed, say, section, strong
from ..views.spelling import byte_strip
from .canvas import FormPanel
from .controls import TextBox, row
from .lanes import label
from .page import page
from .still import HINT
from .story import runs

MAX_CHARACTERS = 40


class ByteMap(FormPanel):
    """Each byte's symbol in a 16 by 16 map, with the bytes of `text` marked."""

    def __init__(self, text: str = "café 猫") -> None:
        box = TextBox(check_text(text, MAX_TRACE_CHARACTERS))
        super().__init__([row(box)], text=box)

    def to_html(self) -> str:
        """A whole web page that shows this widget as it is now, without a kernel."""
        state = {"scene": self._scene(), "cursor": (None, 0)}
        return page("The byte alphabet", state, self.static_view())

    def static_view(self) -> Block:
        steps = self._characters()
        used = {byte for step in steps for byte in step.data}

        def chip(byte: int) -> Chip:
            mark = f"{byte:02X}" + "•" * (byte in used)
            return Chip(ALPHABET[byte], (mark,), 0 if byte in used else None, _borrows(byte))

        key = say("• marks a byte of the text. A dashed byte is invisible, so it borrows a letter.")
        return section(byte_strip(steps), Grid(tuple(map(chip, range(256))), 16), key, HINT)

    def _characters(self) -> list[CharacterBytes]:
        text = check_text(self.text, MAX_TRACE_CHARACTERS)
        return [*map_bytes(text, suffix="")]

    def _scene(self) -> dict[str, Any]:
        steps = self._characters()
        rest = len(steps) - MAX_CHARACTERS
        data = {
            "cells": [*map(_cell, range(256))],
            "used": sorted({byte for step in steps for byte in step.data}),
            "characters": [*map(_character, steps[:MAX_CHARACTERS])],
            "note": f"… and {count(rest, 'more character')}, not shown." if rest > 0 else "",
        }
        return {"bytes": data}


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
