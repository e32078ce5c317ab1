// Classifying the whole region: a still from as many crops as it needs, and a video from one crop of each frame.

import { clamp, cropBox } from "./geometry.js";
import { cellsOf, cut, fineCells, hasChanged } from "./pictures.js";

/** Changes from one frame to the next, in levels of 255. Between them, a cut is so many times the usual change. */
const [NEVER_A_CUT, ALWAYS_A_CUT, SUDDEN] = [3, 25, 3];
/** The average forgets crops of a scene that has changed since, once they are so many seconds old. */
const MEMORY_SECONDS = 1;
/** A new label needs such a lead in score, or margin of familiarity, or else must last so many seconds. */
const [CLEAR_LEAD, CLEAR_MARGIN, PATIENCE_SECONDS] = [0.3, 0.1, 1];

/** @type {(crops: Views[]) => Views} */
const averaged = (crops) =>
  crops[0].map((view, at) => view.map((_, dim) => crops.reduce((sum, crop) => sum + crop[at][dim], 0) / crops.length));

/** @type {(networks: Networks, still: Picture) => Promise<Answer>} */
export async function classifyStill(networks, still) {
  const { region, crops } = networks.project;
  const picture = region.stills ? cut(still, region) : still;
  const views = [];
  for (let count = 1; ; count = Math.min(count + (count < 2 ? 1 : 2), crops.length)) {
    for (const crop of crops.slice(views.length, count))
      views.push(await networks.embed(picture, cropBox(crop, picture)));
    const { answer } = await networks.judge(averaged(views));
    if (count === crops.length || isSure(networks.project, answer, count)) return answer;
  }
}

/**
 * Whether the other crops are unlikely to change the answer of so many.
 * @type {(project: Project, answer: Answer, count: number) => boolean}
 */
function isSure({ earlyStopping, threshold, crops }, { scores, familiarity }, count) {
  if (!earlyStopping) return false;
  const { LEAD, ABOVE, BELOW } = earlyStopping;
  const [room, margin] = [Math.sqrt(1 / count - 1 / crops.length), familiarity - threshold];
  const [best, second = 0] = Object.values(scores).sort((one, other) => other - one);
  return best > second * Math.exp(LEAD * room) && (!threshold || margin < -BELOW * room || margin > ABOVE * room);
}

/** A scene that holds still ends on the average of all its crops, and then costs no more work. */
export class Stream {
  #networks;
  /** @type {{views: Views, seconds: number}[]} */
  #crops = [];
  #turn = 0;
  #stillFrames = 0;
  /** @type {Float32Array | undefined} */
  #cells;
  /** @type {Float32Array | undefined} */
  #miniature;
  /** @type {number[]} */
  #changes = [];
  /** @type {Answer | undefined} */
  #shown;
  #agreedAt = 0;

  /** @param {Networks} networks */
  constructor(networks) {
    this.#networks = networks;
  }

  /**
   * @param {Picture} frame
   * @param {number} seconds
   */
  async update(frame, seconds) {
    const { region, crops } = this.#networks.project;
    const picture = cut(frame, region);
    const [isCut, cells] = [this.#isCut(picture), fineCells(picture)];
    if (isCut) [this.#crops, this.#turn] = [[], 0];
    if (isCut || hasChanged(cells, this.#cells)) {
      [this.#cells, this.#stillFrames] = [cells, 0];
      this.#crops = this.#crops.filter((crop) => seconds - crop.seconds < MEMORY_SECONDS);
    }
    if (this.#shown && this.#stillFrames >= crops.length) return { answers: [this.#shown], worked: false };

    const views = await this.#networks.embed(picture, cropBox(crops[this.#turn], picture));
    this.#crops = [...this.#crops, { views, seconds }].slice(-crops.length);
    this.#turn = (this.#turn + 1) % crops.length;
    const { answer } = await this.#networks.judge(averaged(this.#crops.map((crop) => crop.views)));
    const isLast = ++this.#stillFrames === crops.length;
    const waited = seconds - this.#agreedAt >= PATIENCE_SECONDS;
    if (!this.#shown || isCut || isLast || waited || this.#isClear(answer, this.#shown)) {
      [this.#shown, this.#agreedAt] = [answer, seconds];
    }
    return { answers: [this.#shown], worked: true };
  }

  /**
   * Whether it may replace the old answer at once.
   * @param {Answer} now
   * @param {Answer} old
   */
  #isClear(now, old) {
    const { threshold } = this.#networks.project;
    if (now.label === old.label) return true;
    if (old.familiarity >= threshold !== now.familiarity >= threshold) {
      return Math.abs(now.familiarity - threshold) > CLEAR_MARGIN;
    }
    return now.scores[now.best] - now.scores[old.best] > CLEAR_LEAD;
  }

  /**
   * Whether the camera has begun to show something else. A lamp's flicker moves all pixels alike, and counts little.
   * @param {Picture} picture
   */
  #isCut(picture) {
    const [before, now] = [this.#miniature, cellsOf(picture, 16, 16)];
    this.#miniature = now;
    if (!before) return true;
    const mean = now.reduce((sum, level, at) => sum + level - before[at], 0) / now.length;
    const variance = now.reduce((sum, level, at) => sum + (level - before[at] - mean) ** 2, 0) / now.length;
    const change = Math.max(Math.sqrt(variance), Math.abs(mean) / 8);
    const usual = [...this.#changes].sort((one, other) => one - other)[(this.#changes.length - 1) >> 1];
    this.#changes = [...this.#changes, change].slice(-9);
    return change > clamp(SUDDEN * (usual ?? ALWAYS_A_CUT), NEVER_A_CUT, ALWAYS_A_CUT);
  }
}
