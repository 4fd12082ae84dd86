// A word's symbols as tiles, with the rank of each pair under the gap between them.

import { classes, h, number, piece, stillness } from "./dom.js";

// The symbols and ranks after `step` merges: the story's changes, played from the start.
export function replay(story, step) {
  const [symbols, ranks] = [[...story.symbols], [...story.ranks]];
  for (const { symbol, joins } of story.steps.slice(0, step)) {
    for (const {
      to,
      ranks: [left, right],
    } of joins) {
      symbols.splice(to, 2, symbol);
      ranks.splice(to, 1);
      if (to > 0) ranks[to - 1] = left;
      if (to < ranks.length) ranks[to] = right;
    }
  }
  return { symbols, ranks };
}

// With `pick`, the winner is not marked, and each pair is a button that calls `pick`.
export function mergeTiles(story, step, pick) {
  const { symbols, ranks } = replay(story, step);
  const next = story.steps[step];
  const winners = new Set(pick ? [] : next?.joins.map((join) => join.from));

  return symbols.map((symbol, at) => {
    const wins = winners.has(at) || winners.has(at - 1);
    const kind = wins ? "cb-winner" : !next && !pick && "cb-token";
    const pair = `${symbol} + ${symbols[at + 1]}`;
    const rank = ranks[at] === null ? "no rule" : `rank ${number(ranks[at] ?? 0)}`;
    const attributes = {
      class: classes("cb-rank", ranks[at] === null && "cb-none", winners.has(at) && "cb-winner"),
      title: `${pair}: ${rank}`,
      "aria-label": `${pair}: ${rank}${winners.has(at) ? ", the winner" : ""}`,
      ...(pick ? { onclick: (event) => pick(at, event.currentTarget) } : { role: "img" }),
    };
    const badge = at < ranks.length && h(pick ? "button" : "span", attributes, ranks[at] ?? "none");
    return tile(symbol, kind, badge);
  });
}

export function tile(symbol, kind, badge) {
  const face = h("span", { class: classes("cb-tile", kind) }, piece(symbol));
  return h("span", { class: "cb-place" }, face, badge);
}

// Show each tile that `step` has just made as its two halves, sliding together.
export function slideTogether(places, story, step) {
  if (stillness.matches) return;
  const { symbols } = replay(story, step - 1);
  const timing = { duration: 420, easing: "ease-in-out" };
  for (const { from, to } of story.steps[step - 1].joins) {
    const made = places[to].firstChild;
    const halves = [from, from + 1].map((at) =>
      h("span", { class: "cb-half", "data-text": symbols[at] }),
    );
    const ghost = h("span", { class: "cb-halves", "aria-hidden": "true" }, halves);
    places[to].append(ghost);
    made.animate(
      [{ opacity: 0, marginInline: "0.8em" }, { opacity: 0, marginInline: 0, offset: 0.7 }, {}],
      timing,
    );
    ghost
      .animate(
        [{ gap: "0.45em" }, { gap: 0, opacity: 1, offset: 0.7 }, { gap: 0, opacity: 0 }],
        timing,
      )
      .addEventListener("finish", () => ghost.remove());
  }
}
