// Teaching a class from the camera or from photographs.

import { ask, onScreen, pause, randomName, request } from "./api.js";
import { byId } from "./dom.js";
import { tell } from "./notices.js";
import { now } from "./store.js";
import { counted } from "./words.js";

const COUNTDOWN_SECONDS = 3;
const TAKE_SECONDS = 4;
const NAMED_FAILURES = 3;

let recording = false;

/**
 * @param {number} number
 * @param {{gesture?: string, keyboard?: boolean}} press
 */
export const capture = (number, press) =>
  ask("POST", `api/classes/${number}/capture`, { query: { ...press, ...onScreen(), zone: now.zone } });

/**
 * After a countdown, since nobody can hold a tablet's button and make a movement before its camera.
 * @param {number} number
 */
export async function recordTake(number) {
  if (recording) return;
  const project = now.state?.project_id;
  recording = true;
  for (let left = COUNTDOWN_SECONDS; left; left--) {
    byId("caption").textContent = `Get ready: ${left}`;
    await pause(1000);
  }
  byId("caption").textContent = "● Move now!";
  if (project === now.state?.project_id) {
    await ask("POST", `api/classes/${number}/take`, { query: { seconds: TAKE_SECONDS, ...onScreen() } });
  }
  byId("caption").textContent = "";
  recording = false;
}

/**
 * They are one step of undo, and one that cannot be read stops no other.
 * @param {number} number
 * @param {File[]} files
 */
export async function teachPhotos(number, files) {
  const query = { step: randomName(), zone: now.zone };
  const project = now.state?.project_id;
  const failures = [];
  for (const [at, body] of files.entries()) {
    if (project !== now.state?.project_id) return;
    tell({ text: `Teaching photo ${at + 1} of ${files.length}…`, about: "photos" });
    try {
      await request("POST", `api/classes/${number}/shots`, { query, body });
    } catch (refusal) {
      failures.push(`${body.name}: ${/** @type {Error} */ (refusal).message}`);
    }
  }
  const taught = `Taught ${files.length - failures.length} of ${counted(files.length, "photo")}.`;
  const more = failures.length > NAMED_FAILURES ? [`${failures.length - NAMED_FAILURES} more failed.`] : [];
  const text = [taught, ...failures.slice(0, NAMED_FAILURES), ...more].join(" ");
  tell({ text, about: "photos", error: failures.length > 0, transient: !failures.length });
}
