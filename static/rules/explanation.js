// Why this prediction? One row's values, and what each rule does to its prediction.

import { iconButton, linkButton, numberField, selectField } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { cell, counted, inRange, probability, stepOf } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";
import { createRowList } from "./rows.js";
import { createSearches } from "./searches.js";
import { createUnion } from "./union.js";
import { waterfallTable } from "./waterfall.js";

/** @param {import("../types.js").App} app */
export function mountExplanation(app) {
  const { state, server } = app;
  const card = byId("explanation");
  const isOpen = computed(() => Boolean(state.explanation.value));
  const pickingRow = signal(false);
  const chosenOutput = signal(null);
  /** The waterfall or the union on show. */
  const shown = computed(() => {
    const { waterfalls = [], unions = [] } = state.explanation.value ?? {};
    const all = [...waterfalls, ...unions];
    const wanted =
      chosenOutput.value ?? (state.data.value?.classes ? null : state.view.value?.output);
    return all.find(({ output }) => output === wanted) ?? all[0];
  });
  const union = createUnion(
    app,
    computed(() => state.explanation.value?.unions.find((each) => each === shown.value)),
  );
  const rowList = createRowList(app, () => (isOpen.value && pickingRow.value ? {} : null));
  const searches = createSearches(app, () => shown.value?.output);
  const close = () => {
    if (card.contains(document.activeElement)) byId("ask-why").focus({ preventScroll: true });
    server.send("explain", {});
  };

  const change = (name, value) =>
    server.send("explain", { point: { [name]: value }, amends: true });

  show("explanation", () => {
    const explanation = state.explanation.value;
    if (!explanation) return void (pickingRow.value = false);
    const rowPicker = html`<details @toggle=${({ target }) => (pickingRow.value = target.open)}>
      <summary>Pick a row</summary>
      ${rowList("Rows")}
    </details>`;
    return html`<header>
        <h2>Why this prediction?</h2>
        ${iconButton({ name: "close", label: "Close the explanation", action: close })}
      </header>
      ${headline(app, explanation)} ${reasonList(explanation)}
      ${breakdown(app, explanation, shown.value, chosenOutput, union)}
      ${valueFields(app, explanation, change)} ${state.hasRows.value ? rowPicker : nothing}
      ${state.settled.value ? searches(explanation) : nothing}`;
  });

  // A click on the surface must not scroll it away from under the pointer.
  const surfaceStaysInView = () => getComputedStyle(byId("panels")).position === "sticky";
  const row = computed(() => state.explanation.value?.row);
  let wasAskedFor = false;
  effect(() => {
    if (!isOpen.value || (row.value == null && !wasAskedFor && !surfaceStaysInView())) return;
    card.scrollIntoView({ block: "nearest" });
    if (wasAskedFor) card.focus({ preventScroll: true });
    wasAskedFor = false;
  });
  byId("ask-why").addEventListener("click", async () => {
    if (isOpen.value) return card.focus();
    wasAskedFor = true;
    if (!(await server.send("explain", { point: {} }))) wasAskedFor = false;
  });
  for (const element of [card, byId("surface")]) {
    element.addEventListener("keydown", (event) => event.key === "Escape" && close());
  }
}

function headline({ state, server }, explanation) {
  const { point, row, actual, prediction, results, label, draft, doubts, interval } = explanation;
  const { classes, targets, outputs } = state.data.value;
  const { x, y } = state.view.value;
  const onAxes = [x, y]
    .filter((name) => name != null)
    .map((name) => `${name} = ${cell(point[name])}`);
  const others = Object.keys(point).length - onAxes.length;
  const rest = others ? ` and ${counted(others, "other input")}` : "";
  const place = row == null ? `At ${onAxes.join(", ")}${rest}` : `Row ${row}`;
  const outcome = (name, i) => {
    const number = (value) => (value === null ? "blank" : inRange(value, outputs[i]));
    const write = (value) => (classes ? (value ?? "a new class") : number(value));
    const truth = actual ? ` (actually ${write(actual[i])})` : "";
    const predicted = html`<strong class="prediction">${write(label ?? prediction[i])}</strong>`;
    return html`${i ? ", " : ""}${name} is ${predicted}${truth}`;
  };
  const sum = ({ output, name, added_to: addedTo, last, value, actual: truth }) => {
    const write = (number) => inRange(number, outputs[output]);
    return html`<p class="result">
      Added to ${addedTo}, ${write(last)}, that makes ${name}
      <strong>${write(value)}</strong>${truth === null ? "" : ` (actually ${write(truth)})`}.
    </p>`;
  };
  const ofDraft = "These are the draft rules. The surface shows the softer circuit behind them.";
  const back = () => {
    byId("explanation").focus({ preventScroll: true });
    server.send("explain", { tries: true });
  };
  const tried = html`<p class="hint">
    This tries a change. ${linkButton("Back to the row", back)}
  </p>`;
  return html`${explanation.is_tried ? tried : nothing}
    <p class="headline">${place}: ${targets.map(outcome)}.</p>
    ${results.map(sum)} ${interval ? html`<p id="interval">${interval}</p>` : nothing}
    ${[...doubts, ...(draft ? [ofDraft] : [])].map((text) => html`<p class="caution">${text}</p>`)}`;
}

function reasonList({ reasons }) {
  if (!reasons.length) return nothing;
  return html`<ul id="reasons" aria-label="Reasons">
    ${reasons.map((reason) => html`<li>${reason}.</li>`)}
  </ul>`;
}

/** The waterfall or the union of one target or class, and a way to choose another. */
function breakdown(app, { waterfalls, unions, prediction }, shown, chosenOutput, union) {
  const { outputs, classes } = app.state.data.value;
  const all = [...waterfalls, ...unions];
  if (!shown) return nothing;
  const option = ({ output }) =>
    html`<button
      type="button"
      class="small"
      aria-pressed=${output === shown.output}
      @click=${() => (chosenOutput.value = output)}
    >
      ${outputs[output].name} ${classes ? html`<b>${probability(prediction[output])}</b>` : nothing}
    </button>`;
  const options = html`<div class="outputs" role="group" aria-label="What to explain">
    ${all.map(option)}
  </div>`;
  const parts = unions.length ? union() : waterfallTable(app, shown);
  return [all.length > 1 ? options : nothing, parts];
}

function valueFields({ state }, { point }, change) {
  const field = (input) => {
    const { name, categories } = input;
    const value = point[name];
    const commit = (typed) => change(name, typed);
    const label = `Value of ${name}`;
    const known = categories?.includes(value) ? categories : [value, ...(categories ?? [])];
    const control = categories
      ? selectField({ label, value, commit, options: known.map((c) => [c, cell(c)]) })
      : numberField({
          label,
          commit,
          value,
          step: stepOf(input),
          mayBeBlank: true,
        });
    return html`<span>${name}</span>${control}`;
  };
  return html`<details>
    <summary>Type values</summary>
    <div class="value-fields">${state.data.value.inputs.map(field)}</div>
  </details>`;
}
