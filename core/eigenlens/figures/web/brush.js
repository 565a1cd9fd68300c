// Linked brushing. What the panels of one view share: rows, colours, selection, hover and the current tool.

import { download, downloadJson } from "./downloads.js";

/** One bit a row, in base 64; "" when nothing is selected. */
export function pack(selected) {
  if (!selected) return "";
  const bytes = new Uint8Array(Math.ceil(selected.length / 8));
  for (let row = 0; row < selected.length; row++) bytes[row >> 3] |= selected[row] << (row & 7);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export function unpack(text, count) {
  if (!text) return null;
  const bytes = atob(text);
  return Uint8Array.from({ length: count }, (_, row) => (bytes.charCodeAt(row >> 3) >> (row & 7)) & 1);
}

/** Events: "look" (repaint), "hover", "near", "tool", and "choose" when a person changed the selection. */
export class Brush extends EventTarget {
  rows = { count: 0 };
  ids = null;
  colours = null;
  codes = null;
  selected = null;
  selectedCount = 0;
  hovered = -1;
  /** The hovered row's true neighbours. */
  near = [];
  tool = "lasso";

  emit(name) {
    this.dispatchEvent(new Event(name));
  }

  async update({ rows, colours }) {
    const latest = {};
    this.latest = latest;
    const codes = new Uint8Array(await download(colours.codes));
    if (latest !== this.latest) return false;
    const fresh = rows.ids !== this.rows.ids;
    if (fresh) Object.assign(this, { ids: null, selected: null, selectedCount: 0, hovered: -1 });
    const changed = fresh || rows.names !== this.rows.names || colours.codes !== this.colours.codes;
    Object.assign(this, { rows, colours, codes });
    if (changed) this.emit("look");
    if (fresh) {
      downloadJson(rows.ids).then((ids) => {
        if (rows.ids !== this.rows.ids) return;
        this.ids = ids;
        if (this.rows.names || this.selected) this.emit("look");
      });
    }
    return true;
  }

  show(selected) {
    this.selectedCount = selected ? selected.reduce((sum, chosen) => sum + chosen, 0) : 0;
    this.selected = this.selectedCount ? selected : null;
    this.emit("look");
  }

  /** Select the rows that pass `test`, or add them to the selection. */
  choose(test, add = false) {
    const selected = add && this.selected ? this.selected.slice() : new Uint8Array(this.rows.count);
    for (let row = 0; row < selected.length; row++) if (test(row)) selected[row] = 1;
    this.show(selected);
    this.emit("choose");
  }

  hover(row) {
    if (row === this.hovered) return;
    Object.assign(this, { hovered: row, near: [] });
    this.emit("hover");
    clearTimeout(this.lingering);
    if (row < 0 || !this.rows.near) return;
    this.lingering = setTimeout(async () => {
      const near = await fetch(`${this.rows.near}?row=${row}`)
        .then((answer) => answer.json())
        .catch(() => []);
      if (row !== this.hovered) return;
      this.near = near;
      this.emit("near");
    }, 60);
  }

  use(tool) {
    this.tool = tool;
    this.emit("tool");
  }

  /** What to show of a row besides its id: {text, image}. */
  async card(row) {
    const { allCards } = this.rows;
    if (allCards && this.cards?.url !== allCards) this.cards = { url: allCards, all: downloadJson(allCards) };
    if (allCards) return (await this.cards.all)[row];
    return this.rows.cards ? downloadJson(`${this.rows.cards}?row=${row}`) : {};
  }
}
