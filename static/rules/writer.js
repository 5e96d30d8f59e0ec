// Rules in the printed syntax: starting rules before a run, or new ones after it.

import { byId, show } from "../ui/view.js";
import { cell, roundedInto, stepOf } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { effect, signal } from "../vendor/signals.js";
import { wordsOf } from "./conditions.js";

const GRAMMAR = {
  effects:
    "A condition is IS, IS NOT, IS AT LEAST, IS AT MOST, IS ONE OF a, b or IS BLANK, " +
    "or a comparison such as > 30. " +
    "Write ? for a number that training should find.",
  cases:
    "A condition is IS, IS NOT, IS ONE OF a, b or IS BLANK, or a comparison such as > 30. " +
    "Write ? for a value that training should find.",
  mamdani: "A condition is IS or IS NOT. Join them all with AND, or all with OR.",
  sugeno:
    "A condition is IS or IS NOT. Join them all with AND, or all with OR. " +
    "An output is a term, a number, or a line such as 2 + 0.5 * x.",
};

/** @param {import("../types.js").App} app */
export function mountWriter({ state, server }) {
  const form = /** @type {HTMLFormElement} */ (byId("writer"));
  const text = /** @type {HTMLTextAreaElement} */ (byId("written"));
  const opener = byId("write-rule");
  let isSending = false;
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
    if (isSending) return;
    isSending = true;
    const { error } = await server.ask("edit", { op: "write", text: text.value });
    isSending = false;
    if (error) mistake.value = error;
    else form.reset();
  });
  // The form may close between the two clicks of a double click, leaving another control there.
  let lastClicked = null;
  const ignoreSecondClick = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2) lastClicked = event.target;
    else if (lastClicked === byId("add-written")) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  document.addEventListener("click", ignoreSecondClick, { capture: true });
  text.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });

  show("writing-mistake", () => mistake.value);
  effect(() => void (text.ariaInvalid = String(Boolean(mistake.value))));
  show("vocabulary", () => {
    const [data, book] = [state.data.value, state.readableBook.value];
    if (!isOpen.value || !data || !book) return null;
    text.placeholder = example(data, book);
    const words = [...data.inputs, ...book.outputs.filter(({ terms }) => terms.length)].map(
      (input) => html`<li><b>${input.name}</b> ${wordsOf(input, book).map(cell).join(", ")}</li>`,
    );
    return [html`<li>${GRAMMAR[book.form] ?? GRAMMAR.sugeno}</li>`, words];
  });
}

/** A rule that this book would accept. */
function example({ inputs, targets, classes, outputs }, book) {
  const [input] = inputs;
  const spelled = (name) => (/^[\w.-]+$/.test(name) ? name : JSON.stringify(name));
  const opening = `IF ${spelled(input.name)} IS ${spelled(wordsOf(input, book).at(-1) || "BLANK")}`;
  if (classes && book.multiplies) return `${opening} THEN ODDS OF ${spelled(classes[0])} TIMES 2`;
  if (classes) return `${opening} THEN ${spelled(targets[0])} IS ${spelled(classes[0])}`;
  const outcome = (output) => {
    const middle = roundedInto((output.low + output.high) / 2, output, 2);
    const change = book.multiplies
      ? "TIMES 1.2"
      : `RISES BY ${+(10 * stepOf(output)).toPrecision(1)}`;
    const word = wordsOf(output, book).at(-1);
    const value = `IS ${word ? spelled(word) : middle}`;
    return `${spelled(output.name)} ${book.form === "effects" ? change : value}`;
  };
  return `${opening} THEN ${outputs.map(outcome).join(" AND ")}`;
}
