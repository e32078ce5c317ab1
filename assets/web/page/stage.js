// Which picture is shown: fewcam's camera, this device's own, or a frozen one.

import { address } from "./api.js";
import { byId, image } from "./dom.js";
import { follow, now } from "./store.js";

const stage = byId("stage");
const [preview, frozen] = [image("preview"), image("frozen")];
const video = /** @type {HTMLVideoElement} */ (byId("video"));

/** People expect a front camera to act as a mirror. Its frames are sent as they are. */
export const isMirrored = () => now.camera === "user" && !now.editing;

function fit() {
  const own = now.camera && [video.videoWidth, video.videoHeight];
  const live = own || now.result?.shrunk || [preview.naturalWidth, preview.naturalHeight];
  const [width, height] = now.frozen ? [frozen.naturalWidth, frozen.naturalHeight] : live;
  if (width && height) stage.style.setProperty("--aspect", String(width / height));
}

function show() {
  const inView = now.visible && ["teach", "setup"].includes(now.tab);
  const watching = inView && now.connection === "open" && now.state?.camera_ready && !now.camera && !now.frozen;
  if (watching && preview.hidden) preview.src = address("preview.mjpg", { at: Date.now() });
  if (!watching) preview.removeAttribute("src");
  if (now.frozen && frozen.src !== now.frozen) frozen.src = now.frozen;
  if (!now.frozen) frozen.removeAttribute("src");
  preview.hidden = !watching;
  frozen.hidden = !now.frozen;
  video.hidden = !now.camera;
  stage.classList.toggle("mirrored", isMirrored());
  fit();
}

preview.onload = frozen.onload = video.onresize = fit;
preview.onerror = () => {
  preview.hidden = true;
  setTimeout(show, 1000);
};
follow(["state", "connection", "camera", "frozen", "editing", "tab", "visible"], show);
follow(["result"], fit);
