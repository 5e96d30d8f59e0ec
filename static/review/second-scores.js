// Where a column's role leaves a score in doubt: the other score, and a way to take that reading.

import { smallButton } from "../ui/fields.js";
import { show } from "../ui/view.js";
import { html, nothing } from "../vendor/lit-html.js";

/**
 * @typedef {object} Second
 * @property {"without" | "group" | "latest" | "random" | "known"} kind
 * @property {number | null} score Null until it is worked out, or if there is none.
 * @property {string} text Names the doubt, and both scores once they are known.
 * @property {string} brief
 * @property {string | null} action The button that takes the other reading.
 */

/** @param {import("../types.js").App} app */
export function mountSecondScores({ state, server, notices }) {
  const adopt = (kind) =>
    notices.during("Reading the table…", async () => {
      const { notes } = await server.json("/table/otherwise", JSON.stringify({ kind }));
      if (notes.length) notices.warn(notes.join(" "));
      await server.send("train");
    });

  show("second-scores", () =>
    state.second.value?.map(({ kind, text, action }) => {
      const button = action ? smallButton(action, () => adopt(kind)) : nothing;
      return html`<p class="caution"><span>${text}</span> ${button}</p>`;
    }),
  );

  for (const id of ["score-doubts", "baselines-doubts"]) {
    show(id, () => state.second.value?.map(({ brief }) => brief).join(" "));
  }
}
