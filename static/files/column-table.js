// A line for each column of a table: its use, its kind, its missing-value code and first cells.

import { selectField, textField } from "../ui/fields.js";
import { counted } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";

const KINDS = ["number", "category"];
const ROWS_SHOWN = 5;

/**
 * @param {object} preview
 * @param {(revise: (choices: object, columns: object[]) => object) => Promise<boolean>} choose
 */
export function columnTable({ columns, head }, choose) {
  const rows = head.slice(0, ROWS_SHOWN);
  const suspects = columns.filter(isSuspect);
  const codes = [...new Set(suspects.map((column) => column.suspected_code))];
  const confirmAll = html`<p class="offer">
    ${counted(suspects.length, "column")} may use ${codes.join(" or ")} to mean “missing”.
    <button
      type="button"
      class="small"
      @click=${() => choose(withCodes(suspects.map(suspectedCodes)))}
    >
      Treat it as missing in all of them
    </button>
  </p>`;
  const line = (column, place) =>
    html`<tr class=${column.role.replace(" ", "-")}>
      <th scope="row">
        ${column.name}
        <small>${column.remark ?? (column.blanks ? counted(column.blanks, "blank") : "")}</small>
      </th>
      <td>${roleField(column, columns, choose)}</td>
      <td>${kindField(column, choose)}</td>
      <td class="codes">${column.kind === "number" ? codeField(column, choose) : nothing}</td>
      ${rows.map((row) => html`<td class="sample" title=${row[place]}>${row[place]}</td>`)}
    </tr>`;
  return html`${suspects.length > 1 ? confirmAll : nothing}
    <div class="scroller">
      <table id="columns">
        <thead>
          <tr>
            <th>column</th>
            <th>use as</th>
            <th>kind</th>
            <th>means missing</th>
            <th colspan=${rows.length}>first rows</th>
          </tr>
        </thead>
        <tbody>
          ${columns.map(line)}
        </tbody>
      </table>
    </div>`;
}

/**
 * The revision that gives a column a role. As the "only target", it makes inputs of the others.
 * @param {string} name
 * @param {"input" | "target" | "only target" | "left out"} role
 */
export const withRole = (name, role) => (choices, columns) => {
  const roleOf = (column) => {
    if (column.name === name) return role === "only target" ? "target" : role;
    return role === "only target" && column.role === "target" ? "input" : column.role;
  };
  const named = (wanted) => columns.filter((c) => roleOf(c) === wanted).map((c) => c.name);
  return { ...choices, targets: named("target"), inputs: named("input") };
};

function roleField({ name, role }, columns, choose) {
  const otherTargets = columns.filter((other) => other.role === "target" && other.name !== name);
  const isLastTarget = role === "target" && !otherTargets.length;
  const options = [
    ["input", "input"],
    ["target", role === "target" || !otherTargets.length ? "target" : "another target"],
    ["left out", "left out"],
  ];
  if (isLastTarget) return html`<b>target</b>`;
  const commit = (chosen) => choose(withRole(name, chosen));
  return selectField({ label: `Use of ${name}`, value: role, options, commit });
}

function kindField({ name, kind }, choose) {
  const options = [...new Set([kind, ...KINDS])].sort().map((text) => [text, text]);
  const commit = (chosen) =>
    choose((choices) => ({ ...choices, kinds: { ...choices.kinds, [name]: chosen } }));
  return selectField({ label: `Kind of ${name}`, value: kind, options, commit });
}

const isSuspect = (column) =>
  column.suspected_code != null && !column.missing_codes.includes(column.suspected_code);

const suspectedCodes = (column) => [column.name, [...column.missing_codes, column.suspected_code]];

const withCodes = (entries) => (choices) => ({
  ...choices,
  missing_codes: { ...choices.missing_codes, ...Object.fromEntries(entries) },
});

function codeField(column, choose) {
  const { name, missing_codes: codes, suspected_code: suspected } = column;
  const commit = (text) => {
    const words = text.replaceAll("−", "-").match(/[^\s,;]+/g) ?? [];
    return choose(withCodes([[name, words.map(Number)]]));
  };
  const confirm = html`<button
    type="button"
    class="small"
    aria-label="Treat ${suspected} as missing in ${name}"
    @click=${() => choose(withCodes([suspectedCodes(column)]))}
  >
    ${suspected}?
  </button>`;
  return [
    textField({ label: `Missing-value code of ${name}`, value: codes.join(", "), commit }),
    isSuspect(column) ? confirm : nothing,
  ];
}
