// Joins the figures to Streamlit: each kind of element, and the polling that keeps a page up to date.

import { add } from "./dom.js";
import { drawLegend } from "./legend.js";
import { download, Link, pack, unpack } from "./link.js";
import { Panel } from "./panel.js";
import { Chart } from "./plot.js";
import { Slides } from "./slides.js";

const link = new Link();
const plotly = new Promise((onload, onerror) => {
  Object.assign(add(document.head, "script"), { src: new URL("plotly.js", import.meta.url), onload, onerror });
});

// Each change of the view rewrites the address. Only a change of page deserves a step in the history.
const pushState = history.pushState.bind(history);
history.pushState = (state, title, url) =>
  new URL(url, location).pathname === location.pathname ? history.replaceState(state, title, url) : pushState(state, title, url);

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

const KINDS = {
  async chart(element) {
    await plotly;
    return new Chart(element);
  },

  async panel(element, report) {
    await plotly;
    const panel = new Panel(element, link, (zoom) => report({ zoom }));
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
      remove: () => [frames, panel].forEach((part) => part.remove()),
    };
  },

  /** The legend also carries the rows and the selection, which all panels of the page share. */
  async legend(element, report) {
    let [fromServer, sent] = [null, []];
    const send = () => {
      sent.push(pack(link.selected));
      report({ selection: sent.at(-1) });
    };
    link.addEventListener("choose", send);
    return {
      async update(data) {
        if (!(await link.update(data))) return;
        drawLegend(element, link);
        const state = data.rows.ids + data.selection;
        if (state === fromServer) return;
        fromServer = state;
        const echo = sent.indexOf(data.selection); // the person may have moved on since
        sent = echo < 0 ? [] : sent.slice(echo + 1);
        if (echo < 0) link.show(unpack(data.selection, data.rows.count));
      },
      remove: () => link.removeEventListener("choose", send),
    };
  },

  /** Present mode. It covers the page, and stepping never waits for the server's script. */
  async slides(element, report) {
    await plotly;
    element.classList.add("el-presenting");
    const deck = new Slides(element, { keys: () => true });
    const leave = (news) => {
      if (document.fullscreenElement) document.exitFullscreen();
      report(news);
    };
    add(deck.steps, "button", "", "Explore").onclick = () => leave({ explore: deck.position });
    add(deck.steps, "button", "", "Full screen").onclick = () => document.documentElement.requestFullscreen();
    add(deck.steps, "button", "", "Close").onclick = () => leave({});
    window.addEventListener("keydown", (event) => event.key === "Escape" && leave({}), { signal: deck.listening.signal });
    return {
      update({ slides, start }) {
        const first = !deck.slides.length;
        deck.slides = slides;
        slides.forEach((slide) => slide.panels.forEach((panel) => download(panel.points)));
        return first && deck.show(start);
      },
      remove: () => deck.remove(),
    };
  },

  /** Asks for a rerun when something that the page waits for is ready. */
  async watcher(element, report) {
    const follower = new Follower();
    const ready = () => (report({}), null);
    return { update: ({ url }) => follower.follow(url, ready, ready), remove: () => follower.remove() };
  },
};

const mounted = new WeakMap();

export function render({ parentElement, data, setStateValue }) {
  if (!mounted.has(parentElement)) {
    const element = add(parentElement, "div");
    const entry = { element };
    entry.queue = entry.made = KINDS[data.kind](element, (news) => entry.set("news", { ...news, at: performance.now() }));
    mounted.set(parentElement, entry);
  }
  const entry = Object.assign(mounted.get(parentElement), { set: setStateValue, data });
  entry.element.style.height = data.height ?? "";
  entry.queue = entry.queue.then(async () => entry.data === data && (await entry.made).update(data)).catch(console.error);
}

export function remove({ parentElement }) {
  const entry = mounted.get(parentElement);
  mounted.delete(parentElement);
  if (!entry) return;
  entry.data = null;
  entry.queue.then(async () => (await entry.made).remove());
  entry.element.remove();
}
