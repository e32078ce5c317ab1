// Drawing, moving and resizing outlines on the picture, by finger, mouse or keyboard. A tool says what they mean.

import { byId, make, showList, write } from "./dom.js";
import { areaOf, boundsOf, clamp, rectangle, shifted } from "./geometry.js";
import { change } from "./store.js";

const DRAG_PIXELS = 6;
const KEY_STEP = 0.01;
const MIN_SIDE = 0.0101;
/** @type {Record<string, Point>} */
const ARROWS = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, -KEY_STEP],
  ArrowDown: [0, KEY_STEP],
};

const editor = byId("editor");
/** @type {Tool | null} */
let tool = null;
/** @type {Shape | null} What a drag has made so far. The tool hears of it when the drag ends. */
let dragged = null;

/** @typedef {{shape: Shape, index: number | null}} Grip A whole shape, or one of its points. */

/** @param {Tool} chosen */
export function useTool(chosen) {
  if (tool !== chosen) dragged = null;
  tool = chosen;
  redraw();
}

/** @param {Tool} old */
export function dropTool(old) {
  if (tool !== old) return;
  tool = dragged = null;
  redraw();
}

/** So that the arrow keys move it. */
export function focusSelected() {
  /** @type {HTMLElement | null} */ (editor.querySelector('[aria-pressed="true"]'))?.focus({ preventScroll: true });
}

export function redraw() {
  const shapes = (tool?.shapes() ?? []).map((shape) => (shape.key === dragged?.key ? dragged : shape));
  if (dragged?.key === "") shapes.push(dragged);
  /** @type {Grip[]} */
  const grips = shapes.flatMap((shape) => [
    { shape, index: null },
    ...(shape.key === tool?.selected() ? shape.points.map((_, index) => ({ shape, index })) : []),
  ]);
  showList(editor, grips, ({ shape, index }) => `${index} ${shape.key}`, newGrip, showGrip);
  editor.hidden = !tool;
  change({ editing: Boolean(tool) });
}

/** @param {Grip} grip */
function newGrip({ shape, index }) {
  const button = make("button", { className: index === null ? "shape" : "handle", value: shape.key });
  if (index !== null) return Object.assign(button, { name: String(index) });
  const [drawing, outline] = ["svg", "polygon"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  drawing.setAttribute("viewBox", "0 0 1 1");
  drawing.setAttribute("preserveAspectRatio", "none");
  drawing.append(outline);
  button.append(drawing, make("span"));
  return button;
}

/**
 * @param {HTMLElement} button
 * @param {Grip} grip
 */
function showGrip(button, { shape, index }) {
  if (index !== null) {
    const [left, top] = shape.points[index].map((share) => `clamp(8px, ${100 * share}%, 100% - 8px)`);
    Object.assign(button.style, { left, top });
    button.ariaLabel = `${shape.caption}, ${shape.kind === "line" ? "end" : "corner"} ${index + 1}. Arrow keys move it.`;
    return;
  }
  const bounds = boundsOf(shape.points);
  const [x, y] = bounds;
  const [across, down] = [bounds[2] - x, bounds[3] - y].map((side) => Math.max(side, 0.004));
  const [left, top, width, height] = [x, y, across, down].map((share) => `${100 * share}%`);
  const points = shape.kind === "box" ? rectangle(bounds) : shape.points;
  const isSelected = shape.key === tool?.selected();
  // A small one lies on a large one, or it could not be reached.
  Object.assign(button.style, { left, top, width, height, zIndex: Math.round(1000 * (1 - Math.sqrt(areaOf(bounds)))) });
  button.style.setProperty("--colour", shape.colour);
  button.classList.toggle("dashed", Boolean(shape.dashed));
  button.ariaPressed = String(isSelected);
  button.ariaLabel = `${shape.caption}. Arrow keys move it.`;
  button
    .querySelector("polygon")
    ?.setAttribute("points", points.map(([px, py]) => [(px - x) / across, (py - y) / down]).join(" "));
  write(button.children[1], shape.kind === "line" || !shape.key ? "" : shape.caption);
}

/**
 * @param {Event} event
 * @returns {Grip | null}
 */
function gripAt({ target }) {
  const button = target instanceof Element ? target.closest("button") : null;
  const shape = button && tool?.shapes().find((each) => each.key === button.value);
  return shape ? { shape, index: button.name ? Number(button.name) : null } : null;
}

/** @param {Shape} shape */
function isLargeEnough({ kind, points }) {
  const [left, top, right, bottom] = boundsOf(points);
  return (kind === "line" ? Math.max : Math.min)(right - left, bottom - top) >= MIN_SIDE;
}

/** @param {PointerEvent} down A drag moves the selected shape. Anywhere else it draws, even over another. */
function startDrag(down) {
  const own = tool;
  if (!own || !down.isPrimary || down.button !== 0) return;
  const area = editor.getBoundingClientRect();
  const touched = gripAt(down);
  const grip = touched?.shape.key === own.selected() ? touched : null;
  /** @type {Point} */
  const start = [clamp((down.clientX - area.left) / area.width), clamp((down.clientY - area.top) / area.height)];
  const shape = grip?.shape ?? { key: "", kind: own.draws, points: [start, start], caption: "New", colour: "#fff" };
  let hasMoved = false;
  editor.setPointerCapture(down.pointerId);
  editor.onpointermove = ({ clientX, clientY, pointerId }) => {
    const [across, below] = [clientX - down.clientX, clientY - down.clientY];
    if (pointerId !== down.pointerId || tool !== own || (!hasMoved && Math.hypot(across, below) < DRAG_PIXELS)) return;
    hasMoved = true;
    dragged = {
      ...shape,
      points: shifted(shape.points, grip ? grip.index : 1, [across / area.width, below / area.height]),
    };
    redraw();
  };
  editor.onpointerup = editor.onpointercancel = ({ type, pointerId }) => {
    if (pointerId !== down.pointerId) return;
    const made = dragged;
    editor.onpointermove = editor.onpointerup = editor.onpointercancel = dragged = null;
    if (type === "pointerup" && tool === own) {
      if (!made) own.select(touched?.shape.key ?? null);
      else if (isLargeEnough(made)) grip ? own.moved(made.key, made.points) : own.drawn(made.points);
    }
    redraw();
    if (!grip) focusSelected();
  };
}

editor.onpointerdown = startDrag;
editor.oncontextmenu = (event) => event.preventDefault(); // A finger may rest before it drags.
editor.onclick = (event) => {
  const grip = gripAt(event);
  if (grip && !event.detail) tool?.select(grip.shape.key);
  redraw();
};
editor.onkeydown = (event) => {
  const grip = gripAt(event);
  if (!tool || !grip) return;
  const { shape, index } = grip;
  if (event.key in ARROWS) {
    const points = shifted(shape.points, index, ARROWS[event.key]);
    if (shape.key !== tool.selected()) tool.select(shape.key);
    if (isLargeEnough({ ...shape, points })) tool.moved(shape.key, points);
  } else if (["Delete", "Backspace"].includes(event.key)) {
    tool.remove(shape.key);
  } else {
    return;
  }
  event.preventDefault();
  redraw();
};
