// The buttons, slider and keys that move through numbered steps.

import { button, h, markup, put } from "./dom.js";

const PLAY_INTERVAL = 1300;
const ICONS = {
  First: "M4 3h2v10H4zM13 3v10L6.5 8z",
  Back: "M10.5 2.5 5 8l5.5 5.5L12 12 8 8l4-4z",
  Next: "M5.5 2.5 11 8l-5.5 5.5L4 12l4-4-4-4z",
  Play: "M4.5 2.5v11L13.5 8z",
  Pause: "M4 3h3v10H4zM9 3h3v10H9z",
};

function withIcon(element, name) {
  element.title = element.ariaLabel = name;
  return put(element, markup(`<svg viewBox="0 0 16 16"><path d="${ICONS[name]}"/></svg>`));
}

// `move` is called with the step that is wanted. Call `show` with the step that is then on show.
export function transport(move) {
  let step, from, to, timer;

  const go = (wanted) => move(Math.max(from, Math.min(wanted, to)));
  const jump = (wanted) => {
    pause();
    go(wanted);
  };
  const control = (name, onclick) => withIcon(button("", onclick), name);
  const first = control("First", () => jump(from));
  const back = control("Back", () => jump(step - 1));
  const next = control("Next", () => jump(step + 1));
  const play = control("Play", () => (timer ? pause() : start()));
  const oninput = () => jump(Number(slider.value));
  const slider = h("input", { type: "range", "aria-label": "Step", oninput });
  const counter = h("span", { class: "cb-counter" });

  function start() {
    go(step < to ? step + 1 : from);
    if (step === to) return;
    timer = setInterval(() => {
      go(step + 1);
      if (step === to || !play.isConnected) pause();
    }, PLAY_INTERVAL);
    withIcon(play, "Pause");
  }

  function pause() {
    if (timer) withIcon(play, "Play");
    timer = clearInterval(timer);
  }

  function onkeydown(event) {
    const wanted = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: from, End: to }[event.key];
    if (wanted === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    jump(wanted);
  }

  function show(now, lowest, highest) {
    [step, from, to] = [now, lowest, highest];
    [slider.min, slider.max, slider.value] = [from, to, step];
    counter.textContent = `step ${step} of ${to}`;
    slider.setAttribute("aria-valuetext", counter.textContent);
    first.ariaDisabled = back.ariaDisabled = step === from;
    next.ariaDisabled = step === to;
    play.ariaDisabled = from === to;
  }

  const elements = [
    h("span", { class: "cb-transport" }, first, back, play, next),
    h("span", { class: "cb-progress" }, slider, counter),
  ];
  return { elements, onkeydown, pause, show };
}
