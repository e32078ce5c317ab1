// A button that acts once for a tap, again and again while it is held, and not at all for a finger that scrolls.

import { pause, randomName } from "./api.js";

const HOLD_AFTER_MS = 500;
const REPEAT_MS = 200;
const SLOP_PIXELS = 10;

/**
 * Nothing happens as the finger lands, since only what it does next tells a tap from a scroll.
 * @param {HTMLElement} button
 * @param {(press: {gesture?: string, keyboard?: boolean}) => Promise<unknown>} act A false result ends the hold.
 * @param {() => boolean} repeats
 */
export function onTapOrHold(button, act, repeats) {
  /** @type {{x: number, y: number, gesture: string} | null} */
  let press = null;
  let wasHeld = false;

  function release() {
    press = null;
    button.classList.remove("held");
  }

  button.onpointerdown = async ({ button: which, screenX: x, screenY: y }) => {
    wasHeld = false;
    if (which !== 0 || !repeats()) return;
    const own = { x, y, gesture: randomName() };
    press = own;
    await pause(HOLD_AFTER_MS);
    while (press === own) {
      wasHeld = true;
      button.classList.add("held");
      const [done] = await Promise.all([act({ gesture: own.gesture }), pause(REPEAT_MS)]);
      if (!done && press === own) release();
    }
  };
  button.onpointermove = ({ screenX, screenY }) => {
    if (press && !wasHeld && Math.hypot(screenX - press.x, screenY - press.y) > SLOP_PIXELS) release();
  };
  // A finger that has been teaching may wobble, which must not turn into a scroll.
  button.addEventListener("touchmove", (event) => press && wasHeld && event.cancelable && event.preventDefault(), {
    passive: false,
  });
  button.onpointerup = button.onpointerleave = button.onpointercancel = button.onblur = release;
  button.oncontextmenu = (event) => event.preventDefault();
  button.onkeydown = (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  };
  button.onclick = ({ detail }) => {
    if (!detail) act({ keyboard: true });
    else if (!wasHeld) act({});
  };
}
