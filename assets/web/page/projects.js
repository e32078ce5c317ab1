// Downloading the project, starting another, and going back to an earlier one.

import { address, ask } from "./api.js";
import { byId, input, make, showList, write } from "./dom.js";
import { agrees } from "./question.js";
import { change, followEdits, now } from "./store.js";
import { freeName } from "./words.js";

/** @typedef {{kind: string, title: string, meaning: string}} Kind */
/** @typedef {{name: string, first: boolean, open: boolean}} Listed */

const newName = input("new-name");

/**
 * @param {string} path
 * @param {{name: string, kind?: string, first?: boolean}} json
 */
async function switchTo(path, json) {
  const question = `Switch to “${json.name}” for everyone who uses this link? “${now.state?.project}” is kept as it is.`;
  if ((await agrees(question, "Switch")) && (await ask("POST", path, { json }))) {
    newName.value = "";
    change({ tab: "teach" });
  }
}

/** @param {Kind} kind */
function newKind({ kind, title, meaning }) {
  const onclick = () => switchTo("api/project/new", { name: newName.value.trim() || newName.placeholder, kind });
  const parts = [
    make("img", { src: `task-${kind}.svg`, alt: "" }),
    make("strong", {}, title),
    make("span", { className: "muted" }, meaning),
  ];
  return make("li", {}, make("button", { onclick, value: kind }, ...parts));
}

/** @param {Listed} project */
const newOpener = ({ name, first }) =>
  make("button", { onclick: () => switchTo("api/project/open", { name, first }) }, name);

async function load() {
  /** @type {{projects: Listed[], kinds: Kind[], can_switch: boolean, remote_actions: boolean} | null} */
  const stored = await ask("GET", "api/project/choices");
  if (!stored) return;
  const others = stored.projects.filter((each) => !each.open);
  write(byId("project-name"), now.state?.project ?? "");
  showList(byId("kinds"), stored.kinds, (each) => each.kind, newKind);
  showList(byId("project-list"), others, (each) => `${each.first} ${each.name}`, newOpener);
  byId("switching").hidden = !stored.can_switch;
  byId("other-projects").hidden = !others.length;
  byId("download-note").hidden = stored.remote_actions;
  newName.placeholder = freeName(
    "Project",
    stored.projects.map((each) => each.name),
  );
}

byId("download").setAttribute("href", address("api/project.fewcam"));
followEdits("project", load);
