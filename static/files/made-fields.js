// The columns that are made from a table's time: which lags, whether rules give a change, and
// which of them to leave out.

import { labelled, selectField, textField } from "../ui/fields.js";
import { html, live, nothing } from "../vendor/lit-html.js";

/** @import { Choices, Choose } from "./choices.js" */

const LAGS = [
  [undefined, "automatic"],
  ["none", "none"],
  ["auto", "the usual steps"],
];

const CHANGES = [
  [undefined, "automatic"],
  [true, "the change"],
  [false, "the value itself"],
];

/**
 * @param {{made: import("../panels/types.js").Made[], classify: boolean}} preview
 * @param {Choices} choices
 * @param {Choose} choose
 */
export function madeFields({ made, classify }, choices, choose) {
  const select = (label, value, options, commit) =>
    labelled(label, selectField({ label, value, options, commit }));
  const [lags, change] = [choices.lags ?? undefined, choices.change ?? undefined];
  const setLags = (to) =>
    choose((old) => ({ ...old, lags: to, change: to === "none" ? undefined : old.change }));
  const setChange = (to) => choose((old) => ({ ...old, change: to }));
  const isTyped = !LAGS.some(([value]) => value === lags);
  const steps = textField({
    label: "Steps back",
    value: lags,
    commit: (text) => setLags(text.trim() || "none"),
  });
  const mayChange = change !== undefined || (!classify && made.some(({ source }) => source));
  return html`<div id="lag-fields" class="options">
      ${select("Lags", lags, [...LAGS, [isTyped ? lags : "1", "typed steps"]], setLags)}
      ${isTyped ? labelled("Steps back", steps) : nothing}
      ${mayChange ? select("Rules give", change, CHANGES, setChange) : nothing}
    </div>
    <ul id="made-columns" class="scroller" aria-label="Made columns" ?hidden=${!made.length}>
      ${made.map((column) => madeLine(column, choices, choose))}
    </ul>`;
}

function madeLine({ name, recipe, added_to: addedTo }, choices, choose) {
  const words = html`<b>${name}</b> <span class="hint">${recipe}</span>`;
  if (addedTo) return html`<li>Target: ${words}</li>`;
  const toggle = ({ target: { checked } }) =>
    choose((old) => {
      const others = (old.unmade ?? []).filter((other) => other !== name);
      return { ...old, unmade: checked ? others : [...others, name] };
    });
  return html`<li>
    <label>
      <input
        type="checkbox"
        aria-label="Use ${name}"
        .checked=${live(!choices.unmade?.includes(name))}
        @change=${toggle}
      />
      ${words}
    </label>
  </li>`;
}
