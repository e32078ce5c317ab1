// The answer in words, or why there is none.

import { byId, write } from "./dom.js";
import { isMirrored } from "./stage.js";
import { follow, now } from "./store.js";

/** @type {Record<string, string>} */
const ARROWS = { left: "←", right: "→", up: "↑", down: "↓" };

function obstacle() {
  const { state, connection } = now;
  if (connection === "refused")
    return "This link no longer works, because its token has changed. Get the new link from fewcam.";
  if (!state) return "Connecting…";
  if (connection === "connecting") return "fewcam cannot be reached. Trying again…";
  if (now.frozenHint) return now.frozenHint;
  if (now.cameraTrouble && (now.camera || !now.result)) return now.cameraTrouble;
  if (!state.camera_ready && !now.camera) return state.trouble ?? "Waiting for the camera…";
  if (!state.model_ready) return "Loading the model…";
  if (!now.result) return "Waiting for an answer…";
  return state.classes.some((each) => each.shots) ? null : "Nothing is taught yet";
}

/**
 * A movement's label lasts for one frame, so it goes by `best`, which lasts long enough to be read.
 * @param {Result} result
 */
function headline({ best, familiarity, counts, summary }) {
  if (!now.state?.taught_with_takes) return summary;
  if (!best) return "Make a movement";
  const isKnown = counts && Object.hasOwn(counts, best) && (familiarity ?? 0) >= (now.state.strictness ?? 0);
  return isKnown ? `${best} × ${counts[best]}` : "None of these";
}

/** @param {Result} result */
function details({ label, best, familiarity, anomaly, reasons, crossings, objects, zones, hands, bodies }) {
  const arrows = isMirrored() ? { ...ARROWS, left: "→", right: "←" } : ARROWS;
  const isPlain = best && anomaly === undefined && !objects && !zones;
  const crossed = Object.entries(crossings ?? {}).map(([name, ways]) =>
    [name, ...Object.entries(ways).map(([way, count]) => `${arrows[way]} ${count}`)].join(" "),
  );
  if (hands?.length === 0) return "No hand is in view";
  if (bodies?.length === 0) return "Nobody is in view";
  const parts = [
    isPlain && !label && !now.state?.taught_with_takes && `Looks most like ${best}`,
    isPlain && familiarity !== null && `Familiarity ${familiarity.toFixed(2)}`,
    reasons?.[1] && `Reasons: ${reasons.join(", ")}`, // The summary has the first.
    crossed.length && `Crossed the line: ${crossed.join(", ")}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function show() {
  const message = obstacle();
  const result = message ? null : now.result;
  const text = message ?? (result ? headline(result) : "");
  write(byId("answer"), text);
  write(byId("details"), result ? details(result) : "");
  // Figures that change with every frame would keep a screen reader talking.
  write(byId("spoken"), result ? text.replace(/ (\d+%|\d+\.\d\d)(?=$|:)/, "") : text);
  byId("answer").classList.toggle("message", Boolean(message));
  byId("details").dataset.empty = String(Boolean(now.frozen));
}

follow(["state", "result", "connection", "camera", "cameraTrouble", "frozenHint"], show);
