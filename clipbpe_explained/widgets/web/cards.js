// Panels whose words all come from Python: the what-if banner, a boundary's causes, a static view.

import { arrowKeys, banButton, bar, button, h, hint } from "./dom.js";
import { markup, piece, put, sentence, tone } from "./dom.js";

// A panel that is drawn again whenever its part of the state is replaced.
// `draw` is given that part, and what Python `can` be asked for.
function redrawn(element, part, draw) {
  let drawn;
  function update(state) {
    if (part(state) === drawn) return;
    const buttons = () => [...element.querySelectorAll("button")];
    const focused = buttons().indexOf(document.activeElement);
    drawn = part(state);
    put(element, ...draw(drawn, state.scene.can ?? {}));
    buttons()[focused]?.focus({ preventScroll: true });
  }
  return { element, update, wanted: part };
}

export function bannerPanel({ ask }) {
  const reset = ask && button("Reset", () => ask({ reset: true }));
  const draw = (runs) => [h("p", {}, sentence(runs)), reset];
  const element = h("div", { class: "cb-banner", role: "status" });
  return redrawn(element, ({ scene }) => scene.whatIf, draw);
}

export function whyPanel({ ask }) {
  const attributes = { class: "cb-card cb-why", "aria-label": "Why", "aria-live": "polite" };
  const element = h("section", attributes);
  const chip = ({ text, word }) => h("span", { class: `cb-chip ${tone(word)}` }, piece(text));
  const cause = ({ name, says }) => [
    h("div", { class: "cb-cause" }, name),
    h("div", {}, sentence(says)),
  ];

  function draw({ tokens: [left, right], causes, winner }, can) {
    if (document.activeElement?.matches(".cb-cut")) {
      requestAnimationFrame(() => element.scrollIntoView({ block: "nearest" }));
    }
    const cut = h("span", { class: "cb-bar-mark" }, "|");
    const heading = bar(
      h("span", { class: "cb-question" }, "Why ", chip(left), cut, chip(right), " ?"),
      can.ban && winner && banButton(ask, winner.pair, winner.rule),
      can.explain && button("Close", () => ask({ explain: null })),
    );
    return [heading, h("div", { class: "cb-causes" }, causes.flatMap(cause))];
  }

  // Beside one word's lanes, the card goes as soon as another word is opened.
  const isNear = (why, open) => why?.tokens.some(({ word }) => word === open);
  const part = ({ why, scene, cursor }) => (!scene.wordLanes || isNear(why, cursor[0])) && why;
  return redrawn(element, part, draw);
}

export function viewPanel() {
  const draw = (html) => [markup(html)];
  return redrawn(h("section", { class: "cb-view" }), ({ scene }) => scene.html, draw);
}

// A page of vocabulary entries. Python's view of the one that is opened goes in the view panel.
export function entriesPanel({ ask }) {
  function draw({ says, page, pages, opened, found }) {
    function turn(label, to) {
      const exists = to >= 1 && to <= pages;
      return button(label, () => exists && ask({ page: to }), { "aria-disabled": `${!exists}` });
    }
    const entries = found.map(([id, text, idText]) => {
      const attributes = { class: "cb-chip cb-tone-0", "aria-pressed": `${id === opened}` };
      return button([...piece(text), h("small", {}, idText)], () => ask({ open: id }), attributes);
    });
    arrowKeys([entries], entries[found.findIndex(([id]) => id === opened)]);
    const paging = [turn("Previous", page - 1), `page ${page} of ${pages}`, turn("Next", page + 1)];
    return [
      bar(h("p", { class: "cb-says", role: "status" }, sentence(says)), pages > 1 && paging),
      h("div", { class: "cb-chips" }, entries),
      found.length > 0 && opened === null && hint("Click an entry to see where it comes from."),
    ];
  }

  return redrawn(h("section", { class: "cb-entries" }), ({ scene }) => scene.entries, draw);
}
