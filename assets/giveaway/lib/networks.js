// The project's ONNX graphs, in ONNX Runtime Web.

import { planesOf } from "./pictures.js";

/** A GPU whose features of the trial picture stray further from the export's is not used. */
const MIN_COSINE = 0.98;

/** @param {string} path */
const address = (path) => new URL(`../${path}`, import.meta.url).href;

/**
 * @param {Project} project
 * @param {Plan} plan
 * @param {(share: number) => void} onProgress
 * @returns {Promise<Networks>}
 */
export async function openNetworks(project, { device, build, threads }, onProgress) {
  const { runtime, graphs, sizes } = project;
  const paths = [runtime[`${build}.wasm.gz`], graphs[device], graphs.weights, graphs.head];
  const total = paths.reduce((sum, path) => sum + project.bytes[path], 0);
  let done = 0;
  const count = (/** @type {number} */ bytes) => {
    done += bytes;
    onProgress(Math.min(done / total, 1));
  };
  const ort = await import(address(runtime[`${build}.js`]));
  const [wasm, graph, weights, headGraph] = await Promise.all(paths.map((path) => download(path, count)));
  ort.env.logLevel = "error";
  ort.env.wasm.numThreads = threads;
  ort.env.wasm.wasmBinary = await wasm.arrayBuffer();
  ort.env.wasm.wasmPaths = { mjs: address(runtime[`${build}-glue.js`]) };
  const open = async (/** @type {Blob[]} */ parts, /** @type {string} */ provider) =>
    ort.InferenceSession.create(new Uint8Array(await new Blob(parts).arrayBuffer()), {
      executionProviders: [provider],
      logSeverityLevel: 3,
      extra: { session: { disable_quant_qdq: "1" } }, // So that the GPU's weights become floats once, as they load.
    });
  const backbones = await open([graph, weights], device === "gpu" ? "webgpu" : "wasm");
  const head = await open([headGraph], "wasm");

  /**
   * @param {(size: number) => Float32Array} planes
   * @returns {Promise<Views>}
   */
  async function run(planes) {
    const feeds = sizes.map((size, at) => [`pixels${at}`, new ort.Tensor(planes(size), [1, 3, size, size])]);
    const made = await backbones.run(Object.fromEntries(feeds));
    return sizes.map((_, at) => made[`features${at}`].data);
  }

  if (device === "gpu") {
    const views = await run((size) => Float32Array.from({ length: 3 * size * size }, (_, at) => (at * 7) % 251));
    const cosines = views.map((view, at) => cosine(view, project.trial[at]));
    if (!cosines.every((each) => each >= MIN_COSINE)) {
      throw new Error(`This GPU computes the networks wrongly (cosines: ${cosines.join(", ")}).`);
    }
  }

  return {
    project,
    embed: (picture, box) => run((size) => planesOf(picture, box, size, size)),
    async judge(views) {
      const feeds = views.map((view, at) => [`features${at}`, new ort.Tensor(view, [1, view.length])]);
      const made = await head.run(Object.fromEntries(feeds));
      const [scores, [familiarity]] = [made.scores.data, made.familiarity.data];
      const names = project.classes.map((each) => each.name);
      const best = names[scores.indexOf(Math.max(...scores))];
      const label = familiarity >= project.threshold && !project.backgrounds.includes(best) ? best : null;
      const named = Object.fromEntries(names.map((name, at) => [name, scores[at]]));
      return { answer: { label, best, scores: named, familiarity }, likeness: made.likeness.data };
    },
  };
}

/**
 * @param {Float32Array} one
 * @param {ArrayLike<number>} other
 */
export function cosine(one, other) {
  let [product, first, second] = [0, 0, 0];
  one.forEach((value, at) => {
    product += value * other[at];
    first += value * value;
    second += other[at] * other[at];
  });
  return product / Math.max(Math.sqrt(first * second), 1e-12);
}

/**
 * Unpacked, unless the host has declared it compressed, and the browser has done that already.
 * @param {string} path
 * @param {(bytes: number) => void} count
 */
async function download(path, count) {
  const response = await fetch(address(path));
  if (!response.ok || !response.body) throw new Error(`${path} is missing (status ${response.status}).`);
  const counter = new TransformStream({
    transform(chunk, next) {
      count(chunk.length);
      next.enqueue(chunk);
    },
  });
  const file = await new Response(response.body.pipeThrough(counter)).blob();
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (first !== 0x1f || second !== 0x8b) return file;
  return new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}
