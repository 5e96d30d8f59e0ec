// Why this prediction? Each rule's strength, share and contribution at one point.

import { bar, iconButton, numberField, selectField } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { cell, counted, fraction, inRange, percent, ruleNumber } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";
import { printedRule } from "./printed.js";
import { createRowList } from "./rows.js";

/** @param {import("../types.js").App} app */
export function mountExplanation(app) {
  const { state, server } = app;
  const card = byId("explanation");
  const isOpen = computed(() => Boolean(state.explanation.value));
  const pickingRow = signal(false);
  const rowList = createRowList(app, () => (isOpen.value && pickingRow.value ? {} : null));
  const close = () => {
    if (card.contains(document.activeElement)) byId("ask-why").focus({ preventScroll: true });
    server.send("explain", {});
  };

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
      ${headline(app, explanation)} ${breakdown(app, explanation)} ${leadingRule(app, explanation)}
      ${valueFields(app, explanation)} ${state.hasRows.value ? rowPicker : nothing}`;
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

function headline({ state }, { point, row, actual, prediction, label, draft, uncovered }) {
  const { classes, targets, outputs } = state.data.value;
  const { x, y } = state.view.value;
  const onAxes = [x, y]
    .filter((name) => name != null)
    .map((name) => `${name} = ${cell(point[name])}`);
  const others = Object.keys(point).length - onAxes.length;
  const rest = others ? ` and ${counted(others, "other input")}` : "";
  const place = row == null ? `At ${onAxes.join(", ")}${rest}` : `Row ${row}`;
  const outcome = (name, i) => {
    const write = (value) => (classes ? value : inRange(value, outputs[i]));
    const truth = actual ? ` (actually ${write(actual[i])})` : "";
    const predicted = html`<strong class="prediction">${write(label ?? prediction[i])}</strong>`;
    return html`${i ? ", " : ""}${name} is ${predicted}${truth}`;
  };
  const cautions = [
    uncovered && "No rule covers this point, so the prediction is only a fallback.",
    draft && "These are the draft rules. The surface shows the softer circuit behind them.",
  ];
  return html`<p class="headline">${place}: ${targets.map(outcome)}.</p>
    ${cautions.filter(Boolean).map((text) => html`<p class="caution">${text}</p>`)}`;
}

function breakdown({ state, attention }, { lines, prediction }) {
  const { outputs, classes } = state.data.value;
  const places = [...outputs.keys()];
  // Only the first few classes fit without scrolling.
  if (classes?.length > 3) places.sort((a, b) => prediction[b] - prediction[a]);
  const amounts = (values) =>
    places.map((i) => html`<td class="contribution">${inRange(values[i], outputs[i])}</td>`);
  const heading = ({ name }) =>
    outputs.length > 1
      ? html`<span class="name" title="Contribution to ${name}">${name}</span>`
      : "contribution";
  const line = ({ rule, text, strength, weight, share, contribution }) =>
    html`<tr
      class=${share < 0.005 ? "faint" : ""}
      @pointermove=${attention.pointing(rule).move}
      @pointerleave=${attention.pointing(rule).leave}
    >
      <th scope="row" title=${text}>${ruleNumber(rule) || "otherwise"}</th>
      <td class="strength">${fraction(strength)}</td>
      <td>${weight}</td>
      <td class="share">
        ${outputs.length > 2 ? nothing : bar(share)}<span>${percent(share)}</span>
      </td>
      ${amounts(contribution)}
    </tr>`;
  return html`<div class="scroller whole" tabindex="0" role="group" aria-label="Contributions">
    <table class="figures">
      <thead>
        <tr>
          <th>rule</th>
          <th>strength</th>
          <th>weight</th>
          <th>share</th>
          ${places.map((i) => html`<th>${heading(outputs[i])}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${lines.map(line)}
      </tbody>
      <tfoot>
        <tr>
          <th scope="row" colspan="4">prediction</th>
          ${amounts(prediction)}
        </tr>
      </tfoot>
    </table>
  </div>`;
}

function leadingRule({ state }, { lines }) {
  const { rule: id } = lines.reduce((a, b) => (b.share > a.share ? b : a));
  const { rules, terms } = state.book.value;
  const rule = rules.find((candidate) => candidate.id === id);
  return html`<p class="hint">
      Share is strength × weight, scaled to 100%. Contribution is share × THEN value.
    </p>
    ${rule ? html`<p class="leading"><span class="hint">Rule ${ruleNumber(id)} leads:</span> ${printedRule(rule, terms)}</p>` : nothing}`;
}

function valueFields({ state, server }, { point }) {
  const field = ({ name, categories }) => {
    const value = point[name];
    const commit = (typed) => server.send("explain", { point: { ...point, [name]: typed } });
    const label = `Value of ${name}`;
    const known = categories?.includes(value) ? categories : [value, ...(categories ?? [])];
    const control = categories
      ? selectField({ label, value, commit, options: known.map((c) => [c, cell(c)]) })
      : numberField({
          label,
          commit,
          value: value == null ? null : +cell(value),
          mayBeBlank: true,
        });
    return html`<span class="name" title=${name}>${name}</span>${control}`;
  };
  return html`<details>
    <summary>Type values</summary>
    <div class="value-fields">${state.data.value.inputs.map(field)}</div>
  </details>`;
}
