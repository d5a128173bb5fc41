// Zones and a course's marks on the picture: shown, drawn and dragged.

import { clamp, drag, svg } from "../dom.js";
import { nameNewZone, saveZone } from "../panels/zones.js";
import { changeTrial } from "../panels/trials.js";
import { fromFrame, toFrame } from "./view.js";

const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE = 0.005; // picture units
const CLOSING_PX = 10;
const rectangle = ([x0, y0], [x1, y1]) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
const shifted = ([x, y], [dx, dy]) => [x + dx, y + dy];
const rounded = (points) => points.map((point) => point.map((value) => Number(value.toFixed(4))));

export function shapes(session) {
  const element = svg("svg.shapes", { onpointerdown: (e) => session.tool && sketch(e) });
  let draft = []; // the corners or marks placed so far with the tool
  let edited = null; // {name, polygon} from the start of a drag until the server has answered
  let drawnView;

  const view = () => session.shown.instant?.view;
  const place = (point) => toFrame(view(), point).map((value, axis) => value * (axis ? element.clientHeight : element.clientWidth));
  const outline = (points) => points.map(place).join(" ");

  function pointed(e) {
    const box = element.getBoundingClientRect();
    return fromFrame(view(), [(e.clientX - box.left) / box.width, (e.clientY - box.top) / box.height].map((value) => clamp(value, 0, 1)));
  }

  function sketch(down) {
    const start = pointed(down);
    const isRectangle = session.tool === "zone" && !draft.length;
    const isNear = (point) => Math.hypot(...place(point).map((value, axis) => value - place(start)[axis])) < CLOSING_PX;
    drag(down, {
      move: (e) => isRectangle && draw((draft = rectangle(start, pointed(e)))),
      end(_, moved) {
        if ((isRectangle && moved) || (draft.length > 2 && [draft[0], draft.at(-1)].some(isNear))) return finish();
        draw(draft.push(start));
        if (session.tool === "marks" && draft.length === 2) finish();
      },
    });
  }

  async function finish() {
    const points = rounded(draft.length ? draft : rectangle([0.4, 0.6], [0.6, 0.85]));
    if (session.tool === "marks") changeTrial(session, session.trial, () => ({ marks: points }));
    else if (points.length > 2) await nameNewZone(session, points);
    session.set({ tool: null });
  }

  function reshape(name, polygon, save) {
    const own = (edited = { name, polygon });
    draw();
    if (save) saveZone(session, name, () => ({ polygon: rounded(polygon) })).finally(() => edited === own && draw((edited = null)));
  }

  /** What makes a part of a zone draggable, by pointer and by arrow keys. `moved` gives the polygon for a shift. */
  function handle(name, label, moved, removed) {
    return {
      tabindex: 0,
      role: "button",
      "aria-label": `${label}. Move it with the arrow keys.`,
      "data-key": label,
      onfocus: () => session.set({ zone: name }),
      ondblclick: () => removed?.length > 2 && reshape(name, removed, true),
      onpointerdown(down) {
        const start = pointed(down);
        const shift = (e) => pointed(e).map((value, axis) => value - start[axis]);
        drag(down, { move: (e) => reshape(name, moved(shift(e))), end: (e, any) => any && reshape(name, moved(shift(e)), true) });
      },
      onkeydown(e) {
        const polygon = e.key in NUDGES ? moved(NUDGES[e.key].map((sign) => sign * NUDGE * (e.shiftKey ? 5 : 1))) : removed;
        if (!(e.key in NUDGES || ["Delete", "Backspace"].includes(e.key))) return;
        e.preventDefault();
        if (polygon?.length > 2) reshape(name, polygon, true);
      },
    };
  }

  function handles(name, polygon) {
    const dot = (kind, point, attributes) => svg(`circle.${kind}`, { cx: place(point)[0], cy: place(point)[1], ...attributes });
    return polygon.map((corner, index) => {
      const middle = corner.map((value, axis) => (value + polygon[(index + 1) % polygon.length][axis]) / 2);
      const adding = handle(name, `New corner ${index + 1} of ${name}`, (shift) => polygon.toSpliced(index + 1, 0, shifted(middle, shift)));
      const moving = handle(name, `Corner ${index + 1} of ${name}`, (shift) => polygon.with(index, shifted(corner, shift)), polygon.toSpliced(index, 1));
      return [dot("corner", corner, { r: 5, ...moving }), dot("middle", middle, { r: 3.5, ...adding })];
    });
  }

  function zone(name, stored) {
    const polygon = edited?.name === name ? edited.polygon : stored.polygon;
    const editable = session.tab === "Zones" && !session.tool;
    const moving = editable ? handle(name, `Zone ${name}`, (shift) => polygon.map((corner) => shifted(corner, shift))) : {};
    const [xs, ys] = [0, 1].map((axis) => polygon.map((corner) => place(corner)[axis]));
    const chosen = editable ? session.zone === name : session.lane?.activity === `in_${name}`;
    return svg(
      "g.zone",
      { "--c": session.data.activities[`in_${name}`] ?? "#8b98a9", ".editable": editable, ".chosen": chosen },
      svg("polygon", { points: outline(polygon), ...moving }),
      (editable || chosen) && svg("text", { x: (Math.min(...xs) + Math.max(...xs)) / 2, y: (Math.min(...ys) + Math.max(...ys)) / 2 }, name),
      editable && chosen && handles(name, polygon),
    );
  }

  function line(points, closed) {
    const dots = points.map(place).map(([cx, cy]) => svg("circle", { cx, cy, r: 4.5 }));
    return svg("g.sketch", {}, svg(closed ? "polygon" : "polyline", { points: outline(points) }), dots);
  }

  function draw() {
    drawnView = view();
    const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
    const marks = session.tab === "Trials" && !session.tool && session.data.trials[session.trial]?.marks;
    const zones = Object.entries(session.data.zones).sort(([a], [b]) => (a === session.zone) - (b === session.zone));
    element.classList.toggle("drawing", Boolean(session.tool));
    element.replaceChildren(...zones.map((entry) => zone(...entry)), line(marks || draft, session.tool === "zone"));
    if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
  }

  addEventListener(
    "keydown",
    (e) => {
      if (session.tool !== "zone" || e.key !== "Enter" || document.querySelector("dialog")) return;
      e.preventDefault();
      finish();
    },
    { capture: true },
  );
  session.on("tool", () => (draft = []));
  session.on("data tab trial tool lane", draw);
  session.on("zone", () => requestAnimationFrame(draw)); // not under the pointer that is choosing it
  session.on("shown", () => view() !== drawnView && draw());
  new ResizeObserver(draw).observe(element);
  return element;
}
