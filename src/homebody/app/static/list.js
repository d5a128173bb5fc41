// The study's recordings.

import { address, get, pageOf } from "./api.js";
import { button, choice, h, refill } from "./dom.js";
import { count, duration } from "./format.js";
import { importButton } from "./importing.js";

const PAGE_ROWS = 200;
const LABELS = ["participant", "visit", "condition"];
const STAGES = { "All recordings": () => true, "Not yet reviewed": (r) => !r.finished, "With a fall": (r) => r.falls };
const order = new Intl.Collator(undefined, { numeric: true }).compare;

function badges(recording) {
  const { finished, corrections, unmatched } = recording;
  return [
    unmatched > 0 && h("span.badge.caution", {}, `${unmatched} unmatched`),
    corrections > 0 && !finished && h("span.badge.plain", {}, count(corrections, "correction")),
    finished && h("span.badge.good", {}, "✓ Reviewed"),
  ];
}

function columnsOf(recordings) {
  const labels = LABELS.filter((label) => recordings.some((r) => label in r.labels));
  return [
    { title: "Recording", value: (r) => r.name, cell: (r) => h("a", { href: pageOf(r.name) }, r.name) },
    ...labels.map((label) => ({ title: label[0].toUpperCase() + label.slice(1), value: (r) => r.labels[label] ?? "" })),
    { title: "Camera", value: (r) => r.sensor },
    { title: "Length", number: true, value: (r) => r.duration_s, cell: (r) => duration(r.duration_s) },
    { title: "People", number: true, value: (r) => r.people },
    { title: "Events", number: true, value: (r) => r.events },
    { title: "Falls", number: true, value: (r) => r.falls, cell: (r) => r.falls > 0 && h("span.badge.urgent", {}, count(r.falls, "fall")) },
    { title: "Review", number: true, value: (r) => (r.finished ? Infinity : (r.corrections ?? 0)), cell: badges },
  ];
}

function table(recordings) {
  const columns = columnsOf(recordings);
  const shown = { words: [], stage: "All recordings", by: null, sign: 1, rows: PAGE_ROWS };
  const element = h("div.card.pad.scroll");
  const set = (changes) => draw(Object.assign(shown, changes));

  function heading(column) {
    const sorted = shown.by === column ? (shown.sign > 0 ? "ascending" : "descending") : null;
    const sort = () => set({ by: column, sign: shown.by === column ? -shown.sign : column.number ? -1 : 1 });
    return h("th", { scope: "col", ".n": column.number, "aria-sort": sorted }, button(column.title, sort));
  }

  function draw() {
    const text = (r) => [r.name, ...Object.values(r.labels)].join(" ").toLowerCase();
    const rows = recordings.filter(STAGES[shown.stage]).filter((r) => shown.words.every((word) => text(r).includes(word)));
    const { by, sign } = shown;
    if (by) rows.sort((a, b) => sign * (by.number ? by.value(a) - by.value(b) : order(by.value(a), by.value(b))));
    const row = (r) => h("tr", {}, columns.map((column) => h("td", { ".n": column.number }, (column.cell ?? column.value)(r))));
    refill(
      element,
      h("table.recordings", {}, h("thead", {}, h("tr", {}, columns.map(heading))), h("tbody", {}, rows.slice(0, shown.rows).map(row))),
      !rows.length && h("p.empty", {}, recordings.length ? "No recording matches." : "This study has no recordings yet."),
      rows.length > shown.rows && h("p.empty", {}, button(`Show all ${count(rows.length, "recording")}`, () => set({ rows: Infinity }))),
    );
  }

  draw();
  const search = h("input", {
    type: "search",
    placeholder: "Find by name, participant or visit",
    "aria-label": "Find a recording",
    oninput: ({ target }) => set({ words: target.value.toLowerCase().split(/\s+/) }),
    onkeydown: (e) => e.key === "Enter" && element.querySelector("a")?.click(),
  });
  const stage = choice(Object.keys(STAGES), shown.stage, (stage) => set({ stage }), { "aria-label": "Show" });
  return [h("div.row.filters", {}, search, stage), element];
}

function tiles(recordings) {
  const total = (value) => recordings.reduce((sum, r) => sum + Number(value(r) ?? 0), 0);
  const tile = (title, text, kind) => h("div", { [`.${kind ?? "plain"}`]: true }, h("dt", {}, title), h("dd", {}, text));
  const falls = total((r) => r.falls);
  return h(
    "dl.tiles",
    {},
    tile("Recordings", recordings.length.toLocaleString("en")),
    tile("Length", duration(total((r) => r.duration_s))),
    tile("Events", total((r) => r.events).toLocaleString("en")),
    tile("Falls", falls, falls ? "urgent" : null),
    tile("Corrections", total((r) => r.corrections).toLocaleString("en")),
    tile("Reviewed", `${total((r) => r.finished)} of ${recordings.length}`),
  );
}

export async function show(root) {
  const { title, writable, watched, recordings } = await get("study");
  document.title = `${title} · Homebody`;
  const files = [
    watched && h("a.button", { href: "/?live=1" }, "Live"),
    writable && importButton(null, () => show(root)),
    h("a.button", { href: address("review/events.csv"), download: "events.csv" }, "events.csv"),
    h("a.button", { href: address("review/report.html"), target: "_blank" }, "Report"),
  ];
  const header = h("header.row", {}, h("div.grow", {}, h("p.brand", {}, "Homebody"), h("h1", {}, title)), files);
  const readOnly = !writable && h("p.notice.caution", {}, "This study is read-only, so it can be looked at but not corrected.");
  root.replaceChildren(h("main.sheet", {}, header, readOnly, tiles(recordings), table(recordings)));
  root.querySelector("[type=search]").focus();
  const { problem } = await get("review/status"); // which also readies the server for the first recording
  if (problem) header.after(h("p.notice.caution", {}, problem));
}
