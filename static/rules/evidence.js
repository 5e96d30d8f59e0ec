// A rule's evidence: the rows that it fits, and what they show beside what it states.

import { score } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";

/**
 * @param {import("../review/types.js").Evidence} evidence
 * @param {import("../panels/types.js").Data} data
 * @param {boolean} isOpen An open rule also says what it is worth.
 */
export function evidenceLine({ sentence, agrees, score_lost: lost }, { metric }, isOpen) {
  const worth = html`<span>
    Without this rule, held-out ${metric} ${lost < 0 ? "rises" : "falls"} by
    <span class="without">${score(Math.abs(lost), metric)}</span>.
  </span>`;
  return html`<p class="evidence">
    <span class="finding ${agrees ? "" : "disagrees"}">${sentence}</span>
    ${isOpen && lost != null ? worth : nothing}
  </p>`;
}
