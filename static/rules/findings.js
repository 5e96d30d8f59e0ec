// What the server has to say of a system: its check, its log, its tuning, and its small copy.

import { lastKnown } from "../session/steady.js";
import { byId, markWhileStale, show, showWhile } from "../ui/view.js";
import { html } from "../vendor/lit-html.js";

/** @param {import("../types.js").App} app */
export function mountFindings({ state, server }) {
  const findings = lastKnown(state, state.findings);
  markWhileStale("findings", state.findings);
  show("findings", () =>
    findings.value?.map(
      ({ title, sentences, is_fault: isFault }) =>
        html`<details open class=${isFault ? "fault" : ""}>
          <summary>${title}</summary>
          <ul tabindex="0" aria-label=${title}>
            ${sentences.map((sentence) => html`<li>${sentence}</li>`)}
          </ul>
        </details>`,
    ),
  );

  showWhile("shrink", () => state.isSystem.value && !state.training.value);
  byId("shrink").addEventListener("click", async () => {
    if (await server.send("shrink")) byId("book").focus({ preventScroll: true });
  });
}
