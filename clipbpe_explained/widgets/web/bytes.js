// The byte alphabet as a 16 by 16 map, with a text's bytes marked on it.

import { arrowKeys, classes, h, isolated, sentence, put } from "./dom.js";
import { redrawn } from "./cards.js";

export function bytesPanel() {
  return redrawn(
    h("section", { class: "cb-byte-map" }),
    ({ scene }) => scene.bytes,
    ({ cells, used, characters, note }) => {
      const says = h(
        "p",
        { class: "cb-says", "aria-live": "polite" },
        "Point at a byte, or at a character.",
      );

      function pointing({ bytes, says: runs }) {
        const point = () => {
          squares.forEach((square, byte) =>
            square.classList.toggle("cb-lit", bytes.includes(byte)),
          );
          put(says, sentence(runs));
        };
        return { onpointerover: point, onfocusin: point };
      }

      const squares = cells.map((cell, byte) =>
        h(
          "td",
          {
            class: classes(cell.borrowed && "cb-borrowed", used.includes(byte) && "cb-used"),
            ...pointing({ bytes: [byte], says: cell.says }),
          },
          cell.symbol,
        ),
      );
      const digits = [..."0123456789ABCDEF"];
      const rows = digits.map((_, row) => squares.slice(16 * row, 16 * row + 16));
      arrowKeys(rows);
      const chips = characters.map((character) =>
        h(
          "span",
          { class: "cb-chip cb-tone-0", ...pointing(character) },
          isolated(character.text),
          h("small", {}, character.hex),
        ),
      );
      arrowKeys([chips]);
      const key = (kind, meaning) =>
        h("p", { class: "cb-hint" }, h("span", { class: `cb-key ${kind}` }), meaning);
      return [
        h(
          "table",
          { role: "grid", "aria-label": "The symbol for each byte" },
          h(
            "tr",
            {},
            h("th"),
            digits.map((digit) => h("th", { scope: "col" }, `_${digit}`)),
          ),
          rows.map((row, at) => h("tr", {}, h("th", { scope: "row" }, `${digits[at]}_`), row)),
        ),
        h(
          "div",
          { class: "cb-aside" },
          h("div", { class: "cb-chips" }, chips),
          note && h("p", { class: "cb-hint" }, note),
          key("cb-used", "a byte of your text"),
          key("cb-borrowed", "blank or invisible, so it borrows a letter"),
          says,
        ),
      ];
    },
  );
}
