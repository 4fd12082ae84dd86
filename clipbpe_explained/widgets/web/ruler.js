// The model's row of slots, and the tokens that fill it or fall off its end.

import { arrowKeys, classes, h, isolated, patch, put, sentence, tone } from "./dom.js";

const IN_VIEW = 12; // the lanes already show all of a text with so few tokens

export function rulerPanel(actions) {
  const heading = h("p", { class: "cb-ruler-says" });
  const bar = h("div", { class: "cb-slots", "aria-hidden": "true" });
  const list = h("div", { class: "cb-chips" });
  const hint = h("p", { class: "cb-hint" });
  const element = h(
    "section",
    { class: "cb-ruler", "aria-label": "Slots" },
    heading,
    bar,
    list,
    hint,
  );
  let drawn, picks;

  const picking = (token) => picks && token && { onclick: () => actions.move(token.word, 0) };

  function slot({ token, edge, tick }, at) {
    const holds = token ? `${token.text}, id ${token.id}` : edge ? `${edge} token` : "padding";
    const kind = token ? `cb-spanned cb-filled ${tone(token.word)}` : edge && "cb-edge";
    const attributes = { class: classes("cb-slot", kind), title: `slot ${at}: ${holds}` };
    return h(
      "span",
      { ...attributes, ...picking(token) },
      tick && h("span", { class: "cb-tick" }, at),
    );
  }

  function chip({ token, fits, continues }, at) {
    const kind = fits ? tone(token.word) : "cb-dropped";
    const attributes = {
      class: classes("cb-chip cb-spanned", kind, continues && "cb-continues"),
      role: !picks && "img",
      "aria-label": `${token.text}, ${fits ? `slot ${at + 1}` : "cut off"}`,
      ...picking(token),
    };
    return h(picks ? "button" : "span", attributes, isolated(token.text.replace(/<\/w>$/, "")));
  }

  function draw({ ruler: { slots, kept, tokens, says, note }, lanes, stepper }) {
    picks = stepper;
    const row = Array.from({ length: slots }, (_, at) => ({
      token: at <= kept && tokens[at - 1],
      edge: (at === 0 && "start") || (at === kept + 1 && "end"),
      tick: at % 10 === 0 || at === slots - 1,
    }));
    const listed = (lanes && tokens.length <= IN_VIEW ? [] : tokens).map((token, at) => ({
      token,
      fits: at < kept,
      continues: token.word === tokens[at - 1]?.word,
    }));
    patch(bar, row, slot).forEach((made, at) => (made.span = row[at].token?.span));
    patch(list, listed, chip).forEach((made, at) => (made.span = tokens[at].span));
    arrowKeys([[...list.children]]);
    put(heading, h("span", { class: "cb-title" }, `${slots} slots`), sentence(says));
    put(hint, note);
  }

  function update({ scene }) {
    if (scene !== drawn) draw((drawn = scene));
  }

  return { element, update, wanted: ({ scene }) => scene.ruler };
}
