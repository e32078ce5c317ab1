// This device's own camera, for a project whose source is `browser`.

import { device, pause, request } from "./api.js";
import { receive } from "./connection.js";
import { byId, select } from "./dom.js";
import { change, follow, now, remembered } from "./store.js";

const LONGEST_SIDE = 640;
const FRAME_MS = 50;
const JPEG_QUALITY = 0.85;
const RETRY_MS = 1000;
const PATIENCE_MS = 10000;

/** @type {Record<string, string>} */
const TROUBLES = {
  NotAllowedError: "This page may not use the camera. Allow it in the browser's settings for this site, and reload.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "The camera does not start. Another program may be using it.",
};

const video = /** @type {HTMLVideoElement} */ (byId("video"));
const facing = select("facing");
const canvas = document.createElement("canvas");
const pen = /** @type {CanvasRenderingContext2D} */ (
  canvas.getContext("2d", { alpha: false, willReadFrequently: true })
);
let running = { facingMode: "", stop: new AbortController() };

/** `toBlob` would wait until the page is idle, which adds to the delay of every answer. */
function newestFrame() {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
  const [width, height] = [Math.round(scale * video.videoWidth), Math.round(scale * video.videoHeight)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.drawImage(video, 0, 0, width, height);
  const text = atob(canvas.toDataURL("image/jpeg", JPEG_QUALITY).split(",")[1]);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Blob([bytes], { type: "image/jpeg" });
}

/**
 * A frame is taken only once the last has been dealt with, so none ever waits in a queue.
 * @param {MediaStreamTrack} track
 * @param {AbortSignal} stopped
 */
async function sendFrames(track, stopped) {
  while (!stopped.aborted && track.readyState === "live") {
    const ready = now.connection === "open" && video.videoWidth && !track.muted;
    const due = pause(ready ? FRAME_MS : RETRY_MS / 4);
    if (video.paused) video.play().catch(() => {});
    try {
      const signal = AbortSignal.timeout(PATIENCE_MS);
      const reply = ready && (await request("POST", "api/frames", { query: { device }, body: newestFrame(), signal }));
      if (stopped.aborted) return;
      change(reply ? { guest: !reply.leads, cameraTrouble: null } : { result: null });
      for (const message of reply?.messages ?? []) receive(message);
    } catch (refusal) {
      if (stopped.aborted) return;
      change({ result: null, cameraTrouble: /** @type {Error} */ (refusal).message });
      await pause(RETRY_MS);
    }
    await due;
  }
}

/**
 * Until the camera is taken away, or no longer wanted.
 * @param {string} facingMode
 * @param {AbortSignal} stopped
 */
async function film(facingMode, stopped) {
  const wanted = { facingMode, width: { ideal: LONGEST_SIDE }, frameRate: { ideal: 1000 / FRAME_MS } };
  const stream = await navigator.mediaDevices.getUserMedia({ video: wanted });
  const [track] = stream.getVideoTracks();
  if (stopped.aborted) return track.stop();
  const awake = navigator.wakeLock?.request("screen").catch(() => null);
  const close = () => {
    track.stop();
    awake?.then((lock) => lock?.release());
    change({ camera: null, guest: false, result: null });
  };
  stopped.addEventListener("abort", close);
  video.srcObject = stream;
  const faces = track.getSettings().facingMode ?? facingMode;
  change({ camera: faces === "user" ? "user" : "environment", cameraTrouble: null, result: null });
  await sendFrames(track, stopped);
  stopped.removeEventListener("abort", close);
  if (!stopped.aborted) close();
}

/**
 * @param {string} facingMode
 * @param {AbortSignal} stopped
 */
async function keepFilming(facingMode, stopped) {
  if (!navigator.mediaDevices) {
    return change({ cameraTrouble: "A browser gives its camera only to HTTPS. Share the project with HTTPS." });
  }
  while (!stopped.aborted) {
    try {
      await film(facingMode, stopped);
    } catch (error) {
      const { name, message } = /** @type {Error} */ (error);
      if (!stopped.aborted) change({ cameraTrouble: TROUBLES[name] ?? `The camera does not start: ${message}` });
      if (name === "NotAllowedError") return;
    }
    await pause(RETRY_MS);
  }
}

/** A hidden page gets no frames and loses its wake lock, so it lets go of the camera and opens it anew afterwards. */
function followWishes() {
  const offered = Boolean(now.state?.browser_camera);
  const facingMode = offered && now.visible && now.connection !== "refused" ? facing.value : "";
  facing.hidden = !offered;
  if (facingMode === running.facingMode) return;
  const before = running;
  running = { facingMode, stop: new AbortController() };
  before.stop.abort();
  change({ cameraTrouble: null });
  if (facingMode) keepFilming(facingMode, running.stop.signal);
}

facing.value = remembered("facing") ?? "environment";
facing.onchange = () => {
  remembered("facing", facing.value);
  followWishes();
};
follow(["state", "visible", "connection"], followWishes);
