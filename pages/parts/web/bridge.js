// Joins the figures to Streamlit: each kind of element, and the polling that keeps a page up to date.

import { Brush, pack, unpack } from "./brush.js";
import { add } from "./dom.js";
import { download, downloadJson } from "./downloads.js";
import { FileButton } from "./files.js";
import { drawLegend } from "./legend.js";
import { Panel } from "./panel.js";
import { Chart } from "./plot.js";
import { Slides } from "./slides.js";

const ALIVE_MS = 2000;
const brush = new Brush();
const plotly = new Promise((onload, onerror) => {
  Object.assign(add(document.head, "script"), { src: new URL("plotly.js", import.meta.url), onload, onerror });
});

// Each change of the view rewrites the address. Only a change of page deserves a step in the history.
const pushState = history.pushState.bind(history);
history.pushState = (state, title, url) =>
  new URL(url, location).pathname === location.pathname
    ? history.replaceState(state, title, url)
    : pushState(state, title, url);

// The second click of a double click would land on whatever the first one moved under the pointer.
const REPEATABLE = ".st-key-history, .st-key-Another-row";
document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest(".stButton button, .stFormSubmitButton button, .el-download");
    if (event.detail < 2 || !button || button.closest(REPEATABLE)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/** Hands each answer of a feed to `hear`, which returns the next query, or null to stop. */
async function follow(url, signal, hear, gone) {
  let query = "";
  while (query !== null && !signal.aborted) {
    try {
      const response = await fetch(url + query, { signal });
      if (response.status === 200) query = await hear(await response.arrayBuffer(), signal);
      else if (response.status === 404 && gone) query = gone();
      else if (response.status !== 204) throw new Error(`The server answered ${response.status}.`);
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 1000)); // the server may be restarting
    }
  }
}

/** Follows one feed at a time. */
class Follower {
  follow(url, hear, gone) {
    if (url === this.url) return;
    this.remove();
    Object.assign(this, { url, running: new AbortController() });
    if (url) follow(url, this.running.signal, hear, gone);
  }

  remove() {
    this.running?.abort();
  }
}

async function fetchAhead(slide) {
  const { panels } = await downloadJson(slide);
  await Promise.all(panels.map(({ points }) => points && download(points)));
}

const KINDS = {
  download: async (element, report) => new FileButton(element, () => report({})),

  async chart(element) {
    await plotly;
    return new Chart(element);
  },

  async panel(element, report) {
    await plotly;
    const panel = new Panel(element, brush, (zoom) => report({ zoom }));
    const frames = new Follower();
    const showFrame = async (bytes, signal) => {
      const length = new DataView(bytes).getUint32(0, true);
      const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
      if (header.done || signal.aborted) return null;
      await panel.showFrame(header, new Float32Array(bytes, 4 + length));
      return `?after=${encodeURIComponent(header.stamp)}`;
    };
    return {
      async update(data) {
        if (data.live !== frames.url) frames.follow(null);
        await panel.update(data);
        frames.follow(data.live, showFrame);
      },
      remove() {
        frames.remove();
        panel.remove();
      },
    };
  },

  /** The legend also carries the rows and the selection, which all panels of the page share. */
  async legend(element, report) {
    let [fromServer, sent] = [null, []];
    const send = () => {
      sent.push(pack(brush.selected));
      report({ selection: sent.at(-1) });
    };
    brush.addEventListener("choose", send);
    return {
      async update(data) {
        if (!(await brush.update(data))) return;
        drawLegend(element, brush);
        const state = data.rows.ids + data.selection;
        if (state === fromServer) return;
        fromServer = state;
        const echo = sent.indexOf(data.selection); // the person may have moved on since
        sent = echo < 0 ? [] : sent.slice(echo + 1);
        if (echo < 0) brush.show(unpack(data.selection, data.rows.count));
      },
      remove: () => brush.removeEventListener("choose", send),
    };
  },

  /** Present mode. It covers the page, and stepping never waits for the server's script. */
  async slides(element, report) {
    await plotly;
    element.classList.add("el-presenting");
    const deck = new Slides(element, { keys: () => true, onMove: (slide) => report({ slide }) });
    const leave = (news) => {
      if (document.fullscreenElement) document.exitFullscreen();
      report(news);
    };
    add(deck.steps, "button", "", "Explore").onclick = () => leave({ explore: deck.position });
    add(deck.steps, "button", "", "Full screen").onclick = () => document.documentElement.requestFullscreen();
    add(deck.steps, "button", "", "Close").onclick = () => leave({});
    window.addEventListener("keydown", (event) => event.key === "Escape" && leave({}), {
      signal: deck.listening.signal,
    });
    return {
      async update({ slides, start }) {
        const position = deck.slides.length ? Math.min(deck.position, slides.length - 1) : start;
        deck.slides = slides;
        if (slides[position] !== deck.address) await deck.show(position);
        for (const address of slides.slice(position + 1, position + 3)) fetchAhead(address).catch(() => {});
      },
      remove: () => deck.remove(),
    };
  },

  /** Asks for a rerun when something that the page waits for is ready, or when `alive` no longer answers. */
  async watcher(_element, report) {
    const follower = new Follower();
    const rerun = () => {
      report({});
      return null;
    };
    let timer;
    const check = async (alive) => (await fetch(alive).catch(() => null))?.status === 404 && rerun();
    return {
      update({ url, alive }) {
        follower.follow(url, rerun, rerun);
        clearInterval(timer);
        if (alive) timer = setInterval(check, ALIVE_MS, alive);
      },
      remove() {
        follower.remove();
        clearInterval(timer);
      },
    };
  },
};

const mounted = new WeakMap();

export function render({ parentElement, data, setStateValue }) {
  if (!mounted.has(parentElement)) {
    const element = add(parentElement, "div");
    const entry = { element };
    entry.made = KINDS[data.kind](element, (news) => entry.set("news", { ...news, at: performance.now() }));
    entry.queue = entry.made;
    mounted.set(parentElement, entry);
  }
  const entry = Object.assign(mounted.get(parentElement), { set: setStateValue, data });
  entry.element.style.height = data.height ?? "";
  entry.queue = entry.queue
    .then(async () => entry.data === data && (await entry.made).update(data))
    .catch(console.error);
}

export function remove({ parentElement }) {
  const entry = mounted.get(parentElement);
  mounted.delete(parentElement);
  if (!entry) return;
  entry.data = null;
  entry.queue.then(async () => (await entry.made).remove());
  entry.element.remove();
}
