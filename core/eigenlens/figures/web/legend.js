// The legend of all panels. A click on a label selects its rows.

import { add } from "./dom.js";

const GLYPHS = { circle: "●", square: "■", diamond: "◆", cross: "✚" };

export function drawLegend(element, brush) {
  const { title, groups, ramp } = brush.colours;
  element.classList.add("el-legend");
  element.replaceChildren();
  if (!title) return;
  add(element, "b", "", title);
  const levels = ramp ? groups.slice(0, -1) : [];
  if (ramp) {
    add(element, "span", "", levels[0].name);
    add(element, "span", "el-ramp").style.background =
      `linear-gradient(to right, ${levels.map((level) => level.colour)})`;
    add(element, "span", "", levels.at(-1).name);
  }
  groups.forEach((group, code) => {
    if (code < levels.length || !group.count) return;
    const button = add(element, "button");
    button.title = `Select these ${group.count.toLocaleString("en")} rows`;
    add(button, "i", "", GLYPHS[group.shape]).style.color = group.colour;
    add(button, "span", "", group.name);
    button.onclick = (event) => brush.choose((row) => brush.codes[row] === code, event.shiftKey);
  });
}
