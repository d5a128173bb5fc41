// The address says which page this is: the list, one recording, or the live rooms.

import { h } from "./dom.js";
import { complain } from "./messages.js";

const root = document.getElementById("app");
const query = new URLSearchParams(location.search);
if (query.has("token")) {
  query.delete("token"); // it is in a cookie now, and should not be in bookmarks or on a shared screen
  history.replaceState(null, "", query.size ? `/?${query}` : "/");
}
addEventListener("unhandledrejection", (e) => complain(e.reason));

try {
  const page = await import(query.has("recording") ? "./workspace.js" : query.has("live") ? "./live/live.js" : "./list.js");
  await page.show(root, query.get("recording"));
} catch (error) {
  const back = h("a", { href: "/" }, "Back to the list");
  root.replaceChildren(h("main.sheet", {}, h("p.notice.caution", { role: "alert" }, error.message), back));
}
