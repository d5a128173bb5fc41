// One camera: its room as lines, its people as stick figures, and its health.

import { clamp, h, refill, svg } from "../dom.js";
import { count, spoken } from "../format.js";

const SLOW_HZ = 4;
const middle = (corners, axis) => corners.reduce((sum, corner) => sum + clamp(corner[axis], 0, 1), 0) / corners.length;

export function cameraCard(name) {
  const [room, people] = [svg("g"), svg("g")];
  const picture = svg("svg", { role: "img", "aria-label": `Stick figures in ${spoken(name)}` }, room, people);
  const [health, states] = [h("span.badge"), h("p.note")];
  const element = h("section.card.pad", { "data-camera": name }, h("div.row", {}, h("h2.grow", {}, spoken(name)), health), picture, states);
  let drawn = "";

  function draw({ size, zones, edges, figures, doing, blind, rate_hz, people: number }) {
    const [width, height] = size ? [640, (640 * size[1]) / size[0]] : [640, 360];
    const line = ([x1, y1, x2, y2], keys) => svg("line", { x1: x1 * width, y1: y1 * height, x2: x2 * width, y2: y2 * height, ...keys });
    const scenery = JSON.stringify([size, zones, edges]);
    if (scenery !== drawn) {
      drawn = scenery;
      picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
      const zone = ([label, corners]) => [
        svg("polygon", { points: corners.map(([x, y]) => `${x * width},${y * height}`).join(" ") }),
        svg("text", { x: middle(corners, 0) * width, y: middle(corners, 1) * height }, label),
      ];
      refill(room, edges.map((edge) => line(edge, { ".edge": true })), Object.entries(zones).map(zone));
    }
    const activities = (person) => Object.keys(doing).filter((activity) => activity !== "present" && doing[activity].includes(person));
    const figure = ({ person, box: [x0, y0, x1, y1], seen, sticks, sure, head }) =>
      svg(
        "g.figure",
        { ".down": activities(person).includes("on_floor"), ".held": !seen },
        svg("rect", { x: x0 * width, y: y0 * height, width: (x1 - x0) * width, height: (y1 - y0) * height }),
        sticks?.map((ends, index) => line(ends.flat(), { ".unsure": !sure[index] })),
        head && svg("circle", { cx: head[0] * width, cy: head[1] * height, r: head[2] * height }),
      );
    refill(people, blind ? [] : figures.map(figure));
    picture.classList.toggle("blind", Boolean(blind));
    health.className = `badge ${blind ? "urgent" : rate_hz < SLOW_HZ ? "caution" : "good"}`;
    health.textContent = blind ? "Cannot see" : `${rate_hz.toFixed(0)} frames a second`;
    const told = (doing.present ?? []).map((person) => activities(person).map((each) => each.replaceAll("_", " ")).join(", ") || "present");
    states.textContent = blind ? `${spoken(blind)}.` : number ? `${count(number, "person", "people")}: ${told.join("; ")}.` : "Nobody is seen.";
  }

  return { element, draw };
}
