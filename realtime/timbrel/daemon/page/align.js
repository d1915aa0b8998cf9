// Align: send a song and its lyrics, mend the result with pins, and download it.
import { form, request } from "./api.js";
import { $, element, notify, remember } from "./dom.js";
import { fill, isText, onDrop, readText } from "./drop.js";
import { Playback } from "./playback.js";

const HINT = "Drag a word to pin it; the rest realign around it.";
const TITLES = {
  json: "JSON",
  ass: "ASS karaoke",
  vtt: "WebVTT",
  ttml: "TTML",
  textgrid: "Praat TextGrid",
  ultrastar: "UltraStar",
  srt: "SRT",
  lrc: "LRC, by line",
  elrc: "LRC, by word",
};
const SETTLE_MS = 250;
const playback = new Playback({ onPin: pin, onUnpin: unpin });
let info = null;
let song = null;
let pins = {}; // word index -> start in seconds
let revision = 0;
let realigning = Promise.resolve();

function chooseSong(file) {
  song = file;
  $("song-name").textContent = file.name;
}

function send(format) {
  const lyrics = $("align-lyrics").value;
  const language = $("align-language").value.trim();
  return request("v1/align", form({ lyrics, language, format, pins: JSON.stringify(pins), audio: song }));
}

async function whileBusy(button, work) {
  button.disabled = true;
  button.classList.add("busy");
  await work().catch(notify);
  button.disabled = false;
  button.classList.remove("busy");
}

function setEditing(editing) {
  $("editor").hidden = !editing;
  $("align-form").hidden = editing;
  playback.player.pause();
}

function show(alignment) {
  playback.show(alignment, pins, info.doubtful_below);
  $("unpin").hidden = !Object.keys(pins).length;
  $("align-status").textContent = HINT;
}

async function start() {
  if (!song) throw new Error("Choose a song first.");
  if (song.size > info.limits.upload_megabytes * 2 ** 20) {
    throw new Error(`This daemon takes files of up to ${info.limits.upload_megabytes} MB.`);
  }
  pins = {};
  revision++;
  const [response] = await Promise.all([send("json"), playback.load(song)]);
  const alignment = await response.json();
  setEditing(true);
  show(alignment);
  playback.seek(alignment.lines[0].start - 1);
  $("play").focus();
}

/** One request at a time, and only the answer to the newest pins is shown. */
function realign() {
  const mine = ++revision;
  const settled = new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  $("align-status").textContent = "Realigning…";
  realigning = Promise.all([realigning, settled])
    .then(async () => {
      const alignment = mine === revision && (await (await send("json")).json());
      if (mine === revision) show(alignment);
    })
    .catch((error) => {
      notify(error);
      $("align-status").textContent = HINT;
    });
}

function pin(index, time) {
  // Words keep their order, so the new pin frees any that it crosses.
  const agrees = ([other, at]) => (other < index ? at < time : at > time);
  pins = { ...Object.fromEntries(Object.entries(pins).filter(agrees)), [index]: time };
  realign();
}

function unpin(index) {
  if (!(index in pins)) return;
  delete pins[index];
  realign();
}

async function download() {
  const { name, suffix } = info.formats[$("format").selectedIndex];
  const href = URL.createObjectURL(await (await send(name)).blob());
  element("a", { href, download: song.name.replace(/\.[^.]*$/, "") + suffix }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

$("song").onchange = () => $("song").files.length && chooseSong($("song").files[0]);
$("align-form").onsubmit = (event) => {
  event.preventDefault();
  whileBusy($("align-start"), start);
};
$("download").onclick = () => whileBusy($("download"), download);
$("edit").onclick = () => setEditing(false);
$("unpin").onclick = () => {
  pins = {};
  realign();
};
onDrop($("align-form"), async (files) => {
  for (const file of files) isText(file) ? fill($("align-lyrics"), await readText(file)) : chooseSong(file);
});
remember($("align-lyrics"));
remember($("align-language"));

export const align = {
  setUp(given) {
    info = given;
    const option = ({ name }) => element("option", { value: name, selected: name === "elrc" }, TITLES[name] ?? name);
    $("format").replaceChildren(...info.formats.map(option));
  },
  leave: () => playback.player.pause(),
};
