"""How long the explorer takes to answer a key, in real JupyterLab and Chromium.

Each time runs from the key's event to the end of the first frame that shows its result. The peers
are the least that any widget can do: an ipywidgets text box echoed by Python, and an empty frame.

    python benchmarks/paint.py
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser import jupyterlab

import clipbpe_explained as bpe

PROMPT = (
    "a photorealistic portrait of an elderly lighthouse keeper holding a firecracker, standing on "
    "a windswept cliff above a stormy sea at dusk, weathered face, yellow raincoat, dramatic "
    "volumetric lighting, shallow depth of field, shot on medium format film, muted colours, "
    "intricate details, seagulls circling overhead, waves crashing on the rocks far below, "
    "on artstation, art"
)
PRESSES = 36
ECHO = """
import ipywidgets
box, echo = ipywidgets.Textarea(), ipywidgets.HTML().add_class("echo")
box.observe(lambda change: setattr(echo, "value", change.new), "value")
ipywidgets.VBox([box.add_class("peer"), echo])
"""
STOPWATCH = """(selector) => {
    window.elapsed = new Promise((report) => addEventListener("keydown", async (key) => {
        if (selector) await new Promise((done) => {
            const observer = new MutationObserver(() => done(observer.disconnect()));
            observer.observe(document.querySelector(selector), { childList: true, subtree: true });
        });
        await new Promise(requestAnimationFrame);
        const { port1, port2 } = new MessageChannel();  // a message waits until the frame is done
        port1.onmessage = () => report(performance.now() - key.timeStamp);
        port2.postMessage(0);
    }, { once: true, capture: true }));
}"""


def time_keys(page, focus, keys, changes):
    """The median milliseconds from each of `keys` until the element `changes` is repainted."""
    page.locator(focus).first.focus()
    page.keyboard.press("Control+End" if "textarea" in focus else "Home")
    times = []
    for press in range(PRESSES):
        page.evaluate(STOPWATCH, changes)
        page.wait_for_timeout(random.uniform(350, 400))  # at any phase of the screen's refresh
        page.keyboard.press(keys[press % len(keys)], delay=150)  # keeps Playwright off the clock
        times.append(page.evaluate("window.elapsed"))
    return median(times)


def main():
    tokens = len(bpe.ClipTokenizer().encode(PROMPT))
    cell = f"import clipbpe_explained as bpe\nbpe.explore({PROMPT!r})"
    steps = ["ArrowRight"] * 6 + ["ArrowLeft"] * 6
    with tempfile.TemporaryDirectory() as home, jupyterlab(Path(home)) as lab:
        page = lab.run(cell, ECHO, height=1300)
        step = time_keys(page, ".cb-stepper", steps, ".cb-tiles")
        frame = time_keys(page, ".cb-stepper", ["Shift"], None)
        key = time_keys(page, ".clipbpe-text textarea", ["s", "Backspace"], ".cb-band")
        echo = time_keys(page, ".peer textarea", ["s", "Backspace"], ".echo")
    print(f"A prompt of {tokens} tokens; medians of {PRESSES} presses.")
    rows = [("keystroke", key, 100, "an echo", echo), ("step", step, 16, "an empty frame", frame)]
    for name, ours, target, peer, theirs in rows:
        print(
            f"{name} to paint: {ours:.1f} ms (target {target}), "
            f"{ours / theirs:.1f} times {peer} ({theirs:.1f} ms)"
        )


if __name__ == "__main__":
    main()
