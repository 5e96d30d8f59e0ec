// A rule's evidence: the rows that it fits, and what they show beside what it states.

import { score } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";

/**
 * @param {import("../review/types.js").Evidence} evidence
 * @param {import("../panels/types.js").Data} data
 */
export function evidenceLine({ sentence, agrees, score_lost: lost }, { metric }) {
  const worth = html`<span title="The held-out ${metric}, if this rule is switched off">
    Without it ${metric} ${lost < 0 ? "rises" : "falls"}
    <span class="without">${score(Math.abs(lost), metric)}</span>.
  </span>`;
  return html`<p class="evidence">
    <span class="finding ${agrees ? "" : "disagrees"}">${sentence}</span>
    ${lost == null ? nothing : worth}
  </p>`;
}
