// What the modules share. Each changes it with `change`, and follows the parts that it shows.

export const now = {
  /** @type {State | null} The last that came. It stays while the connection is lost. */
  state: null,
  /** @type {Result | null} None while the camera, the model or the connection is away. */
  result: null,
  /** @type {"connecting" | "open" | "refused"} */
  connection: "connecting",
  /** @type {"user" | "environment" | null} Which of this device's cameras is running. */
  camera: null,
  /** @type {string | null} Why it is not. */
  cameraTrouble: null,
  /** Whether another device gives the session its pictures, so that this one gets answers of its own. */
  guest: false,
  /** @type {string | null} The address of a picture that is shown in the camera's place. */
  frozen: null,
  /** @type {string | null} What to do next on it. */
  frozenHint: null,
  /** Whether outlines are being edited on the picture. */
  editing: false,
  tab: "teach",
  /** The zone that is taught. */
  zone: "",
  visible: !document.hidden,
};

/** @typedef {keyof typeof now} Part */
/** @type {[Part[], () => void][]} */
const followers = [];

/**
 * @param {Part[]} parts
 * @param {() => void} follower
 */
export function follow(parts, follower) {
  followers.push([parts, follower]);
}

/** @param {Partial<typeof now>} changes */
export function change(changes) {
  const changed = /** @type {Part[]} */ (Object.keys(changes)).filter((part) => now[part] !== changes[part]);
  Object.assign(now, changes);
  for (const [parts, follower] of followers) if (parts.some((part) => changed.includes(part))) follower();
}

/**
 * Calls the function when the tab is opened, and after each edit of the project while it is open.
 * @param {string} tab
 * @param {(isOpening: boolean) => void} load
 */
export function followEdits(tab, load) {
  let seen = "";
  follow(["tab", "state", "connection"], () => {
    const { state, connection } = now;
    const edits = state && [state.project_id, state.last_edit?.serial, state.redo, state.classes];
    const before = seen;
    seen = edits && now.tab === tab && connection === "open" ? JSON.stringify(edits) : "";
    if (seen && seen !== before) load(!before);
  });
}

/** @param {() => void} follower Called when another project has been opened, or fewcam has started again. */
export function followProject(follower) {
  let seen = "";
  follow(["state"], () => {
    const before = seen;
    seen = `${now.state?.project_id} ${now.state?.project}`;
    if (before && seen !== before) follower();
  });
}

/**
 * A choice that this browser keeps. Some refuse all storage, and the choice then lasts until the page is left.
 * @param {string} name
 * @param {string} [value]
 */
export function remembered(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`fewcam ${name}`, value);
    return localStorage.getItem(`fewcam ${name}`);
  } catch {
    return value ?? null;
  }
}

document.addEventListener("visibilitychange", () => change({ visible: !document.hidden }));
