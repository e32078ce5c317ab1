// The stream of messages from fewcam, which is opened again whenever it is lost.

import { address, pause, request } from "./api.js";
import { tell } from "./notices.js";
import { play } from "./player.js";
import { change, now } from "./store.js";

const RETRY_MS = 1000;
/** fewcam speaks at least every two seconds. A network that has gone closes nothing, and is only silent. */
const SILENCE_MS = 6000;

/** @param {Message} message */
export function receive(message) {
  if (message.type === "state") {
    const same = message.project_id === now.state?.project_id;
    const answering = same && message.model_ready && (message.camera_ready || now.guest);
    const state = JSON.stringify(message) === JSON.stringify(now.state) ? now.state : message;
    change({ state, connection: "open", result: answering ? now.result : null });
  } else if (message.type === "result") {
    if (now.connection === "open" && (now.state?.camera_ready || now.guest)) change({ result: message });
  } else if (message.type === "action") {
    play(message);
  } else if (message.type === "notice") {
    tell(message);
  }
}

/**
 * Ends when the stream does, and gives whether anything came.
 * @param {WebSocket | EventSource} stream
 * @returns {Promise<boolean>}
 */
function listen(stream) {
  return new Promise((resolve) => {
    let heard = false;
    const end = () => {
      clearTimeout(silence);
      stream.onmessage = stream.onerror = null;
      stream.close();
      resolve(heard);
    };
    let silence = setTimeout(end, SILENCE_MS);
    stream.onerror = end;
    stream.addEventListener("close", end);
    stream.onmessage = (/** @type {MessageEvent} */ { data }) => {
      heard = true;
      clearTimeout(silence);
      silence = setTimeout(end, SILENCE_MS);
      const message = /** @type {Message} */ (JSON.parse(data));
      if (!now.guest || message.type === "state" || message.type === "notice") receive(message);
    };
  });
}

/** Neither kind of stream says why it was refused. */
async function isRefused() {
  const signal = AbortSignal.timeout(SILENCE_MS);
  return request("GET", "api/health", { signal }).then(
    () => false,
    (refusal) => refusal.status === 401,
  );
}

export async function connect() {
  while (now.connection !== "refused") {
    // iPhones and iPads have refused a WebSocket whose certificate signs itself, even after the user accepted it.
    // Events are only the second choice, since each such stream takes one of a browser's six connections.
    const socket = new WebSocket(address("ws", { heartbeat: true }).replace(/^http/, "ws"));
    if (!(await listen(socket))) await listen(new EventSource(address("api/events")));
    change({ connection: "connecting", result: null });
    if (await isRefused()) change({ connection: "refused" });
    await pause(RETRY_MS);
  }
}
