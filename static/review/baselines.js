// What readability costs: the rules beside other models, on the same split.

import { lastKnown } from "../session/steady.js";
import { bar, figuresTable } from "../ui/fields.js";
import { glossed } from "../ui/glossary.js";
import { show } from "../ui/view.js";
import { counted, score } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @param {import("../types.js").App} app */
export function mountBaselines({ state }) {
  const [review, baselines] = [state.lastReview, lastKnown(state, state.baselines)];

  show("baselines", () => {
    if (!review.value) return null;
    if (!review.value.compared) {
      return html`<p class="hint">
        These rules were trained on other rows, or on all of these, so no split is fair to them and
        to other models alike.
      </p>`;
    }
    const { metric } = state.data.value;
    const ours = {
      label: counted(state.book.value.rules.length, "fuzzy rule"),
      ...review.value.compared,
    };
    const hasAuc = ours.auc != null;
    const line = (model) =>
      html`<tr class=${model === ours ? "ours" : ""}>
        <th scope="row">${model.label} ${bar(model.held_out ?? 0)}</th>
        <td>${score(model.held_out, metric)}</td>
        <td>${score(model.test, metric)}</td>
        ${hasAuc ? html`<td>${score(model.auc, "AUC")}</td>` : nothing}
      </tr>`;
    const heading = (rows, name) => html`${glossed(rows)}<br />${glossed(name)}`;
    const headings = ["model", heading("held-out", metric), heading("test", metric)];
    if (hasAuc) headings.push(heading("test", "AUC"));
    return html`${figuresTable(headings, [ours, ...(baselines.value ?? [])].map(line))}
      <p class="hint">${baselines.value ? "" : "Fitting the other models…"}</p>`;
  });

  show("baselines-refits", () => {
    const { score: text = "", changed = "" } = state.refits.value ?? {};
    return `${text} ${changed}`.trim();
  });

  show("baselines-caption", () => {
    if (!review.value?.compared) return null;
    const { split, final } = review.value;
    const promise = "Test rows play no part in training or in any choice.";
    return `The same rows for all (${split}). ${final.caveat || promise}`;
  });
}
