// Choosing what happens when a class arrives.

import { ask, request } from "./api.js";
import { byId, input, make, select, showOptions } from "./dom.js";
import { play, unlock } from "./player.js";
import { followProject } from "./store.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("actions"));
const [sound, picture] = [select("action-sound"), select("action-picture")];
/** @type {Record<string, HTMLInputElement>} */
const ticks = {
  say: input("action-say"),
  hold: input("action-hold"),
  post: input("action-post"),
  save_frame: input("action-save"),
  each_object: input("action-each"),
};
let shown = { number: 0, name: "" };

/**
 * @param {HTMLSelectElement} list
 * @param {string[]} builtIn
 * @param {string} stored
 */
function showMedia(list, builtIn, stored) {
  const titles = {
    [stored]: "The one in the project",
    "": "None",
    ...Object.fromEntries(builtIn.map((name) => [name, name])),
  };
  showOptions(
    list,
    [...new Set(["", ...builtIn, stored])].map((name) => [name, titles[name]]),
  );
  list.value = stored;
}

/**
 * @param {number} number
 * @param {string} name
 */
export async function editActions(number, name) {
  /** @type {{actions: Actions, remote_actions: boolean, sounds: string[], keys: string[]} | null} */
  const stored = await ask("GET", `api/classes/${number}/actions`);
  if (!stored) return;
  const { actions } = stored;
  shown = { number, name };
  showMedia(sound, stored.sounds, actions.sound);
  showMedia(picture, [], actions.picture);
  for (const [key, box] of Object.entries(ticks)) box.checked = Boolean(actions[/** @type {keyof Actions} */ (key)]);
  input("action-key").value = actions.key;
  input("action-address").value = actions.address;
  input("action-score").valueAsNumber = Math.round(100 * actions.min_score);
  input("action-rest").valueAsNumber = actions.rest;
  byId("keys").replaceChildren(...stored.keys.map((value) => make("option", { value })));
  byId("on-computer").toggleAttribute("disabled", !stored.remote_actions);
  byId("on-computer").hidden = !(stored.remote_actions || actions.key || actions.address || actions.save_frame);
  byId("locked").hidden = stored.remote_actions;
  byId("actions-title").textContent = `When “${name}” arrives`;
  byId("actions-trouble").textContent = "";
  dialog.showModal();
}

/**
 * A refusal is shown in the dialog, which stays open so that nothing typed is lost.
 * @type {typeof request}
 */
function send(method, path, options) {
  byId("actions-trouble").textContent = "";
  return request(method, path, options).catch((refusal) => {
    byId("actions-trouble").textContent = refusal.message;
  });
}

for (const [kind, list] of Object.entries({ sound, picture })) {
  const file = input(`${kind}-file`);
  byId(`choose-${kind}`).onclick = () => file.click();
  file.onchange = async () => {
    const body = file.files?.[0];
    const stored = body && (await send("POST", `api/media/${kind}/upload`, { body }));
    file.value = "";
    if (!stored) return;
    list.add(new Option(body?.name, stored.name));
    list.value = stored.name;
  };
}

byId("actions-form").onsubmit = async (event) => {
  event.preventDefault();
  const json = {
    ...Object.fromEntries(Object.entries(ticks).map(([key, box]) => [key, box.checked])),
    sound: sound.value,
    picture: picture.value,
    key: input("action-key").value,
    address: input("action-address").value,
    min_score: input("action-score").valueAsNumber / 100,
    rest: input("action-rest").valueAsNumber,
  };
  if (await send("PATCH", `api/classes/${shown.number}/actions`, { json })) dialog.close();
};
byId("cancel-actions").onclick = () => dialog.close();
byId("try-actions").onclick = () => {
  unlock();
  play({ label: shown.name, say: ticks.say.checked, sound: sound.value, picture: picture.value }, true);
};
followProject(() => dialog.close());
