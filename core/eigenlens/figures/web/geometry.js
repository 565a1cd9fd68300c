// Questions about points, which are (x, y) pairs in one flat array.

/** [left, right, bottom, top] around the points and any traces, with a margin. */
export function bounds(points, traces = []) {
  let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
  const include = (x, y) => {
    if (x < left) left = x;
    if (x > right) right = x;
    if (y < bottom) bottom = y;
    if (y > top) top = y;
  };
  for (let at = 0; at < points.length; at += 2) include(points[at], points[at + 1]);
  for (const trace of traces) {
    for (const [at, x] of trace.x.entries()) if (x !== null) include(x, trace.y[at]);
  }
  const margin = 0.04 * Math.max(right - left, top - bottom) || 1;
  return left <= right ? [left - margin, right + margin, bottom - margin, top + margin] : [-1, 1, -1, 1];
}

/** The same box, grown so that a unit is equally long on both axes of a plot this size. */
export function toScale([left, right, bottom, top], width, height) {
  const unit = Math.max((right - left) / width, (top - bottom) / height);
  const [x, y] = [(left + right) / 2, (bottom + top) / 2];
  return [x - (unit * width) / 2, x + (unit * width) / 2, y - (unit * height) / 2, y + (unit * height) / 2];
}

export function toPixels(points, [left, right, bottom, top], width, height) {
  const pixels = new Float32Array(points.length);
  for (let at = 0; at < points.length; at += 2) {
    pixels[at] = ((points[at] - left) * width) / (right - left);
    pixels[at + 1] = ((top - points[at + 1]) * height) / (top - bottom);
  }
  return pixels;
}

/** The row nearest to (x, y) within `reach`, or -1. */
export function nearest(points, x, y, reach) {
  let [best, least] = [-1, reach * reach];
  for (let at = 0; at < points.length; at += 2) {
    const square = (points[at] - x) ** 2 + (points[at + 1] - y) ** 2;
    if (square < least) [best, least] = [at / 2, square];
  }
  return best;
}

/** A test of whether a row lies inside the polygon, by counting the edges to its right. */
export function inside(points, xs, ys) {
  const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return (row) => {
    const x = points[2 * row];
    const y = points[2 * row + 1];
    if (x < left || x > right || y < bottom || y > top) return false;
    let within = false;
    for (let a = 0, b = xs.length - 1; a < xs.length; b = a++) {
      if (ys[a] > y !== ys[b] > y && x < xs[a] + ((y - ys[a]) * (xs[b] - xs[a])) / (ys[b] - ys[a])) within = !within;
    }
    return within;
  };
}
