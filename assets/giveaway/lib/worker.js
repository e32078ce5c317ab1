// Pictures in, answers out, away from the page's own thread.

import { Hold } from "./hold.js";
import { openNetworks } from "./networks.js";
import { shrunk } from "./pictures.js";
import { classifyStill, Stream } from "./stream.js";
import { combined, ZoneStream } from "./zones.js";

/** @type {Networks} */
let networks;
/** @type {Map<number, (picture: Picture, seconds: number) => Promise<{answer: Answer, worked: boolean}>>} */
const streams = new Map();

/** @param {Picture} picture */
async function answerStill(picture) {
  const { project } = networks;
  const small = shrunk(picture, project.longestSide);
  if (!project.zones.length) return classifyStill(networks, small);
  return combined(project, (await new ZoneStream(networks).update(small)).answers);
}

function openStream() {
  const { project } = networks;
  const stream = project.zones.length ? new ZoneStream(networks) : new Stream(networks);
  /** @type {Hold[]} */
  const holds = [];
  return async (/** @type {Picture} */ picture, /** @type {number} */ seconds) => {
    const { answers, worked } = await stream.update(picture, seconds);
    const held = answers.map((answer, at) => {
      holds[at] ??= new Hold(project.hold);
      return holds[at].answer(answer, seconds);
    });
    return { answer: project.zones.length ? combined(project, held) : held[0], worked };
  };
}

/** @param {{project?: Project, plan?: Plan, picture?: Picture, stream?: number, seconds?: number}} message */
async function reply({ project, plan, picture, stream, seconds = 0 }) {
  if (project && plan) {
    networks = await openNetworks(project, plan, (progress) => postMessage({ progress }));
  } else if (picture && stream) {
    const update = streams.get(stream) ?? openStream();
    streams.set(stream, update);
    return update(picture, seconds);
  } else if (picture) {
    return { answer: await answerStill(picture) };
  } else if (stream) {
    streams.delete(stream);
  }
  return {};
}

self.onmessage = async ({ data }) =>
  postMessage(await reply(data).catch((error) => ({ error: `${error?.message ?? error}` })));
