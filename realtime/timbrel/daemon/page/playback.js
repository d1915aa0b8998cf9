// An aligned song played back as karaoke.
import { $, clamp, element, notify, onKeys } from "./dom.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { readPeaks } from "./waveform.js";

const RUN_UP_SECONDS = 1;
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export class Playback {
  lines = [];
  words = [];
  duration = 0;
  time = 0;

  constructor({ onPin, onUnpin }) {
    const player = (this.player = $("player"));
    const toggle = () => (player.paused ? this.#play() : player.pause());
    this.stage = new Stage($("align-stage"), (line) => this.seek(this.lines[line].start));
    this.timeline = new Timeline({ onPin, onUnpin, onSeek: (time) => this.seek(time), onGrab: () => player.pause() });
    $("play").onclick = toggle;
    player.onplay = player.onpause = () => {
      $("play").textContent = player.paused ? "Play" : "Pause";
      if (!player.paused) this.#run();
    };
    onKeys(() => !$("align").hidden && !$("editor").hidden, {
      " ": toggle,
      ArrowLeft: () => this.seek(this.time - 2),
      ArrowRight: () => this.seek(this.time + 2),
      ArrowUp: () => this.seek(this.lines[this.stage.line - 1]?.start ?? 0),
      ArrowDown: () => this.seek(this.lines[this.stage.line + 1]?.start ?? this.time),
    });
  }

  async load(file) {
    URL.revokeObjectURL(this.player.src);
    this.player.src = URL.createObjectURL(file);
    this.time = 0;
    this.timeline.peaks = await readPeaks(file);
    this.#draw();
  }

  show({ lines, duration }, pins, doubtfulBelow) {
    this.lines = lines;
    this.words = lines.flatMap((line) => line.words);
    this.duration = duration ?? lines.at(-1).end;
    for (const part of [...lines, ...this.words]) part.doubtful = part.confidence < doubtfulBelow;
    this.stage.setLines(lines);
    this.timeline.setAlignment(lines, this.duration, pins);
    const doubts = lines.filter((line) => line.doubtful);
    const button = ({ start, text }) =>
      element("button", { onclick: () => this.seek(start - RUN_UP_SECONDS) }, `${clock(start)} ${text}`);
    $("doubts").replaceChildren(doubts.length ? "Worth a listen:" : "No line is in doubt.", ...doubts.map(button));
    this.#draw("instant");
  }

  seek(time) {
    this.player.currentTime = this.time = clamp(time, 0, this.duration);
    this.#draw();
  }

  #play() {
    this.player.play().catch((error) => {
      if (error.name === "NotSupportedError") notify(new Error("This browser cannot play that file. The times are good."));
    });
  }

  #run() {
    this.time = this.player.currentTime;
    this.#draw();
    cancelAnimationFrame(this.frame);
    if (!this.player.paused) this.frame = requestAnimationFrame(() => this.#run());
  }

  #draw(behavior) {
    if (!this.words.length) return;
    const last = this.words.findLastIndex((word) => word.start <= this.time + 1e-3);
    const sounding = last >= 0 && this.time < this.words[last].end;
    this.stage.light(last + 1, sounding);
    this.stage.readFrom(Math.min(sounding ? last : last + 1, this.words.length - 1), behavior);
    this.timeline.draw(this.time);
    $("clock").textContent = `${clock(this.time)} / ${clock(this.duration)}`;
  }
}
