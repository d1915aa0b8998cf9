// The daemon's HTTP and WebSocket interface. Addresses are relative, so the page works under a proxy's prefix.
import { memory } from "./dom.js";

let token = memory.get("token") ?? "";

export function setToken(value) {
  token = value;
  memory.set("token", value);
}

/** The response, or an Error with the daemon's message and code. */
export async function request(path, options = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The daemon does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const fault = await response.json().catch(() => ({ message: `The daemon answered ${response.status}.` }));
  throw Object.assign(new Error(fault.message), { code: fault.code });
}

export function openSocket(path, query = {}) {
  const url = new URL(path, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  url.search = new URLSearchParams(token && path === "v1/stream" ? { ...query, token } : query);
  return new WebSocket(url);
}

export function form(fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) body.append(name, value);
  return { method: "POST", body };
}
