// Labelling the doubtful pictures, a group at a time.

import { address, ask, author } from "./api.js";
import { byId, make, showList, tickedIn, tile, write } from "./dom.js";
import { followEdits, now } from "./store.js";
import { counted } from "./words.js";

const HELP = "A class's button labels the ticked pictures. Untick any that differ.";
const EMPTY = "Nothing waits for a label. Doubtful pictures come here while a history is kept.";

const [heading, list, tools] = [byId("review-heading"), byId("doubts"), byId("review-tools")];
let version = 0;

/** @param {string} text */
function wait(text) {
  if (tools.contains(document.activeElement)) heading.focus();
  write(heading, text);
  write(byId("review-help"), "");
  list.replaceChildren();
  tools.hidden = true;
}

/** @param {number | null} number */
async function label(number) {
  const pictures = tickedIn(list);
  if (!pictures.length) return;
  wait("Learning…");
  // An answer is an edit, and every edit loads the next group.
  if (!(await ask("POST", "api/review/answer", { json: { pictures, class: number } }))) await load();
}

async function load() {
  const own = ++version;
  wait("Looking at the pictures…");
  /** @type {{pictures: {id: string, caption: string}[], guess: string | null, waiting: number} | null} */
  const group = await ask("POST", "api/review");
  if (own !== version) return;
  if (!group) return wait("Review");
  const guess = group.guess ? `The guess is “${group.guess}”` : "There is no guess";
  write(
    heading,
    group.pictures.length ? `${guess}. ${counted(group.waiting, "picture")} in all to review.` : "All done",
  );
  write(byId("review-help"), group.pictures.length ? HELP : EMPTY);
  for (const { id, caption } of group.pictures) {
    const item = tile(address(`api/review/${id}/picture.jpg`), caption, { value: id, checked: true });
    item.querySelector("span")?.append(caption);
    list.append(item);
  }
  const newButton = (/** @type {TaughtClass} */ { number }) => make("button", { onclick: () => label(number) });
  showList(
    byId("review-classes"),
    now.state?.classes ?? [],
    (each) => each.number,
    newButton,
    (button, { name }) => {
      write(button, name);
      button.classList.toggle("primary", name === group.guess);
    },
  );
  tools.hidden = !group.pictures.length;
}

byId("skip").onclick = () => label(null);
// Someone else's edit must not swap the group under a finger that is about to label it.
followEdits("review", (isOpening) => {
  if (isOpening || tools.hidden || now.state?.redo || now.state?.last_edit?.author === author) load();
});
