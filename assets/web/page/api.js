// Requests to fewcam.

import { tell } from "./notices.js";
import { now, remembered } from "./store.js";

const RETRIES = 5;
const token = new URLSearchParams(location.search).get("token");

export const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Every page sees this beside the last edit, so it gives no access to anything. */
export const author = remembered("author") ?? remembered("author", randomName());
/** Whoever knows this can take shots from this device's camera, so only the server is told. */
export const device = randomName();

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */
/** @typedef {{query?: Query, json?: unknown, body?: Blob, signal?: AbortSignal}} Options */

/** For a request that is about the picture on this screen. */
export const onScreen = () => ({ device: now.camera && device });

export class Refusal extends Error {
  /**
   * @param {string} cause
   * @param {number} status 0 if no answer came.
   */
  constructor(cause, status) {
    super(cause);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {Query} query Empty values are left out.
 */
export function address(path, query = {}) {
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries({ ...query, token })) {
    if (value != null && value !== "") url.searchParams.set(name, String(value));
  }
  return url.href;
}

/**
 * Gives the answer's JSON, or throws a Refusal.
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<any>}
 */
export async function request(method, path, { query, json, body, signal } = {}) {
  const url = address(path, method === "GET" ? query : { ...query, author, project: now.state?.project_id });
  const sent = json ? { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } } : { body };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(url, { method, signal, ...sent }).catch(() => null);
    const answer = response?.status === 204 ? {} : await response?.json().catch(() => null);
    if (response?.ok && answer) return answer;
    // fewcam sends this header only if it was too busy to begin, so nothing can happen twice.
    if (!answer?.detail || !response?.headers.has("Retry-After") || attempt === RETRIES) {
      throw new Refusal(answer?.detail ?? "fewcam cannot be reached.", answer?.detail ? (response?.status ?? 0) : 0);
    }
    await pause(200 * attempt);
  }
}

/**
 * The same, but it shows a refusal and gives null.
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 */
export async function ask(method, path, options = {}) {
  try {
    const answer = await request(method, path, options);
    if (method !== "GET") tell({ text: "", about: "request" });
    return answer;
  } catch (error) {
    tell({ text: /** @type {Refusal} */ (error).message, error: true, about: "request" });
    return null;
  }
}

/** Requests that are given to one queue reach fewcam in their order. */
export class Queue {
  waiting = 0;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /** @type {typeof ask} */
  ask(method, path, options) {
    this.waiting++;
    const answer = this.#last.then(() => ask(method, path, options)).finally(() => this.waiting--);
    this.#last = answer;
    return answer;
  }

  /**
   * Gives null if what it has read may be older than a change in the queue.
   * @param {string} path
   * @param {Query} [query]
   */
  async read(path, query) {
    const last = this.#last;
    const answer = this.waiting ? null : await ask("GET", path, { query });
    return last === this.#last ? answer : null;
  }
}
