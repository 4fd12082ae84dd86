// The model's row of slots, and the tokens that fill it or fall off its end.

import { arrowKeys, classes, h, piece, put, sentence, tone } from "./dom.js";
import { spanned } from "./spans.js";

export function rulerPanel(actions) {
  const element = h("section", { class: "cb-ruler", "aria-label": "The model's slots" });
  let drawn;

  function draw({ ruler: { slots, kept, tokens, says, note }, lanes, stepper }) {
    const picking = (token) => stepper && { onclick: () => actions.move(token.word, 0) };

    function slot(at) {
      const edge = at === 0 ? "start" : at === kept + 1 ? "end" : null;
      const token = !edge && at <= kept && tokens[at - 1];
      const holds = token ? `${token.text}, id ${token.id}` : edge ? `${edge} token` : "padding";
      const made = h(
        "span",
        {
          class: classes("cb-slot", edge && "cb-edge", token && `cb-filled ${tone(token.word)}`),
          title: `slot ${at}: ${holds}`,
          ...(token && picking(token)),
        },
        (at % 10 === 0 || at === slots - 1) && h("span", { class: "cb-tick" }, at),
      );
      return token ? spanned(made, token.span) : made;
    }

    function chip(token, at) {
      const fits = at < kept;
      const attributes = {
        class: classes("cb-chip", fits ? tone(token.word) : "cb-dropped"),
        role: !stepper && "img",
        "aria-label": `${token.text}, ${fits ? `slot ${at + 1}` : "cut off"}`,
        ...picking(token),
      };
      return spanned(h(stepper ? "button" : "span", attributes, piece(token.text)), token.span);
    }

    // A short text is already all in view in the lanes.
    const chips = !lanes || tokens.length > 12 ? tokens.map(chip) : [];
    arrowKeys([chips]);
    const cut = chips.length > kept && h("strong", { class: "cb-scissors" }, "cut off:");
    put(
      element,
      h("p", { class: "cb-ruler-says" }, h("span", { class: "cb-title" }, `${slots} slots`), sentence(says)),
      h("div", { class: "cb-slots", "aria-hidden": "true" }, Array.from({ length: slots }, (_, at) => slot(at))),
      chips.length > 0 && h("div", { class: "cb-chips" }, chips.slice(0, kept), cut, chips.slice(kept)),
      note && h("p", { class: "cb-hint" }, note),
    );
  }

  function update({ scene }) {
    if (scene !== drawn) draw((drawn = scene));
  }

  return { element, update, wanted: ({ scene }) => scene.ruler };
}
