// The byte alphabet as a 16 by 16 map, with a text's bytes marked on it.

import { redrawn } from "./cards.js";
import { arrowKeys, classes, h, hint, isolated, put, sentence } from "./dom.js";

const DIGITS = [..."0123456789ABCDEF"];

export function bytesPanel() {
  return redrawn(h("section", { class: "cb-byte-map" }), ({ scene }) => scene.bytes, drawByteMap);
}

function drawByteMap({ cells, used, characters, note }) {
  const says = h("p", { class: "cb-says", "aria-live": "polite" });
  put(says, "Point at a byte, or at a character.");

  function pointing(bytes, runs) {
    function point() {
      squares.forEach((square, byte) => square.classList.toggle("cb-lit", bytes.includes(byte)));
      put(says, sentence(runs));
    }
    return { onpointerover: point, onfocusin: point };
  }

  const squares = cells.map((cell, byte) => {
    const kind = classes(cell.borrowed && "cb-borrowed", used.includes(byte) && "cb-used");
    return h("td", { class: kind, ...pointing([byte], cell.says) }, cell.symbol);
  });
  const chips = characters.map((each) => {
    const attributes = { class: "cb-chip cb-tone-0", ...pointing(each.bytes, each.says) };
    return h("span", attributes, isolated(each.text), h("small", {}, each.hex));
  });
  arrowKeys([chips]);
  const key = (kind, meaning) => hint(h("span", { class: `cb-key ${kind}` }), meaning);
  const aside = [
    h("div", { class: "cb-chips" }, chips),
    note && hint(note),
    key("cb-used", "a byte of your text"),
    key("cb-borrowed", "blank or invisible, so it borrows a letter"),
    says,
  ];
  return [byteTable(squares), h("div", { class: "cb-aside" }, aside)];
}

function byteTable(squares) {
  const rows = DIGITS.map((_, row) => squares.slice(16 * row, 16 * row + 16));
  arrowKeys(rows);
  const columns = DIGITS.map((digit) => h("th", { scope: "col" }, `_${digit}`));
  const body = rows.map((row, at) => h("tr", {}, h("th", { scope: "row" }, `${DIGITS[at]}_`), row));
  const attributes = { role: "grid", "aria-label": "The symbol for each byte" };
  return h("table", attributes, h("tr", {}, h("th"), columns), body);
}
