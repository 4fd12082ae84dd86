// The lanes. Python has given each cell its lane and its columns, so this only places them.

import { arrowKeys, classes, h, isolated, piece, put, tone } from "./dom.js";
import { spanned } from "./spans.js";

const LANE_NOUNS = { words: "word", bytes: "byte", tokens: "token", ids: "id" };

export function lanesPanel(actions) {
  const band = h("div", { class: "cb-band", role: "group", "aria-label": "Stages of the text" });
  const names = h("div", { class: "cb-lane-names", "aria-hidden": "true" });
  const hint = h("p", { class: "cb-hint" });
  const element = h("section", {}, h("div", { class: "cb-lanes" }, names, band), hint);
  let drawn, marked, rows, cuts;

  function draw({ lanes, stepper, can = {} }) {
    const hadFocus = band.contains(document.activeElement);
    rows = Object.fromEntries(lanes.names.map((name) => [name, []]));
    cuts = [];
    const tokens = lanes.chunks.flatMap(({ cells }) => cells.filter((c) => c.lane === "tokens"));

    function cellElement(cell) {
      const { lane, text, word, note } = cell;
      const picks = stepper && word !== undefined;
      const tag = picks && lane === "words" ? "button" : "span";
      const made = h(
        tag,
        {
          class: classes(`cb-cell cb-${lane}`, word >= 0 && tone(word), cell.changed && "cb-changed"),
          role: tag === "span" && "img",
          title: note,
          "aria-label": `${LANE_NOUNS[lane] ?? lane} ${text}`,
          ...(picks && { onclick: () => actions.move(word, 0) }),
        },
        ...(lane === "tokens" ? piece(text) : lane === "words" ? isolated(text) : [text]),
      );
      made.word = word;
      rows[lane].push(made);
      return spanned(made, cell.span);
    }

    function cutAfter(cell) {
      const index = cuts.length;
      const next = tokens[index + 1];
      const made = h(
        "button",
        {
          class: classes("cb-cut", next.word === cell.word && "cb-inside"),
          "aria-label": `Why the boundary between ${cell.text} and ${next.text}?`,
          onclick: () => actions.ask({ explain: index }),
        },
        "?",
      );
      made.span = cell.span;
      cuts.push(made);
      rows.tokens.push(made);
      return made;
    }

    function placed(child, lane, [from, to]) {
      child.style.gridArea = `${lanes.names.indexOf(lane) + 1} / ${from + 1} / auto / ${to + 1}`;
      return child;
    }

    function chunkElement({ cells, gap, rightToLeft }) {
      const children = [];
      const phrases = {}; // right-to-left letters must stay in one run, to join and read in order
      for (const cell of cells.filter(({ lane }) => rows[lane])) {
        const made = cellElement(cell);
        if (rightToLeft && cell.word === undefined) (phrases[cell.lane] ??= []).push(made);
        else children.push(placed(made, cell.lane, cell.columns));
        if (can.explain && cell.lane === "tokens" && cell !== tokens.at(-1)) {
          children.push(placed(cutAfter(cell), "tokens", cell.columns));
        }
      }
      for (const [lane, letters] of Object.entries(phrases)) {
        const phrase = h("bdi", { class: "cb-phrase" }, letters);
        children.push(placed(phrase, lane, [0, cells.at(-1).columns[1]]));
      }
      return h("div", { class: classes("cb-chunk", gap && "cb-gap") }, children);
    }

    band.parentNode.style.setProperty("--rows", lanes.names.map((name) => `var(--${name})`).join(" "));
    element.classList.toggle("cb-picks", Boolean(stepper));
    put(names, lanes.names.map((name) => h("span", {}, name)));
    put(band, lanes.chunks.map(chunkElement));
    const first = (rows.words ?? rows.tokens)[0];
    const below = (row, from) => row.find((cell) => cell.span[1] > from.span[0]) ?? row.at(-1);
    arrowKeys(Object.values(rows).filter((row) => row.length), first, below);
    if (hadFocus) first?.focus();
    const hints = [
      lanes.note,
      !lanes.chunks.length && "There is no text yet.",
      tokens.length && stepper && "Click a word to step through it.",
      cuts.length && "Click a ? to see why that boundary is there.",
      tokens.some((_, at) => rows.ids[at].textContent.endsWith("*")) &&
        "* The real tokenizer has no such id for this piece.",
    ];
    put(hint, hints.filter(Boolean).join(" "));
  }

  function update({ scene, cursor: [word], why }) {
    if (scene !== drawn) draw(scene);
    cuts.forEach((cut, index) => cut.setAttribute("aria-pressed", index === why?.index));
    if (scene.stepper && (scene !== drawn || word !== marked)) {
      for (const cell of rows.words) cell.setAttribute("aria-pressed", cell.word === word);
      requestAnimationFrame(() => reveal(band, rows.words[word]));
    }
    [drawn, marked] = [scene, word];
  }

  return { element, update, wanted: ({ scene }) => scene.lanes };
}

// Scroll the band, and never the page, until `cell` shows.
function reveal(band, cell) {
  if (!cell) return;
  const [outer, inner] = [band.getBoundingClientRect(), cell.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right) {
    band.scrollLeft += inner.left - outer.left - Math.max(0, (outer.width - inner.width) / 2);
  }
}
