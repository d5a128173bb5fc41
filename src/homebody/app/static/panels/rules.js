// The recording's own rules, with a mistake shown at its line.

import { button, choice, download, h, refill } from "../dom.js";
import { toast } from "../messages.js";
import { shareButton } from "./sharing.js";

const EXAMPLE = "% Added to the shipped rules. For example:\n% 0.9::resting(P) :- sitting(P), \\+ moving(P).";
const baseName = (path) => path.split(/[\\/]/).at(-1);

export function rulesPanel(session) {
  const [tools, gutter, problem] = [h("div.row.wrap"), h("div.gutter", { "aria-hidden": "true" }), h("p.problem", { role: "alert", id: "rule-problem" })];
  const editor = h("textarea", { placeholder: EXAMPLE, spellcheck: "false", wrap: "off", "aria-label": "Rules", "aria-describedby": "rule-problem" });
  let [before, files, shown, faultyLine] = [[], [], 0, null]; // as the server had them, and as edited

  const filled = () => files.filter((file) => file.text.trim());
  const isEdited = () => JSON.stringify(filled()) !== JSON.stringify(before.filter((file) => file.text.trim()));

  function load() {
    before = session.data.rules;
    files = structuredClone(before.length ? before : [{ path: session.vocabulary.new_rules, text: "" }]);
    problem.textContent = "";
    show(Math.min(shown, files.length - 1), null);
  }

  function show(index, line) {
    [shown, faultyLine] = [index, line];
    if (editor.value !== files[shown].text) editor.value = files[shown].text;
    draw();
  }

  function draw() {
    gutter.replaceChildren(...editor.value.split("\n").map((_, index) => h("div", { ".faulty": index + 1 === faultyLine }, index + 1)));
    gutter.scrollTop = editor.scrollTop;
    editor.setAttribute("aria-invalid", String(faultyLine != null));
    const name = baseName(files[shown].path);
    refill(
      tools,
      button(["Apply", h("kbd", { "aria-hidden": "true" }, "Ctrl+↵")], apply, { class: "primary", "data-key": "apply", disabled: !isEdited() }),
      isEdited() ? button("Discard", load) : shareButton(session),
      files.length > 1 && choice(files.map((file, index) => [index, baseName(file.path)]), shown, (index) => show(index, null), { "aria-label": "File", "data-key": "file" }),
      button(`↓ ${name}`, () => download(name, editor.value), { title: "Download" }),
    );
  }

  async function apply() {
    const after = structuredClone(filled());
    try {
      await session.inTurn(() => session.change("rules", { before, after }));
      [before, faultyLine, problem.textContent] = [session.data.rules, null, ""];
      draw(toast("The rules were applied."));
    } catch (error) {
      if (error.status === 409) await session.inTurn(() => session.reload()).then(() => (before = session.data.rules));
      blame(error);
    }
  }

  function blame({ file, line, cause, message }) {
    const index = files.findIndex(({ path }) => file?.endsWith(` ${path}`));
    problem.textContent = index < 0 ? message : `${line ? `Line ${line}: ` : ""}${cause}`;
    show(index < 0 ? shown : index, index < 0 ? null : line);
    if (!faultyLine) return;
    const lines = editor.value.split("\n").slice(0, line);
    editor.focus();
    editor.selectionStart = editor.selectionEnd = lines.join("\n").length;
    editor.scrollTop = gutter.children[line - 1]?.offsetTop - editor.clientHeight / 2;
  }

  editor.addEventListener("input", () => draw((files[shown].text = editor.value)));
  editor.addEventListener("scroll", () => (gutter.scrollTop = editor.scrollTop));
  editor.addEventListener("keydown", (e) => e.key === "Enter" && (e.ctrlKey || e.metaKey) && apply());
  addEventListener("beforeunload", (e) => isEdited() && e.preventDefault());
  session.on("data", () => isEdited() || load());
  load();
  const facts = Object.entries(session.vocabulary.facts).map(([fact, meaning]) => h("p.note", {}, h("code", {}, fact), ` ${meaning.replaceAll(/[{}]/g, "")}`));
  const reference = h("details", {}, h("summary.meta", {}, "The facts that rules can use"), facts);
  return h("div.stack.rules", {}, tools, h("div.editor", {}, gutter, editor), problem, reference);
}
