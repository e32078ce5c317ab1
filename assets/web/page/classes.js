// The list of classes, and the tally under it.

import { editActions } from "./actions.js";
import { ask } from "./api.js";
import { drawOnPhotos, nameBoxes } from "./boxes.js";
import { byId, select, showList, showOptions, write } from "./dom.js";
import { onTapOrHold } from "./hold.js";
import { tell } from "./notices.js";
import { agrees } from "./question.js";
import { change, follow, now } from "./store.js";
import { capture, recordTake, teachPhotos } from "./teaching.js";
import { amountOf, colourOf, freeName } from "./words.js";

const list = byId("classes");
const zone = select("zone");

/** @param {number} number */
const classOf = (number) => now.state?.classes.find((each) => each.number === number);
/**
 * @param {HTMLElement} card
 * @param {string} name
 */
const partOf = (card, name) => /** @type {HTMLInputElement} */ (card.querySelector(`.${name}`));

/**
 * @param {number} number
 * @param {{gesture?: string, keyboard?: boolean}} press
 */
async function teach(number, press) {
  if (now.state?.taught_with_boxes) return nameBoxes(number);
  return now.state?.taught_with_takes ? recordTake(number) : capture(number, press);
}

/** @param {number} number */
async function remove(number) {
  const taught = classOf(number);
  if (!now.state || !taught) return;
  const what = `“${taught.name}” and its ${amountOf(now.state, taught)}`;
  if ((await agrees(`Remove ${what}?`, "Remove")) && (await ask("DELETE", `api/classes/${number}`))) {
    tell({ text: `Removed ${what}. Undo brings them back.`, transient: true });
    byId("add").focus();
  }
}

/** @param {TaughtClass} taught */
function newCard({ number }) {
  const template = /** @type {HTMLTemplateElement} */ (byId("class"));
  const card = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
  const [name, files] = [partOf(card, "name"), partOf(card, "files")];
  card.style.borderColor = colourOf(number);
  name.ariaLabel = `The name of class ${number}`;
  name.onchange = async () => {
    const renamed = await ask("PATCH", `api/classes/${number}`, { json: { name: name.value } });
    name.value = name.defaultValue = (renamed ?? classOf(number))?.name ?? "";
  };
  const repeats = () => !now.state?.taught_with_boxes && !now.state?.taught_with_takes;
  onTapOrHold(partOf(card, "teach"), (press) => teach(number, press), repeats);
  partOf(card, "actions").onclick = () => editActions(number, classOf(number)?.name ?? "");
  partOf(card, "remove").onclick = () => remove(number);
  partOf(card, "photos").onclick = () => files.click();
  files.onchange = () => {
    const chosen = [...(files.files ?? [])];
    files.value = "";
    if (chosen.length) now.state?.taught_with_boxes ? drawOnPhotos(chosen) : teachPhotos(number, chosen);
  };
  return card;
}

/**
 * @param {State} state
 * @param {HTMLElement} card
 * @param {TaughtClass} taught
 */
function showCard(state, card, taught) {
  const name = partOf(card, "name");
  const verb = state.taught_with_boxes ? "Name the box" : state.taught_with_takes ? "Record a take" : "Hold to teach";
  if (name.value === name.defaultValue) name.value = taught.name; // Otherwise a new one is being typed.
  name.defaultValue = taught.name;
  name.disabled = partOf(card, "remove").hidden = state.fixed_classes;
  partOf(card, "photos").hidden = state.taught_with_takes;
  write(partOf(card, "teach"), verb);
  write(partOf(card, "amount"), amountOf(state, taught));
  for (const [part, title] of Object.entries({ teach: verb, photos: "Photos", actions: "Actions", remove: "Remove" })) {
    partOf(card, part).ariaLabel = `${title}: ${taught.name}`;
  }
}

function show() {
  const { state } = now;
  if (!state) return;
  const zones = state.taught_with_boxes || !state.takes_zones ? [] : state.zones.map((each) => each.name);
  showList(
    list,
    state.classes,
    (each) => each.number,
    newCard,
    (card, each) => showCard(state, card, each),
  );
  showOptions(
    zone,
    zones.map((name) => [name, name]),
  );
  write(byId("hint"), state.hint);
  write(byId("advice"), state.advice ?? "");
  write(byId("tally"), `Passed: ${state.tally.map((each) => `${each.count} × ${each.label ?? "other"}`).join(", ")}`);
  byId("add").hidden = state.fixed_classes;
  byId("zone-row").hidden = !zones.length;
  byId("tally-row").hidden = !state.tally.length;
  change({ zone: zone.value });
}

function showWinner() {
  const label = now.frozen ? null : (now.result?.zones?.[now.zone] ?? now.result)?.label;
  const winner = now.state?.classes.find((each) => each.name === label)?.number;
  for (const card of list.querySelectorAll("li")) card.classList.toggle("winning", Number(card.dataset.key) === winner);
}

zone.onchange = () => change({ zone: zone.value });
byId("reset").onclick = () => ask("DELETE", "api/tally");
byId("add").onclick = () => {
  const taken = now.state?.classes.map((each) => each.name) ?? [];
  ask("POST", "api/classes", { json: { name: freeName("Class", taken) } });
};
// As in the window, a digit is its class's key. The code ignores the layout, on which a digit may need Shift.
document.addEventListener("keydown", ({ code, target, repeat, ctrlKey, metaKey, altKey }) => {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
  const isTaken =
    repeat || ctrlKey || metaKey || altKey || (target instanceof Element && target.closest("input, select, dialog"));
  const taught = digit && !isTaken && now.tab === "teach" && classOf(Number(digit) || 10);
  if (taught) teach(taught.number, { keyboard: true });
});
follow(["state"], show);
follow(["result", "zone", "frozen"], showWinner);
