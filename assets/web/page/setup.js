// The strictness, the region and the counting line.

import { onScreen, Queue } from "./api.js";
import { boxesIn, button, byId, input, tickedIn, write } from "./dom.js";
import { dropTool, focusSelected, useTool } from "./editor.js";
import { boundsOf, endsOf } from "./geometry.js";
import { follow, now } from "./store.js";
import { zoneTool } from "./zones.js";

const slider = input("strictness");
const saving = new Queue();
/** @type {{region: Corners | null, line: Corners | null}} */
let outlines = { region: null, line: null };
let seen = "";

/**
 * The one region, or the one line.
 * @param {"region" | "line"} name
 * @param {Pick<Shape, "caption"> & {kind: Tool["draws"]}} looks
 * @returns {Tool}
 */
function toolFor(name, looks) {
  const place = (/** @type {Point[]} */ points) =>
    store(name, looks.kind === "box" ? boundsOf(points) : /** @type {Corners} */ (points.flat()));
  return {
    draws: looks.kind,
    shapes: () => (outlines[name] ? [{ key: name, points: endsOf(outlines[name]), colour: "#fff", ...looks }] : []),
    selected: () => name,
    select() {},
    drawn: place,
    moved: (_, points) => place(points),
    remove: () => store(name, null),
  };
}

/** @type {Record<string, Tool>} */
const tools = {
  region: toolFor("region", { kind: "box", caption: "Region" }),
  line: toolFor("line", { kind: "line", caption: "Counting line" }),
  zones: zoneTool,
};

/**
 * @param {"region" | "line"} name
 * @param {Corners | null} corners
 */
async function store(name, corners) {
  outlines[name] = corners;
  showTools();
  await saving.ask("PUT", `api/${name}`, { query: onScreen(), json: { corners } });
  await load();
}

async function load() {
  const stored = await saving.read("api/outlines", onScreen());
  if (!stored) return;
  outlines = stored;
  showTools();
}

function showTools() {
  const [chosen] = tickedIn(byId("outlines"));
  for (const [name, tool] of Object.entries(tools)) {
    byId(`${name}-tools`).hidden = name !== chosen;
    now.tab === "setup" && name === chosen ? useTool(tool) : dropTool(tool);
  }
  button("remove-line").disabled = !outlines.line;
}

function showFigure() {
  write(byId("strictness-figure"), slider.valueAsNumber.toFixed(2));
}

function show() {
  const { state, result } = now;
  if (!state) return;
  byId("line-choice").hidden = !state.takes_line;
  byId("zones-choice").hidden = !state.takes_zones;
  const choices = boxesIn(byId("outlines"));
  if (choices.some((choice) => choice.checked && choice.parentElement?.hidden)) choices[0].checked = true;
  // Results tell of a region or a line that someone else has moved, and of a picture of another shape.
  const before = seen;
  seen = now.tab === "setup" ? JSON.stringify([state.project_id, result?.region, result?.shrunk, result?.line]) : "";
  if (seen === before) return;
  showTools();
  if (seen && now.connection === "open") load();
}

slider.oninput = showFigure;
slider.onchange = () => saving.ask("PUT", "api/strictness", { json: { strictness: slider.valueAsNumber } });
byId("outlines").onchange = showTools;
byId("whole-frame").onclick = () => store("region", [0, 0, 1, 1]);
byId("reset-region").onclick = () => store("region", null);
byId("remove-line").onclick = () => store("line", null);
byId("add-line").onclick = () => {
  store("line", [0.5, 0, 0.5, 1]);
  focusSelected();
};
follow(["state", "tab", "result"], show);
follow(["state"], () => {
  if (!saving.waiting && !slider.matches(":active")) slider.value = String(now.state?.strictness ?? 0);
  showFigure();
});
