// Steps of a story, one at a time, with their own linked panels. Serves Present mode and reports.

import { add } from "./dom.js";
import { drawLegend } from "./legend.js";
import { Link, unpack } from "./link.js";
import { Panel } from "./panel.js";

const FORWARD = ["ArrowRight", "ArrowDown", "PageDown", " "];
const BACK = ["ArrowLeft", "ArrowUp", "PageUp"];

export class Slides {
  link = new Link();
  panels = [];
  slides = [];
  position = 0;

  /** `onMove` hears each new position. With `keys`, the arrow keys and a clicker step through. */
  constructor(element, { keys, onMove = () => {} }) {
    Object.assign(this, { element, onMove, listening: new AbortController() });
    element.classList.add("el-slides");
    const header = add(element, "header");
    this.title = add(header, "h2");
    this.steps = add(header, "nav");
    this.buttons = [-1, 1].map((by) => {
      const button = add(this.steps, "button", "", by < 0 ? "‹" : "›");
      if (by < 0) this.count = add(this.steps, "span");
      return Object.assign(button, { onclick: () => this.move(by), ariaLabel: by < 0 ? "Previous step" : "Next step" });
    });
    this.caption = add(element, "p");
    this.legend = add(element, "div");
    const body = add(element, "div", "el-slide-body");
    this.grid = add(body, "div", "el-slide-panels");
    this.aside = add(body, "div", "el-slide-aside");
    const onKey = (event) => {
      const by = keys(event.key) && FORWARD.includes(event.key) - BACK.includes(event.key);
      if (!by || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.move(by);
    };
    window.addEventListener("keydown", onKey, { signal: this.listening.signal });
  }

  move(by) {
    const position = this.position + by;
    if (position >= 0 && position < this.slides.length) this.show(position);
  }

  async show(position) {
    const slide = this.slides[(this.position = position)];
    const sources = this.panels.map((panel) => panel.onScreen());
    const sameRows = slide.rows.ids === this.link.rows.ids;
    if (!(await this.link.update(slide))) return;
    this.title.textContent = slide.title;
    this.caption.textContent = slide.caption;
    this.count.textContent = `${position + 1} / ${this.slides.length}`;
    this.buttons.forEach((button, later) => (button.disabled = position === (later ? this.slides.length - 1 : 0)));
    this.aside.innerHTML = slide.aside; // built by markup.py, which escapes all text
    drawLegend(this.legend, this.link);
    this.legend.style.display = slide.panels.length ? "" : "none";
    while (this.panels.length > slide.panels.length) {
      const panel = this.panels.pop();
      panel.remove();
      panel.element.remove();
    }
    while (this.panels.length < slide.panels.length) {
      const element = add(this.grid, "div");
      add(element, "h3");
      this.panels.push(new Panel(element, this.link));
    }
    this.grid.style.setProperty("--across", slide.panels.length > 4 ? 3 : slide.panels.length);
    this.link.show(unpack(slide.selection, slide.rows.count));
    this.onMove(position);
    await Promise.all(
      slide.panels.map((content, at) => {
        const panel = this.panels[at];
        panel.element.firstChild.textContent = content.title;
        return panel.update({ ...content, subject: `step ${position}`, from: sameRows && (sources[at] ?? sources[0]) });
      }),
    );
    if (position === this.position) this.element.dataset.step = position + 1;
  }

  remove() {
    this.listening.abort();
    this.panels.forEach((panel) => panel.remove());
  }
}
