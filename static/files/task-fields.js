// What to predict from a table, which rows to test on, and how much each row counts.

import { labelled, selectField } from "../ui/fields.js";
import { count, counted } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { withRole } from "./choices.js";

/** @import { Choices, Choose, Column } from "./choices.js" */

const SPLITS = [
  ["auto", "automatic"],
  ["random", "random"],
  ["latest", "last rows of the file"],
  ["group", "by the group"],
];

/**
 * The one choice that everybody has to check.
 * @param {{columns: Column[], made: import("../panels/types.js").Made[], classify: boolean}} preview
 * @param {Choices} choices
 * @param {Choose} choose
 */
export function targetField({ columns, made, classify }, choices, choose) {
  const named = (role) => columns.filter((column) => column.role === role).map(({ name }) => name);
  const [target, ...others] = named("target");
  const unchosen = target === undefined ? [[undefined, "choose a column"]] : [];
  const kept = made.filter(({ name, added_to: to }) => !to && !choices.unmade?.includes(name));
  const nInputs = named("input").length + kept.length;
  return html`<p id="table-task">
    Predict ${classify ? "the class" : ""}
    ${selectField({
      label: "Column to predict",
      value: target,
      options: [...unchosen, ...columns.map(({ name }) => name)],
      commit: (name) => choose(withRole(name, "only target")),
    })}
    ${others.map((name) => html`and <b>${name}</b> `)} from
    ${counted(nInputs, "input")}${kept.length ? `, ${count(kept.length)} made from time` : ""}
  </p>`;
}

/**
 * @param {{columns: Column[], classify: boolean, split: any}} preview
 * @param {Choices} choices
 * @param {Choose} choose
 */
export function splitFields({ columns, classify, split }, choices, choose) {
  const set = (changes) => choose((old) => ({ ...old, ...changes }));
  const group = columns.find(({ role }) => role === "group")?.name;
  const method = selectField({
    label: "Split",
    value: choices.split ?? "auto",
    options: SPLITS,
    commit: (to) => set(to === "group" ? { split: to, group } : { split: to }),
  });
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
    ${labelled("Split", method)} ${classify || choices.class_weight ? balance : nothing}
    ${split ? outcome() : nothing}
  </div>`;
}
