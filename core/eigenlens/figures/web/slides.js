// Steps of a story, one at a time, with their own linked panels. Serves Present mode and reports.

import { Blocks } from "./blocks.js";
import { Brush, unpack } from "./brush.js";
import { add } from "./dom.js";
import { downloadJson } from "./downloads.js";
import { drawLegend } from "./legend.js";
import { Panel } from "./panel.js";

const FORWARD = ["ArrowRight", "ArrowDown", "PageDown", " "];
const BACK = ["ArrowLeft", "ArrowUp", "PageUp"];

/** One panel's place. It holds linked points, a 3-D figure, or the reason why there is no picture. */
class Place {
  constructor(parent) {
    this.element = add(parent, "div", "el-place");
    this.heading = add(this.element, "h3");
  }

  async show(content, brush, { subject, from }) {
    this.heading.textContent = content.title;
    const linked = !(content.solid || content.problem);
    if (!this.body || linked !== Boolean(this.panel)) {
      this.empty();
      this.body = add(this.element, "div");
      if (linked) this.panel = new Panel(this.body, brush);
      else this.blocks = new Blocks(this.body);
    }
    if (linked) return this.panel.update({ ...content, subject, from });
    await this.blocks.show(content.solid ? [{ figure: content.solid, height: "100%" }] : []);
    add(this.body, "p", content.problem ? "el-text warning" : "el-caption", content.problem ?? content.caption);
  }

  empty() {
    (this.panel ?? this.blocks)?.remove();
    this.body?.remove();
    Object.assign(this, { panel: null, blocks: null, body: null });
  }

  remove() {
    this.empty();
    this.element.remove();
  }
}

export class Slides {
  brush = new Brush();
  places = [];
  /** The address of each slide's content. */
  slides = [];
  position = 0;

  /** `onMove` hears each step that a person takes. `keys` says which keys may take one. */
  constructor(element, { keys, onMove = () => {} }) {
    Object.assign(this, { element, onMove, listening: new AbortController() });
    const screen = add(element, "div", "el-slides");
    const header = add(screen, "header");
    this.title = add(header, "h2");
    this.steps = add(header, "nav");
    const button = (by, text, ariaLabel) =>
      Object.assign(add(this.steps, "button", "", text), { onclick: () => this.move(by), ariaLabel });
    this.previous = button(-1, "‹", "Previous step");
    this.count = add(this.steps, "span");
    this.next = button(1, "›", "Next step");
    this.caption = add(screen, "p");
    this.legend = add(screen, "div");
    const body = add(screen, "div", "el-slide-body");
    this.grid = add(body, "div", "el-slide-panels");
    this.aside = new Blocks(add(body, "div", "el-slide-aside"));
    this.below = new Blocks(add(element, "div", "el-slide-below"));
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
    if (position < 0 || position >= this.slides.length) return;
    this.element.scrollTop = 0;
    this.show(position);
    this.onMove(position);
  }

  async show(position) {
    const latest = {};
    Object.assign(this, { position, latest, address: this.slides[position] });
    const slide = await downloadJson(this.address);
    if (latest !== this.latest) return;
    const sources = slide.rows?.ids === this.brush.rows.ids ? this.places.map(({ panel }) => panel?.onScreen()) : [];
    if (slide.rows && !(await this.brush.update(slide))) return;
    if (latest !== this.latest) return;
    this.title.textContent = slide.title;
    this.caption.textContent = slide.caption;
    this.count.textContent = `${position + 1} / ${this.slides.length}`;
    this.previous.disabled = position === 0;
    this.next.disabled = position === this.slides.length - 1;
    this.legend.style.display = slide.panels.length ? "" : "none";
    while (this.places.length > slide.panels.length) this.places.pop().remove();
    while (this.places.length < slide.panels.length) this.places.push(new Place(this.grid));
    this.grid.style.setProperty("--across", slide.panels.length > 4 ? 3 : slide.panels.length);
    if (slide.rows) {
      drawLegend(this.legend, this.brush);
      this.brush.show(unpack(slide.selection, slide.rows.count));
    }
    const subject = `step ${position}`;
    await Promise.all([
      this.aside.show(slide.aside),
      ...slide.panels.map((content, at) =>
        this.places[at].show(content, this.brush, { subject, from: sources[at] ?? sources[0] }),
      ),
    ]);
    if (latest !== this.latest) return;
    this.below.element.replaceChildren();
    await this.afterGlide();
    if (latest !== this.latest) return;
    await this.below.show(slide.below);
    if (latest === this.latest) this.element.dataset.step = position + 1;
  }

  /** What lies below the screen can wait, and drawing it would make gliding points stutter. */
  async afterGlide() {
    while (this.places.some(({ panel }) => panel?.glide && panel.pixels)) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }

  remove() {
    this.latest = null;
    this.listening.abort();
    for (const part of [...this.places.splice(0), this.aside, this.below]) part.remove();
  }
}
