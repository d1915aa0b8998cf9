// The view-only page. It keeps asking for its stream, so a screen or an overlay can be set up once and left.
import { openSocket } from "./api.js";
import { $, onKeys, stayAwake, toggleFullscreen } from "./dom.js";
import { Prompter } from "./prompter.js";

const RETRY_MS = 1000;
const query = new URLSearchParams(location.search);
const prompter = new Prompter($("stage"));

function watch() {
  const socket = openSocket("v1/view", { key: query.get("key") ?? "" });
  socket.onmessage = ({ data }) => prompter.take(JSON.parse(data));
  socket.onclose = () => {
    prompter.clear();
    setTimeout(watch, RETRY_MS);
  };
}

document.documentElement.classList.toggle("overlay", query.has("overlay"));
addEventListener("dblclick", toggleFullscreen);
onKeys(() => true, { f: toggleFullscreen });
stayAwake();
watch();
