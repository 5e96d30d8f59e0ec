// A line for each column of a table: its role and why, its kind, its codes or order, and cells.

import { selectField, smallButton, textField } from "../ui/fields.js";
import { counted } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { withEntry, withRole } from "./choices.js";

/** @import { Choices, Choose, Column } from "./choices.js" */

const ROLES = ["input", "target", "weight", "group", "time", "unused"];
const KINDS = ["number", "category"];

/**
 * @param {{columns: Column[], head: string[][], reading: {decimal: string}}} preview
 * @param {Choices} choices
 * @param {Choose} choose
 * @param {ReturnType<import("./category-order.js").createOrdering>} ordering
 */
export function columnTable({ columns, head, reading }, choices, choose, ordering) {
  const line = (column, place) =>
    html`<tr class=${column.role}>
        <th scope="row">${column.name} <small>${remarkOn(column, choices)}</small></th>
        <td>${roleField(column, columns, choose)}</td>
        <td class="reason">${column.reason}</td>
        <td>${kindField(column, choose)}</td>
        <td class="codes">
          ${column.kind === "number" ? codeField(column, choices, reading.decimal, choose) : nothing}
          ${ordering.button(column, choices)}
        </td>
        ${head.map((row) => html`<td class="sample" title=${row[place]}>${row[place]}</td>`)}
      </tr>
      ${ordering.editor(column)}`;
  return html`${suspectsOffer(columns.filter(isSuspect), choose)}
    <div class="scroller">
      <table id="columns">
        <thead>
          <tr>
            <th>column</th>
            <th>use as</th>
            <th>why</th>
            <th>kind</th>
            <th>means missing, or order</th>
            <th colspan=${head.length}>first rows</th>
          </tr>
        </thead>
        <tbody>
          ${columns.map(line)}
        </tbody>
      </table>
    </div>`;
}

function remarkOn({ name, remark, blanks }, choices) {
  return choices.orders?.[name]?.join(" < ") ?? remark ?? (blanks ? counted(blanks, "blank") : "");
}

function roleField({ name, role }, columns, choose) {
  const otherTargets = columns.filter((other) => other.role === "target" && other.name !== name);
  if (role === "target" && !otherTargets.length) return html`<b>target</b>`;
  const options = ROLES.map((text) => {
    const isAnother = text === "target" && role !== "target" && otherTargets.length;
    return [text, isAnother ? "another target" : text];
  });
  const commit = (chosen) => choose(withRole(name, chosen));
  return selectField({ label: `Use of ${name}`, value: role, options, commit });
}

function kindField({ name, kind }, choose) {
  const options = [...new Set([kind, ...KINDS])].sort();
  const commit = (chosen) =>
    choose((choices) =>
      withEntry("kinds", name, chosen)(withEntry("orders", name, undefined)(choices)),
    );
  return selectField({ label: `Kind of ${name}`, value: kind, options, commit });
}

const isSuspect = (column) =>
  column.suspected_code != null && !column.missing_codes.includes(column.suspected_code);

/** @param {Column[]} suspects */
const withSuspectedCodes = (suspects) => (/** @type {Choices} */ choices) =>
  suspects.reduce((revised, { name, suspected_code: code }) => {
    const codes = [...(revised.missing_codes?.[name] ?? []), code];
    return withEntry("missing_codes", name, codes)(revised);
  }, choices);

function suspectsOffer(suspects, choose) {
  if (suspects.length < 2) return nothing;
  const codes = [...new Set(suspects.map((column) => column.suspected_code))];
  return html`<p class="offer">
    ${counted(suspects.length, "column")} may use ${codes.join(" or ")} to mean “missing”.
    ${smallButton("Treat it as missing in all of them", () => choose(withSuspectedCodes(suspects)))}
  </p>`;
}

/** The text goes to the server as typed, since only the table's reader knows what a comma means. */
function codeField(column, choices, decimal, choose) {
  const { name, suspected_code: suspected } = column;
  const written = (code) => (typeof code === "number" ? String(code).replace(".", decimal) : code);
  const value = (choices.missing_codes?.[name] ?? []).map(written).join("; ");
  const commit = (text) =>
    choose(withEntry("missing_codes", name, text.trim() ? [text] : undefined));
  const confirm = html`<button
    type="button"
    class="small"
    aria-label="Treat ${written(suspected)} as missing in ${name}"
    @click=${() => choose(withSuspectedCodes([column]))}
  >
    ${written(suspected)}?
  </button>`;
  return [
    textField({ label: `Missing-value code of ${name}`, value, commit }),
    isSuspect(column) ? confirm : nothing,
  ];
}
