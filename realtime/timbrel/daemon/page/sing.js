// Sing: the lyrics follow the microphone, and an operator can step in.
import { $, clamp, memory, notify, onKeys, remember, toggleFullscreen } from "./dom.js";
import { fill, onDrop, readText } from "./drop.js";
import { LiveStream } from "./microphone.js";
import { Prompter } from "./prompter.js";
import { openShare, shareKey } from "./share.js";

const SONG_BREAK = /^[ \t]*-{3,}[ \t]*$/m;
const RESTING_MS = 3000;
const prompter = new Prompter($("sing-stage"), jump);
let stream = null;
let restTimer = 0;

function start() {
  const songs = $("sing-lyrics").value.split(SONG_BREAK).filter((song) => song.trim());
  $("sing-start").disabled = true;
  stream = new LiveStream({
    settings: { lyrics: songs.length ? songs : "", language: $("sing-language").value.trim() || null, layout: true },
    query: { key: shareKey() },
    meter: $("sing-level"),
    onEvent(event) {
      if (event.type === "ready") setSinging(true);
      prompter.take(event);
      showControls();
    },
    onEnd(error) {
      stream = null;
      notify(error);
      prompter.clear();
      setSinging(false);
    },
  });
}

function setSinging(singing) {
  $("show").hidden = !singing;
  $("sing-form").hidden = document.querySelector(".top").inert = singing;
  $("sing-start").disabled = false;
  if (!singing && document.fullscreenElement) toggleFullscreen();
  wake();
}

function showControls() {
  $("hold").textContent = prompter.held ? "Resume" : "Hold";
  $("previous-song").hidden = $("next-song").hidden = prompter.songs < 2;
  $("previous-song").disabled = prompter.song === 0;
  $("next-song").disabled = prompter.song === prompter.songs - 1;
}

/** The controls fade away while nobody touches them. */
function wake() {
  $("show").classList.remove("resting");
  clearTimeout(restTimer);
  restTimer = setTimeout(() => $("show").classList.add("resting"), RESTING_MS);
}

function jump(line) {
  stream.send({ jump: clamp(line, 0, prompter.stage.lineStarts.length - 1) });
}

function moveSong(by) {
  const song = prompter.song + by;
  if (song >= 0 && song < prompter.songs) stream.send({ song });
}

function zoom(factor) {
  const size = clamp(Number(memory.get("zoom") ?? 1) * factor, 0.5, 2);
  memory.set("zoom", size);
  $("sing-stage").style.setProperty("--zoom", size);
  prompter.stage.scroll("instant");
}

const buttons = {
  stop: () => stream.stop(),
  hold: () => stream.send(prompter.held ? { resume: 1 } : { hold: 1 }),
  "previous-song": () => moveSong(-1),
  "next-song": () => moveSong(1),
  smaller: () => zoom(1 / 1.12),
  larger: () => zoom(1.12),
  fullscreen: toggleFullscreen,
  "sing-share": () => openShare({ singing: false }),
  "show-share": () => openShare({ singing: true }),
};
const previousLine = () => jump(prompter.stage.line - 1);
const nextLine = () => jump(prompter.stage.line + 1);

for (const [id, action] of Object.entries(buttons)) $(id).onclick = action;
onKeys(() => !$("show").hidden, {
  Escape: buttons.stop,
  " ": buttons.hold,
  ArrowUp: previousLine,
  ArrowDown: nextLine,
  PageUp: previousLine, // what page-turning pedals send
  PageDown: nextLine,
  ArrowLeft: buttons["previous-song"],
  ArrowRight: buttons["next-song"],
  "-": buttons.smaller,
  "+": buttons.larger,
  "=": buttons.larger,
  f: toggleFullscreen,
});
$("sing-form").onsubmit = (event) => {
  event.preventDefault();
  start();
};
$("show").onpointermove = $("show").onpointerdown = wake;
$("fullscreen").hidden = !document.fullscreenEnabled;
onDrop($("sing-form"), async (files) => {
  fill($("sing-lyrics"), (await Promise.all(files.map(readText))).join("\n---\n"));
});
remember($("sing-lyrics"));
remember($("sing-language"));
zoom(1);

export const sing = { leave: () => stream?.stop() };
