// The key by which viewers find this singer's stream, and the links that carry it.
import { $, memory } from "./dom.js";

let key = memory.get("key") ?? newKey();

function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const made = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  memory.set("key", made);
  return made;
}

function showLinks() {
  const link = new URL(`view?key=${key}`, location.href).href;
  $("view-link").value = $("open-view").href = link;
  $("overlay-link").value = `${link}&overlay`;
}

export const shareKey = () => key;

/** A running stream keeps its key, so new links can be made only between streams. */
export function openShare({ singing }) {
  showLinks();
  $("new-links").hidden = singing;
  $("share").showModal();
}

$("view-link").onfocus = $("overlay-link").onfocus = ({ target }) => target.select();
$("new-links").onclick = () => {
  key = newKey();
  showLinks();
};
