// A frame's tiles, with the rank of each pair under the gap between them; and predict mode.

import { classes, h, number, piece } from "./dom.js";

// The tiles at `step`: the story's changes, played from the start.
function tilesAt(story, step) {
  const row = [];
  for (const { change } of story.frames.slice(0, step + 1)) {
    const [start, removed, added] = change;
    row.splice(start, removed, ...added);
  }
  return row.map(([[text, kind], rank]) => ({ text, kind, rank }));
}

// With `pick`, nothing gives the next step away, and each rank is a button that calls `pick`.
export function drawTiles(story, step, pick) {
  const tiles = tilesAt(story, step);
  const winners = new Set(pick ? [] : story.frames[step].joins);

  function badge({ text, rank }, at) {
    const verdict = rank === null ? "no rule" : `rank ${number(rank)}`;
    const title = `${text} + ${tiles[at + 1].text}: ${verdict}`;
    const attributes = {
      class: classes("cb-rank", rank === null && "cb-none", winners.has(at) && "cb-winner"),
      title,
      "aria-label": winners.has(at) ? `${title}, the winner` : title,
      ...(pick ? { onclick: (event) => pick(at, event.currentTarget) } : { role: "img" }),
    };
    return h(pick ? "button" : "span", attributes, rank ?? "none");
  }

  return tiles.map((tile, at) => {
    const kind = winners.has(at) || winners.has(at - 1) ? "winner" : tile.kind;
    const face = h("span", { class: classes("cb-tile", !pick && `cb-${kind}`) }, piece(tile.text));
    const hasPair = story.ranked && at + 1 < tiles.length;
    return h("span", { class: "cb-place" }, face, hasPair && badge(tile, at));
  });
}

// Show each tile that `step` has just made as its two halves, sliding together.
export function slideTogether(places, story, step) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const before = tilesAt(story, step - 1);
  const timing = { duration: 420, easing: "ease-in-out" };
  const appear = { opacity: [0, 0, 1], marginInline: ["0.8em", 0, 0], offset: [0, 0.7] };
  const close = { opacity: [1, 1, 0], gap: ["0.45em", 0, 0], offset: [0, 0.7] };
  const half = ({ text }) => h("span", { class: "cb-half", "data-text": text });
  story.frames[step - 1].joins.forEach((at, earlierJoins) => {
    const place = places[at - earlierJoins];
    const halves = before.slice(at, at + 2).map(half);
    const ghost = h("span", { class: "cb-halves", "aria-hidden": "true" }, halves);
    place.append(ghost);
    place.firstChild.animate(appear, timing);
    ghost.animate(close, timing).addEventListener("finish", () => ghost.remove());
  });
}

// How a learner's pick compares with the merge that Python recorded.
// `at` is the place of the pair that was picked, or null for "nothing merges".
export function judge(story, step, at) {
  const { joins, says } = story.frames[step];
  const right = { right: true, says: [["✓ Right. ", "strong"], ...says] };
  const wrong = (...runs) => ({ right: false, says: [["✗ Not that. ", "strong"], ...runs] });
  if (at === null) {
    return joins.length ? wrong(["Merging goes on while any pair has a rule.", "plain"]) : right;
  }
  if (joins.includes(at)) return right;
  const tiles = tilesAt(story, step);
  const { text, rank } = tiles[at];
  let why =
    "is the rule, but it joins from the left, and the pair before takes this one's first symbol.";
  if (rank === null) {
    why = "has no rule in use, so it cannot merge.";
  } else if (rank !== tiles[joins[0]].rank) {
    why = `has rank ${number(rank)}. Another pair's is lower, and the lowest goes first.`;
  }
  return wrong([`${text} + ${tiles[at + 1].text}`, "code"], [` ${why}`, "plain"]);
}
