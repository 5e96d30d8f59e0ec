// The book's final score, with its interval and the rows that it was measured on.

import { glossed } from "../ui/glossary.js";
import { markWhileStale, show } from "../ui/view.js";
import { score } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @param {import("../types.js").App} app */
export function mountVerdict({ state }) {
  const review = state.lastReview;
  markWhileStale("scores", state.review);

  show("verdict", () => {
    if (!state.settled.value || review.value?.final.score == null) return null;
    const refits = state.refits.value;
    return html`<p>
      ${finalScore(review.value.final, state.data.value.metric, true)}
      <span id="refits-score" aria-busy=${Boolean(refits?.pending)}>${refits?.score}</span>
    </p>`;
  });
}

/**
 * @param {import("./types.js").FinalScore} final
 * @param {string} metric
 * @param {boolean} [hasIds] Only one copy may.
 */
export function finalScore(final, metric, hasIds = false) {
  const id = (name) => (hasIds ? name : nothing);
  const name = final.is_test ? `Test ${metric}` : metric[0].toUpperCase() + metric.slice(1);
  const ends = final.interval?.map((end) => score(end, metric)).join(" to ");
  const interval = html`(95% interval <span id=${id("test-interval")}>${ends}</span>)`;
  return html`${glossed(name)} <strong id=${id("test-score")}>${score(final.score, metric)}</strong>
    ${ends ? interval : nothing} on ${final.label}. ${classFigures(final)} ${final.coverage}
    <span class="hint">${final.caveat}</span>`;
}

/**
 * Accuracy alone flatters a book whose classes are uneven.
 * @param {import("./types.js").FinalScore} final
 */
function classFigures({ auc, commonest, commonest_accuracy: accuracy, unweighted }) {
  if (commonest == null) return nothing;
  const mark = unweighted && ", weighted";
  return html`Always saying ${commonest} gets ${score(accuracy, "accuracy")}${mark}.
  ${auc == null ? nothing : html`${glossed("AUC")} <strong>${score(auc, "AUC")}</strong>${mark}.`}
  ${unweighted}`;
}
