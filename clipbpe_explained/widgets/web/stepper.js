// Stepping through one word. The story is already here, so no step waits for the kernel.

import { arrowKeys, button, h, isolated, press, put, sentence, svg, tone } from "./dom.js";
import { judge, QUESTION } from "./predict.js";
import { mergeTiles, slideTogether, tile } from "./tiles.js";
import { growingTree } from "./tree.js";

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
  return put(element, svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: ICONS[name] })));
}

export function stepperPanel(actions) {
  let story, step, tree, timer, scene, predicting, verdict;

  const go = (to) => actions.move(story.word, Math.max(0, Math.min(to, story.steps.length)));
  const jump = (to) => {
    pause();
    go(to);
  };
  const first = withIcon(
    button("", () => jump(0)),
    "First",
  );
  const back = withIcon(
    button("", () => jump(step - 1)),
    "Back",
  );
  const next = withIcon(
    button("", () => jump(step + 1)),
    "Next",
  );
  const play = withIcon(
    button("", () => (timer ? pause() : start())),
    "Play",
  );
  const slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": "Step",
    oninput: () => jump(+slider.value),
  });
  const counter = h("span", { class: "cb-counter" });
  const predict = button("Predict", () => {
    pause();
    [predicting, verdict] = [!predicting, null];
    draw();
  });
  const title = h("span", { class: "cb-word" });
  const tiles = h("div", { class: "cb-tiles" });
  const says = h("p", { class: "cb-says", "aria-live": "polite" });
  const ban = button("Ban this rule", () => actions.ask({ ban: story.steps[step].pair }));
  const nothing = button("Nothing merges", () => pick(null, nothing));
  const forest = h("div", { class: "cb-tree" });
  const element = h(
    "section",
    {
      class: "cb-card cb-stepper",
      tabindex: 0,
      "aria-label": "Stepper. Arrow keys step.",
      onkeydown,
    },
    h(
      "div",
      { class: "cb-bar" },
      title,
      h("span", { class: "cb-transport" }, first, back, play, next),
      h("span", { class: "cb-progress" }, slider, counter),
      predict,
    ),
    tiles,
    h("div", { class: "cb-narration" }, says, ban, nothing),
    forest,
  );

  function onkeydown(event) {
    const to = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: Infinity }[event.key];
    if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    jump(to);
  }

  function start() {
    go(step < story.steps.length ? step + 1 : 0);
    if (step === story.steps.length) return;
    timer = setInterval(() => {
      go(step + 1);
      if (step === story.steps.length || !element.isConnected) pause();
    }, PLAY_INTERVAL);
    withIcon(play, "Pause");
  }

  function pause() {
    if (timer) withIcon(play, "Play");
    timer = clearInterval(timer);
  }

  function pick(at, picked) {
    pause();
    const judged = judge(story, step, at);
    if (judged.right && at !== null) go(step + 1);
    verdict = { ...judged, ended: judged.right && at === null };
    if (verdict.ended) draw();
    else narrate();
    if (!judged.right && at !== null) picked.classList.add("cb-wrong");
  }

  const asking = () => predicting && !predict.hidden && !verdict?.ended;

  function narrate() {
    const lines = asking()
      ? [verdict?.says, verdict?.right !== false && QUESTION]
      : [verdict?.says ?? story.steps[step]?.says ?? story.end];
    put(
      says,
      lines.filter(Boolean).map((runs) => h("span", { class: "cb-line" }, sentence(runs))),
    );
  }

  function draw(joining) {
    const hadFocus = tiles.contains(document.activeElement);
    const [last, now] = [story.steps.length, story.steps[step]];
    predict.hidden = !story.tree;
    const places = story.frames
      ? story.frames[step].map(([text, kind]) => tile(text, `cb-${kind}`))
      : mergeTiles(story, step, asking() && pick);
    put(tiles, places);
    tiles.classList.toggle("cb-joining", Boolean(joining && story.tree));
    if (joining && story.tree) slideTogether(places, story, step);
    arrowKeys([[...tiles.querySelectorAll("button")]]);
    narrate();
    tree?.grow(step, asking());
    element.classList.toggle("cb-asking", Boolean(asking()));
    element.classList.toggle("cb-ended", !now && !asking());
    [slider.max, slider.value] = [last, step];
    slider.ariaValueText = counter.textContent = `step ${step} of ${last}`;
    first.ariaDisabled = back.ariaDisabled = step === 0;
    next.ariaDisabled = step === last;
    play.ariaDisabled = last === 0;
    predict.ariaPressed = predicting;
    nothing.hidden = !asking();
    ban.hidden = !(scene.can?.ban && now?.pair) || asking();
    if (hadFocus || (element.contains(document.activeElement) && document.activeElement.hidden)) {
      (tiles.querySelector("button") ?? element).focus({ preventScroll: true });
    }
  }

  function update(state) {
    const [word, to] = state.cursor;
    const told = state.stories[word];
    if (!told || (told === story && to === step && state.scene === scene)) return;
    const joining = told === story && to === step + 1;
    if (told !== story) {
      pause();
      tree = told.tree && growingTree(told.tree);
      put(forest, tree?.element);
      put(title, isolated(told.text));
      element.className = `cb-card cb-stepper ${tone(word)}`;
    }
    [story, step, scene, verdict] = [told, Math.min(to, told.steps.length), state.scene, null];
    predicting ??= Boolean(scene.predict);
    draw(joining);
  }

  return { element, update, wanted: ({ scene, cursor }) => scene.stepper && cursor[0] !== null };
}

// Where there are no lanes to click in, a row of the text's words to choose from.
export function wordsPanel(actions) {
  const element = h("div", { class: "cb-chips cb-choices", role: "group", "aria-label": "Words" });
  let drawn;

  function update({ scene, cursor: [word] }) {
    if (scene !== drawn) {
      const choice = (text, at) => button(isolated(text), () => actions.move(at, 0));
      put(element, (drawn = scene).words.map(choice));
      arrowKeys([[...element.children]]);
    }
    press([...element.children], word);
  }

  return { element, update, wanted: ({ scene }) => scene.words?.length > 1 };
}
