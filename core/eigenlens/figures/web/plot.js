// Plotly figures in the page's theme.

import { saveButtons } from "./saving.js";

const CONFIG = { displaylogo: false, showSendToCloud: false, responsive: true, showTips: false };

export function theme(element) {
  const style = getComputedStyle(element);
  const variable = (name) => style.getPropertyValue(name).trim();
  return {
    text: variable("--st-text-color"),
    background: variable("--st-background-color"),
    accent: variable("--st-primary-color"),
    font: variable("--st-font"),
    size: parseFloat(style.fontSize) * 0.875,
  };
}

function template(element) {
  const { text, background, accent, font, size } = theme(element);
  const [faint, clear] = ["rgba(139,147,161,0.18)", "rgba(0,0,0,0)"];
  const axis = {
    gridcolor: faint,
    zerolinecolor: "rgba(139,147,161,0.4)",
    automargin: true,
    title: { standoff: 6, font: { size: 1.05 * size } },
  };
  const wall = { gridcolor: "rgba(139,147,161,0.4)", showbackground: false, showspikes: false };
  return {
    layout: {
      font: { family: font, size, color: text },
      paper_bgcolor: clear,
      plot_bgcolor: clear,
      margin: { l: 8, r: 8, t: 8, b: 8 },
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall },
      hoverlabel: { bgcolor: background, bordercolor: faint, font: { color: text } },
      modebar: { bgcolor: clear, color: "rgba(139,147,161,0.8)", activecolor: accent },
      annotationdefaults: { arrowcolor: text },
      newselection: { line: { color: accent, width: 2, dash: "solid" } },
    },
  };
}

export function react(element, data, layout, config) {
  return Plotly.react(element, data, { ...layout, template: template(element) }, { ...CONFIG, ...config });
}

/** A chart on its own. Zoom and camera last until `revision` changes. */
export class Chart {
  constructor(element) {
    this.element = element;
    this.sizes = new ResizeObserver(() => element.data && element.offsetWidth && Plotly.Plots.resize(element));
    this.sizes.observe(element);
  }

  async update({ figure, revision }) {
    const modeBarButtons = figure.layout.scene ? [["resetCameraDefault3d"]] : [["resetScale2d"]];
    modeBarButtons.push(
      saveButtons(() => ({ data: this.element.data, layout: { ...this.element.layout }, name: "chart" })),
    );
    await react(this.element, figure.data, { ...figure.layout, uirevision: revision }, { modeBarButtons });
  }

  remove() {
    this.sizes.disconnect();
    Plotly.purge(this.element);
  }
}
