// The panels as a notebook widget. The model is `Canvas` in widgets/panel.py.

import { h } from "./dom.js";
import { mount } from "./main.js";

const PATIENCE = 600; // milliseconds that a working kernel may take to answer
const SUPPRESS = "data-lm-suppress-shortcuts";

const afterPaint = (work) => requestAnimationFrame(() => setTimeout(work));

async function render({ model, el }) {
  const keys = ["scene", "stories", "cursor", "why", "answers"];
  const controls = new Map();
  let asked, alarm, restIsDue;
  const { root, show } = mount(el, {
    move(word, step) {
      model.set("cursor", [word, step]);
      afterPaint(() => model.save_changes());
    },
    ask(message) {
      asked = true;
      checkAge();
      model.send(message);
    },
  });
  const notice = (kind, text) => h("p", { class: `cb-notice ${kind}`, role: "status" }, text);
  root.prepend(
    notice("cb-waiting", "Out of date: waiting for the kernel…"),
    notice("cb-gone", "The kernel was restarted or stopped. Run this cell again."),
  );

  // A busy or dead kernel must not leave an old scene looking like an answer to the new text.
  function checkAge() {
    const { scene, stories, cursor, answers } = state();
    const differs = ([id, control]) =>
      Object.entries(answers[id]).some(([name, value]) => control.get(name) !== value);
    const [word, step] = cursor;
    const wantedStory = scene.training ? step : word;
    const untold = (scene.training || scene.stepper) && word !== null && !stories[wantedStory];
    if (asked || untold || [...controls].some(differs)) {
      alarm ??= setTimeout(() => root.classList.add("cb-stale"), PATIENCE);
    } else {
      alarm = clearTimeout(alarm);
      root.classList.toggle("cb-stale", false);
    }
  }

  let source, scene;
  function state() {
    if (source !== model.get("scene")) scene = JSON.parse((source = model.get("scene")));
    return { ...Object.fromEntries(keys.map((key) => [key, model.get(key)])), scene };
  }

  function refresh() {
    if (model.get("scene") !== source) {
      alarm = clearTimeout(alarm); // the kernel is alive
      // After a key press the tokens are painted at once, and the lanes and the stepper next.
      if (scene?.wordLanes && !restIsDue && document.activeElement?.matches("textarea")) {
        restIsDue = true;
        afterPaint(() => {
          restIsDue = false;
          refresh();
        });
      }
    }
    show(state(), restIsDue);
    checkAge();
  }

  for (const key of keys) model.on(`change:${key}`, refresh);
  model.on("msg:custom", () => {
    asked = false;
    checkAge();
  });
  const listening = new AbortController();
  shareKeys(el, listening.signal);
  refresh();
  // ipywidgets gives a slider's handle no name for screen readers. Name it once it is on the page.
  new ResizeObserver((_, observer) => {
    const handles = el.closest(".clipbpe-panel")?.querySelectorAll(".noUi-handle") ?? [];
    for (const handle of handles) {
      handle.setAttribute("aria-label", "Fewer or more rules. The next box has the exact number.");
      observer.disconnect();
    }
  }).observe(root);
  for (const id of Object.keys(model.get("answers"))) {
    controls.set(id, await model.widget_manager.get_model(id));
    controls.get(id).on("change", checkAge);
  }
  return () => {
    listening.abort();
    controls.forEach((control) => control.off("change", checkAge));
  };
}

// Share out the keys between the notebook and the whole widget around `canvas`, until `signal`.
function shareKeys(canvas, signal) {
  let claimed;

  function route(event) {
    const { target, key, code, keyCode, ctrlKey, metaKey, shiftKey } = event;
    const panel = canvas.closest(".clipbpe-panel");
    claimed?.removeAttribute(SUPPRESS);
    if (!panel?.contains(target) || target === panel) return;
    if (!target.matches("textarea, [type=text], [type=number]")) {
      // JupyterLab takes arrows and letters for itself unless the focused element says otherwise.
      if (!ctrlKey && !metaKey) (claimed = target).setAttribute(SUPPRESS, "true");
    } else if ((ctrlKey || metaKey) && key === "s") {
      // A text box keeps every key from the notebook, so hand this one on.
      const same = { key, code, keyCode, ctrlKey, metaKey, shiftKey };
      const copy = new KeyboardEvent("keydown", { ...same, bubbles: true, cancelable: true });
      if (!panel.dispatchEvent(copy)) event.preventDefault();
    }
  }

  addEventListener("keydown", route, { capture: true, signal });
}

export default { render };
