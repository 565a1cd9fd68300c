// Draws the blocks of figures/blocks.py, for slides.

import { add } from "./dom.js";
import { Chart } from "./plot.js";

export class Blocks {
  charts = [];

  constructor(element) {
    this.element = element;
    element.classList.add("el-blocks");
  }

  async show(blocks) {
    this.remove();
    this.element.replaceChildren();
    this.drawing = [];
    this.addAll(this.element, blocks);
    await Promise.all(this.drawing.map((draw) => draw()));
  }

  addAll(parent, blocks) {
    for (const block of blocks) {
      const element = add(parent, "div");
      if (block.figure) {
        element.style.height = block.height;
        const chart = new Chart(element);
        this.charts.push(chart);
        this.drawing.push(() => chart.update({ figure: block.figure })); // once all has its place, and so its size
      } else if (block.row) {
        element.className = "el-row";
        this.addAll(element, block.row);
      } else if (block.columns) {
        element.className = "el-columns";
        block.columns.forEach((column, at) => {
          const place = add(element, "div", "el-blocks");
          place.style.flex = block.widths?.[at] ?? 1;
          this.addAll(place, column);
        });
      } else {
        element.innerHTML = block.html; // built in Python, which escapes all of users' text
      }
    }
  }

  remove() {
    for (const chart of this.charts.splice(0)) chart.remove();
  }
}
