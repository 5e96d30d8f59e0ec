// A page of the table's rows, with their predictions. Picking one asks why.

import { figuresTable } from "../ui/fields.js";
import { cell, count, fraction, inRange } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { effect, signal } from "../vendor/signals.js";

/**
 * @param {import("../types.js").App} app
 * @param {() => {rule?: number} | null} query The rows wanted, or null while none are on show.
 * @returns {(title: string) => unknown} the list's template
 */
export function createRowList({ state, server }, query) {
  const page = signal(null);
  let pageSize = 0;

  async function load(wanted, offset) {
    const reply = await server.ask("rows", { ...wanted, offset });
    if (!offset) pageSize = reply.rows?.length;
    page.value = reply.error ? null : { ...reply, ...wanted, data: state.data.peek() };
  }

  effect(() => {
    const wanted = state.training.value || !state.hasRows.value ? null : query();
    if (wanted && state.book.value) load(wanted, 0);
    else page.value = null;
  });

  return (title) => {
    if (!page.value || page.value.rule !== query()?.rule) return nothing;
    const { total, offset, rows, rule, data } = page.value;
    if (!total) return html`<p class="rows hint">This rule fits no held-out or training row.</p>`;
    const turn = (label, to) =>
      html`<button
        type="button"
        class="small"
        aria-disabled=${to < 0 || to >= total}
        @click=${() => to >= 0 && to < total && load(query(), to)}
      >
        ${label}
      </button>`;
    const turns = [turn("Previous", offset - pageSize), turn("Next", offset + pageSize)];
    const conditions =
      state.book.value.rules.find(({ number }) => number === rule)?.conditions ?? [];
    return html`<div class="rows">
      <div class="rows-head">
        <span>
          ${title}: ${count(offset + 1)}–${count(offset + rows.length)} of
          <b class="total">${count(total)}</b>
        </span>
        ${total > pageSize ? turns : nothing}
      </div>
      <div class="scroller">${rowTable(server, data, rows, conditions)}</div>
    </div>`;
  };
}

function rowTable(server, data, rows, conditions) {
  const isNamed = ({ name }) => conditions.some(({ input }) => input === name);
  const columns = [...data.inputs.entries()].sort(([, a], [, b]) => isNamed(b) - isNamed(a));
  const outcomes = (values) =>
    values.map((value, i) => (data.classes ? value : inRange(value, data.outputs[i]))).join(", ");
  const line = (row) =>
    html`<tr>
      <th scope="row">
        <button
          type="button"
          class="link"
          aria-label="Explain row ${row.row}"
          @click=${() => server.send("explain", { row: row.row, part: row.part })}
        >
          ${row.row}
        </button>
      </th>
      <td>${outcomes(row.actual)}</td>
      <td>${outcomes(row.predicted)}</td>
      ${conditions.length ? html`<td>${fraction(row.strength)}</td>` : nothing}
      ${columns.map(([place]) => html`<td>${cell(row.inputs[place])}</td>`)}
      <td>${row.part}</td>
    </tr>`;
  const strength = conditions.length ? ["strength"] : [];
  const heading = ([, { name }]) => html`<span class="name" title=${name}>${name}</span>`;
  const headings = ["row", "actual", "predicted", ...strength, ...columns.map(heading), "part"];
  return figuresTable(headings, rows.map(line));
}
