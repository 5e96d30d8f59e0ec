// The open rule: its conditions, its consequent, its weight and its pin, or its line as text.

import { numberField, percentField, selectField, smallButton } from "../ui/fields.js";
import { byId } from "../ui/view.js";
import { BASE_RULE, stepOf } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { axesFor } from "./attention.js";
import { conditionLines } from "./conditions.js";

const PINS = [
  ["none", "may change all of it"],
  ["conditions", "keeps its conditions"],
  ["whole", "keeps all of it"],
];

const DIRECTIONS = [
  [1, "RISES BY"],
  [-1, "FALLS BY"],
];

const FACTOR_STEP = 0.1;

const line = (keyword, subject, fields) =>
  html`<div class="editor-line">
    <span class="keyword">${keyword}</span><span class="subject">${subject}</span>
    <span class="fields">${fields}</span>
  </div>`;

/**
 * @param {import("../types.js").App} app
 * @param {import("./types.js").Rule} rule
 */
export function ruleEditor(app, rule) {
  const { state, server } = app;
  const edit = (op, fields) => server.edit(op, { rule: rule.number, ...fields });
  const isBase = rule.number === BASE_RULE;
  const isClassical = state.isClassical.value;
  const hasWeight = isClassical ? !isBase : state.book.value.form === "cases";
  const weight = () =>
    numberField({
      label: "Weight",
      value: rule.weight,
      step: 0.01,
      commit: (value) => edit("weight", { weight: value }),
    });
  const pin = selectField({
    label: "Further training",
    value: rule.pin,
    options: PINS.filter(([kept]) => !isBase || kept !== "conditions"),
    commit: (kept) => edit("pin_rule", { pin: kept }),
  });
  return html`<fieldset
    class="editor"
    aria-label="The open rule"
    ?disabled=${state.replaying.value}
  >
    ${isBase ? nothing : conditionLines(app, rule, edit)}
    <div class="consequent-lines">
      ${(isClassical ? saidLines : consequentLines)(app, rule, edit)}
    </div>
    ${hasWeight ? line("", "rule weight", weight()) : nothing}
    ${isBase && isClassical ? nothing : line("", "further training", pin)}
    ${isBase ? nothing : wholeRuleLines(app, rule, edit)}
  </fieldset>`;
}

/** For each classical output: the word that the rule gives it, or the numbers of its line. */
function saidLines({ state }, rule, edit) {
  const isBase = rule.number === BASE_RULE;
  return state.book.value.outputs.map((output, place) => {
    const { name, terms } = output;
    const said = rule.said.find((each) => each.output === name);
    const opening = place || isBase ? "" : "THEN";
    if (!isBase && terms.length && !said?.numbers) {
      return line(opening, name, wordFields(output, said, edit));
    }
    return (said?.labels ?? ["constant"]).map((input, i) => {
      const field = numberField({
        label: i ? `Slope of ${name} on ${input}` : `${isBase ? "Otherwise" : "Then"} ${name}`,
        value: said?.numbers?.[i] ?? null,
        step: stepOf(output),
        mayBeBlank: isBase,
        commit: (number) => edit("line", { output: name, place: i, number }),
      });
      return i ? line("+", `${input} times`, field) : line(opening, name, field);
    });
  });
}

function wordFields({ name, terms, is_fuzzy: isFuzzy }, said, edit) {
  const { term = null, negated = false } = said ?? {};
  const change = (fields) => edit("word", { output: name, term, negated, ...fields });
  const verb = selectField({
    label: `${name} is or is not`,
    value: negated,
    options: [false, true].map((not) => [not, not ? "IS NOT" : "IS"]),
    commit: (not) => change({ negated: not }),
  });
  const word = selectField({
    label: `Term of ${name}`,
    value: term,
    options: [...terms.map((each) => each.name), [null, "(left out)"]],
    commit: (chosen) => change({ term: chosen }),
  });
  return [isFuzzy && said ? verb : nothing, word];
}

function consequentLines({ state }, rule, edit) {
  const { outputs, classes } = state.data.value;
  const { form, multiplies } = state.book.value;
  const isBase = rule.number === BASE_RULE;
  const verb = html`<span class="keyword">${isBase ? "AT" : "TIMES"}</span>`;

  function fields(output, place, title) {
    const field = {
      label: `${isBase && form === "effects" ? "Start" : "Then"} ${title}`,
      value: rule.numbers[rule.subject === null ? place : 0],
      step: multiplies && (classes || !isBase) ? FACTOR_STEP : stepOf(output),
      commit: (number) => edit("consequent", { output: place, number }),
    };
    if (form === "cases") return (classes ? percentField : numberField)(field);
    return isBase || multiplies ? [verb, numberField(field)] : amountFields(field, title);
  }

  if (rule.subject !== null) {
    const subject = selectField({
      label: "Class that the rule speaks for",
      value: rule.subject,
      options: classes.map((name, place) => [place, `ODDS OF ${name}`]),
      commit: (output) => edit("consequent", { output, number: rule.numbers[0] }),
    });
    return line("THEN", subject, fields(outputs[rule.subject], rule.subject, "factor"));
  }
  return outputs.map((output, place) => {
    const ofClass = form === "cases" ? "probability of" : "odds of";
    const title = classes ? `${ofClass} ${output.name}` : output.name;
    return line(place || isBase ? "" : "THEN", title, fields(output, place, title));
  });
}

/** An amount is edited as it is printed: a direction and a size. */
function amountFields({ value, commit, ...field }, title) {
  const sign = value < 0 ? -1 : 1;
  return [
    selectField({
      label: `${title} rises or falls`,
      value: sign,
      options: DIRECTIONS,
      commit: (chosen) => commit(chosen * Math.abs(value)),
    }),
    numberField({
      label: field.label,
      step: field.step,
      value: Math.abs(value),
      commit: (size) => commit(sign * size),
    }),
  ];
}

/** A rule is one line. If it is refused, what was typed stays, to be corrected. */
function finishOnEnter(event) {
  if (event.key !== "Enter") return;
  event.preventDefault();
  event.target.blur();
  event.target.focus();
}

function wholeRuleLines({ state, server, attention }, rule, edit) {
  const axes = axesFor(rule, state.view.value);
  const remove = async () => {
    if (!(await edit("delete", {}))) return;
    attention.select(null);
    byId("book").focus({ preventScroll: true });
  };
  return html`<textarea
      rows="2"
      spellcheck="false"
      autocapitalize="off"
      aria-label="The rule as text"
      .value=${rule.text}
      @keydown=${finishOnEnter}
      @change=${({ target }) => edit("rewrite", { text: target.value })}
    ></textarea>
    <div class="editor-line">
      ${axes ? smallButton("Put its inputs on the axes", () => server.send("view", axes)) : nothing}
      ${smallButton("Delete the rule", remove)}
    </div>`;
}
