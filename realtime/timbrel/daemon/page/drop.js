// Files dropped on a part of the page.
import { form, request } from "./api.js";
import { notify } from "./dom.js";

export const isText = (file) => file.type.startsWith("text/") || /\.(txt|e?lrc|srt|vtt|ass|ttml|json)$/i.test(file.name);

/** The daemon reads the file, as it does for the command line: a browser would take any encoding for UTF-8. */
export async function readText(file) {
  return (await request("v1/text", form({ lyrics: file }))).text();
}

export function fill(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input"));
}

export function onDrop(target, take) {
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  target.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    target.classList.add("dropping");
  });
  target.addEventListener("dragleave", () => target.classList.remove("dropping"));
  target.addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    target.classList.remove("dropping");
    take([...event.dataTransfer.files]).catch(notify);
  });
}
