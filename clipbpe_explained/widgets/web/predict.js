// Predict mode: how a learner's pick compares with the merge that Python recorded.

import { number } from "./dom.js";
import { replay } from "./tiles.js";

export const QUESTION = [
  ["Which pair merges next? ", "strong"],
  ["Click its rank.", "plain"],
];

// `at` is the place of the pair that was picked, or null for "nothing merges".
export function judge(story, step, at) {
  const { symbols, ranks } = replay(story, step);
  const next = story.steps[step];
  const pair = [`${symbols[at]} + ${symbols[at + 1]}`, "code"];
  const right = (...runs) => ({ right: true, says: [["✓ Right. ", "strong"], ...runs] });
  const wrong = (...runs) => ({ right: false, says: [["✗ Not that. ", "strong"], ...runs] });
  const plain = (text) => [text, "plain"];

  if (at === null) {
    return next ? wrong(plain("Merging goes on while any pair has a rule.")) : right(...story.end);
  }
  if (ranks[at] === null) return wrong(pair, plain(" has no rule in use, so it cannot merge."));
  if (ranks[at] !== next.rank) {
    return wrong(
      pair,
      plain(` has rank ${number(ranks[at])}. Another pair's is lower, and the lowest goes first.`),
    );
  }
  if (!next.joins.some((join) => join.from === at)) {
    return wrong(
      pair,
      plain(
        " is the rule, but it joins from the left, and the pair before takes this one's first symbol.",
      ),
    );
  }
  return right(...next.says);
}
