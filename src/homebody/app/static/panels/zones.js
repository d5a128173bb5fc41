// The room's zones. Their outlines are edited on the picture.

import { address } from "../api.js";
import { button, choice, field, h, refill, swatch, textbox } from "../dom.js";
import { ask } from "../messages.js";
import { shareButton } from "./sharing.js";

const kindsWith = (session, kind) => [...new Set(["zone", kind, ...session.vocabulary.kinds])];

/** `changes` gives the fields that differ, among them perhaps `name`; or null, to remove the zone. */
export function saveZone(session, old_name, changes) {
  return session.inTurn(async () => {
    const { name = old_name, ...own } = changes() ?? {};
    const zone = changes() && { ...session.data.zones[old_name], ...own };
    await session.change("zone", { old_name, name: name.replaceAll(/\s+/g, "_"), zone });
  });
}

export function nameNewZone(session, polygon) {
  const kinds = kindsWith(session, "zone");
  const [name, kind] = [h("input", { type: "text", required: "", placeholder: "tea_corner" }), choice(kinds, "zone", () => {})];
  name.addEventListener("input", () => kinds.includes(name.value) && (kind.value = name.value));
  const note = h("p.note", {}, "Its kind tells the rules what it is. Choose ignore for a television or mirror.");
  return ask("New zone", [h("div.fields", {}, field("Name", name), field("Kind", kind)), note], "Save", async () => {
    const before = session.data.zones;
    await saveZone(session, null, () => ({ name: name.value.trim(), kind: kind.value, polygon }));
    session.set({ zone: Object.keys(session.data.zones).find((each) => !(each in before)) });
  });
}

export function zonesPanel(session) {
  const element = h("div.stack");

  function row([name, zone]) {
    const save = (changes) => saveZone(session, name, () => changes).finally(draw);
    const keyed = (what) => ({ "data-key": `${what} ${name}`, "aria-label": `${what} ${name}` });
    return h(
      "div.row.zone",
      { ".chosen": name === session.zone, "data-zone": name, onfocusin: () => session.set({ zone: name }) },
      swatch(session.data.activities[`in_${name}`]),
      textbox(name, (name) => save({ name }), { class: "grow", ...keyed("Name of") }),
      choice(kindsWith(session, zone.kind), zone.kind, (kind) => save({ kind }), keyed("Kind of")),
      choice(session.vocabulary.anchors, zone.anchor, (anchor) => save({ anchor }), { title: "The part of the body that must be inside", ...keyed("Anchor of") }),
      button("✕", () => save(null), { class: "icon quiet", title: "Remove", ...keyed("Remove") }),
    );
  }

  function draw() {
    const zones = Object.entries(session.data.zones);
    const drawing = button("Draw a zone", () => session.set({ tool: session.tool ? null : "zone" }), { class: "primary" });
    const file = h("a.button", { href: address("review/room.toml", { name: session.name }), download: "room.toml", title: "Download" }, "↓ room.toml");
    const help = zones.length
      ? "On the picture, drag a zone or its corners. Drag the dot on a side to add a corner; double-click a corner to remove it."
      : "A zone gives the activity in_<name>, and lets rules speak of that place.";
    refill(element, h("div.row.wrap", {}, drawing, shareButton(session), file), h("div", {}, zones.map(row)), h("p.note", {}, help));
  }

  session.on("data", draw);
  session.on("zone", () => element.querySelectorAll(".zone").forEach((each) => each.classList.toggle("chosen", each.dataset.zone === session.zone)));
  draw();
  return element;
}
