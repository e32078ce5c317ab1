// Waiting for a new label to last, so that a passer-by changes nothing.

export class Hold {
  #seconds;
  /** @type {Answer | undefined} */
  #shown;
  /** @type {string | null | undefined} */
  #candidate;
  #since = 0;

  /** @param {number} seconds */
  constructor(seconds) {
    this.#seconds = seconds;
  }

  /**
   * @param {Answer} answer
   * @param {number} now In seconds.
   */
  answer(answer, now) {
    if (answer.label !== this.#candidate) [this.#candidate, this.#since] = [answer.label, now];
    if (!this.#shown || answer.label === this.#shown.label || now - this.#since >= this.#seconds) this.#shown = answer;
    return this.#shown;
  }
}
