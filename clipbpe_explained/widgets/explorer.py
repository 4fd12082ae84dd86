"""The explorer in a notebook: traits and controls that mirror an `ExplorerState`."""

from typing import Any, ClassVar

import ipywidgets
from traitlets import Any as Trait
from traitlets import observe, validate

from ..errors import InputError
from ..explain.prompts.budget import budget, budget_of
from ..loading.choosing import Choice, as_tokenizer
from ..views import describe
from ..views.blocks import Block
from .controls import RuleCount, TextBox, example_menu, menu, row
from .page import still_view, trace_page
from .panel import Panel
from .state import DEFAULT_TEXT, EVERY_PANEL, VALUES, Choices, ExplorerState


class Value(Trait):
    """A trait whose every value, even None, is judged by `Explorer._checked`."""

    allow_none = False


def explore(
    text: str = DEFAULT_TEXT,
    tokenizer: Choices = None,
    *,
    word: int | None = None,
    step: int = 0,
    syntax: str | None = None,
) -> "Explorer":
    """A notebook widget in which to type a text, step through its words, and ask why.

    A list or a dict of tokenizers gives a menu. `syntax="webui"` starts with web UI counting on.
    """
    return Explorer(text, tokenizer, word=word, step=step, syntax=syntax)


class Explorer(Panel):
    """Every panel. Each attribute is a trait, which can be read, set and observed.

    Attributes:
        text: What is in the box.
        trace: The trace on show, or None while there is an error. One from another tokenizer can
            be stepped through, but not asked why.
        word: The word in the stepper, from 0. Typing opens the word that changed.
        step: How many of that word's merges have been made.
        boundary: The boundary being explained, or None. Boundary n follows token n.
        merges: How many rules are in use. None if the tokenizer has no rules.
        banned: The banned rules, as pairs; or Unigram's banned pieces.
        tokenizer: The name that is chosen in the menu.
        syntax: "webui" to count as a web UI does, or None.
    """

    panels: ClassVar[tuple[str, ...]] = EVERY_PANEL

    text = Value("")
    trace = Value(None)
    word = Value(None)
    step = Value(0)
    boundary = Value(None)
    merges = Value(None)
    banned = Value(())
    tokenizer = Value("")
    syntax = Value(None)

    def __init__(
        self,
        text: str = DEFAULT_TEXT,
        tokenizer: Choices = None,
        *,
        word: int | None = None,
        step: int = 0,
        syntax: str | None = None,
    ) -> None:
        self._state = ExplorerState(text, tokenizer, self.panels)
        given = {"syntax": syntax, "word": word, "step": step}
        self._state.update(**{name: value for name, value in given.items() if value is not None})
        super().__init__(self._make_controls())
        self._mirror()
        self._canvas.observe(self._cursor_moved, "cursor")

    def reset(self) -> None:
        """Go back to the real tokenizer: no banned rule, and its own number of rules."""
        self._answer({"reset": True})

    def to_html(self) -> str:
        """A whole web page that shows this widget as it is now, and steps without a kernel."""
        if self.error:
            raise InputError(f"There is nothing to export. {self.error}")
        place = {"word": self.word, "step": self.step, "why": self._canvas.why}
        state = self._state
        return trace_page(self.trace, self.panels, lead=state.lead, webui=state.webui, **place)

    def static_view(self) -> Block:
        if self._state.webui:
            return describe(self._state.webui)
        return still_view(self.trace, self.panels, self.word, self._state.explained)

    def _make_controls(self) -> list[Any]:
        """The box; and above it, whichever settings apply to the panels and the tokenizers."""
        state, names = self._state, [*self._state.tokenizers]
        self._box = self._sets("text", TextBox())
        self._menu = self._switch = None
        self._sliders: dict[str, RuleCount] = {}
        if len(names) > 1:
            self._menu = self._sets("tokenizer", menu("tokenizer", names, state.tokenizer))
        if "overview" in self.panels and any(map(state.has_chunks, names)):
            self._switch = ipywidgets.Checkbox(description="web UI", indent=False)
            self._switch.observe(self._switched, "value")
        for name in names:
            if "rules" in self.panels and (rule_range := state.rule_range(name)):
                self._sliders[name] = self._sets("merges", RuleCount(*rule_range))
        examples = example_menu(self._box) if "examples" in self.panels else None
        above = [*filter(None, [self._menu, examples, self._switch, *self._sliders.values()])]
        return [row(*above), row(self._box)] if above else [row(self._box)]

    # Into the state: from a control, from a trait, or from the canvas.

    def _sets(self, trait: str, control: Any) -> Any:
        control.observe(lambda change: setattr(self, trait, change.new), "value")
        return control

    def _switched(self, change: Any) -> None:
        self.syntax = "webui" if change.new else None

    @validate(*VALUES)
    def _checked(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if value is getattr(self._state, name):
            return value
        return self._state.check(name, value)

    @observe(*VALUES)
    def _changed(self, _change: object) -> None:
        values = {name: getattr(self, name) for name in VALUES}
        changes = {name: new for name, new in values.items() if new != getattr(self._state, name)}
        if changes:
            with self.reporting():
                self._state.update(**changes)
            self._mirror()

    def _cursor_moved(self, change: Any) -> None:
        if change.new != [self._state.word, self._state.step]:
            self._answer({"move": change.new})

    def _answer(self, message: dict[str, Any]) -> None:
        with self.reporting():
            self._state.answer(message)
        self._mirror()

    # Out of the state.

    def _mirror(self) -> None:
        """Copy the state to the traits, the controls and the canvas. Observers hear of it last."""
        state = self._state
        with self.hold_trait_notifications():
            for name in VALUES:
                setattr(self, name, getattr(state, name))
            self._set_controls()
            numbers = (slider.number for slider in self._sliders.values())
            controls = filter(None, [self._box, self._menu, self._switch, *numbers])
            self._draw(state.shown(), *controls)

    def _set_controls(self) -> None:
        """Make the controls say what the traits say, and hide those that do not apply."""
        self._box.value = self.text
        if self._menu:
            self._menu.value = self.tokenizer
        if self._switch:
            self._switch.value = self.syntax is not None
            self._switch.layout.display = None if self._state.has_chunks(self.tokenizer) else "none"
        for name, slider in self._sliders.items():
            slider.layout.display = None if name == self.tokenizer else "none"
            if name == self.tokenizer:
                slider.value = self.merges

    def _standing_error(self) -> str:
        return self._state.error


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
    """The model's row of slots, and what does not fit in them."""

    panels = ("ruler",)

    def __init__(self, text: str = DEFAULT_TEXT, tokenizer: Choice = None) -> None:
        tokenizer = as_tokenizer(tokenizer)
        budget("a", tokenizer)  # refuses a tokenizer that has no slots
        super().__init__(text, tokenizer)

    def static_view(self) -> Block:
        return describe(budget_of(self.trace))
