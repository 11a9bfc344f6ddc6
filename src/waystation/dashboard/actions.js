// Doing things: ask, call, and say how it went.

import { h, redraw } from "./dom.js";
import { t } from "./language.js";
import { button, notice } from "./parts.js";

let fading;

export function toast(text) {
  const element = document.getElementById("toast");
  redraw(element, text);
  clearTimeout(fading);
  fading = setTimeout(() => redraw(element), 6000);
}

/** A dialog, which live updates leave alone. `run` gets the fields' values; if it is refused, they stay. */
export function ask({ title, body, verb, tone = "primary", run }) {
  const problem = h("", { role: "alert" });
  const submit = h(`button.${tone}`, verb);
  const opener = document.activeElement.dataset.key ?? "";

  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      toast(await run(Object.fromEntries(new FormData(event.target))));
      dialog.close();
    } catch (error) {
      redraw(problem, notice(error.message, "bad"));
    }
    submit.disabled = false;
  }

  function onclose() {
    dialog.remove();
    document.querySelector(`[data-key="${CSS.escape(opener)}"]`)?.focus();
    dispatchEvent(new Event("refresh"));
  }

  const buttons = h(
    ".buttons",
    button(t("Cancel"), () => dialog.close()),
    submit,
  );
  const form = h("form", { onsubmit }, h("h2", title), body, problem, buttons);
  const dialog = h("dialog", { onclose, "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
