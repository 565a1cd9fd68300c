// One linked panel. Plotly draws the axes and overlays and runs the lasso and zoom; paint.js draws the points.

import { add } from "./dom.js";
import { download } from "./downloads.js";
import { bounds, inside, nearest, toPixels, toScale } from "./geometry.js";
import { hasNames, paint, writeNames } from "./paint.js";
import { react, theme } from "./plot.js";
import { panelFigure, saveButtons } from "./saving.js";

const GLIDE_MS = 900;
const BLANK = {
  data: [],
  layout: { xaxis: { showticklabels: false, zeroline: false }, yaxis: { showticklabels: false, zeroline: false } },
};

export class Panel {
  points = null;
  figure = BLANK;
  zoom = null;

  /** `onZoom` hears the box that a person zoomed to, or null for the whole picture. */
  constructor(element, brush, onZoom = () => {}) {
    Object.assign(this, { element, brush, onZoom, listening: new AbortController() });
    element.classList.add("el-panel");
    element.panel = this;
    this.stage = add(element, "div", "el-stage");
    this.canvas = add(this.stage, "canvas");
    this.plot = add(this.stage, "div", "el-plot");
    this.ring = add(this.stage, "div", "el-ring");
    this.nearRings = add(this.stage, "div", "el-plot");
    this.nearRings.style.pointerEvents = "none";
    this.tip = add(this.stage, "div", "el-tip");
    this.ring.hidden = this.tip.hidden = true;
    this.progress = add(this.stage, "progress");
    this.caption = add(element, "div", "el-caption");
    const { signal } = this.listening;
    brush.addEventListener("look", () => this.repaint(), { signal });
    brush.addEventListener("hover", () => this.markHover(), { signal });
    brush.addEventListener("near", () => this.markNear(), { signal });
    brush.addEventListener("tool", () => this.redraw(), { signal });
    this.listenToPointer(signal);
    this.sizes = new ResizeObserver(() => this.redraw());
    this.sizes.observe(this.stage);
  }

  /** With no `points`, the last picture stays, dimmed, until a frame or a result replaces it. */
  async update({ figure, points, caption, zoom, subject, title, busy, from, codes }) {
    const latest = {};
    this.latest = latest;
    const loaded = points && new Float32Array(await download(points));
    const ownCodes = codes && new Uint8Array(await download(codes));
    if (latest !== this.latest) return;
    this.ownCodes = ownCodes;
    if (subject !== this.subject) Object.assign(this, { subject, zoom, points: null, figure: BLANK });
    if (loaded) Object.assign(this, { points: loaded, figure });
    else if (this.element.dataset.state === "final") this.element.dataset.state = "waiting";
    this.caption.textContent = caption;
    this.progress.hidden = !busy;
    this.canvas.setAttribute("aria-label", `${title}. ${caption}`);
    this.glide =
      from && !matchMedia("(prefers-reduced-motion: reduce)").matches ? { from, start: performance.now() } : null;
    await this.redraw();
    if (latest !== this.latest) return;
    const unfinished = this.element.dataset.state === "live" && this.element.dataset.title === title;
    Object.assign(this.element.dataset, { title, state: loaded ? "final" : unfinished ? "live" : "waiting" });
  }

  /** A report from the running fit, perhaps with its coordinates so far. */
  async showFrame({ text, share }, points) {
    this.caption.textContent = text;
    if (share == null) this.progress.removeAttribute("value");
    else this.progress.value = share;
    if (!points.length) return;
    const latest = this.latest;
    Object.assign(this, { points, figure: { ...this.figure, data: [] } });
    await this.redraw();
    if (latest === this.latest) this.element.dataset.state = "live";
  }

  async redraw() {
    const [outerWidth, outerHeight] = [this.stage.clientWidth, this.stage.clientHeight];
    const { data, layout } = this.figure;
    const em = theme(this.element).size;
    const margin = { l: (layout.yaxis.showticklabels ? 4 : 1.9) * em, r: 2, t: 2, b: 3.2 * em };
    const [width, height] = [outerWidth - margin.l - margin.r, outerHeight - margin.t - margin.b];
    if (!(width > 0 && height > 0)) return; // not laid out yet
    this.area = { left: margin.l, top: margin.t, width, height };
    this.extent = this.zoom ?? bounds(this.points ?? [], data);
    const box = toScale(this.extent, width, height);
    this.box = box;
    this.config ??= { responsive: false, doubleClick: false, modeBarButtons: this.buttons() };
    const frame = {
      showgrid: false,
      automargin: false,
      showline: true,
      mirror: true,
      linecolor: "rgba(139,147,161,0.3)",
      nticks: 6,
    };
    // Plotly offers its lasso only to a figure with something to select.
    const anchor = { type: "scatter", mode: "markers", x: [box[0]], y: [box[2]], marker: { opacity: 0 }, opacity: 0 };
    const drawn = react(
      this.plot,
      [anchor, ...data],
      {
        ...layout,
        margin,
        width: outerWidth,
        height: outerHeight,
        showlegend: false,
        hovermode: false,
        dragmode: this.brush.tool,
        selections: [],
        xaxis: { ...layout.xaxis, ...frame, range: box.slice(0, 2) },
        yaxis: { ...layout.yaxis, ...frame, range: box.slice(2) },
      },
      this.config,
    );
    this.repaint();
    await drawn;
    if (!this.listening.signal.aborted) this.listenToPlot();
  }

  repaint() {
    if (!this.area || !this.element.isConnected) return; // a gliding frame can come after the page has moved on
    const { brush, canvas } = this;
    const { left, top, width, height } = this.area;
    Object.assign(canvas.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    const matching = this.points?.length === 2 * brush.rows.count && brush.codes;
    this.pixels = matching ? toPixels(this.points, this.box, width, height) : null;
    canvas.hidden = !matching;
    if (!matching) return;
    if (this.glide) this.advanceGlide();
    const look = { width, height, ...theme(this.element) };
    paint(canvas, this.pixels, this.colouring, { ...look, enlarge: Math.max(look.size / 13.5, 1) });
    if (hasNames(brush)) writeNames(canvas, this.pixels, brush, look);
    this.element.dataset.selected = brush.selectedCount;
    this.markHover();
  }

  /** Where the points are, as shares of the picture's width and height. */
  onScreen() {
    return this.pixels?.map((value, at) => value / (at % 2 ? this.area.height : this.area.width));
  }

  /** Moves `pixels` part of the way back to where the points came from, and asks for the next frame. */
  advanceGlide() {
    const { pixels, area, glide } = this;
    const time = Math.min((performance.now() - glide.start) / GLIDE_MS, 1);
    const left = (1 + Math.cos(Math.PI * time)) / 2;
    for (let at = 0; at < pixels.length; at++) {
      pixels[at] += left * (glide.from[at] * (at % 2 ? area.height : area.width) - pixels[at]) || 0;
    }
    cancelAnimationFrame(this.nextFrame);
    if (time < 1) this.nextFrame = requestAnimationFrame(() => this.repaint());
    else this.glide = null;
  }

  buttons() {
    const tool = (name, title, icon) => ({
      name,
      title,
      icon,
      attr: "dragmode",
      val: name,
      click: () => this.brush.use(name),
    });
    const { lasso, zoombox, pan, home } = Plotly.Icons;
    return [
      [tool("lasso", "Lasso (hold Shift to add)", lasso), tool("zoom", "Zoom", zoombox), tool("pan", "Pan", pan)],
      [{ name: "whole", title: "Show everything", icon: home, click: () => this.zoomTo(null) }],
      saveButtons(() => panelFigure(this)),
    ];
  }

  zoomTo(box) {
    this.zoom = box;
    this.redraw();
    clearTimeout(this.zoomReport);
    this.zoomReport = setTimeout(() => this.onZoom(box), 250);
  }

  listenToPlot() {
    if (this.heard) return;
    this.heard = true;
    const boxOf = (change) => {
      const edges = ["xaxis.range[0]", "xaxis.range[1]", "yaxis.range[0]", "yaxis.range[1]"].map(
        (name) => change[name],
      );
      return edges.some((edge) => edge !== undefined) && edges.map((edge, at) => edge ?? this.box[at]);
    };
    this.plot.on("plotly_selected", (event) => {
      if (!event?.lassoPoints || !this.pixels) return;
      this.brush.choose(inside(this.points, event.lassoPoints.x, event.lassoPoints.y), this.pressed?.shiftKey);
      setTimeout(() => this.redraw());
    });
    this.plot.on("plotly_relayouting", (change) => {
      if (this.brush.tool !== "pan" || !boxOf(change)) return;
      this.box = boxOf(change);
      this.repaint();
    });
    this.plot.on("plotly_relayout", (change) => boxOf(change) && this.zoomTo(boxOf(change)));
  }

  listenToPointer(signal) {
    const place = (event) => {
      const corner = this.canvas.getBoundingClientRect();
      return [event.clientX - corner.left, event.clientY - corner.top];
    };
    const rowAt = (event) => (this.pixels ? nearest(this.pixels, ...place(event), 12) : -1);
    const on = (target, name, listener) => target.addEventListener(name, listener, { signal, passive: false });
    on(this.stage, "pointermove", (event) => {
      this.pointed = true;
      this.brush.hover(event.buttons ? -1 : rowAt(event));
    });
    on(this.stage, "pointerleave", () => {
      this.pointed = false;
      this.brush.hover(-1);
    });
    on(this.stage, "pointerdown", (event) => {
      this.pressed = event.target.closest(".nsewdrag") && !event.button ? event : null;
    });
    // Plotly covers the page during a press, so the release does not reach the panel.
    on(window, "pointerup", (event) => {
      const { pressed } = this;
      if (!pressed || pressed.released) return;
      pressed.released = true;
      if (Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > 4) return;
      const row = rowAt(event);
      if (row >= 0 || this.brush.selected) this.brush.choose((each) => each === row, pressed.shiftKey);
    });
    // A pinch arrives as a wheel with Ctrl. The plain wheel is left to scroll the page.
    on(this.stage, "wheel", (event) => {
      if (!(event.ctrlKey || event.metaKey) || !this.pixels) return;
      event.preventDefault();
      const [[x, y], [left, right, bottom, top]] = [place(event), this.box];
      const focus = [left + ((right - left) * x) / this.area.width, top - ((top - bottom) * y) / this.area.height];
      const factor = Math.exp(Math.max(Math.min(event.deltaY, 30), -30) / 120);
      this.zoomTo(this.box.map((edge, at) => focus[at >> 1] + (edge - focus[at >> 1]) * factor));
    });
  }

  /** The brush, with this panel's own colours if it has any. */
  get colouring() {
    return this.ownCodes && this.brush.colours.ramp ? { ...this.brush, codes: this.ownCodes } : this.brush;
  }

  markNear() {
    const { pixels, area } = this;
    this.nearRings.replaceChildren();
    for (const row of pixels ? this.brush.near : []) {
      const [x, y] = [pixels[2 * row], pixels[2 * row + 1]];
      if (!(x >= 0 && y >= 0 && x <= area.width && y <= area.height)) continue;
      Object.assign(add(this.nearRings, "div", "el-near").style, {
        left: `${area.left + x}px`,
        top: `${area.top + y}px`,
      });
    }
  }

  async markHover() {
    this.markNear();
    const { brush, ring, tip, pixels } = this;
    const row = brush.hovered;
    const [x, y] = pixels && row >= 0 ? [pixels[2 * row], pixels[2 * row + 1]] : [-1, -1];
    ring.hidden = !(x >= 0 && y >= 0 && x <= this.area.width && y <= this.area.height);
    tip.hidden = ring.hidden || !this.pointed;
    if (ring.hidden) return;
    for (const { style } of [ring, tip])
      Object.assign(style, { left: `${this.area.left + x}px`, top: `${this.area.top + y}px` });
    if (tip.hidden) return;
    tip.style.translate = `${x > this.area.width / 2 ? "calc(-100% - 12px)" : "12px"} ${y > this.area.height / 2 ? "-100%" : "0"}`;
    tip.replaceChildren();
    add(tip, "b", "", brush.ids?.[row] ?? "");
    const { title, groups, ramp } = brush.colours;
    if (title) add(tip, "div", "", `${title}: ${ramp ? "about " : ""}${groups[this.colouring.codes[row]].name}`);
    const more = add(tip, "div");
    const { text, image } = await brush.card(row);
    if (text) add(more, "p", "", text);
    if (image) add(more, "img").src = image;
  }

  remove() {
    this.latest = null;
    clearTimeout(this.zoomReport);
    cancelAnimationFrame(this.nextFrame);
    this.listening.abort();
    this.sizes.disconnect();
    Plotly.purge(this.plot);
  }
}
