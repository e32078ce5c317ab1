// Words and colours that the window uses too.

const COLOURS = ["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#999999"];

/** @param {number | null} number */
export const colourOf = (number) => COLOURS[((number ?? 0) - 1) % COLOURS.length] ?? "#ffffff";

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : /[sx]$/.test(noun) ? "es" : "s"}`;

/**
 * @param {State} state
 * @param {TaughtClass} taught
 */
export function amountOf(state, taught) {
  if (state.taught_with_boxes) return counted(taught.boxes, "box");
  return counted(taught.shots, state.taught_with_takes ? "take" : "shot");
}

/**
 * The first of "Class 1", "Class 2" and so on that is free.
 * @param {string} noun
 * @param {string[]} taken
 */
export function freeName(noun, taken) {
  let number = taken.length + 1;
  while (taken.includes(`${noun} ${number}`)) number++;
  return `${noun} ${number}`;
}
