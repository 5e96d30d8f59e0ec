// What readability costs: the rules beside other models, on the same split.

import { bar } from "../ui/fields.js";
import { show } from "../ui/view.js";
import { counted, score } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";

/** @param {import("../types.js").App} app */
export function mountBaselines({ state }) {
  show("baselines", () => {
    const [review, baselines] = [state.review.value, state.baselines.value];
    if (!review) return null;
    const { metric } = state.data.value;
    const ours = {
      name: counted(state.book.value.rules.length, "fuzzy rule"),
      held_out: review.held_out_score,
      test: review.test_score,
    };
    const line = (model) =>
      html`<tr class=${model === ours ? "ours" : ""}>
        <th scope="row">${model.name} ${bar(model.held_out ?? 0)}</th>
        <td>${score(model.held_out, metric)}</td>
        <td>${score(model.test, metric)}</td>
      </tr>`;
    return html`<table class="figures">
        <thead>
          <tr>
            <th>model</th>
            <th>held-out ${metric}</th>
            <th>test</th>
          </tr>
        </thead>
        <tbody>
          ${[ours, ...(baselines ?? [])].map(line)}
        </tbody>
      </table>
      <p class="hint">${baselines ? "" : "Fitting the other models…"}</p>`;
  });
}
