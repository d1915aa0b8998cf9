// Listen: the live label, the top scores and a mouth.
import { $, element, memory, notify, onKeys } from "./dom.js";
import { LiveStream } from "./microphone.js";
import { drawMouth } from "./mouth.js";

const TOP_SCORES = 5;
const HISTORY = 24;
let stream = null;
let models = [];

const hearsPhonemes = () => models.find((model) => model.name === $("model").value)?.task === "phonemes";

const show = {
  ready: () => show.label({ label: "none" }),
  mouth: ({ shape }) => drawMouth($("mouth"), shape),
  label({ label, also = [] }) {
    const sounding = label !== "none";
    if (sounding && label !== $("label").textContent) $("history").append(element("li", {}, label));
    if ($("history").children.length > HISTORY) $("history").firstChild.remove();
    $("label").textContent = sounding ? label : "…";
    $("label").classList.toggle("sounding", sounding);
    $("also").textContent = also.length ? `with ${also.join(" and ")}` : "";
  },
  scores({ scores }) {
    const best = Object.entries(scores).sort((a, b) => b[1] - a[1]);
    best.slice(0, TOP_SCORES).forEach(([label, score], place) => {
      if (!$("scores").children[place]) {
        $("scores").append(element("li", {}, element("span"), element("i"), element("span")));
      }
      const [name, bar, share] = $("scores").children[place].children;
      name.textContent = label;
      bar.style.width = share.textContent = `${Math.round(100 * score)}%`;
    });
  },
};

function start() {
  $("listen-start").textContent = "Stop";
  stream = new LiveStream({
    settings: { model: $("model").value, scores: true, mouth: hearsPhonemes() },
    meter: $("listen-level"),
    onEvent: (event) => show[event.type]?.(event),
    onEnd(error) {
      stream = null;
      notify(error);
      $("listen-start").textContent = "Start listening";
      drawMouth($("mouth"), "X");
    },
  });
}

const toggle = () => (stream ? stream.stop() : start());

function restart() {
  if (!stream) return;
  stream.stop();
  start();
}

function showModel() {
  $("mouth").toggleAttribute("hidden", !hearsPhonemes());
  $("scores").replaceChildren();
  $("history").replaceChildren();
  drawMouth($("mouth"), "X");
}

export const listen = {
  setUp(info) {
    models = info.models;
    const chosen = memory.get("model") ?? "instruments";
    $("model").replaceChildren(...models.map(({ name }) => element("option", { selected: name === chosen }, name)));
    showModel();
  },
  leave: () => stream?.stop(),
};

$("listen-start").onclick = toggle;
$("model").onchange = () => {
  memory.set("model", $("model").value);
  showModel();
  restart();
};
$("listen").querySelector(".microphones").parentElement.onchange = restart;
onKeys(() => !$("listen").hidden, { " ": toggle });
