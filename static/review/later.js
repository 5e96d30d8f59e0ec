// Whether a book still holds on a table other than its own: what has shifted, and scores by group.

import { lastKnown } from "../session/steady.js";
import { figuresTable, selectField } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { html, nothing } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";
import { finalScore } from "./verdict.js";

/**
 * @typedef {object} Later
 * @property {string[]} shifts
 * @property {string[]} columns Those that the scores can be broken down by. None without scores.
 * @property {string | null} [by]
 * @property {string[][] | null} [groups] A heading, and a line for each group.
 */

/** @param {import("../types.js").App} app */
export function mountLater({ state, server }) {
  const [later, review] = [lastKnown(state, state.later), state.lastReview];
  effect(() => {
    const { settled, hasRows } = state;
    byId("review").hidden = !settled.value || !(hasRows.value || later.value);
    byId("to-review").hidden = byId("review").hidden;
    byId("review").classList.toggle("unscored", !hasRows.value);
  });

  show("later", () => {
    if (!later.value) return null;
    const { shifts, columns, by = null, groups } = later.value;
    const { title, metric, watch } = state.data.value;
    const menu = selectField({
      label: "Scores by",
      value: by,
      options: [null, ...columns].map((name) => [name, name ?? "(no column)"]),
      commit: (column) => server.send("break_down", { column }),
    });
    const scores = review.value
      ? html`<p>${finalScore(review.value.final, metric)}</p>
          ${verdicts(review.value.rules)}`
      : nothing;
    return html`<h2>Does it still hold on ${title}?</h2>
      ${columns.length ? scores : html`<p>${watch}</p>`}
      <h3>Since training</h3>
      <ul id="shifts" class="scroller" tabindex="0" aria-label="Since training">
        ${shifts.map((sentence) => html`<li>${sentence}</li>`)}
      </ul>
      ${columns.length ? html`<label>Scores by ${menu}</label>` : nothing}
      ${groups ? groupTable(groups) : nothing}`;
  });
}

/** @param {import("./types.js").Evidence[]} rules */
function verdicts(rules) {
  const line = (verdict) => {
    const own = rules.filter((rule) => rule.verdict === verdict);
    if (!own.length) return nothing;
    return html`<p class="evidence">
      <b class="judged ${verdict}">${own[0].opening}</b> ${own.length > 1 ? "Rules" : "Rule"}
      ${own.map(({ number }) => number).join(", ")}.
    </p>`;
  };
  return ["contradicted", "open", "confirmed"].map(line);
}

/** @param {string[][]} table */
function groupTable([heading, ...lines]) {
  const line = (/** @type {string[]} */ [name, ...cells]) =>
    html`<tr>
      <th scope="row"><span class="name" title=${name}>${name}</span></th>
      ${cells.map((text) => html`<td>${text}</td>`)}
    </tr>`;
  return html`<div id="groups" class="scroller" tabindex="0" role="group" aria-label="Each group">
    ${figuresTable(heading, lines.map(line))}
  </div>`;
}
