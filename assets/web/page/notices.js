// Notices at the foot of the page: the session's warnings, and what became of the user's requests.

import { byId, make, showList, write } from "./dom.js";
import { follow, followProject, now } from "./store.js";

const MAX_NOTICES = 3;
const TRANSIENT_MS = 6000;

/** @type {Notice[]} */
let told = [];
/** @type {Set<string>} The texts of standing notices that this user has closed. */
let dismissed = new Set();

/** @param {Notice} notice */
const subjectOf = (notice) => notice.about || notice.text;

/** @param {Notice} notice It takes the place of one about the same thing. With no text, it only removes that. */
export function tell(notice) {
  told = [...told.filter((each) => subjectOf(each) !== subjectOf(notice)), notice]
    .filter((each) => each.text)
    .slice(-MAX_NOTICES);
  if (notice.transient) setTimeout(() => drop((each) => each === notice), TRANSIENT_MS);
  show();
}

/** @param {(notice: Notice) => boolean} isOver */
function drop(isOver) {
  told = told.filter((each) => !isOver(each));
  show();
}

/** @param {Notice} notice */
function newRow({ text }) {
  const onclick = () => {
    dismissed.add(text);
    drop((each) => each.text === text);
  };
  const words = make("span", { className: "wide" });
  write(words, text);
  return make("div", { className: "notice row" }, words, make("button", { ariaLabel: "Dismiss", onclick }, "×"));
}

function show() {
  const standing = now.state?.notices ?? [];
  dismissed = new Set(standing.map((each) => each.text).filter((text) => dismissed.has(text)));
  const notices = [...standing.filter((each) => !dismissed.has(each.text)), ...told];
  showList(
    byId("notices"),
    notices,
    (each) => each.text,
    newRow,
    (row, each) => row.classList.toggle("error", Boolean(each.error)),
  );
}

follow(["state"], show);
followProject(() => drop(() => true));
