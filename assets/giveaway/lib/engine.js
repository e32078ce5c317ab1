// Starts the worker that runs the networks, on the best device that works, and passes questions to it.

const MAX_THREADS = 4;

export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #project;
  #plans;
  #onProgress;

  /**
   * @param {Project} project
   * @param {Plan[]} plans
   * @param {(share: number) => void} onProgress
   */
  constructor(project, plans, onProgress) {
    this.#project = project;
    this.#plans = plans;
    this.#onProgress = onProgress;
  }

  /**
   * @param {Project} project
   * @param {Device | "auto"} device
   * @param {(share: number) => void} onProgress
   */
  static async start(project, device, onProgress) {
    const engine = new Engine(project, await plansFor(device), onProgress);
    await engine.#open();
    return engine;
  }

  get plan() {
    return this.#plans[0];
  }

  /**
   * Questions take turns. If the GPU is lost, the CPU takes over.
   * @param {{picture?: Picture, stream?: number, seconds?: number}} question With no picture, the stream has ended.
   * @returns {Promise<{answer: Answer, worked: boolean}>}
   */
  ask(question) {
    const asked = this.#last.then(async () => {
      try {
        return await this.#exchange(question);
      } catch (error) {
        if (this.plan.device !== "gpu" || this.#plans.length === 1) throw error;
        this.#plans.shift();
        await this.#open();
        return this.#exchange(question);
      }
    });
    this.#last = asked.catch(() => {});
    return asked;
  }

  /** Each plan gets a new worker, because ONNX Runtime does not start again where it has failed. */
  async #open() {
    for (;;) {
      this.#worker?.terminate();
      this.#worker = newWorker();
      try {
        return await this.#exchange({ project: this.#project, plan: this.plan });
      } catch (error) {
        this.#worker.terminate();
        if (this.#plans.length === 1) throw error;
        console.warn(`fewcam could not start on the ${this.plan.device}, and tries another way.`, error);
        this.#plans.shift();
      }
    }
  }

  /**
   * @param {object} message
   * @returns {Promise<any>}
   */
  #exchange(message) {
    const worker = /** @type {Worker} */ (this.#worker);
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => {
        if ("progress" in data) this.#onProgress(data.progress);
        else if ("error" in data) reject(new Error(data.error));
        else resolve(data);
      };
      worker.onerror = (event) => reject(new Error(event.message ?? "A file in the folder lib is missing."));
      worker.postMessage(message);
    });
  }
}

const WORKER = new URL("worker.js", import.meta.url);
const isOurSite = WORKER.origin === location.origin;

/** A sketch on another site may not start our worker, but may start one of its own that imports it. */
function newWorker() {
  const importer = new Blob([`import ${JSON.stringify(WORKER.href)};`], { type: "text/javascript" });
  return new Worker(isOurSite ? WORKER : URL.createObjectURL(importer), { type: "module" });
}

/**
 * In the order in which they are tried.
 * @param {Device | "auto"} device
 * @returns {Promise<Plan[]>}
 */
async function plansFor(device) {
  if (!["auto", "cpu", "gpu"].includes(device)) throw new Error(`A device is auto, cpu or gpu, and not ${device}.`);
  // Threads wait for each other, so one that shares its core with the camera holds up all of them.
  const halfOfCores = Math.min(navigator.hardwareConcurrency >> 1 || 1, MAX_THREADS);
  const threads = crossOriginIsolated && isOurSite ? halfOfCores : 1;
  /** @type {Plan[]} */
  const [gpu, cpu, spare] = [
    { device: "gpu", build: "gpu", threads: 1 },
    { device: "cpu", build: "cpu", threads },
    { device: "cpu", build: "gpu", threads: 1 }, // Offline, only the build of an earlier visit may be at hand.
  ];
  const adapter = device === "cpu" ? null : await navigator.gpu?.requestAdapter().catch(() => null);
  if (device === "gpu") {
    if (!adapter) throw new Error("This browser has no WebGPU.");
    return [gpu];
  }
  // A fallback adapter imitates a GPU on the CPU, and is far slower than WebAssembly.
  return adapter && !adapter.info?.isFallbackAdapter ? [gpu, cpu, spare] : [cpu, spare];
}
