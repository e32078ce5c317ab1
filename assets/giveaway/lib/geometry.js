// Regions and crops, to the same pixel as in fewcam.

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * Halves go to the even neighbour, as in Python.
 * @param {number} value
 */
export const round = (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

/**
 * @param {Region} region
 * @param {number} width
 * @param {number} height
 * @returns {Box}
 */
export function regionBox({ x, y, size, sides }, width, height) {
  const side = clamp(size, 0.1, 1) * Math.min(width, height);
  const [[left, across], [top, down]] = [width, height].map((length, axis) => {
    const exact = sides ? clamp(sides[axis], 0.01, 1) * length : side;
    const [half, whole] = [exact / length / 2, Math.max(round(exact), 1)];
    const centre = clamp(axis ? y : x, half, 1 - half) * length;
    return [clamp(round(centre - whole / 2), 0, length - whole), whole];
  });
  return [left, top, across, down];
}

/**
 * @param {Project["crops"][number]} crop
 * @param {Picture} picture
 * @returns {Box}
 */
export function cropBox([area, x, y, square], { width, height }) {
  const [[left, across], [top, down]] = [width, height].map((length, axis) => {
    const whole = square ? Math.min(width, height) : length;
    const side = Math.ceil(Math.sqrt(area * whole * whole));
    return [Math.floor((length - whole) / 2) + round((axis ? y : x) * (whole - side)), side];
  });
  return [left, top, across, down];
}

/**
 * 1 for each pixel of a polygon, its edges included.
 * @param {Point[]} outline As shares of the width and the height.
 * @param {number} width
 * @param {number} height
 */
export function polygonMask(outline, width, height) {
  const corners = outline.map(([x, y]) => [round(x * width - 0.5), round(y * height - 0.5)]);
  const mask = new Uint8Array(width * height);
  const crossings = Array.from({ length: height }, () => /** @type {number[]} */ ([]));
  corners.forEach(([x, y], at) => {
    const [toX, toY] = corners[(at + 1) % corners.length];
    for (let row = Math.min(y, toY); row < Math.max(y, toY); row++) {
      crossings[row]?.push(x + ((row - y) * (toX - x)) / (toY - y));
    }
    const steps = Math.max(Math.abs(toX - x), Math.abs(toY - y), 1);
    for (let step = 0; step <= steps; step++) {
      const [column, row] = [x + ((toX - x) * step) / steps, y + ((toY - y) * step) / steps].map(Math.round);
      if (column < width && row < height) mask[row * width + column] = 1;
    }
  });
  crossings.forEach((columns, row) => {
    columns.sort((one, other) => one - other);
    for (let at = 0; at < columns.length; at += 2) {
      mask.fill(
        1,
        row * width + Math.ceil(columns[at]),
        row * width + Math.min(Math.floor(columns[at + 1]) + 1, width),
      );
    }
  });
  return mask;
}
