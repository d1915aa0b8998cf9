// The page's frame: the three modes, and the token.
import { align } from "./align.js";
import { request, setToken } from "./api.js";
import { $, notify } from "./dom.js";
import { listen } from "./listen.js";
import { listMicrophones } from "./microphone.js";
import { sing } from "./sing.js";

const MODES = { listen, sing, align };

function showMode() {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(MODES, wanted) ? wanted : "sing";
  for (const [name, mode] of Object.entries(MODES)) {
    if (name !== current) mode.leave();
    $(name).hidden = name !== current;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === current ? "page" : null;
  }
}

async function connect() {
  try {
    const info = await (await request("v1/info")).json();
    listen.setUp(info);
    align.setUp(info);
    $("token-form").hidden = true;
    document.body.dataset.ready = "";
  } catch (error) {
    const asksFirstTime = error.code === "unauthorized" && $("token-form").hidden;
    if (asksFirstTime) $("token-form").hidden = false;
    else notify(error);
  }
}

// A link may bring the token in its fragment, which browsers never send; it is then taken off the address bar.
const linkedToken = new URLSearchParams(location.hash.slice(1)).get("token");
if (linkedToken) {
  setToken(linkedToken);
  history.replaceState(null, "", location.pathname);
}
$("token-form").onsubmit = (event) => {
  event.preventDefault();
  setToken($("token").value.trim());
  connect();
};
addEventListener("hashchange", showMode);
addEventListener("click", () => notify(), { capture: true });
// A clicked button gives up the focus, or it would take the space bar from Hold and Play.
addEventListener("click", ({ detail, target }) => detail && target.matches(".bar button, .doubts button") && target.blur());
showMode();
listMicrophones();
connect();
