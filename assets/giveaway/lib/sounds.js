// The sounds and the speech of the classes' actions.

export class Sounds {
  #project;
  /** @type {AudioContext | undefined} */
  #audio;
  /** @type {Map<string, Promise<AudioBuffer>>} */
  #decoded = new Map();
  /** @type {Map<string, {present: boolean, playedAt: number}>} */
  #arrivals = new Map();

  /** @param {Project} project */
  constructor(project) {
    this.#project = project;
  }

  /** An iPhone stays silent unless both sound and speech were first started inside a tap. */
  wake() {
    if (this.#audio?.state === "running") return;
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    this.#audio ??= new AudioContext();
    this.#audio.resume();
    if (this.#project.classes.some((each) => each.actions?.say)) this.#say(" ");
  }

  /**
   * A class plays once as it arrives, in each zone by itself. One that comes during its rest plays afterwards.
   * @param {Answer} answer
   */
  hear(answer) {
    const now = performance.now() / 1000;
    for (const [zone, { label, scores }] of Object.entries(answer.zones ?? { "": answer })) {
      for (const { name, actions } of this.#project.classes) {
        if (!actions) continue;
        const key = JSON.stringify([zone, name]);
        const last = this.#arrivals.get(key) ?? { present: false, playedAt: -Infinity };
        if (label !== name) last.present = false;
        else if (!last.present && scores[name] >= actions.minScore && now >= last.playedAt + actions.rest) {
          this.#arrivals.set(key, { present: true, playedAt: now });
          if (actions.sound) this.#play(actions.sound);
          if (actions.say) this.#say(name);
        }
      }
    }
  }

  /** @param {string} path */
  async #play(path) {
    const audio = this.#audio;
    if (!audio) return;
    const decode = async () => audio.decodeAudioData(await (await fetch(path)).arrayBuffer());
    const decoding = this.#decoded.get(path) ?? decode();
    this.#decoded.set(path, decoding);
    decoding.catch(() => this.#decoded.delete(path));
    const source = new AudioBufferSourceNode(audio, { buffer: await decoding });
    source.connect(audio.destination);
    source.start();
  }

  /** @param {string} words */
  #say(words) {
    window.speechSynthesis?.cancel();
    window.speechSynthesis?.speak(new SpeechSynthesisUtterance(words));
  }
}
