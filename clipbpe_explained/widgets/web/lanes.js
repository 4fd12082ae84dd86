// The lanes. Python has given each cell its lane and its columns, so this only places them.

import { arrowKeys, classes, h, isolated, patch, piece, press, put, tone } from "./dom.js";

const MOST_WRAPPED = 64;
const LANE_NOUNS = { words: "word", bytes: "byte", tokens: "token", ids: "id" };

export function lanesPanel(actions) {
  const band = h("div", { class: "cb-band", role: "group", "aria-label": "Stages of the text" });
  const labels = h("div", { class: "cb-lane-names", "aria-hidden": "true" });
  const lanes = h("div", { class: "cb-lanes" }, labels, band);
  const hint = h("p", { class: "cb-hint" });
  const element = h("section", {}, lanes, hint);
  let drawn, marked, rows, cuts;

  function draw({ lanes: { names, chunks, note }, stepper, can }) {
    const items = chunks.map((chunk) => {
      const cells = chunk.cells.filter(({ lane }) => names.includes(lane));
      return { ...chunk, cells, names, picks: stepper, asks: can?.explain };
    });
    const explain = (cut) => actions.ask({ explain: cuts.indexOf(cut) });
    const made = patch(band, items, (item) => chunkElement(item, actions.move, explain));

    rows = Object.fromEntries(names.map((name) => [name, []]));
    cuts = [];
    items.forEach(({ cells }, chunk) =>
      cells.forEach(({ lane, span }, at) => {
        const cell = made[chunk].cells[at];
        for (const part of cell.cut ? [cell, cell.cut] : [cell]) {
          rows[lane].push(Object.assign(part, { span }));
        }
        if (cell.cut) cuts.push(cell.cut);
      }),
    );
    const below = (row, from) => row.find((cell) => cell.span[1] > from.span[0]) ?? row.at(-1);
    const filled = Object.values(rows).filter((row) => row.length);
    arrowKeys(filled, (rows.words ?? rows.tokens)[0], below);

    // Long lanes scroll instead of wrapping, which would push the stepper off the screen.
    const wraps = !stepper || (rows.bytes ?? rows.typed).length <= MOST_WRAPPED;
    lanes.classList.toggle("cb-wraps", wraps);
    lanes.style.setProperty("--rows", names.map((name) => `var(--${name})`).join(" "));
    const copies = Array(wraps ? chunks.length || 1 : 1).fill(names);
    patch(labels, copies, () =>
      h(
        "div",
        {},
        names.map((name) => h("span", {}, name)),
      ),
    );

    const hints = [
      note,
      !chunks.length && "There is no text yet.",
      rows.ids.length && stepper && "Click a word to step through it.",
      cuts.length && "Click a ? to see why that boundary is there.",
      rows.ids.some((id) => id.textContent.endsWith("*")) &&
        "* The real tokenizer has no such id for this piece.",
    ];
    put(hint, hints.filter(Boolean).join(" "));
  }

  function update({ scene, cursor: [word], why }) {
    if (scene !== drawn) draw(scene);
    press(cuts, why?.index);
    if (scene.stepper && (scene !== drawn || word !== marked)) {
      press(rows.words, word);
      requestAnimationFrame(() => reveal(band, rows.words[word]));
    }
    [drawn, marked] = [scene, word];
  }

  return { element, update, wanted: ({ scene }) => scene.lanes };
}

function chunkElement({ cells, rightToLeft, names, picks, asks }, move, explain) {
  const chunk = h("div", { class: "cb-chunk" });
  const phrases = {}; // right-to-left letters must stay in one run, to join up and read in order

  function place(child, lane, [from, to]) {
    child.style.gridArea = `${names.indexOf(lane) + 1} / ${from + 1} / auto / ${to + 1}`;
    return chunk.appendChild(child);
  }

  chunk.cells = cells.map((cell) => {
    const { lane, columns } = cell;
    const made = cellElement(cell, picks && cell.word >= 0 && (() => move(cell.word, 0)));
    if (rightToLeft && cell.word === undefined) {
      const everyColumn = [0, cells.at(-1).columns[1]];
      phrases[lane] ??= place(h("bdi", { class: "cb-phrase" }), lane, everyColumn);
      phrases[lane].append(made);
    } else {
      place(made, lane, columns);
    }
    if (asks && cell.cut) {
      const label = `Why is there a boundary after ${cell.text}?`;
      const attributes = { class: `cb-cut cb-${cell.cut}`, "aria-label": label };
      const cut = h("button", { ...attributes, onclick: () => explain(cut) }, "?");
      made.cut = place(cut, lane, columns);
    }
    return made;
  });
  return chunk;
}

function cellElement({ lane, text, word, note, changed }, onclick) {
  const isButton = onclick && lane === "words";
  const attributes = {
    class: classes(
      `cb-cell cb-spanned cb-${lane}`,
      lane === "tokens" && tone(word),
      changed && "cb-changed",
      onclick && "cb-picks",
    ),
    role: !isButton && "img",
    title: note,
    "aria-label": `${LANE_NOUNS[lane] ?? lane} ${text}`,
    ...(onclick && { onclick }),
  };
  const content = lane === "tokens" ? piece(text) : lane === "words" ? isolated(text) : text;
  return h(isButton ? "button" : "span", attributes, content);
}

// Scroll the band, and never the page, until `cell` shows.
function reveal(band, cell) {
  if (!cell) return;
  const [outer, inner] = [band.getBoundingClientRect(), cell.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right) {
    band.scrollLeft += inner.left - outer.left - Math.max(0, (outer.width - inner.width) / 2);
  }
}
