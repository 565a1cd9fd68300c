// Starts a report, from the content that report.html carries.

import { embedded } from "./downloads.js";
import { Slides } from "./slides.js";

const MOST_LISTED = 200;
const content = JSON.parse(document.getElementById("content").textContent);
for (const [address, text] of Object.entries(content.blobs)) embedded.set(address, text);

const deck = new Slides(document.getElementById("slides"), {
  keys: (key) => ["ArrowLeft", "ArrowRight"].includes(key),
});
const chosen = document.getElementById("selected");
deck.below.element.before(chosen);
deck.brush.addEventListener("look", () => {
  const { ids, selected, selectedCount } = deck.brush;
  const names = selected && ids ? ids.filter((_, row) => selected[row]).slice(0, MOST_LISTED) : [];
  chosen.textContent = selected ? `${selectedCount} selected: ${names.join(", ")}` : "";
});
deck.slides = content.slides;
deck.steps.hidden = content.slides.length < 2;
deck.show(0);
