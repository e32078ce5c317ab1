// The page: a camera or a chosen picture, and its answer.

import { load } from "./fewcam.js";
import { element, paintOutlines, showAnswer, write } from "./lib/display.js";
import { isKept, keepOffline } from "./lib/offline.js";
import { Sounds } from "./lib/sounds.js";

/** @type {Record<string, string>} */
const CAMERA_TROUBLE = {
  NotAllowedError: "The camera is blocked. Allow it in this site's settings, and start it again.",
  NotFoundError: "No camera was found. You can still choose a picture.",
  NotReadableError: "The camera would not start. Another program may be using it.",
};

/** @type {HTMLVideoElement} */
const video = element("video");
/** @type {HTMLImageElement} */
const still = element("still");
/** @type {Awaited<ReturnType<typeof load>>} */
let model;
/** @type {Sounds} */
let sounds;
/** @type {MediaStream | undefined} */
let camera;
let stopWatching = () => {};
let repaint = () => {};
addEventListener("resize", () => repaint());
/** Raised at each change of picture, so that a camera or an answer that comes late is dropped. */
let turn = 0;

/** @param {string} [trouble] */
function clear(trouble = "") {
  stopWatching();
  for (const track of camera?.getTracks() ?? []) track.stop();
  camera = undefined;
  video.srcObject = null;
  URL.revokeObjectURL(still.src);
  video.hidden = still.hidden = element("overlay").hidden = element("switch").hidden = true;
  element("invitation").hidden = false;
  write("start", "Start the camera");
  write("trouble", trouble);
  write("speed", "");
  showAnswer(model.project);
  return ++turn;
}

/** @type {(answer: Answer, picture: Parameters<typeof paintOutlines>[2]) => void} */
function show(answer, picture) {
  element("overlay").hidden = false;
  showAnswer(model.project, answer);
  repaint = () => paintOutlines(model.project, answer, picture);
  repaint();
  if (element("sound").checked) sounds.hear(answer);
}

/** @param {MediaTrackConstraints} wanted */
async function startCamera(wanted) {
  if (!navigator.mediaDevices) return clear("Browsers give the camera only to pages on HTTPS, or on localhost.");
  const mine = clear();
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, ...wanted } });
    const [track] = stream.getTracks();
    if (mine !== turn) return track.stop();
    video.srcObject = camera = stream;
    track.addEventListener("ended", () => clear("The camera was lost. Start it again."));
    // Zones are places in a scene, and a scene is not mirrored.
    const mirrored = track.getSettings().facingMode !== "environment" && !model.project.zones.length;
    video.classList.toggle("mirrored", mirrored);
    [video.hidden, element("invitation").hidden] = [false, true];
    write("start", "Stop the camera");
    stopWatching = model.watch(
      video,
      (answer, { ms }) => {
        const [width, height] = [video.videoWidth, video.videoHeight];
        show(answer, { width, height, region: model.region(width, height), mirrored });
        if (ms) write("speed", `An answer takes ${Math.round(ms)} ms on the ${model.device.toUpperCase()}.`);
      },
      (error) => mine === turn && clear(`Recognition has stopped. ${/** @type {Error} */ (error).message}`),
    );
    await video.play();
    element("switch").hidden = (await cameras()).length < 2 || mine !== turn;
  } catch (error) {
    const { name, message } = /** @type {Error} */ (error);
    if (mine === turn) clear(CAMERA_TROUBLE[name] ?? `The camera would not start. ${message}`);
  }
}

const cameras = async () =>
  (await navigator.mediaDevices.enumerateDevices()).filter((one) => one.kind === "videoinput");

async function switchCamera() {
  const [ids, now] = [(await cameras()).map((one) => one.deviceId), camera?.getTracks()[0].getSettings().deviceId];
  await startCamera({ deviceId: { exact: ids[(ids.indexOf(now ?? "") + 1) % ids.length] } });
  element("switch").focus();
}

/** @param {File} file */
async function answerFor(file) {
  const mine = clear();
  try {
    still.src = URL.createObjectURL(file);
    await still.decode();
    [still.hidden, element("invitation").hidden] = [false, true];
    write("answer", "Looking…");
    const [answer, width, height] = [await model.predict(still), still.naturalWidth, still.naturalHeight];
    const region = model.project.region.stills ? model.region(width, height) : null;
    if (mine === turn) show(answer, { width, height, region, mirrored: false });
  } catch {
    if (mine === turn) clear(`This browser cannot read ${file.name} as a picture.`);
  }
}

async function start() {
  write("status", "Loading the model…");
  await keepOffline();
  element("progress").hidden = false;
  model = await load({ onProgress: (share) => Object.assign(element("progress"), { value: share }) });
  const { project } = model;
  sounds = new Sounds(project);
  document.title = project.name;
  write("name", project.name);
  clear();
  element("start").onclick = () => (camera ? clear() : startCamera({ facingMode: "user" }));
  element("switch").onclick = switchCamera;
  element("choose").onclick = () => element("file").click();
  element("file").onchange = () => {
    const [file] = element("file").files;
    element("file").value = "";
    if (file) answerFor(file);
  };
  if (project.classes.some((each) => each.actions)) {
    element("sound").parentElement.hidden = false;
    document.addEventListener("click", () => element("sound").checked && sounds.wake());
  }
  element("start").disabled = element("choose").disabled = false;
  write("status", (await isKept(project)) ? "This page now works without a network." : "");
}

start()
  .catch((error) => {
    write("status", "");
    write("trouble", `The model would not load. ${error.message} Check the connection, and reload the page.`);
  })
  .finally(() => Object.assign(element("progress"), { hidden: true }));
