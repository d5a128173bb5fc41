// Telling and asking the user.

import { button, h } from "./dom.js";

const TOAST_MS = 4000;
let fading;

export function toast(text, isError = false) {
  const element = document.getElementById("toast");
  Object.assign(element, { textContent: text, hidden: false, className: isError ? "error" : "" });
  clearTimeout(fading);
  fading = setTimeout(() => (element.hidden = true), TOAST_MS * (isError ? 2.5 : 1));
}

export const complain = (error) => toast(error.message, true);

/** For screen readers only. */
export function announce(text) {
  document.getElementById("spoken").textContent = text;
}

/** Gives what `submit` gives, or nothing if cancelled. What `submit` throws is shown, and the dialog stays. */
export function ask(title, content, action, submit) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = action && h("button.primary", {}, action);
  const cancel = button(action ? "Cancel" : "Close", () => dialog.close());
  const form = h("form", {}, h("h2", {}, title), content, problem, h("div.row.end", {}, cancel, confirm));
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input[type=text]")?.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.remove()));
    form.addEventListener("submit", async (e) => {
      e.preventDefault();
      confirm.disabled = true;
      try {
        resolve(await submit(() => dialog.open));
        dialog.close();
      } catch (error) {
        problem.textContent = error.message;
        confirm.disabled = false;
      }
    });
  });
}
