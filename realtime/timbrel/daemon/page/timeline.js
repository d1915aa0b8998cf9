// The words over the waveform: drag one to pin it, or drag the sound to move through the song.
import { $, clamp, element } from "./dom.js";
import { drawWaveform } from "./waveform.js";

const PIXELS_PER_SECOND = 150;
const PLAYHEAD = 0.35; // as in panels.css
const NUDGE_SECONDS = 0.05;
const COLOURS = { plain: "#565079", sung: "#9d92e0", doubtful: "#ff6b9a", now: "#ffc857" };

/** Call `move(pixels, event)` while the pointer of `down` is dragged, and `end(moved)` when it lets go. */
function drag(down, target, move, end) {
  let moved = false;
  down.stopPropagation();
  target.setPointerCapture(down.pointerId);
  target.onpointermove = (event) => {
    moved ||= Math.abs(event.clientX - down.clientX) > 3;
    if (moved) move(event.clientX - down.clientX, event);
  };
  target.onlostpointercapture = () => {
    target.onpointermove = target.onlostpointercapture = null;
    end?.(moved);
  };
}

export class Timeline {
  peaks = new Float32Array(0);
  lines = [];
  duration = 1;
  time = 0;

  constructor({ onSeek, onPin, onUnpin, onGrab }) {
    Object.assign(this, { onSeek, onPin, onUnpin, onGrab });
    [this.canvas, this.chips] = $("detail").children;
    $("detail").onpointerdown = (down) => {
      const from = this.time;
      drag(down, $("detail"), (pixels) => onSeek(from - pixels / PIXELS_PER_SECOND));
    };
    $("detail").onwheel = (event) => {
      event.preventDefault();
      onSeek(this.time + (event.deltaX || event.deltaY) / PIXELS_PER_SECOND);
    };
    $("overview").onpointerdown = (down) => {
      const seek = ({ offsetX }) => onSeek((offsetX / $("overview").clientWidth) * this.duration);
      seek(down);
      drag(down, $("overview"), (_, event) => seek(event));
    };
    new ResizeObserver(() => this.draw(this.time)).observe($("detail"));
  }

  setAlignment(lines, duration, pins) {
    Object.assign(this, { lines, duration });
    const focused = [...this.chips.children].indexOf(document.activeElement);
    const words = lines.flatMap((line) => line.words);
    this.chips.replaceChildren(...words.map((word, index) => this.#makeChip(word, index, index in pins)));
    this.chips.children[focused]?.focus({ preventScroll: true });
  }

  draw(time) {
    this.time = time;
    const seconds = $("detail").clientWidth / PIXELS_PER_SECOND;
    const from = time - PLAYHEAD * seconds;
    const colourAt = (at) => {
      const line = this.lines.find(({ end }) => at < end);
      return !line || at < line.start ? COLOURS.plain : line.doubtful ? COLOURS.doubtful : COLOURS.sung;
    };
    const marked = (at) => (Math.abs(at - time) < (3 * this.duration) / $("overview").clientWidth ? COLOURS.now : null);
    this.chips.style.transform = `translateX(${-from * PIXELS_PER_SECOND}px)`;
    drawWaveform(this.canvas, this.peaks, from, from + seconds, colourAt);
    drawWaveform($("overview"), this.peaks, 0, this.duration, (at) => marked(at) ?? colourAt(at));
  }

  #makeChip(word, index, pinned) {
    const chip = element("button", { className: "chip" }, word.text);
    let start = word.start;
    const place = (time) => {
      start = clamp(time, 0, this.duration - NUDGE_SECONDS);
      chip.style.left = `${start * PIXELS_PER_SECOND}px`;
    };
    place(start);
    chip.style.minWidth = `${(word.end - word.start) * PIXELS_PER_SECOND}px`;
    chip.classList.toggle("pinned", pinned);
    chip.classList.toggle("doubtful", word.doubtful);
    chip.title = pinned ? "Pinned. Double-click or Delete frees it." : "Drag, or press ← or →, to pin its start.";
    chip.onpointerdown = (down) => {
      const from = start;
      this.onGrab();
      const move = (pixels) => place(from + pixels / PIXELS_PER_SECOND);
      drag(down, chip, move, (moved) => moved && this.onPin(index, start));
    };
    chip.ondblclick = () => this.onUnpin(index);
    chip.onkeyup = ({ key }) => key === "Tab" && this.onSeek(start);
    chip.onkeydown = (event) => {
      const step = { ArrowLeft: -NUDGE_SECONDS, ArrowRight: NUDGE_SECONDS, Enter: 0 }[event.key];
      if (step !== undefined) {
        place(start + step * (event.shiftKey ? 10 : 1));
        this.onPin(index, start);
      } else if (event.key === "Delete" || event.key === "Backspace") this.onUnpin(index);
      else return;
      event.preventDefault();
    };
    return chip;
  }
}
