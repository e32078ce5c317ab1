// An answer for each zone, by fewcam's rules. A zone that has not changed costs no work.

import { cosine } from "./networks.js";
import { cellsOf, cut, fineCells, hasChanged, whole } from "./pictures.js";

/**
 * @typedef {object} Seen A zone as the networks last saw it.
 * @property {Float32Array} cells
 * @property {Views} views
 * @property {Answer} answer
 * @property {Float32Array} likeness To each class's shots.
 * @property {number} known The greatest of those, or 1 if it is familiar.
 */

export class ZoneStream {
  #networks;
  /** @type {Seen[]} */
  #seen = [];
  /** @type {{label: string | null, views: Views, frames: number}[]} */
  #shown = [];

  /** @param {Networks} networks */
  constructor(networks) {
    this.#networks = networks;
  }

  /** @param {Picture} frame */
  async update(frame) {
    const { zones, zoneRules, threshold } = this.#networks.project;
    let worked = false;
    for (const [at, zone] of zones.entries()) {
      const picture = cut(frame, zone.region);
      const cells = fineCells(picture);
      if (!hasChanged(cells, this.#seen[at]?.cells)) continue;
      this.#seen[at] = { cells, ...(await this.#look(zone, picture)) };
      worked = true;
    }
    const known = this.#seen.map((seen) => seen.known).sort((one, other) => one - other);
    const median = (known[known.length >> 1] + known[(known.length - 1) >> 1]) / 2;
    const isCovered = zones.length >= zoneRules.ENOUGH_ZONES && median < threshold;
    const answers = this.#seen.map(({ answer, known }, at) =>
      this.#steadied(isCovered && known < 1 ? { ...answer, label: null } : answer, at),
    );
    return { answers, worked };
  }

  /**
   * A zone is always in one of its states, so the best is its label unless something hides it.
   * @param {Zone} zone
   * @param {Picture} picture
   * @returns {Promise<Omit<Seen, "cells">>}
   */
  async #look(zone, picture) {
    const { classes, backgrounds, threshold, zoneRules } = this.#networks.project;
    const views = await this.#networks.embed(picture, whole(picture));
    const { answer: plain, likeness } = await this.#networks.judge(views);
    const known = plain.familiarity >= threshold ? 1 : Math.max(...likeness);
    const names = classes.map((each) => each.name);
    const states = names.filter((name) => zone.classes.includes(name) && !backgrounds.includes(name));
    if (states.length < 2) {
      return { views, likeness, known, answer: { ...plain, label: plain.label === states[0] ? plain.label : null } };
    }
    const allowed = names.filter((name) => states.includes(name) || backgrounds.includes(name));
    const score = (/** @type {string} */ name) => Math.max(plain.scores[name], 1e-300);
    const total = allowed.reduce((sum, name) => sum + score(name), 0);
    const best = allowed.reduce((leader, name) => (score(name) > score(leader) ? name : leader));
    const needed = threshold * (detailOf(picture) >= zoneRules.MIN_DETAIL ? zoneRules.BLOCKED : zoneRules.FEATURELESS);
    const label = states.includes(best) && known >= Math.min(needed, 1) ? best : null;
    const scores = Object.fromEntries(allowed.map((name) => [name, score(name) / total]));
    return { views, likeness, known, answer: { label, best, scores, familiarity: plain.familiarity } };
  }

  /**
   * Short of a sure answer, a zone keeps its state while it looks more as it did than as the new one's shots.
   * @param {Answer} now
   * @param {number} at
   */
  #steadied(now, at) {
    const { zones, zoneRules, classes } = this.#networks.project;
    const [last, { views, likeness }] = [this.#shown[at], this.#seen[at]];
    if (
      last?.label &&
      now.label &&
      now.label !== last.label &&
      (zones[at].expected === null || last.frames < zoneRules.PATIENCE) &&
      now.scores[now.best] < zoneRules.SURE_ODDS * now.scores[last.label] &&
      correlation(views, last.views) > likeness[classes.findIndex((each) => each.name === now.label)]
    ) {
      last.frames++;
      return { ...now, label: last.label };
    }
    this.#shown[at] = { label: now.label, views, frames: 0 };
    return now;
  }
}

/**
 * One answer for all zones: that of the first, or the verdict where some have an expected class.
 * @type {(project: Project, answers: Answer[]) => Answer}
 */
export function combined({ zones, classes, backgrounds }, answers) {
  const states = classes.map((each) => each.name).filter((name) => !backgrounds.includes(name));
  const all = {
    ...answers[0],
    zones: Object.fromEntries(zones.map((zone, at) => [zone.name, answers[at]])),
    counts: Object.fromEntries(states.map((name) => [name, answers.filter((each) => each.label === name).length])),
  };
  const expecting = zones.filter((zone) => zone.expected !== null);
  if (!expecting.length) return all;
  const failed = expecting.filter((zone) => all.zones[zone.name].label !== zone.expected).map((zone) => zone.name);
  const verdict = failed.length ? "fail" : "pass";
  const familiarity = Math.min(...expecting.map((zone) => all.zones[zone.name].familiarity));
  const scores = { pass: Number(!failed.length), fail: Number(failed.length > 0) };
  return { ...all, label: verdict, best: verdict, scores, familiarity, failed };
}

/** @type {(one: Views, other: Views) => number} */
function correlation(one, other) {
  const centred = (/** @type {Float32Array} */ view) => {
    const mean = view.reduce((sum, value) => sum + value) / view.length;
    return view.map((value) => value - mean);
  };
  return one.reduce((sum, view, at) => sum + cosine(centred(view), centred(other[at])), 0) / one.length;
}

/**
 * The mean Laplacian of the picture in grey, at 16 × 16.
 * @param {Picture} picture
 */
function detailOf(picture) {
  const cells = cellsOf(picture, 16, 16);
  const mirrored = (/** @type {number} */ at) => 15 - Math.abs(15 - Math.abs(at));
  /** @type {(x: number, y: number) => number} */
  const grey = (x, y) => {
    const at = 3 * (16 * mirrored(y) + mirrored(x));
    return (cells[at] + cells[at + 1] + cells[at + 2]) / 3;
  };
  let total = 0;
  for (let y = 0; y < 16; y++) {
    for (let x = 0; x < 16; x++) {
      total += Math.abs(grey(x - 1, y) + grey(x + 1, y) + grey(x, y - 1) + grey(x, y + 1) - 4 * grey(x, y));
    }
  }
  return total / 256;
}
