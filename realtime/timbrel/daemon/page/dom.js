// Small helpers. Text only ever enters the page as text nodes, so lyrics that hold markup stay text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** Show a fault until the next action; with no argument, take it away. */
export function notify(error) {
  const message = error?.message ?? "";
  $("notice").textContent = message.charAt(0).toUpperCase() + message.slice(1);
  $("notice").hidden = !message;
}

/** Kept in this browser alone. Storage may be switched off or full, and the page works without it. */
export const memory = {
  get(name) {
    try {
      return localStorage.getItem(`timbrel.${name}`);
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      localStorage.setItem(`timbrel.${name}`, value);
    } catch {}
  },
};

export function remember(field) {
  field.value = memory.get(field.id) ?? field.value;
  field.addEventListener("input", () => memory.set(field.id, field.value));
}

/** Run `actions[key]` while `active()`, but leave a field, a dialog or a button reached by Tab its own keys. */
export function onKeys(active, actions) {
  addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || !active() || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest?.("input, textarea, select, dialog")) return;
    if (event.key === " " && event.target.matches?.("button:not(.chip)")) return;
    event.preventDefault();
    action();
  });
}

export function toggleFullscreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.();
}

/** Keep the screen on until the function that this returns is called. */
export function stayAwake() {
  let lock = null;
  const request = () => (lock = navigator.wakeLock?.request("screen").catch(() => null));
  request();
  document.addEventListener("visibilitychange", request); // a hidden page loses its lock
  return async () => {
    document.removeEventListener("visibilitychange", request);
    (await lock)?.release();
  };
}
