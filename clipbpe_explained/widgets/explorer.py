"""The explorer, and the widgets that show one of its panels."""

from typing import Any, ClassVar

import ipywidgets
from traitlets import Any as Trait
from traitlets import observe, validate

from ..errors import InputError
from ..explain.causes import Boundary
from ..explain.why import why_of
from ..limits import MAX_TRACE_CHARACTERS, check_count, check_text
from ..records import Showable
from ..tokenizers.protocol import Traceable
from ..tokenizers.trace import Trace, chosen, trace, word_index
from ..views.blocks import Block
from . import still
from .boundary import card, first_split, nearest
from .canvas import CanvasPanel
from .controls import RuleCount, TextBox, example_menu, row
from .page import trace_page
from .scene import most_telling, scene
from .story import last_step, story
from .what_if import WhatIf

DEFAULT_TEXT = "A firecracker at the café 🐱"


def explore(
    text: str = DEFAULT_TEXT,
    tokenizer: Traceable | None = None,
    *,
    word: int | None = None,
    step: int = 0,
) -> "Explorer":
    """A notebook widget in which to type a text, step through its words, and ask why."""
    return Explorer(text, tokenizer, word=word, step=step)


class Explorer(CanvasPanel):
    """Every panel. Each trait below can be read, set and observed."""

    panels: ClassVar[tuple[str, ...]] = ("examples", "rules", "lanes", "why", "stepper", "ruler")

    text = Trait("")
    trace = Trait(None, help="The trace on show. None while there is an error.")
    word = Trait(None, help="The word in the stepper, from 0. None if there are no words.")
    step = Trait(0, help="How many of that word's merges have been made.")
    boundary = Trait(None, help="The boundary being explained: n is the one after token n.")
    merges = Trait(None, help="How many rules are in use. None if the tokenizer has no rules.")
    banned = Trait((), help="The banned rules, as pairs.")

    def __init__(
        self,
        text: str = DEFAULT_TEXT,
        tokenizer: Traceable | None = None,
        *,
        word: int | None = None,
        step: int = 0,
    ) -> None:
        self._what_if = WhatIf(chosen(tokenizer))
        self._tokenizer = self._what_if.given
        self._own: Trace | None = trace(check_text(text, MAX_TRACE_CHARACTERS), self._tokenizer)
        self._quiet = True
        self._box = TextBox(text)
        top = [self._box, example_menu(self._box)] if "examples" in self.panels else [self._box]
        self._inputs, controls = [self._box], [row(*top)]
        merges, banned = self._what_if.settings(self._tokenizer)
        if "rules" in self.panels and merges is not None:
            controls.append(rules := RuleCount(merges, self._what_if.total))
            self._inputs.append(rules.number)
        super().__init__(controls)
        self.text, self.merges, self.banned = text, merges, banned
        ipywidgets.link((self, "text"), (self._box, "value"))
        for number in self._inputs[1:]:
            ipywidgets.link((self, "merges"), (number, "value"))
        self._quiet = False
        self.trace = self._own
        if word is not None:
            self.word = word
        self.step = step
        self._canvas.observe(self._cursor_moved, "cursor")

    def reset(self) -> None:
        """Go back to the real tokenizer: no banned rule, and its own number of rules."""
        with self.hold_trait_notifications():
            self.merges, self.banned = self._what_if.settings(self._what_if.real)
        if self.trace is not self._own:
            self._retrace()

    def to_html(self) -> str:
        """A whole web page that shows this widget as it is now, and steps without a kernel."""
        if self.trace is None:
            raise InputError(f"There is nothing to export. {self.error}")
        why = self._canvas.why
        return trace_page(self.trace, self.panels, word=self.word, step=self.step, why=why)

    def static_view(self) -> Showable | Block:
        return still.view(self.trace, self.panels, self.word, self._why())

    # What may be set.

    @validate("text", "trace", "word", "step", "boundary", "merges", "banned")
    def _checked(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if name == "text" and not isinstance(value, str):
            check_text(value)
        if name == "trace" and not (isinstance(value, Trace) or value is self._own):
            raise InputError(f"trace must come from bpe.trace, not be a {type(value).__name__}.")
        if name == "word" and (value is not None or self._words()):
            return word_index(self.trace, value)
        if name == "step":
            return _at_most(name, value, self._last_step())
        if name == "boundary" and value is not None:
            return _at_most(name, value, len(self.trace.tokens) - 2 if self.trace else -1)
        if name == "merges":
            return self._what_if.check_merges(value)
        if name == "banned":
            return self._what_if.check_banned(value)
        return value

    def _words(self) -> Any:
        return self.trace.words if self.trace else ()

    def _last_step(self) -> int:
        return 0 if self.word is None else last_step(self._words()[self.word])

    # From Python to the browser.

    @observe("text", "merges", "banned")
    def _retrace(self, _change: object = None) -> None:
        if self._quiet:
            return
        self._own = None
        with self.reporting():
            self._tokenizer = self._what_if.altered(self.merges, self.banned)
            self._own = trace(self.text, self._tokenizer)
        if self._own is None or self._own != self.trace:
            self.trace = self._own
        else:
            self._own = self.trace
            self._draw_scene()

    @observe("trace")
    def _trace_changed(self, change: Any) -> None:
        old, new = change.old, change.new
        if new is not None and new is not self._own:  # it was set from outside
            self._quiet = True
            self.text = new.text
            self._quiet = False
        if new is None:
            self.word = self.boundary = None
            self.step = 0
            return
        with self.reporting(), self._canvas.hold_sync():
            self._follow(old, new)
            self._draw_scene()
            self._draw_word()
            self._draw_why()

    def _follow(self, old: Trace | None, new: Trace) -> None:
        """Open the word that was just typed. Otherwise stay with the same word and boundary."""
        before = [word.word.text for word in old.words] if old else []
        known = set(before)
        fresh = [word for word in new.words if word.word.text not in known]
        same_words = before == [word.word.text for word in new.words]
        boundary = None
        if old and old.text == new.text and self.boundary is not None:
            boundary = nearest(old, self.boundary, new)
        if boundary is None and "boundary" in self.panels:
            boundary = first_split(new)
        self._quiet = True
        if old and same_words and self.word is not None:
            ended = self.step and self.step == last_step(old.words[self.word])
            self.step = self._last_step() if ended else min(self.step, self._last_step())
        else:
            self.word = most_telling(fresh or new.words)
            self.step = 0
        self.boundary = boundary
        self._quiet = False

    @observe("word")
    def _word_changed(self, _change: object) -> None:
        with self._canvas.hold_sync():
            if not self._quiet:
                self.step = 0
                self._draw_word()

    @observe("step")
    def _step_changed(self, _change: object) -> None:
        if not self._quiet:
            self._canvas.cursor = [self.word, self.step]

    @observe("boundary")
    def _boundary_changed(self, _change: object) -> None:
        if not self._quiet:
            with self.reporting():
                self._draw_why()

    def _draw_scene(self) -> None:
        own = self.trace is self._own
        can = {
            "explain": own and "why" in self.panels,
            "ban": own and "rules" in self.panels and self.merges is not None,
            "reset": True,
        }
        self._draw(scene(self.trace, self.panels) | {"can": can}, *self._inputs)

    def _draw_word(self) -> None:
        wanted = "stepper" in self.panels and self.word is not None
        self._canvas.stories = {str(self.word): story(self._words()[self.word])} if wanted else {}
        self._canvas.cursor = [self.word, self.step]

    def _why(self) -> Boundary | None:
        if self.boundary is None or self.trace is not self._own or "why" not in self.panels:
            return None
        return why_of(self.trace, self._tokenizer).boundaries[int(self.boundary)]

    def _draw_why(self) -> None:
        boundary = self._why()
        self._canvas.why = boundary and card(boundary)

    # From the browser to Python. A message may have crossed with a new trace on its way here.

    def _cursor_moved(self, change: Any) -> None:
        word, step = change.new
        if word is not None and word < len(self._words()):
            self.word = word
            self.step = min(step, self._last_step())
        self._canvas.cursor = [self.word, self.step]

    def _answer(self, message: dict[str, Any]) -> None:
        match message:
            case {"explain": index} if self.trace:
                gone = index is None or index >= len(self.trace.tokens) - 1
                self.boundary = None if gone else index
            case {"ban": pair}:
                self.banned = (*self.banned, pair)
            case {"reset": True}:
                self.reset()


def _at_most(name: str, value: object, most: int) -> int:
    if (number := check_count(name, value)) > most:
        raise InputError(f"No {name} {number}: there are {most + 1}, counted from 0.")
    return number


class Lanes(Explorer):
    """The stages as aligned lanes: typed, cleaned, words, bytes, tokens, ids."""

    panels = ("lanes",)


class Stepper(Explorer):
    """One word, merge by merge, with its growing tree."""

    panels = ("words", "stepper")


class Predict(Explorer):
    """The stepper as a game: pick the pair that merges next."""

    panels = ("words", "stepper", "predict")


class Boundaries(Explorer):
    """Why each boundary is there, and what banning a rule or moving the cutoff would do."""

    panels = ("rules", "tokens", "why", "boundary")


class Ruler(Explorer):
    """The model's 77 slots, and what does not fit in them."""

    panels = ("ruler",)
