// Taking a coding from another program as the corrected one.

import { post } from "./api.js";
import { button, h } from "./dom.js";
import { count } from "./format.js";
import { ask, toast } from "./messages.js";

/** With a `name`, only that recording is changed. `then` is given each changed recording's new correction. */
export function importButton(name, then) {
  async function send({ target }) {
    const [files, changed, faults] = [[...target.files], [], []];
    target.value = "";
    for (const file of files) {
      toast(`Reading ${file.name}…`);
      try {
        changed.push(...Object.values(await post("review/import", { name, filename: file.name }, file)).filter(Boolean));
      } catch (error) {
        faults.push(error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`);
      }
    }
    await then(changed);
    const outcome = changed.length ? `Changed ${count(changed.length, "recording")}.` : "Nothing changed.";
    if (faults.length) ask(`${count(faults.length, "file")} could not be imported`, [h("div.choices.stack", {}, faults.map((fault) => h("p.problem", {}, fault))), h("p", {}, outcome)]);
    toast(faults.length || changed.length ? outcome : "The coding agrees with the study: nothing changed.");
  }
  const input = h("input", { type: "file", accept: ".boris,.eaf,.csv,.tsv,.txt", multiple: "", hidden: true, onchange: send });
  return h("span", {}, input, button("Import a coding…", () => input.click(), { title: "BORIS projects or exports, ELAN files, or a CSV" }));
}
