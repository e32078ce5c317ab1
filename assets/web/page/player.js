// The sounds, the speech and the pictures of the classes' actions.

import { address } from "./api.js";
import { image, input } from "./dom.js";

const PICTURE_MS = 3000;

const [illustration, wanted] = [image("illustration"), input("sound")];
/** @type {AudioContext | undefined} */
let audio;
/** @type {Map<string, Promise<AudioBuffer>>} */
const sounds = new Map();
let pictureTimer = 0;

/** Call it inside a tap. An iPhone allows no sound and no speech that was not first started there. */
export function unlock() {
  if (audio?.state === "running") return;
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // Or its silent switch would mute the page.
  audio ??= new AudioContext();
  audio.resume();
  window.speechSynthesis?.speak(Object.assign(new SpeechSynthesisUtterance(" "), { volume: 0 }));
}

/**
 * @param {AudioContext} context
 * @param {string} name
 */
async function sound(context, name) {
  const load = async () => context.decodeAudioData(await (await fetch(address(`api/media/${name}`))).arrayBuffer());
  const loading = sounds.get(name) ?? load();
  sounds.set(name, loading);
  const source = new AudioBufferSourceNode(context, { buffer: await loading });
  source.connect(context.destination);
  source.start();
}

/**
 * @param {FiredAction} action
 * @param {boolean} aloud
 */
export function play({ label, say, sound: name, picture }, aloud = wanted.checked) {
  if (aloud && name && audio) sound(audio, name).catch(() => sounds.delete(name));
  if (aloud && say && window.speechSynthesis) {
    speechSynthesis.cancel(); // Or a busy belt would be named ever later.
    speechSynthesis.speak(new SpeechSynthesisUtterance(label));
  }
  if (picture) {
    Object.assign(illustration, { src: address(`api/media/${picture}`), alt: label, hidden: false });
    clearTimeout(pictureTimer);
    pictureTimer = setTimeout(() => Object.assign(illustration, { hidden: true }), PICTURE_MS);
  }
}

// Any tap will do, the one on Sound included. A phone that has slept needs another.
wanted.checked = false;
document.addEventListener("click", () => wanted.checked && unlock());
