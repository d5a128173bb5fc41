// Days and weeks for each camera, and past alerts.

import { get, pageOf } from "../api.js";
import { choice, field, h, refill, swatch, textbox } from "../dom.js";
import { duration, spoken } from "../format.js";

const POSTURES = { walking: "#2f9e62", standing: "#3d86d6", bending: "#c98a1c", sitting: "#8a6fd1", lying: "#56657d" };
const PERIODS = [["days", "Days"], ["weeks", "Weeks"]];
const length = (seconds) => (seconds >= 0.05 ? duration(seconds) : "–");

function trendTable(rows, period) {
  const names = new Set(rows.flatMap((row) => Object.keys(row.activities_s)));
  const others = [...names].filter((name) => !(name in POSTURES) && !["present", "fall"].includes(name)).sort();
  const columns = ["present", "walking", "sitting", "lying", ...others];
  const stacked = (row) => Object.keys(POSTURES).reduce((sum, name) => sum + (row.activities_s[name] ?? 0), 0);
  const longest = Math.max(...rows.map(stacked), 1);
  const bar = (row) =>
    Object.entries(POSTURES).map(([name, colour]) => h("i", { "--c": colour, "--share": (row.activities_s[name] ?? 0) / longest, title: `${name}: ${length(row.activities_s[name])}` }));
  const day = (text) => new Date(text).toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" });
  const tally = (number) => h("td.n", {}, number ? h("span.badge.urgent", {}, number) : "–");
  const line = (row) =>
    h("tr", {}, h("th", { scope: "row" }, day(row.first)), h("td", {}, h("div.stacked", {}, bar(row))), tally(row.alerts), tally(row.falls), h("td.n", {}, length(row.unobserved_s)), columns.map((name) => h("td.n", {}, length(row.activities_s[name]))));
  const key = Object.entries(POSTURES).map(([name, colour]) => h("span", {}, swatch(colour), ` ${name} `));
  const headings = ["alerts", "falls", "unobserved", ...columns].map((name) => h("th.n", { scope: "col" }, spoken(name)));
  return h("table.trend", {}, h("thead", {}, h("tr", {}, h("th", {}, period === "days" ? "Day" : "Week from"), h("th", {}, key), headings)), h("tbody", {}, rows.toReversed().map(line)));
}

function alertTable(alerts) {
  const line = ({ since, since_s, raised_s, acknowledged_s, ended_s, camera, title, recording }) => {
    const when = since.slice(0, 19).replace("T", " ");
    const cells = [ended_s ? duration(ended_s - since_s) : "not over", acknowledged_s ? duration(acknowledged_s - raised_s) : "–"];
    return h("tr", {}, h("td", {}, recording ? h("a", { href: pageOf(recording) }, when) : when), h("td", {}, spoken(camera ?? "home")), h("td", {}, title), cells.map((cell) => h("td.n", {}, cell)));
  };
  const headings = ["Since", "Where", "Alert", "Lasted", "Acknowledged after"].map((name, index) => h("th", { ".n": index > 2 }, name));
  return h("table.past", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, alerts.map(line)));
}

export function history() {
  const element = h("div");
  let [period, data] = ["days", null];

  async function refresh(timezone = data?.timezone) {
    data = await get("live/history", { timezone });
    draw();
  }

  function draw() {
    const cards = Object.entries(data.trends).map(([camera, own]) => h("section.card.pad.scroll", {}, h("h4", {}, spoken(camera)), trendTable(own[period], period)));
    const periods = choice(PERIODS, period, (chosen) => draw((period = chosen)));
    refill(
      element,
      h("div.row.wrap.part", {}, h("h2.grow", {}, "Trends"), field("By", periods), field("Time zone", textbox(data.timezone, refresh))),
      cards.length ? cards : h("p.empty.card", {}, "Nothing is stored yet."),
      h("h2.part", {}, "Past alerts"),
      data.alerts.length ? h("div.card.pad.scroll", {}, alertTable(data.alerts)) : h("p.empty.card", {}, "There has been none."),
    );
  }

  return { element, refresh: () => refresh() };
}
