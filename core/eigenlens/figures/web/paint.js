// Points stamped straight into a canvas's pixels. That needs no WebGL, and takes milliseconds for 100,000.

const FADED = "#8b93a1";
const MOST_TRIED_NAMES = 4000;
const stamps = new Map();

export function outline(context, shape, x, y, radius) {
  context.beginPath();
  if (shape === "square") {
    context.rect(x - 0.88 * radius, y - 0.88 * radius, 1.76 * radius, 1.76 * radius);
  } else if (shape === "diamond") {
    for (const [dx, dy] of [
      [1, 0],
      [0, 1],
      [-1, 0],
      [0, -1],
    ])
      context.lineTo(x + 1.25 * radius * dx, y + 1.25 * radius * dy);
  } else if (shape === "cross") {
    context.rect(x - 1.2 * radius, y - 0.4 * radius, 2.4 * radius, 0.8 * radius);
    context.rect(x - 0.4 * radius, y - 1.2 * radius, 0.8 * radius, 2.4 * radius);
  } else {
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }
}

/** A marker's pixels as (dx, dy, coverage) triples. */
function stamp(shape, radius) {
  const key = `${shape} ${radius}`;
  if (!stamps.has(key)) {
    const reach = Math.ceil(1.3 * radius);
    const side = 2 * reach + 1;
    const context = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
    outline(context, shape, side / 2, side / 2, radius);
    context.fill();
    const { data } = context.getImageData(0, 0, side, side);
    const cells = [];
    for (let cell = 0; cell < side * side; cell++) {
      const coverage = data[4 * cell + 3];
      if (coverage > 12) cells.push((cell % side) - reach, Math.floor(cell / side) - reach, coverage);
    }
    stamps.set(key, Int32Array.from(cells));
  }
  return stamps.get(key);
}

/** Smaller and fainter as the points crowd their area. */
export function marker(count, width, height) {
  const radius = Math.min(Math.max((0.17 * (width * height) ** 0.5) / count ** 0.445, 0.7), 4.5);
  return { radius, opacity: count > 30000 ? 0.55 : count > 3000 ? 0.75 : 0.88 };
}

/** A stride that visits every row once in scattered order, so no class is painted over all the others. */
function stride(count) {
  const coprime = (a, b) => (b ? coprime(b, a % b) : a === 1);
  let step = Math.max(1, Math.round(count * 0.618));
  while (!coprime(step, count)) step++;
  return step;
}

/** `pixels` holds (x, y) for each row, in CSS pixels from the canvas's corner. */
export function paint(canvas, pixels, brush, { width, height, background, enlarge }) {
  const ratio = window.devicePixelRatio;
  const [across, down] = [Math.max(Math.round(width * ratio), 1), Math.max(Math.round(height * ratio), 1)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.fillStyle = background;
  context.fillRect(0, 0, across, down);
  const image = context.getImageData(0, 0, across, down);
  const { data } = image;
  const count = pixels.length / 2;
  const { codes, selected } = brush;
  let drawn = 0; // a method that samples leaves the other rows at NaN
  for (let at = 0; at < pixels.length; at += 2) drawn += !Number.isNaN(pixels[at]);
  const { radius, opacity } = marker(drawn, width, height);
  const step = stride(count);

  const layer = (wanted, size, strength, colourOf) => {
    const rounded = Math.round(4 * size * enlarge * ratio) / 4;
    const cells = brush.colours.groups.map((group) => stamp(group.shape, rounded));
    const colours = brush.colours.groups.map((group) => parseInt(colourOf(group).slice(1), 16));
    const scale = strength / 255;
    for (let visited = 0, row = 0; visited < count; visited++, row = (row + step) % count) {
      if (selected && selected[row] !== wanted) continue;
      const x = Math.floor(pixels[2 * row] * ratio);
      const y = Math.floor(pixels[2 * row + 1] * ratio);
      if (!(x > -20 && y > -20 && x < across + 20 && y < down + 20)) continue;
      const shape = cells[codes[row]];
      const colour = colours[codes[row]];
      const [red, green, blue] = [colour >> 16, (colour >> 8) & 255, colour & 255];
      for (let cell = 0; cell < shape.length; cell += 3) {
        const column = x + shape[cell];
        const line = y + shape[cell + 1];
        if (column < 0 || line < 0 || column >= across || line >= down) continue;
        const at = 4 * (line * across + column);
        const alpha = shape[cell + 2] * scale;
        data[at] += (red - data[at]) * alpha;
        data[at + 1] += (green - data[at + 1]) * alpha;
        data[at + 2] += (blue - data[at + 2]) * alpha;
      }
    }
  };
  if (selected) layer(0, radius, count > 30000 ? 0.08 : count > 3000 ? 0.14 : 0.28, () => FADED);
  const size = selected
    ? Math.min(Math.max(radius, marker(brush.selectedCount, width, height).radius * 0.6), 2.5 * radius + 1)
    : radius;
  layer(1, size, selected ? 0.95 : opacity, (group) => group.colour);
  context.putImageData(image, 0, 0);
}

export const fewSelected = (brush) => brush.selected && brush.selectedCount <= 25;

/** Whether the points carry their row ids. */
export const hasNames = (brush) => Boolean(brush.ids && (brush.rows.names || fewSelected(brush)));

/**
 * Places for row ids beside their points, wherever there is room, earlier rows first. None covers one of a few
 * selected points. Each is {name, left, right, line}, in pixels.
 */
export function placeNames(pixels, brush, { width, height, font, size }) {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  ruler.font = `${size}px ${font}`;
  const placed = [];
  const spared = fewSelected(brush) ? [...brush.selected.keys()].filter((row) => brush.selected[row]) : [];
  const covers = (left, span, line) =>
    spared.some(
      (row) =>
        pixels[2 * row] > left - 4 &&
        pixels[2 * row] < left + span + 4 &&
        Math.abs(pixels[2 * row + 1] - line + size / 3) < 0.8 * size,
    );
  const collides = (left, span, line) =>
    placed.some(
      (other) => left < other.right + 8 && left + span > other.left - 8 && Math.abs(line - other.line) < size + 4,
    );
  const room = (width * height) / (14 * size * size);
  for (let row = 0, tried = 0; row < brush.ids.length && placed.length < room && tried < MOST_TRIED_NAMES; row++) {
    const [x, line] = [pixels[2 * row] + 5, pixels[2 * row + 1] - 4];
    if ((brush.selected && !brush.selected[row]) || !(x > 0 && x < width && line > size && line < height)) continue;
    tried++;
    const name = brush.ids[row].slice(0, 24);
    const span = ruler.measureText(name).width;
    const left = x + span > width || covers(x, span, line) ? x - 10 - span : x;
    if (!covers(left, span, line) && !collides(left, span, line)) placed.push({ name, left, right: left + span, line });
  }
  return placed;
}

export function writeNames(canvas, pixels, brush, look) {
  const { background, text, font, size } = look;
  const context = canvas.getContext("2d");
  context.save();
  context.scale(window.devicePixelRatio, window.devicePixelRatio);
  Object.assign(context, {
    font: `${size}px ${font}`,
    fillStyle: text,
    strokeStyle: background,
    lineWidth: 3,
    lineJoin: "round",
  });
  for (const { name, left, line } of placeNames(pixels, brush, look)) {
    context.strokeText(name, left, line);
    context.fillText(name, left, line);
  }
  context.restore();
}
