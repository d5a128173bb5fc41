// Building the page. Text only ever becomes text nodes, so no name from a study can be markup.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = ["checked", "selected", "disabled", "hidden", "open"];

function build(element, classes, attributes, children) {
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith(".")) element.classList.toggle(name.slice(1), Boolean(value));
    else if (PROPERTIES.includes(name)) element[name] = Boolean(value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...flatten(children));
  return element;
}

const flatten = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("p.note", {onclick, "--colour": "red", ".active": true}, "text", [more])` */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return build(document.createElement(name), classes, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return build(document.createElementNS(SVG, name), classes, attributes, children);
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, "data-key": typeof label === "string" ? label : null, ...attributes }, label);

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const swatch = (colour) => h("i.swatch", { "--c": colour });

/** `options` are values, or pairs of a value and its text. */
export function choice(options, chosen, onchange, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const listed = pairs.map(([value, text]) => h("option", { selected: value === chosen }, text));
  return h("select", { onchange: (e) => onchange(pairs[e.target.selectedIndex][0]), ...attributes }, listed);
}

export function textbox(value, onchange, attributes = {}) {
  const commit = ({ target }) => onchange((target.defaultValue = target.value).trim());
  return h("input", { type: "text", value, onchange: commit, autocomplete: "off", spellcheck: "false", ...attributes });
}

/** Replaces the children, and keeps the focus and any unfinished typing on the one with the same `data-key`. */
export function refill(container, ...children) {
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.dataset.key;
  if (focused?.type === "text" && focused.value !== focused.defaultValue) return;
  container.replaceChildren(...flatten(children));
  if (key) container.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Follows a pressed pointer. `end` is told whether it moved at all, and is not called if the drag is lost. */
export function drag(down, { move = () => {}, end = () => {} }) {
  const listening = new AbortController();
  const on = (type, listener) => addEventListener(type, listener, { signal: listening.signal });
  let moved = false;
  on("pointermove", (e) => {
    moved ||= Math.hypot(e.clientX - down.clientX, e.clientY - down.clientY) > 3;
    if (moved) move(e);
  });
  on("pointerup", (e) => {
    listening.abort();
    end(e, moved);
  });
  on("pointercancel", () => listening.abort());
}

export function download(name, text) {
  const link = h("a", { download: name, href: URL.createObjectURL(new Blob([text])) });
  link.click();
  URL.revokeObjectURL(link.href);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
