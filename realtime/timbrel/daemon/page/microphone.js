// The browser's microphone, streamed to the daemon.
import { openSocket } from "./api.js";
import { element, memory, stayAwake } from "./dom.js";

const MAX_BACKLOG_SECONDS = 2;
const REFUSALS = {
  NotAllowedError: "The browser may not use the microphone. Allow it for this page, and try again.",
  NotFoundError: "The browser finds no microphone.",
  NotReadableError: "The microphone is in use by another program.",
};

/** Fill the microphone menus, once the browser tells their names and there is a choice. */
export async function listMicrophones() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  const inputs = devices.filter((device) => device.kind === "audioinput" && device.label);
  for (const menu of document.querySelectorAll(".microphones")) {
    const chosen = memory.get("microphone");
    const option = ({ deviceId, label }) => element("option", { value: deviceId, selected: deviceId === chosen }, label);
    menu.replaceChildren(...inputs.map(option));
    menu.parentElement.hidden = inputs.length < 2;
    menu.onchange = () => {
      memory.set("microphone", menu.value);
      listMicrophones();
    };
  }
}

async function openMicrophone() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers give the microphone only to HTTPS pages. Start the daemon with --tls-cert.");
  }
  // The browser's speech filters would mute held notes and instruments.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  if (memory.get("microphone")) audio.deviceId = memory.get("microphone");
  return navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Error(REFUSALS[error.name] ?? error.message);
  });
}

/** One stream. `onEnd` is called once, with an Error unless `stop()` ended it. */
export class LiveStream {
  #cleanups = [];
  #ended = false;

  constructor({ settings, query, meter, onEvent, onEnd }) {
    Object.assign(this, { meter, onEvent, onEnd });
    this.#start(settings, query).catch((error) => this.stop(error));
  }

  send(command) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(command));
  }

  stop(error) {
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    if (this.#ended) return;
    this.#ended = true;
    this.meter.value = 0;
    this.onEnd(error);
  }

  async #start(settings, query) {
    const context = new AudioContext({ latencyHint: "interactive" }); // made at once, while the click still counts
    this.#cleanups.push(() => context.close(), stayAwake());
    const media = await openMicrophone();
    this.#cleanups.push(() => media.getTracks().forEach((track) => track.stop()));
    if (!this.#ended) await context.audioWorklet.addModule("page/capture.js");
    if (this.#ended) return this.stop();
    listMicrophones();
    media.getTracks()[0].onended = () => this.stop(new Error("The microphone was unplugged."));

    const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const capture = new AudioWorkletNode(context, "capture", mono);
    capture.port.onmessage = ({ data }) => this.#sendSamples(data, context.sampleRate);
    this.source = context.createMediaStreamSource(media);

    const socket = (this.socket = openSocket("v1/stream", query));
    this.#cleanups.push(() => socket.close());
    socket.onopen = () => this.send({ ...settings, sample_rate: context.sampleRate, encoding: "s16le" });
    socket.onclose = () => this.stop(new Error("The connection to the daemon was lost."));
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      if (event.type === "error" && event.code !== "bad_command") return this.stop(new Error(event.message));
      if (event.type === "ready") this.source.connect(capture);
      this.onEvent(event);
    };
  }

  #sendSamples(samples, sampleRate) {
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-6);
    this.meter.value = Math.max(1 + Math.log10(peak) / 3, this.meter.value - 0.02);
    // On a stalled network, old sound is worth nothing to a singer.
    const stalled = this.socket.bufferedAmount > 2 * sampleRate * MAX_BACKLOG_SECONDS;
    if (this.socket.readyState !== WebSocket.OPEN || stalled) return;
    this.socket.send(Int16Array.from(samples, (sample) => Math.round(Math.max(-1, Math.min(1, sample)) * 32767)));
  }
}
