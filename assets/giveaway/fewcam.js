// Runs a fewcam project in a browser.
//
//   const model = await load();
//   model.watch(video, (answer) => console.log(answer.label));
//   const answer = await model.predict(image);

import { Engine } from "./lib/engine.js";
import { regionBox } from "./lib/geometry.js";

/**
 * @typedef {CanvasImageSource | Blob | ImageData | {elt: CanvasImageSource} | {canvas: HTMLCanvasElement}} Source
 * Anything that a canvas can draw, a picture's file, or p5's video, image or graphics.
 */

/**
 * @param {object} [options]
 * @param {Device | "auto"} [options.device] With "auto", WebGPU is used if it is there and computes correctly.
 * @param {(share: number) => void} [options.onProgress] Hears how much has been downloaded, from 0 to 1.
 */
export async function load({ device = "auto", onProgress = () => {} } = {}) {
  const response = await fetch(new URL("project.json", import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`project.json is missing (status ${response.status}).`);
  /** @type {Project} */
  const project = await response.json();
  return new Model(project, await Engine.start(project, device, onProgress));
}

class Model {
  #engine;
  #streams = 0;

  /**
   * @param {Project} project
   * @param {Engine} engine
   */
  constructor(project, engine) {
    this.project = project;
    this.labels = project.classes.map((each) => each.name);
    this.#engine = engine;
  }

  /** Where the networks run now: "gpu" or "cpu". */
  get device() {
    return this.#engine.plan.device;
  }

  /**
   * The part of a video that is looked at: left, top, width and height.
   * @param {number} width
   * @param {number} height
   */
  region(width, height) {
    return regionBox(this.project.region, width, height);
  }

  /**
   * The answer for one still picture, as `fewcam predict` gives it.
   * @param {Source} source
   * @returns {Promise<Answer>}
   */
  async predict(source) {
    return (await this.#engine.ask({ picture: await pixelsOf(source) })).answer;
  }

  /**
   * Answers for the newest frame of a video or a canvas, again and again. Returns a function that stops it.
   * @param {Source} source
   * @param {(answer: Answer, work: {ms: number | null}) => void} onAnswer `ms` is null if nothing had changed.
   * @param {(error: unknown) => void} [onError] The watching has then stopped.
   */
  watch(source, onAnswer, onError = reportError) {
    const stream = ++this.#streams;
    let watching = true;
    const run = async () => {
      while (watching) {
        await new Promise(requestAnimationFrame); // It also waits while the tab is hidden.
        if (!hasPicture(source)) continue;
        const started = performance.now();
        const picture = await pixelsOf(source);
        const { answer, worked } = await this.#engine.ask({ picture, stream, seconds: started / 1000 });
        if (watching) onAnswer(answer, { ms: worked ? performance.now() - started : null });
        if (!worked) await new Promise((resume) => setTimeout(resume, 100));
      }
      await this.#engine.ask({ stream });
    };
    run().catch(onError);
    return () => {
      watching = false;
    };
  }
}

/** @param {any} source */
const unwrapped = (source) => source?.elt ?? source?.canvas ?? source;

/** @param {Source} source */
function hasPicture(source) {
  const video = unwrapped(source);
  return !(video instanceof HTMLVideoElement) || (video.readyState >= video.HAVE_CURRENT_DATA && video.videoWidth > 0);
}

const canvas = document.createElement("canvas");
/** An iPhone refuses a canvas of more than 16 megapixels. */
const MAX_SIDE = 4032;

/**
 * Upright, and on white where it is transparent.
 * @param {Source} source
 * @returns {Promise<Picture>}
 */
async function pixelsOf(source) {
  const given = unwrapped(source);
  if (given instanceof HTMLImageElement) await given.decode();
  const bitmap = await createImageBitmap(given);
  const scale = Math.min(MAX_SIDE / Math.max(bitmap.width, bitmap.height), 1);
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(Math.round(side * scale), 1));
  Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return { width, height, data: context.getImageData(0, 0, width, height).data };
}
