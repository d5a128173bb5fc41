// The picture and the controls beneath it.

import { button, choice, h, refill, svg } from "../dom.js";
import { clock } from "../format.js";
import { picture } from "./picture.js";
import { SPEEDS } from "./player.js";
import { shapes } from "./shapes.js";

const ICONS = { play: "M4 2l10 6-10 6z", pause: "M3 2h4v12H3zM9 2h4v12H9z", back: "M3 3h2v10H3zM13 3v10L6 8z", on: "M11 3h2v10h-2zM3 3v10l7-5z" };
const HINTS = {
  zone: "Drag a rectangle, or click each corner and press Enter. Esc cancels.",
  marks: "Click the floor at each end of the course. Esc cancels.",
};
const icon = (name) => svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export function stage(session, player, commands) {
  const { width, height, duration_s } = session.data;
  const [hint, controls, time] = [h("p.hint"), h("div.row.transport"), h("span.time")];
  const iconButton = (name, id, kind = "quiet") => commands.button(id, icon(name), { class: `icon ${kind}` });
  const toggle = (label, id, pressed) => commands.button(id, label, { "aria-pressed": String(pressed) });

  function draw() {
    const { playing, speed, privacy, muted, film, tool } = session;
    hint.textContent = HINTS[tool] ?? (film?.missing ? `No video, so only figures. ${film.missing}` : "");
    refill(
      controls,
      iconButton("back", "frameBack"),
      iconButton(playing ? "pause" : "play", "play", "primary"),
      iconButton("on", "frameOn"),
      time,
      h("span.meta.grow", {}, `/ ${clock(duration_s)}`),
      choice(SPEEDS.map((each) => [each, `${each}×`]), speed, (speed) => session.set({ speed }), { "aria-label": "Speed", "data-key": "speed" }),
      film?.has_sound && player.showsVideo && button("Mute", () => session.set({ muted: !muted }), { "aria-pressed": String(muted) }),
      !film?.missing && toggle("Figures only", "privacy", privacy),
    );
  }

  const tell = () => (time.textContent = clock(session.time, 2));
  session.on("playing speed privacy muted film tool", draw);
  session.on("time", tell);
  draw(tell());
  const screen = h("div.screen", { "--shape": width / height }, picture(session), shapes(session));
  return h("section.card.stage", { "aria-label": "Video" }, h("div.theatre", {}, screen, hint), controls);
}
