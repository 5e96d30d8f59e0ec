// What to predict from a table, which rows to test on, and how much each row counts.

import { selectField } from "../ui/fields.js";
import { count, counted } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { withRole } from "./choices.js";
import { labelled } from "./reading-fields.js";

/** @import { Choices, Choose, Column } from "./choices.js" */

/** @type {[string, string][]} */
const SPLITS = [
  ["auto", "automatic"],
  ["random", "random"],
  ["latest", "latest"],
  ["group", "by a group column"],
];

/**
 * @param {Column[]} columns
 * @param {string} [blank] The text of a first option that names no column.
 * @returns {[string | undefined, string][]}
 */
function optionsOf(columns, blank) {
  /** @type {[string | undefined, string][]} */
  const named = columns.map(({ name }) => [name, name]);
  return blank ? [[undefined, blank], ...named] : named;
}

/**
 * The one choice that everybody has to check.
 * @param {{columns: Column[], classify: boolean}} preview
 * @param {Choose} choose
 */
export function targetField({ columns, classify }, choose) {
  const named = (role) => columns.filter((column) => column.role === role).map(({ name }) => name);
  const [target, ...others] = named("target");
  return html`<p id="table-task">
    Predict ${classify ? "the class" : ""}
    ${selectField({
      label: "Column to predict",
      value: target,
      options: optionsOf(columns, target === undefined ? "choose a column" : undefined),
      commit: (name) => choose(withRole(name, "only target")),
    })}
    ${others.map((name) => html`and <b>${name}</b> `)} from
    ${counted(named("input").length, "input")}
  </p>`;
}

/**
 * @param {{columns: Column[], classify: boolean, split: any}} preview
 * @param {Choices} choices
 * @param {Choose} choose
 */
export function splitFields({ columns, classify, split }, choices, choose) {
  const set = (changes) => choose((old) => ({ ...old, ...changes }));
  const select = (label, value, options, commit) =>
    labelled(label, selectField({ label, value, options, commit }));
  const column = (label, key, blank, suits) => {
    const fit = columns.filter((c) => c.name === choices[key] || (c.role !== "target" && suits(c)));
    return select(label, choices[key], optionsOf(fit, blank), (name) => set({ [key]: name }));
  };
  const isNumber = ({ holds }) => holds === "number";
  const method = choices.split ?? "auto";
  const details = {
    group: () => column("Group column", "group", "choose a column", () => true),
    latest: () => column("Latest by", "date", "row order", (c) => isNumber(c) || c.kind === "date"),
  };
  const balanced = async ({ target }) => {
    const { checked } = target;
    if (!(await set({ class_weight: checked ? "balanced" : undefined }))) target.checked = !checked;
  };
  const balance = html`<label>
    <input type="checkbox" .checked=${Boolean(choices.class_weight)} @change=${balanced} />
    Balance the classes
  </label>`;
  const outcome = () =>
    html`<span id="table-split" class="hint">
      ${count(split.training)} rows to train on, ${count(split.held_out)} held out and
      ${count(split.test)} to test: ${split.name}.
    </span>`;
  return html`<div class="options">
    ${select("Split", method, SPLITS, (to) => set({ split: to, group: undefined, date: undefined }))}
    ${details[method]?.()} ${column("Weight column", "weight", "none", isNumber)}
    ${classify || choices.class_weight ? balance : nothing} ${split ? outcome() : nothing}
  </div>`;
}
