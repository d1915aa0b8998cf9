// Lines of lyrics that scroll, with the current word lit and the next line in view.
import { element } from "./dom.js";

const READING_HEIGHT = 0.4; // where the current line rests, as a share of the stage
const LONGEST_ROW = 14; // words; a pasted paragraph is cut into rows, or it would fill the screen

export class Stage {
  /** `onPick(line)` makes the lines clickable. */
  constructor(container, onPick) {
    Object.assign(this, { container, onPick });
    container.classList.toggle("browsable", Boolean(onPick));
    new ResizeObserver(() => this.scroll("instant")).observe(container);
    this.setLines([]);
  }

  /** Each line is `{text, words: [{text}], opensStanza, doubtful}`. */
  setLines(lines) {
    this.words = [];
    this.lineStarts = lines.map((line) => this.#makeRows(line));
    this.rows = [...new Set(this.words.map((word) => word.parentElement))];
    this.lineStarts.forEach((first, line) => {
      for (const word of this.words.slice(first, this.lineStarts[line + 1])) word.parentElement.line = line;
    });
    for (const row of this.rows) row.onclick = () => this.onPick?.(row.line);
    this.container.replaceChildren(...this.rows);
    this.sung = 0;
    this.now = this.row = null;
    this.readFrom(0, "instant");
  }

  get line() {
    return this.row?.line ?? 0;
  }

  /** Mark the first `count` words as sung, and the last of those as being sung now if `sounding`. */
  light(count, sounding = true) {
    const changed = this.words.slice(Math.min(count, this.sung), Math.max(count, this.sung));
    for (const word of changed) word.classList.toggle("sung", count > this.sung);
    this.sung = count;
    const now = sounding ? this.words[count - 1] : null;
    if (now === this.now) return;
    this.now?.classList.remove("now");
    now?.classList.add("now");
    this.now = now;
  }

  /** Bring the row of word `index` to the reading height. */
  readFrom(index, behavior) {
    const row = this.words[index]?.parentElement;
    if (!row || row === this.row) return;
    this.row?.classList.remove("current");
    this.row?.nextElementSibling?.classList.remove("next");
    row.classList.add("current");
    row.nextElementSibling?.classList.add("next");
    this.row = row;
    this.scroll(behavior);
  }

  scroll(behavior = matchMedia("(prefers-reduced-motion)").matches ? "instant" : "smooth") {
    if (!this.row) return;
    const height = this.container.clientHeight;
    const last = this.row.nextElementSibling ?? this.row;
    const resting = this.row.offsetTop + this.row.offsetHeight / 2 - READING_HEIGHT * height;
    const showingNext = last.offsetTop + last.offsetHeight - 0.9 * height;
    const top = Math.min(Math.max(resting, showingNext), this.row.offsetTop - 0.05 * height);
    this.container.scrollTo({ top, behavior });
  }

  /** Add a line's words, with the text between them as typed. Returns the index of the first. */
  #makeRows({ text, words, opensStanza, doubtful }) {
    const first = this.words.length;
    const perRow = words.length > LONGEST_ROW ? Math.ceil(words.length / Math.ceil(words.length / 8)) : Infinity;
    let row = null;
    let done = 0;
    words.forEach((word, place) => {
      if (place % perRow === 0) {
        row = element("p", { className: "line", dir: "auto" });
        row.classList.toggle("opens-stanza", Boolean(opensStanza) && !place);
        row.classList.toggle("doubtful", Boolean(doubtful));
      }
      const at = text.indexOf(word.text, done);
      this.words.push(element("span", { className: "word" }, word.text));
      row.append(at < 0 ? " " : text.slice(done, at), this.words.at(-1));
      if (at >= 0) done = at + word.text.length;
    });
    if (done) row.append(text.slice(done));
    return first;
  }
}
