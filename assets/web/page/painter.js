// Painting a result's shapes over the picture.

import { byId } from "./dom.js";
import { endsOf, rectangle } from "./geometry.js";
import { isMirrored } from "./stage.js";
import { follow, now } from "./store.js";
import { colourOf } from "./words.js";

const canvas = /** @type {HTMLCanvasElement} */ (byId("overlay"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * @param {Point[]} points As shares of the frame.
 * @returns {Point[]}
 */
const placed = (points) => points.map(([x, y]) => [(isMirrored() ? 1 - x : x) * canvas.width, y * canvas.height]);

/** @param {Point[]} points */
const pathOf = (points) => new Path2D(`M${placed(points).flat().join(" ")}Z`);

/**
 * @param {Point[]} points
 * @param {string} colour
 */
function stroke(points, colour) {
  pen.strokeStyle = colour;
  pen.stroke(pathOf(points));
}

/** @param {Result} result */
function paintRegion({ region: [left, top, width, height], shrunk: [across, down], class: number }) {
  if (width >= across && height >= down) return;
  const inside = rectangle([left / across, top / down, (left + width) / across, (top + height) / down]);
  const outside = pathOf(rectangle([0, 0, 1, 1]));
  outside.addPath(pathOf(inside));
  pen.fillStyle = "#0006";
  pen.fill(outside, "evenodd");
  stroke(inside, colourOf(number));
}

/**
 * @param {HeatMap} heat
 * @param {number} scale From the frame's pixels to the canvas's.
 */
function paintHeat({ grid, matrix: [across, down] }, scale) {
  const [rows, columns] = [grid.length, grid[0].length];
  if (isMirrored()) pen.setTransform(-1, 0, 0, 1, canvas.width, 0);
  pen.scale(scale, scale);
  pen.transform(across[0], down[0], across[1], down[1], across[2], down[2]);
  grid.forEach((cells, row) => {
    cells.forEach((heat, column) => {
      const level = Math.min(Math.max((heat - 0.7) / 0.6, 0), 1);
      pen.fillStyle = `rgba(255, ${220 * (1 - level)}, 0, ${0.65 * level})`;
      pen.fillRect(column / columns, row / rows, 1 / columns, 1 / rows);
    });
  });
  pen.resetTransform();
}

/**
 * @param {Outline} outline
 * @param {number} unit
 */
function paintOutline({ corners, caption, colour, points }, unit) {
  const [[x1, top], , [x2]] = placed(rectangle(corners));
  const size = points ? Math.max(Math.min(unit, Math.abs(x2 - x1) / 6), unit / 2) : unit;
  stroke(points ?? rectangle(corners), colour);
  if (!caption) return;
  pen.font = `${size}px system-ui, sans-serif`;
  const width = pen.measureText(caption).width + size / 2;
  const left = Math.max(Math.min(x1, x2, canvas.width - width), 0);
  pen.fillStyle = colour;
  pen.fillRect(left, top, width, 1.3 * size);
  pen.fillStyle = "black";
  pen.fillText(caption, left + size / 4, top + size);
}

function paint() {
  const { result } = now;
  const unit = 13 * devicePixelRatio;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.clearRect(0, 0, width, height);
  if (!result || now.editing) return;
  const [across, down] = result.shrunk;
  pen.lineWidth = unit / 6;
  paintRegion(result);
  if (result.heat) paintHeat(result.heat, width / across);
  if (result.line) stroke(endsOf(result.line), "white");
  for (const { points, bones, colour } of result.skeletons ?? []) {
    for (const bone of bones)
      stroke(
        bone.map((joint) => [points[joint][0] / across, points[joint][1] / down]),
        colour,
      );
  }
  for (const outline of result.outlines ?? []) paintOutline(outline, unit);
}

new ResizeObserver(paint).observe(canvas);
follow(["result", "editing", "camera"], paint);
