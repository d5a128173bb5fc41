// The clock above the lanes, and the bar that shows where the window is in the whole recording.

import { drag, h } from "../dom.js";
import { clock } from "../format.js";

const STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
const TICK_PX = 80;

export function ruler(session, window) {
  const element = h("div.ruler");
  function draw() {
    const step_s = STEPS_S.find((each) => (each / window.length_s) * element.clientWidth >= TICK_PX) ?? window.length_s;
    const ticks = [];
    for (let tick = Math.ceil(window.start_s / step_s); tick * step_s < window.end_s; tick++) {
      ticks.push(h("span", { "--x": window.share(tick * step_s) }, clock(tick * step_s, step_s < 1 ? 1 : 0)));
    }
    element.replaceChildren(...ticks);
  }
  session.on("window", draw);
  new ResizeObserver(draw).observe(element);
  return element;
}

export function overview(session, window) {
  const { duration_s } = session.data;
  const span = ({ start_s, end_s }) => ({ "--x": start_s / duration_s, "--w": (end_s - start_s) / duration_s });
  function centre(e) {
    const box = element.getBoundingClientRect();
    window.show(((e.clientX - box.left) / box.width) * duration_s - window.length_s / 2, window.length_s);
  }
  const element = h("div.whole", {
    title: "The whole recording, with its doubtful stretches. Drag to scroll.",
    onpointerdown: (down) => drag(down, { move: centre, end: centre }),
  });
  const draw = () => element.replaceChildren(h("b", span(window)), ...session.data.doubts.map((doubt) => h("i", span(doubt))));
  session.on("window data", draw);
  draw();
  return element;
}
