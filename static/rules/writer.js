// Rules in the printed syntax: starting rules before a run, or new ones after it.

import { byId, show } from "../ui/view.js";
import { cell, roundedInto } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { effect, signal } from "../vendor/signals.js";

/** @param {import("../types.js").App} app */
export function mountWriter({ state, server }) {
  const [form, opener, text] = ["writer", "write-rule", "written"].map(byId);
  const isOpen = signal(false);
  const mistake = signal(null);
  const close = () => {
    isOpen.value = false;
    opener.focus();
  };

  effect(() => {
    form.hidden = !isOpen.value;
    opener.ariaExpanded = String(isOpen.value);
    if (isOpen.value) text.focus();
  });
  opener.addEventListener("click", () => (isOpen.value = !isOpen.value));
  form.addEventListener("reset", () => {
    mistake.value = null;
    close();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { error } = await server.ask("edit", { op: "write", text: text.value });
    if (error) mistake.value = error;
    else form.reset();
  });
  text.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });

  show("writing-mistake", () => mistake.value);
  effect(() => void (text.ariaInvalid = String(Boolean(mistake.value))));
  show("vocabulary", () => {
    const [data, book] = [state.data.value, state.readableBook.value];
    if (!isOpen.value || !data || !book) return null;
    const words = (input) => input.categories ?? book.terms[input.name]?.map((t) => t.name) ?? [];
    text.placeholder = example(data, words);
    return data.inputs.map(
      (input) => html`<li><b>${input.name}</b> ${words(input).map(cell).join(", ")}</li>`,
    );
  });
}

/** A rule that this data would accept. */
function example({ inputs, targets, classes, outputs }, words) {
  const spelled = (name) => (/^[\w.-]+$/.test(name) ? name : JSON.stringify(name));
  const outcome = (name, i) => {
    const { low, high } = outputs[i];
    const value = classes ? spelled(classes[0]) : roundedInto((low + high) / 2, outputs[i], 2);
    return `${spelled(name)} IS ${value}`;
  };
  const condition = `${spelled(inputs[0].name)} IS ${spelled(words(inputs[0]).at(-1) ?? "high")}`;
  return `IF ${condition} THEN ${targets.map(outcome).join(" AND ")}`;
}
