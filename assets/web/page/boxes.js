// Teaching boxes on a frozen picture. Each change is saved at once, and fewcam then proposes the other objects.

import { address, ask, onScreen, pause, Queue, randomName, request } from "./api.js";
import { button, byId, write } from "./dom.js";
import { dropTool, focusSelected, useTool } from "./editor.js";
import { areaOf, boundsOf, endsOf, intersection, iou } from "./geometry.js";
import { tell } from "./notices.js";
import { agrees } from "./question.js";
import { change, follow, followEdits, followProject, now } from "./store.js";
import { colourOf, counted } from "./words.js";

const POLL_MS = 200;

/**
 * @typedef {Box & {key: string, status: "taught" | "unnamed" | "proposed" | "adjusted"}} Place
 * An adjusted proposal stays as the user left it, whatever fewcam finds meanwhile.
 */
/**
 * @typedef {object} Draft
 * @property {string} path
 * @property {Place[]} places
 * @property {Place | null} selected
 * @property {Corners[]} dismissed Where nothing is proposed any more.
 * @property {Box[] | null} known The objects that fewcam found in a new picture before anything in it was taught.
 * @property {string} step Changes with the same step are undone together.
 * @property {number} version Counts the changes, so that a late answer is told from a fresh one.
 */

/** @type {Draft | null} */
let draft = null;
/** @type {File[]} */
let photos = [];
const saving = new Queue();

/** @param {Place["status"][]} statuses */
const placesThatAre = (...statuses) => draft?.places.filter((place) => statuses.includes(place.status)) ?? [];
/** @param {Box[]} boxes */
const plain = (boxes) => boxes.map((box) => ({ class: box.class, corners: box.corners }));
/**
 * @param {Box} box
 * @param {Place["status"]} status
 * @returns {Place}
 */
const placeOf = (box, status) => ({ ...box, key: randomName(), status });

/**
 * Those that the user has neither drawn over nor dismissed.
 * @template {Box} Found
 * @param {Found[]} found
 * @param {Box[]} drawn
 */
function unclaimed(found, drawn) {
  const taken = drawn.map((box) => box.corners);
  return found.filter(
    ({ corners }) =>
      !taken.some((other) => intersection(corners, other) > 0.8 * areaOf(corners)) &&
      ![...taken, ...(draft?.dismissed ?? [])].some((other) => iou(corners, other) > 0.4),
  );
}

/** @param {Place} place */
function captionOf(place) {
  const name = now.state?.classes.find((each) => each.number === place.class)?.name ?? "not this";
  return place.status === "unnamed" ? "No class yet" : place.status === "taught" ? name : `${name}?`;
}

/** @type {Tool} */
const tool = {
  draws: "box",
  shapes: () =>
    (draft?.places ?? []).map((place) => ({
      key: place.key,
      kind: "box",
      points: endsOf(place.corners),
      caption: captionOf(place),
      colour: colourOf(place.class),
      dashed: place.status !== "taught",
    })),
  selected: () => draft?.selected?.key ?? null,
  select(key) {
    if (draft) draft.selected = draft.places.find((place) => place.key === key) ?? null;
    show();
  },
  drawn(points) {
    const place = placeOf({ class: null, corners: boundsOf(points) }, "unnamed");
    draft?.places.push(place);
    tool.select(place.key);
  },
  moved(key, points) {
    const place = draft?.places.find((each) => each.key === key);
    if (!draft || !place) return;
    if (place.status === "proposed") {
      draft.dismissed.push(place.corners);
      place.status = "adjusted";
    }
    place.corners = boundsOf(points);
    if (place.status === "taught") save(place.key);
  },
  remove(key) {
    const place = draft?.places.find((each) => each.key === key);
    if (!draft || !place) return;
    if (place.status !== "unnamed") draft.dismissed.push(place.corners);
    draft.places = draft.places.filter((each) => each !== place);
    if (place.status === "taught") save();
    tool.select(null);
    byId("new-box").focus();
  },
};

function hint() {
  const [unnamed, proposals] = [placesThatAre("unnamed").length, placesThatAre("proposed", "adjusted").length];
  if (unnamed) return `Press a class's button to name ${unnamed > 1 ? `the ${unnamed} new boxes` : "the new box"}.`;
  if (draft?.selected) return "Drag it or its corners. A class's button names it.";
  return proposals ? "Dashed boxes are not taught until you accept them." : "Drag a box around each object.";
}

function show() {
  const isShown = draft !== null && now.tab === "teach";
  const proposals = placesThatAre("proposed", "adjusted").length;
  byId("box-tools").hidden = !now.state?.taught_with_boxes || now.tab !== "teach";
  for (const each of byId("box-tools").querySelectorAll("button")) each.hidden = (each.id === "freeze") === isShown;
  write(byId("accept"), proposals ? `Accept ${proposals}` : "Accept");
  write(byId("remove-box"), ["proposed", "adjusted"].includes(draft?.selected?.status ?? "") ? "Dismiss" : "Remove");
  write(byId("go-on"), photos.length ? "Next" : "Done");
  button("accept").disabled = !proposals;
  button("not-this").disabled = button("remove-box").disabled = !draft?.selected;
  change({ frozen: isShown ? address(`${draft?.path}/picture.jpg`) : null, frozenHint: isShown ? hint() : null });
  isShown ? useTool(tool) : dropTool(tool);
}

/** @param {string} step */
async function save(step = randomName()) {
  const own = draft;
  if (!own) return;
  own.step = step;
  own.version++;
  await saving.ask("PUT", `${own.path}/boxes`, { query: { step }, json: { boxes: plain(placesThatAre("taught")) } });
  refresh();
}

/** Takes up the project's boxes, as after an undo, and then the proposals, once fewcam has learnt the last change. */
async function refresh() {
  const own = draft;
  if (!own || saving.waiting) return;
  const version = ++own.version;
  for (;;) {
    /** @type {{boxes: Box[], proposals: Box[] | null} | null} */
    const stored = await ask("GET", own.path);
    if (!stored || own !== draft || version !== own.version) return;
    const before = placesThatAre("taught");
    const sameAs = (/** @type {Box} */ box) =>
      before.find((old) => old.class === box.class && iou(old.corners, box.corners) > 0.999);
    const chosen = own.places.filter(
      (place) => place.status !== "taught" && (place.status !== "proposed" || place === own.selected),
    );
    const kept = [...new Set(stored.boxes.map((box) => sameAs(box) ?? placeOf(box, "taught"))), ...chosen];
    const found = stored.proposals?.map((box) => placeOf(box, "proposed")) ?? placesThatAre("proposed");
    own.known ??= stored.boxes.length ? [] : stored.proposals;
    own.places = [...kept, ...unclaimed(found, kept)];
    tool.select(tool.selected());
    if (stored.proposals) return;
    await pause(POLL_MS);
  }
}

/** @param {{id: string} | null} opened */
function open(opened) {
  if (!opened) return;
  draft = {
    path: `api/drafts/${opened.id}`,
    places: [],
    selected: null,
    dismissed: [],
    known: null,
    step: "",
    version: 0,
  };
  change({ tab: "teach" });
  show();
  byId("new-box").focus({ preventScroll: true });
  refresh();
}

/** Objects that fewcam knew, and that have got no box, are painted out, or they would be taught as background. */
async function close() {
  const unnamed = placesThatAre("unnamed").length;
  const question = `${counted(unnamed, "box")} on this picture got no class, and will not be taught.`;
  if (unnamed && !(await agrees(question, "Go on"))) return false;
  const own = draft;
  if (own) {
    const others = [...unclaimed(own.known ?? [], placesThatAre("taught")), ...placesThatAre("adjusted")];
    const json = { others: own.known?.length ? plain(others) : [] };
    draft = null;
    show();
    await saving.ask("POST", `${own.path}/close`, { query: { step: own.step }, json });
  }
  return true;
}

async function nextPhoto() {
  for (let body = photos.shift(); body; body = photos.shift()) {
    try {
      return open(await request("POST", "api/drafts/upload", { body }));
    } catch (refusal) {
      tell({ text: `${body.name}: ${/** @type {Error} */ (refusal).message}`, error: true });
    }
  }
}

/** @param {File[]} files They are shown one after the other. */
export async function drawOnPhotos(files) {
  if (!(await close())) return;
  photos = files;
  await nextPhoto();
}

/** @param {number} shot */
export async function editBoxesOf(shot) {
  if (await close()) open(await ask("POST", "api/drafts", { query: { shot } }));
}

/** @param {number | null} number The class of the selected box, or of all new ones. Null means "not this". */
export function nameBoxes(number) {
  const selected = draft?.selected;
  const areNew = !selected || selected.status === "unnamed";
  const chosen = areNew ? placesThatAre("unnamed") : [selected];
  if (!draft || !chosen.length) {
    return tell({ text: "Freeze the picture, and drag a box around an object first.", about: "request" });
  }
  for (const place of chosen) Object.assign(place, { class: number, status: "taught" });
  const isDrawnOver = (/** @type {Place} */ old) =>
    chosen.some(({ corners }) => intersection(corners, old.corners) > 0.6 * areaOf(corners));
  const replaced = areNew ? placesThatAre("proposed").filter(isDrawnOver) : [];
  draft.dismissed.push(...replaced.map((place) => place.corners));
  draft.places = draft.places.filter((place) => !replaced.includes(place));
  tool.select(null);
  save();
}

byId("freeze").onclick = async () => open(await ask("POST", "api/drafts", { query: onScreen() }));
byId("not-this").onclick = () => nameBoxes(null);
byId("remove-box").onclick = () => tool.remove(tool.selected() ?? "");
byId("new-box").onclick = () => {
  tool.drawn(endsOf([0.4, 0.4, 0.6, 0.6]));
  focusSelected();
};
byId("accept").onclick = () => {
  for (const place of placesThatAre("proposed", "adjusted")) place.status = "taught";
  tool.select(null);
  byId("go-on").focus();
  save();
};
byId("go-on").onclick = async () => {
  if (!(await close())) return;
  byId("freeze").focus();
  await nextPhoto();
};
followProject(() => {
  draft = null;
  photos = [];
});
follow(["state", "tab"], show);
followEdits("teach", refresh);
