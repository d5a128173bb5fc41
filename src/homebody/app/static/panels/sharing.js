// Giving this recording's zones and rules to the others of its room.

import { post } from "../api.js";
import { button, h } from "../dom.js";
import { count } from "../format.js";
import { ask, toast } from "../messages.js";

async function share(session) {
  const others = Object.entries(await session.get("same-room"));
  if (!others.length) return toast("The study has no other recording with a picture of this shape.");
  const boxes = others.map(([name, checked]) => h("input", { type: "checkbox", value: name, checked }));
  const tick = (checked) => () => boxes.forEach((box) => (box.checked = checked));
  const progress = h("p.meta.grow", { role: "status" });
  const content = [
    h("p.meta", {}, "Their zones and rules are replaced by these, which each one's history can undo. Those that seem to be of this room are ticked."),
    h("div.choices", {}, boxes.map((box) => h("label.row", {}, box, box.value))),
    h("div.row", {}, progress, button("All", tick(true), { class: "link" }), button("None", tick(false), { class: "link" })),
  ];
  ask("Apply to other recordings", content, "Apply", async (isOpen) => {
    const chosen = boxes.filter((box) => box.checked);
    let done = 0;
    for (const box of chosen) {
      if (!isOpen()) break;
      progress.textContent = `Scoring ${box.value}: ${done + 1} of ${chosen.length}`;
      await post("review/adopt", { name: box.value }, { source: session.name });
      box.checked = false;
      done += 1;
    }
    toast(`Applied to ${count(done, "recording")}.`);
  });
}

export const shareButton = (session) => button("Apply to others…", () => share(session), { title: "Give these zones and rules to other recordings of this room" });
