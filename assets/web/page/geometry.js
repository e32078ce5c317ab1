// Points and boxes, as shares of the picture.

/** @param {number} share */
export const clamp = (share, least = 0, most = 1) => Math.min(Math.max(share, least), most);

/**
 * @param {Point[]} points
 * @returns {Corners}
 */
export function boundsOf(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/**
 * @param {Corners} corners
 * @returns {Point[]}
 */
export const endsOf = ([left, top, right, bottom]) => [
  [left, top],
  [right, bottom],
];

/**
 * @param {Corners} corners
 * @returns {Point[]}
 */
export const rectangle = ([left, top, right, bottom]) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

/** @param {Corners} corners */
export const areaOf = ([left, top, right, bottom]) => Math.max(right - left, 0) * Math.max(bottom - top, 0);

/**
 * @param {Corners} a
 * @param {Corners} b
 */
export const intersection = (a, b) =>
  areaOf([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);

/**
 * @param {Corners} a
 * @param {Corners} b
 */
export const iou = (a, b) => intersection(a, b) / (areaOf(a) + areaOf(b) - intersection(a, b));

/**
 * Moves one of the points, or with no index all of them, as far as the picture allows.
 * @param {Point[]} points
 * @param {number | null} index
 * @param {Point} by
 * @returns {Point[]}
 */
export function shifted(points, index, [across, down]) {
  const [left, top, right, bottom] = boundsOf(index === null ? points : [points[index]]);
  const [dx, dy] = [clamp(across, -left, 1 - right), clamp(down, -top, 1 - bottom)];
  return points.map(([x, y], at) => (index === null || index === at ? [clamp(x + dx), clamp(y + dy)] : [x, y]));
}
