// The open rule: its conditions, its consequent, its weight and its pin, or its line as text.

import { iconButton, numberField, selectField } from "../ui/fields.js";
import { cell } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { axesFor } from "./attention.js";

const PINS = [
  ["none", "may change all of it"],
  ["conditions", "keeps its conditions"],
  ["whole", "keeps all of it"],
];
const VERBS = [
  [false, "IS"],
  [true, "IS NOT"],
];

/**
 * @param {import("../types.js").App} app
 * @param {import("./types.js").Rule} rule
 */
export function ruleEditor(app, rule) {
  const edit = (op, fields) => app.server.edit(op, { rule: rule.id, ...fields });
  const isOtherwise = rule.id === "otherwise";
  const weight = numberField({
    label: "Weight",
    value: rule.weight,
    commit: (value) => edit("weight", { weight: value }),
  });
  return html`<div class="editor">
    ${rule.conditions.map((condition, i) => conditionLine(app, edit, rule, condition, i))}
    ${isOtherwise ? nothing : newConditionLine(app, edit, rule)} ${consequentLines(app, edit, rule)}
    <div class="editor-line">
      <span class="keyword"></span><span class="name">rule weight</span>${weight}
    </div>
    ${isOtherwise ? nothing : wholeRuleLines(app, edit, rule)}
  </div>`;
}

function termNames({ state }, name) {
  const input = state.data.value.inputs.find((candidate) => candidate.name === name);
  return input.categories ?? state.book.value.terms[name]?.map((term) => term.name) ?? [];
}

function conditionLine(app, edit, rule, { input, term, negated }, place) {
  const change = (fields) => edit("condition", { input, term, negated, ...fields });
  const remove = iconButton({
    name: "close",
    label: `Remove the condition on ${input}`,
    action: () => change({ term: null }),
  });
  return html`<div class="editor-line">
    <span class="keyword">${place ? "AND" : "IF"}</span>
    <span class="name" title=${input}>${input}</span>
    ${selectField({
      label: `${input} is or is not`,
      value: negated,
      options: VERBS,
      commit: (value) => change({ negated: value }),
    })}
    ${selectField({
      label: `Term of ${input}`,
      value: term,
      options: termNames(app, input).map((name) => [name, cell(name)]),
      commit: (value) => change({ term: value }),
    })}
    ${rule.conditions.length > 1 ? remove : nothing}
  </div>`;
}

function newConditionLine(app, edit, rule) {
  const named = rule.conditions.map(({ input }) => input);
  const free = app.state.data.value.inputs.filter(
    ({ name }) => !named.includes(name) && termNames(app, name).length,
  );
  if (!free.length) return nothing;
  const add = (event) => {
    event.preventDefault();
    const { name } = free[event.target.elements.input.selectedIndex];
    edit("condition", { input: name, term: termNames(app, name).at(-1) });
  };
  return html`<form class="editor-line" @submit=${add}>
    <span class="keyword"></span>
    <select name="input" class="name" aria-label="Input of a new condition">
      ${free.map(({ name }) => html`<option>${name}</option>`)}
    </select>
    <button class="small">Add a condition</button>
  </form>`;
}

function consequentLines({ state }, edit, rule) {
  const { outputs, classes } = state.data.value;
  // The other classes share what is left, so that the probability typed is the one that stays.
  const withProbability = (place, value) => {
    const others = 1 - rule.values[place];
    const shareOf = (old) => (others > 0 ? old / others : 1 / (outputs.length - 1));
    return rule.values.map((old, i) => (i === place ? value : (1 - value) * shareOf(old)));
  };
  return outputs.map(({ name }, place) => {
    const title = classes ? `probability of ${name}` : name;
    const commit = (value) =>
      edit("consequent", {
        values: classes ? withProbability(place, value) : rule.values.with(place, value),
      });
    return html`<div class="editor-line">
      <span class="keyword">${place ? "" : "THEN"}</span>
      <span class="name" title=${title}>${title}</span>
      ${numberField({ label: `Then ${title}`, value: rule.values[place], commit })}
    </div>`;
  });
}

/** A rule is one line. If it is refused, what was typed stays, to be corrected. */
function finishOnEnter(event) {
  if (event.key !== "Enter") return;
  event.preventDefault();
  event.target.blur();
  event.target.focus();
}

function wholeRuleLines({ state, server }, edit, rule) {
  const axes = axesFor(rule, state.view.value);
  const showRegion = html`<div class="editor-line">
    <button type="button" class="small" @click=${() => server.send("view", axes)}>
      Put its inputs on the axes
    </button>
  </div>`;
  return html`<div class="editor-line">
      <span class="keyword"></span><span class="name">further training</span>
      ${selectField({
        label: "Further training",
        value: rule.pin,
        options: PINS,
        commit: (pin) => edit("pin_rule", { pin }),
      })}
    </div>
    <textarea
      rows="2"
      spellcheck="false"
      autocapitalize="off"
      aria-label="The rule as text"
      .value=${rule.text}
      @keydown=${finishOnEnter}
      @change=${({ target }) => edit("rewrite", { text: target.value })}
    ></textarea>
    ${axes ? showRegion : nothing}`;
}
