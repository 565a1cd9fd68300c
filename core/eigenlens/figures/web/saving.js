// Figures as SVG and PNG files, dark on white whatever the page's theme.

import { toPixels, toScale } from "./geometry.js";
import { hasNames, paint, placeNames } from "./paint.js";

const MOST_VECTOR_POINTS = 20000;
const [SHEET_WIDTH, SHEET_HEIGHT] = [900, 620];
const PAPER = {
  paper_bgcolor: "white",
  plot_bgcolor: "white",
  font: { family: "Helvetica, Arial, sans-serif", size: 16, color: "#1b2430" },
};

const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Mode bar buttons that save the figure which `make` returns. */
export function saveButtons(make) {
  return ["svg", "png"].map((format) => ({
    name: format,
    title: `Save as ${format.toUpperCase()}`,
    icon: format === "svg" ? Plotly.Icons.disk : Plotly.Icons.camera,
    click() {
      const { data, layout, name } = make();
      const grid = { gridcolor: "#e3e7ee", zerolinecolor: "#c5cbd6", automargin: true };
      const template = { layout: { xaxis: grid, yaxis: grid, margin: { l: 20, r: 20, t: 30, b: 20 } } };
      const sheet = { width: SHEET_WIDTH, height: SHEET_HEIGHT };
      const options = { format, ...sheet, scale: format === "png" ? 3 : 1, filename: name.replace(/\W+/g, "-") };
      Plotly.downloadImage({ data, layout: { ...layout, ...PAPER, ...sheet, template } }, options);
    },
  }));
}

/** The row ids that the panel writes, as a trace of text that is placed for the sheet's own size. */
function namesTrace(points, brush, box, width, height) {
  const font = { family: PAPER.font.family, size: 13 };
  const placed = placeNames(toPixels(points, box, width, height), brush, {
    width,
    height,
    font: font.family,
    size: font.size,
  });
  const [left, right, bottom, top] = box;
  return {
    type: "scatter",
    mode: "text",
    x: placed.map((name) => left + ((right - left) * (name.left + name.right)) / 2 / width),
    y: placed.map((name) => top - ((top - bottom) * (name.line - font.size / 3)) / height),
    text: placed.map(({ name }) => plain(name)),
    textfont: { ...font, shadow: "0 0 3px white" },
  };
}

/** A panel as a whole Plotly figure. A great many points become one image under vector axes and text. */
export function panelFigure({ points, figure, extent, colouring: brush, element }) {
  const { groups, ramp, title } = brush.colours;
  const margin = { l: 80, r: title ? 230 : 30, t: 60, b: 70 };
  const [width, height] = [SHEET_WIDTH - margin.l - margin.r, SHEET_HEIGHT - margin.t - margin.b];
  const box = toScale(extent, width, height);
  const vector = brush.rows.count <= MOST_VECTOR_POINTS;
  const size = Math.min(Math.max(200 / brush.rows.count ** 0.445, 3), 10);
  const trace = (marker, more) => ({
    type: "scatter",
    mode: "markers",
    x: [null],
    y: [null],
    marker: { size, opacity: 0.85, ...marker },
    ...more,
  });
  const faded = trace({ color: "#d5d9e0" }, { showlegend: false });
  const traces = groups.map(({ name, colour, shape, count }, code) => {
    const listed = Boolean(title) && (ramp ? code % 8 === 0 || (code >= groups.length - 2 && count > 0) : count > 0);
    return trace({ color: colour, symbol: shape }, { name: plain(name.slice(0, 26)), showlegend: listed });
  });
  const images = [];
  if (vector) {
    for (let row = 0; row < brush.rows.count; row++) {
      const { x, y } = brush.selected && !brush.selected[row] ? faded : traces[brush.codes[row]];
      x.push(points[2 * row]);
      y.push(points[2 * row + 1]);
    }
  } else {
    const canvas = document.createElement("canvas");
    const large = { width: 3 * width, height: 3 * height };
    paint(canvas, toPixels(points, box, large.width, large.height), brush, {
      ...large,
      background: "white",
      enlarge: 1,
    });
    images.push({
      source: canvas.toDataURL(),
      xref: "paper",
      yref: "paper",
      x: 0,
      y: 1,
      sizex: 1,
      sizey: 1,
      sizing: "stretch",
      layer: "below",
    });
  }
  const overlays = hasNames(brush) ? [...figure.data, namesTrace(points, brush, box, width, height)] : figure.data;
  const frame = { showgrid: false, showline: true, mirror: true, linecolor: "#c5cbd6", automargin: false };
  return {
    name: element.dataset.title,
    data: [faded, ...traces, ...overlays.map((overlay) => ({ ...overlay, showlegend: false }))],
    layout: {
      ...figure.layout,
      margin,
      images,
      showlegend: true,
      title: { text: plain(element.dataset.title), x: 0.09 },
      legend: { title: { text: plain(title) }, itemsizing: "constant", font: { size: groups.length > 22 ? 9 : 14 } },
      xaxis: { ...figure.layout.xaxis, ...frame, range: box.slice(0, 2) },
      yaxis: { ...figure.layout.yaxis, ...frame, range: box.slice(2) },
    },
  };
}
