"""Everything that the browser needs to show a trace, as plain data."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..explain.prompts.webui import WebUiBudget
from ..explain.why.boundaries import Boundary
from ..traces.trace import Trace, WordTrace
from ..views import to_html
from ..views.stepping import StepFrame
from ..views.steps import own_ids_warning
from ..views.tokens import prose, rule, shown_tokens, what_if_warning
from .lanes import first_words, label, lanes, word_lanes
from .overview import overview, webui_overview
from .story import runs, story


def scene(
    trace: Trace, panels: Sequence[str], *, lead: str = "", webui: WebUiBudget | None = None
) -> dict[str, Any]:
    """The data for each of `panels`. `lead` is the sentence that goes under the overview."""
    if trace.own_ids is not None:
        return {"html": to_html(own_ids_warning(trace.tokenizer, trace.own_ids))}
    warning = what_if_warning(trace.tokenizer, trace.what_if)
    data: dict[str, Any] = {"whatIf": warning and runs(warning)}
    if "overview" in panels or "ruler" in panels:
        data["overview"] = webui_overview(trace, webui) if webui else overview(trace)
        data["lead"] = runs(prose(lead))
    if "lanes" in panels and "overview" in panels:
        data["wordLanes"] = True
    elif "lanes" in panels:
        data["lanes"] = lanes(trace)
    if "tokens" in panels:
        data["lanes"] = lanes(trace) | {"names": ["tokens", "ids"]}
    if "words" in panels:
        data["words"] = [label(word.text) for word in first_words(trace)]
    return data | {panel: True for panel in ("stepper", "predict", "ruler") if panel in panels}


def detail(
    trace: Trace, word: WordTrace, frames: Sequence[StepFrame], data: dict[str, Any]
) -> dict[str, Any]:
    """What shows when `word` is opened in the scene `data`: its story, and its lanes."""
    told = story(word, frames)
    if data.get("wordLanes"):
        slots = data["overview"]["slots"]
        told["lanes"] = word_lanes(trace, word, slots and slots["kept"])
    return told


def words_on_show(trace: Trace, data: dict[str, Any]) -> list[int]:
    """The words that can be clicked in the scene `data`."""
    if "overview" in data:
        return sorted({word["word"] for word in data["overview"]["words"] if word["cells"]})
    return [word.index for word in first_words(trace)]


def word_to_open(words: Iterable[WordTrace]) -> int | None:
    """The word to open on: of those with the most tokens, the one with the most merges."""

    def interest(word: WordTrace) -> tuple[bool, int, int]:
        return not word.text.isspace(), len(word.tokens), len(word.merges)

    best = max(words, key=interest, default=None)
    return None if best is None else best.index


def card(boundary: Boundary) -> dict[str, Any]:
    """Its two tokens, its causes, and the rule that won a race there, which can be banned."""
    sides, race = shown_tokens([boundary.left, boundary.right]), boundary.race
    return {
        "index": boundary.index,
        "tokens": [{"text": side.label, "word": side.token.word} for side in sides],
        "causes": [
            {"name": cause.replace("_", " "), "says": runs(prose(sentence))}
            for cause, sentence in zip(boundary.causes, boundary.sentences, strict=True)
        ],
        "winner": race and {"rule": rule(race.winner, boundary.alphabet).text, "pair": race.winner},
    }
