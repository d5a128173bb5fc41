// Numbers as people read and type them, as in the report.

const two = (number) => String(number).padStart(2, "0");

export function clock(seconds, decimals = 1) {
  const [whole, fraction] = seconds.toFixed(decimals).split(".");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}${fraction ? `.${fraction}` : ""}`;
}

export function duration(seconds) {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const [whole, minutes] = [Math.round(seconds), Math.round(seconds / 60)];
  return whole < 3600 ? `${Math.floor(whole / 60)} min ${two(whole % 60)} s` : `${Math.floor(minutes / 60)} h ${two(minutes % 60)} min`;
}

export function parseNumber(text) {
  if (!/^\d*[.,]?\d+$/.test(text)) throw new Error(`'${text}' is not a number`);
  return Number(text.replace(",", "."));
}

export function parseClock(text) {
  if (!/^(\d+:){0,2}\d*[.,]?\d+$/.test(text)) throw new Error(`'${text}' is not a time such as 1:05.2 or 65.2`);
  return text.split(":").reduce((total, part) => total * 60 + parseNumber(part), 0);
}

export const count = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const percent = (probability) => `${Math.round(100 * probability)} %`;

export const spoken = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
