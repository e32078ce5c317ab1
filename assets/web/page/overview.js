// With several projects, the page lists each one's answer, and shows one of them in full.

import { address, pause, request } from "./api.js";
import { byId, make, showList, write } from "./dom.js";
import { now } from "./store.js";

const REFRESH_MS = 1000;
const root = location.pathname.replace(/projects\/[^/]+\/$/, "");

/** @typedef {{name: string, path: string, summary: string | null, trouble: string | null}} Served */

/** @param {Served} project */
const newLink = ({ path }) => make("a", { href: address(root + path) });

/**
 * @param {HTMLElement} link
 * @param {Served} project
 */
function showLink(link, { name, summary, trouble }) {
  write(link, `${name} – ${trouble ? "No picture" : (summary ?? "No answer yet")}`);
  link.ariaCurrent = String(name === now.state?.project);
}

async function keepUp() {
  while (now.connection !== "refused") {
    /** @type {Served[]} */
    const projects = await request("GET", "api/projects").catch(() => []);
    if (projects.length === 1) return;
    showList(byId("projects"), projects, (each) => each.path, newLink, showLink);
    byId("projects").hidden = !projects.length;
    await pause(REFRESH_MS);
  }
}

keepUp();
