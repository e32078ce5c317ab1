// Cutting and resizing. Each browser resizes in its own way, so Pillow's bicubic filter is written out here.

import { clamp, polygonMask, regionBox, round } from "./geometry.js";

/** In levels of 255. A picture has changed when the mean of one of its cells has moved by so much. */
const CHANGE_LEVELS = 6;

/** @param {number} x */
function bicubic(x) {
  const far = Math.abs(x);
  if (far < 1) return (1.5 * far - 2.5) * far * far + 1;
  return far < 2 ? -0.5 * (((far - 5) * far + 8) * far - 4) : 0;
}

/**
 * For each new pixel along one side: the first old pixel that counts, and the weights from there on.
 * @param {number} from
 * @param {number} to
 */
function taps(from, to) {
  const blur = Math.max(from / to, 1);
  return Array.from({ length: to }, (_, at) => {
    const centre = ((at + 0.5) * from) / to;
    const [first, end] = [-2, 2].map((reach) => clamp(Math.trunc(centre + reach * blur + 0.5), 0, from));
    const weights = Float64Array.from({ length: end - first }, (_, tap) =>
      bicubic((first + tap + 0.5 - centre) / blur),
    );
    const total = weights.reduce((sum, weight) => sum + weight);
    return { first, weights: weights.map((weight) => weight / total) };
  });
}

/**
 * Resizes the rows of a box, and turns them into columns. So doing it twice resizes both ways.
 * @param {Picture} picture
 * @param {Box} box
 * @param {number} length
 * @returns {Picture}
 */
function rowsResized({ width, data }, [left, top, across, down], length) {
  const [made, columns] = [new Uint8ClampedArray(4 * length * down), taps(across, length)];
  for (let row = 0; row < down; row++) {
    for (let column = 0; column < length; column++) {
      const { first, weights } = columns[column];
      let red = 0.5;
      let green = 0.5;
      let blue = 0.5;
      for (let tap = 0, at = 4 * ((top + row) * width + left + first); tap < weights.length; tap++, at += 4) {
        red += weights[tap] * data[at];
        green += weights[tap] * data[at + 1];
        blue += weights[tap] * data[at + 2];
      }
      const to = 4 * (column * down + row);
      made[to] = Math.floor(red);
      made[to + 1] = Math.floor(green);
      made[to + 2] = Math.floor(blue);
    }
  }
  return { width: down, height: length, data: made };
}

/** @type {(picture: Picture) => Box} */
export const whole = ({ width, height }) => [0, 0, width, height];

/** @type {(picture: Picture, box: Box, width: number, height: number) => Picture} */
function resized(picture, box, width, height) {
  const turned = rowsResized(picture, box, width);
  return rowsResized(turned, whole(turned), height);
}

/**
 * A box as a network takes it: all of red, then green, then blue.
 * @type {(picture: Picture, box: Box, width: number, height: number) => Float32Array}
 */
export function planesOf(picture, box, width, height) {
  const [{ data }, area] = [resized(picture, box, width, height), width * height];
  const planes = new Float32Array(3 * area);
  for (let at = 0; at < planes.length; at++) planes[at] = data[4 * (at % area) + Math.floor(at / area)];
  return planes;
}

/** @type {(picture: Picture, longest: number) => Picture} */
export function shrunk(picture, longest) {
  const scale = longest / Math.max(picture.width, picture.height);
  const [width, height] = [picture.width, picture.height].map((side) => Math.max(round(side * scale), 1));
  return scale < 1 ? resized(picture, whole(picture), width, height) : picture;
}

/**
 * Outside a polygon is its own mean colour.
 * @type {(picture: Picture, region: Region) => Picture}
 */
export function cut(picture, region) {
  const [left, top, width, height] = regionBox(region, picture.width, picture.height);
  const data = new Uint8ClampedArray(4 * width * height);
  for (let row = 0; row < height; row++) {
    const start = 4 * ((top + row) * picture.width + left);
    data.set(picture.data.subarray(start, start + 4 * width), 4 * row * width);
  }
  if (region.outline?.length) {
    const mask = polygonMask(region.outline, width, height);
    const count = mask.reduce((sum, inside) => sum + inside, 0);
    for (const channel of [0, 1, 2]) {
      const mean = mask.reduce((sum, inside, at) => sum + inside * data[4 * at + channel], 0) / count;
      for (let at = 0; at < mask.length; at++) if (!mask[at]) data[4 * at + channel] = mean;
    }
  }
  return { width, height, data };
}

/**
 * The mean red, green and blue of each cell of a grid, in which a sensor's noise has averaged out.
 * @type {(picture: Picture, columns: number, rows: number) => Float32Array}
 */
export function cellsOf({ width, height, data }, columns, rows) {
  const cells = new Float32Array(3 * columns * rows);
  /** @type {(at: number, count: number, length: number) => number[]} */
  const span = (at, count, length) => [Math.floor((at * length) / count), Math.ceil(((at + 1) * length) / count)];
  for (let cell = 0; cell < columns * rows; cell++) {
    const [[left, right], [top, bottom]] = [
      span(cell % columns, columns, width),
      span(Math.floor(cell / columns), rows, height),
    ];
    const share = 1 / ((right - left) * (bottom - top));
    for (let y = top; y < bottom; y++) {
      for (let at = 4 * (y * width + left); at < 4 * (y * width + right); at += 4) {
        for (let channel = 0; channel < 3; channel++) cells[3 * cell + channel] += share * data[at + channel];
      }
    }
  }
  return cells;
}

/** @type {(cells: Float32Array, before: Float32Array | undefined) => boolean} */
export const hasChanged = (cells, before) =>
  before?.length !== cells.length || cells.some((level, at) => Math.abs(level - before[at]) >= CHANGE_LEVELS);

/** @type {(picture: Picture) => Float32Array} */
export function fineCells(picture) {
  const [columns, rows] = [picture.width, picture.height].map((side) => clamp(Math.floor(side / 6), 1, 48));
  return cellsOf(picture, columns, rows);
}
