// A question that must be answered before the page goes on.

import { byId, make } from "./dom.js";
import { followProject } from "./store.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("question"));

/**
 * Gives the chosen value, or "" if the user cancels.
 * @param {string} text
 * @param {[string | number, string][]} choices Each one's value and title.
 * @returns {Promise<string>}
 */
export function choose(text, choices) {
  const buttons = choices.map(([value, title]) =>
    make("button", { value: String(value), className: "primary" }, title),
  );
  byId("question-text").textContent = text;
  byId("answers").replaceChildren(...buttons, make("button", { value: "", autofocus: true }, "Cancel"));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/**
 * @param {string} text
 * @param {string} title Of the button that agrees.
 */
export const agrees = async (text, title) => Boolean(await choose(text, [["yes", title]]));

followProject(() => dialog.close(""));
