// Drawing zones, and choosing their names and classes.

import { ask, Queue, randomName } from "./api.js";
import { boxesIn, byId, input, make, select, showList, showOptions, tickedIn, write } from "./dom.js";
import { focusSelected, redraw } from "./editor.js";
import { boundsOf, endsOf, rectangle } from "./geometry.js";
import { follow, followEdits, followProject, now } from "./store.js";
import { colourOf, freeName } from "./words.js";

const [name, expected, limits] = [input("zone-name"), select("zone-expected"), byId("zone-classes")];
const hold = input("hold");
const saving = new Queue();
/** @type {Zone[]} */
let zones = [];
/** @type {string | null} */
let selected = null;
/** The moves of one selected zone are undone together. */
let step = randomName();

/** @param {string} name */
const pathOf = (name) => `api/zones/${encodeURIComponent(name)}`;
const chosen = () => zones.find((zone) => zone.name === selected);
/** @param {Zone} zone */
const isRectangle = ({ points }) => String([...points].sort()) === String(rectangle(boundsOf(points)).sort());

/** @type {Tool} */
export const zoneTool = {
  draws: "box",
  shapes: () =>
    zones.map((zone) => ({
      key: zone.name,
      kind: isRectangle(zone) ? "box" : "polygon",
      points: isRectangle(zone) ? endsOf(boundsOf(zone.points)) : zone.points,
      caption: zone.name,
      colour: colourOf(zone.expected),
    })),
  selected: () => selected,
  select(key) {
    selected = key;
    step = randomName();
    show();
  },
  drawn(points) {
    const json = {
      name: freeName(
        "Zone",
        zones.map((zone) => zone.name),
      ),
      points: rectangle(boundsOf(points)),
    };
    zones.push({ ...json, classes: [], expected: null });
    zoneTool.select(json.name);
    saving.ask("POST", "api/zones", { json }).then(load);
  },
  moved(_, points) {
    alter({ points: points.length === 2 ? rectangle(boundsOf(points)) : points }, step);
  },
  remove(key) {
    zones = zones.filter((zone) => zone.name !== key);
    zoneTool.select(null);
    byId("add-zone").focus();
    saving.ask("DELETE", pathOf(key)).then(load);
  },
};

/**
 * Of the selected zone.
 * @param {Partial<Zone>} json
 * @param {string} [step]
 */
async function alter(json, step) {
  const zone = chosen();
  if (!zone) return;
  Object.assign(zone, json, { name: zone.name }); // fewcam may tidy a new name, or refuse it.
  show();
  const stored = await saving.ask("PATCH", pathOf(zone.name), { query: { step }, json });
  if (stored && selected === zone.name) selected = stored.name;
  await load();
}

async function load() {
  zones = (await saving.read("api/zones")) ?? zones;
  show();
}

function show() {
  const zone = chosen();
  const classes = now.state?.classes ?? [];
  const newLimit = (/** @type {TaughtClass} */ { number }) =>
    make("label", { className: "tick" }, make("input", { type: "checkbox", value: String(number) }), make("span"));
  byId("zone-form").hidden = !zone;
  if (name.value === name.defaultValue) name.value = zone?.name ?? ""; // Otherwise a new one is being typed.
  name.defaultValue = zone?.name ?? "";
  showOptions(expected, [
    ["", "Anything"],
    ...classes.map((each) => /** @type {[number, string]} */ ([each.number, each.name])),
  ]);
  expected.value = String(zone?.expected ?? "");
  showList(
    limits,
    classes,
    (each) => each.number,
    newLimit,
    (label, each) => write(label.children[1], each.name),
  );
  for (const box of boxesIn(limits)) box.checked = Boolean(zone?.classes.includes(Number(box.value)));
  redraw();
}

name.onchange = () => {
  name.defaultValue = name.value;
  alter({ name: name.value });
};
expected.onchange = () => alter({ expected: Number(expected.value) || null });
limits.onchange = () => alter({ classes: tickedIn(limits).map(Number) });
hold.onchange = () => ask("PUT", "api/hold", { json: { seconds: hold.valueAsNumber || 0 } });
byId("remove-zone").onclick = () => zoneTool.remove(selected ?? "");
byId("add-zone").onclick = () => {
  zoneTool.drawn(endsOf([0.35, 0.35, 0.65, 0.65]));
  focusSelected();
};
// In the middle of the longest side.
byId("add-corner").onclick = () => {
  const points = chosen()?.points ?? [];
  const next = (/** @type {number} */ at) => points[(at + 1) % points.length];
  const lengths = points.map(([x, y], at) => Math.hypot(next(at)[0] - x, next(at)[1] - y));
  const at = lengths.indexOf(Math.max(...lengths));
  alter({
    points: [
      ...points.slice(0, at + 1),
      [(points[at][0] + next(at)[0]) / 2, (points[at][1] + next(at)[1]) / 2],
      ...points.slice(at + 1),
    ],
  });
};
followProject(() => {
  zones = [];
});
followEdits("setup", load);
follow(["state"], () => {
  if (document.activeElement !== hold) hold.valueAsNumber = now.state?.hold ?? 0;
});
