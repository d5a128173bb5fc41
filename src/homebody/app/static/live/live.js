// What a running watch sees and says, and what it has seen.

import { get, post } from "../api.js";
import { button, h, refill } from "../dom.js";
import { count } from "../format.js";
import { cameraCard } from "./camera.js";
import { history } from "./history.js";

const POLL_MS = 250;
const HISTORY_MS = 60_000;

function alertCard(alert, order) {
  const state = alert.acknowledged ? "Acknowledged" : alert.snoozed_until && `Snoozed until ${alert.snoozed_until.slice(11, 16)}`;
  return h(
    "div.alert.row.wrap",
    { ".urgent": alert.urgent && !alert.acknowledged, ".heeded": alert.acknowledged, "data-alert": alert.key },
    h("div.grow", {}, h("h2", { role: "alert" }, alert.title), h("p", {})),
    state && h("span.badge.plain", {}, state),
    !alert.acknowledged && [
      button("Snooze", () => order("snooze", alert.episode)),
      button("Acknowledge", () => order("acknowledge", alert.episode), { ".primary": true }),
    ],
  );
}

function notices(status) {
  const waiting = Object.entries(status.waiting).filter(([channel]) => status.problems[`sending to ${channel}`]);
  return [
    ...Object.entries(status.problems).map(([part, cause]) => `Trouble with ${part}: ${cause}.`),
    ...waiting.map(([channel, number]) => `${count(number, "message")} waiting for ${channel}.`),
    !Object.keys(status.waiting).length && "No channel is set, so alerts show only here.",
    status.away && "Away: the alerts about bed and movement are off.",
  ].filter(Boolean);
}

export async function show(root) {
  const { title } = await get("live/title");
  const [alerts, cameras, controls] = [h("div.alerts"), h("div.cameras"), h("div.row")];
  const past = history();
  const cards = new Map();
  let shown = "";

  const order = async (order, episode) => draw(await post("live/order", {}, { order, episode }));

  function drawAlerts(status, on) {
    if (!status.watching) return refill(alerts, h("div.alert.urgent", { role: "alert" }, h("h2", {}, "Nothing is watching"), h("p", {}, status.cause)));
    const unknown = status.alerts.some((alert) => alert.on === null);
    refill(
      alerts,
      on.map((alert) => alertCard(alert, order)),
      !on.length && h("div.alert", { ".clear": !unknown }, h("h2", {}, unknown ? "No alert, but a camera cannot see" : "No alert")),
      notices(status).map((text) => h("p.notice.caution", {}, text)),
    );
  }

  function draw(status) {
    const on = status.watching ? status.alerts.filter((alert) => alert.on) : [];
    // Only the messages tick, so the rest is left alone under the pointer.
    const steady = JSON.stringify(status, (key, value) => (["cameras", "time", "message", "duration_s"].includes(key) ? null : value));
    if (steady !== shown) {
      if (shown) past.refresh();
      shown = steady;
      drawAlerts(status, on);
      refill(controls, status.watching && button("Away", () => order(status.away ? "home" : "away"), { "aria-pressed": status.away }));
      document.title = `${on.length || !status.watching ? "⚠ " : ""}${title} · Live · Homebody`;
    }
    alerts.querySelectorAll("[data-alert] p").forEach((line, index) => (line.textContent = on[index].message));
    const names = Object.keys(status.cameras ?? {});
    if (names.join() !== [...cards.keys()].join()) {
      cards.clear();
      names.forEach((name) => cards.set(name, cameraCard(name)));
      refill(cameras, [...cards.values()].map((card) => card.element));
    }
    names.forEach((name) => cards.get(name).draw(status.cameras[name]));
  }

  async function poll() {
    const status = await get("live/status").catch((error) => ({ watching: false, cause: error.message }));
    draw({ cause: "homebody watch is not running for this study, so no alert can be raised.", ...status });
    setTimeout(poll, POLL_MS);
  }

  const header = h("header.row", {}, h("div.grow", {}, h("p.brand", {}, "Homebody · Live"), h("h1", {}, title)), controls, h("a.button", { href: "/" }, "Recordings"));
  document.head.append(h("link", { rel: "stylesheet", href: "/static/live/live.css" }));
  root.replaceChildren(h("main.sheet", {}, header, alerts, cameras, past.element, h("footer", {}, "Homebody is not a medical device.")));
  poll();
  setInterval(past.refresh, HISTORY_MS);
  await past.refresh();
}
