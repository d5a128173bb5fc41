// The frame, with each person drawn on it.

import { h } from "../dom.js";
import { toFrame } from "./view.js";

const MOST_CAPTIONS = 3;

export function picture(session) {
  const canvas = h("canvas", { role: "img", "aria-label": "The recording at the playhead" });
  const pen = canvas.getContext("2d");
  let current = { frame: null, bitmap: null };
  let decoding = false;

  async function update() {
    if (decoding) return;
    const { frame, instant } = session.shown;
    if (frame !== current.frame) {
      decoding = true;
      const bitmap = frame?.bytes ? await createImageBitmap(new Blob([frame.jpeg])).catch(() => null) : null;
      current.bitmap?.close();
      [current, decoding] = [{ frame, bitmap }, false];
    }
    draw(instant);
    if (session.shown.frame !== frame || session.shown.instant !== instant) update();
  }

  function draw(instant) {
    const { clientWidth: width, clientHeight: height } = canvas;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (current.bitmap) pen.drawImage(current.bitmap, 0, 0, width, height);
    canvas.dataset.frameS = current.bitmap ? current.frame.time_s : "";
    const place = (point) => toFrame(instant.view, point).map((value, axis) => value * (axis ? height : width));
    for (const figure of instant?.people ?? []) {
      const person = session.person(figure.person);
      if (person) drawPerson(figure, person, place, instant.time_s);
    }
  }

  function drawPerson(figure, person, place, time_s) {
    const [x0, y0, x1, y1] = figure.box;
    const [[left, top], [right, bottom]] = [place([x0, y0]), place([x1, y1])];
    const chosen = session.lane?.person === person.number;
    Object.assign(pen, { strokeStyle: person.colour, lineCap: "round", lineWidth: chosen ? 2 : 1, globalAlpha: chosen || !figure.sticks ? 1 : 0.55 });
    pen.setLineDash(figure.seen ? [] : [4, 5]);
    pen.strokeRect(left, top, right - left, bottom - top);
    pen.setLineDash([]);
    if (figure.sticks) drawSticks(figure, place, current.bitmap ? "#fff" : person.colour);
    pen.globalAlpha = 1;
    drawCaption(caption(person, time_s), left, top, person.colour);
  }

  function drawSticks({ sticks, sure, head }, place, colour) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: current.bitmap ? 1.75 : 3.5 });
    sticks.forEach(([start, end], index) => {
      pen.globalAlpha = sure[index] ? 0.95 : 0.45;
      pen.beginPath();
      pen.moveTo(...place(start));
      pen.lineTo(...place(end));
      pen.stroke();
    });
    pen.globalAlpha = 0.95;
    pen.beginPath();
    pen.arc(...place(head), head[2] * canvas.clientHeight, 0, 2 * Math.PI);
    pen.stroke();
  }

  function caption(person, time_s) {
    const isNow = (event) => event.person === person.number && event.start_s <= time_s && time_s < event.end_s;
    const doing = session.data.events.filter(isNow).map((event) => event.activity);
    const told = doing.filter((activity) => activity !== "present" && !activity.startsWith("in_")).slice(0, MOST_CAPTIONS);
    return [person.name || person.number, ...(person.examiner ? ["examiner"] : told)].join(" · ");
  }

  function drawCaption(text, left, top, colour) {
    pen.font = "600 11px system-ui, sans-serif";
    const width = pen.measureText(text).width + 14;
    const [x, y] = [Math.max(0, Math.min(left, canvas.clientWidth - width)), Math.max(0, top - 18)];
    pen.fillStyle = "#11161ee0";
    pen.fillRect(x, y, width, 17);
    pen.fillStyle = colour;
    pen.fillRect(x, y, 4, 17);
    pen.fillStyle = "#fff";
    pen.fillText(text, x + 9, y + 12.5);
  }

  session.on("shown data lane", update);
  new ResizeObserver(update).observe(canvas);
  return canvas;
}
