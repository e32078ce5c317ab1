// Looking through the shots, and moving or removing them.

import { address, ask } from "./api.js";
import { editBoxesOf } from "./boxes.js";
import { boxesIn, button, byId, select, showList, showOptions, tickedIn, tile, write } from "./dom.js";
import { tell } from "./notices.js";
import { choose } from "./question.js";
import { followEdits, followProject, now } from "./store.js";
import { amountOf, counted } from "./words.js";

const PAGE = 120;

const [list, shownClass] = [byId("shot-list"), select("shot-class")];
/** @type {Shot[]} */
let shots = [];
let [limit, version] = [PAGE, 0];

const noun = () => (now.state?.taught_with_boxes ? "picture" : now.state?.taught_with_takes ? "take" : "shot");
const ticked = () => tickedIn(list).map(Number);
const ofClass = () =>
  shots.filter(
    (shot) => !shownClass.value || [shot, ...shot.boxes].some((each) => each.class === Number(shownClass.value)),
  );

function showTools() {
  const [count, all] = [ticked().length, ofClass().length];
  const hasBoxes = Boolean(now.state?.taught_with_boxes);
  Object.assign(button("move-shots"), { hidden: hasBoxes, disabled: !count || (now.state?.classes.length ?? 0) < 2 });
  Object.assign(button("edit-shot"), { hidden: !hasBoxes, disabled: count !== 1 });
  button("remove-shots").disabled = !count;
  button("select-all").disabled = !all;
  write(byId("select-all"), count ? "Select none" : "Select all");
  write(byId("shot-count"), all ? `${count} of ${counted(all, noun())} selected` : `There are no ${noun()}s here yet.`);
  byId("more-shots").hidden = all <= limit;
}

/** @param {Shot} shot */
function newTile({ id }) {
  const picture = address(`api/shots/${id}/thumbnail.jpg`);
  return tile(picture, `Select ${noun()} ${id}`, { value: String(id), onchange: showTools });
}

function show() {
  showList(
    list,
    ofClass().slice(0, limit),
    (shot) => shot.id,
    newTile,
    (item, { boxes, adopted }) => {
      const caption = now.state?.taught_with_boxes ? counted(boxes.length, "box") : adopted ? "adopted" : "";
      write(/** @type {Element} */ (item.querySelector("span")), caption);
    },
  );
  showTools();
}

async function load() {
  const own = ++version;
  const loaded = await ask("GET", "api/shots");
  const { state } = now;
  if (!loaded || !state || own !== version) return;
  /** @type {[string | number, string][]} */
  const classes = state.classes.map((each) => [each.number, `${each.name} (${amountOf(state, each)})`]);
  showOptions(shownClass, state.taught_with_boxes ? [["", "Every class"], ...classes] : classes);
  shots = loaded.reverse();
  show();
}

shownClass.onchange = () => {
  limit = PAGE;
  show();
};
byId("more-shots").onclick = () => {
  limit += PAGE;
  show();
};
byId("select-all").onclick = () => {
  const checked = !ticked().length;
  if (checked) limit = Math.max(limit, ofClass().length);
  show();
  for (const box of boxesIn(list)) box.checked = checked;
  showTools();
};
byId("edit-shot").onclick = () => editBoxesOf(ticked()[0]);
byId("move-shots").onclick = async () => {
  const chosen = ticked();
  const others = now.state?.classes.filter((each) => each.number !== Number(shownClass.value)) ?? [];
  const number = await choose(
    `Move ${counted(chosen.length, noun())} to which class?`,
    others.map((each) => [each.number, each.name]),
  );
  if (number && (await ask("POST", "api/shots/move", { json: { shots: chosen, class: Number(number) } })))
    shownClass.focus();
};
byId("remove-shots").onclick = async () => {
  const chosen = ticked();
  if (await ask("POST", "api/shots/remove", { json: { shots: chosen } })) {
    tell({ text: `Removed ${counted(chosen.length, noun())}. Undo takes that back.`, transient: true });
    shownClass.focus();
  }
};
followProject(() => list.replaceChildren());
followEdits("shots", load);
