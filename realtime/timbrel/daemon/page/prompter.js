// A follower's events on a stage: the same for the singer and for those who watch.
import { $ } from "./dom.js";
import { Stage } from "./stage.js";

const STATES = {
  offline: "Waiting for the singer",
  waiting: "Listening",
  following: "Following",
  held: "On hold",
  lost: "Looking for your place",
  ended: "End of the song",
};
const LINGER_MS = 900; // on a line's last word, before the next line takes the middle

export class Prompter {
  song = 0;
  songs = 1;

  constructor(container, onPick) {
    this.stage = new Stage(container, onPick);
    this.clear();
  }

  get held() {
    return $("status").dataset.state === "held";
  }

  clear() {
    this.#setSong({ song: 0, songs: 1, lines: [] });
    this.#setState("offline");
  }

  take(event) {
    if (event.type === "lyrics") this.#setSong(event);
    else if (event.type === "word") this.#light(event);
    else if (event.type === "line") this.coming = event.line;
    else if (event.type === "status") this.#setState(event.status);
  }

  #light({ index, line }) {
    const { stage } = this;
    stage.light(index + 1);
    stage.readFrom(index);
    $("progress").style.transform = `scaleX(${(index + 1) / stage.words.length})`;
    clearTimeout(this.timer);
    if (index + 1 === (stage.lineStarts[line + 1] ?? stage.words.length)) {
      this.timer = setTimeout(() => this.held || stage.readFrom(stage.lineStarts[this.coming]), LINGER_MS);
    }
  }

  #setSong({ song, songs, title, lines }) {
    Object.assign(this, { song, songs });
    this.stage.setLines(
      lines.map(({ text, words, stanza }, index) => ({
        text,
        words: words.map((word) => ({ text: word })),
        opensStanza: index > 0 && stanza !== lines[index - 1].stanza,
      })),
    );
    $("song-title").textContent = [songs > 1 && `Song ${song + 1} of ${songs}`, title].filter(Boolean).join(" · ");
    $("progress").style.transform = "";
    clearTimeout(this.timer);
    this.#setState("waiting");
  }

  #setState(state) {
    $("status").dataset.state = state;
    $("status").textContent = STATES[state];
  }
}
