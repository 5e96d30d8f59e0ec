// Undo and redo, the score before and after an edit, and the way back to edits put aside.

import { byId, command, isTyping, show } from "../ui/view.js";
import { score, scoreChange } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";

/** @param {import("../types.js").App} app */
export function mountUndo({ state, server }) {
  for (const [event, verb] of Object.entries({ undo: "Undo", redo: "Redo" })) {
    const what = () => state.edits.value?.[event];
    command(event, what, () => server.send(event));
    effect(() => void (byId(event).title = what() ? `${verb}: ${what()}` : verb));
  }
  effect(() => {
    byId("undo-redo").hidden = !state.edits.value?.undo && !state.edits.value?.redo;
  });

  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    if (isTyping(event) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    byId(key === "y" || event.shiftKey ? "redo" : "undo").click();
  });

  show("way-back", () => {
    if (!state.edits.value?.undo_restores_edits) return null;
    return html`<span>Your edited rule book was put aside.</span>
      <button type="button" class="small" @click=${() => server.send("undo")}>
        Bring it back
      </button>`;
  });

  show("edit-effect", () => {
    const [before, after] = [state.edits.value?.score_before, state.status.value?.score];
    if (before == null || after == null || state.replaying.value) return null;
    const { metric } = state.data.value;
    const name = state.status.value.scored_on === "all rows" ? "All-rows" : "Held-out";
    const isSame = score(after, metric) === score(before, metric);
    const comparison = html`<span id="score-before">${score(before, metric)}</span> before the edit,
      <strong id="score-after">${score(after, metric)}</strong> now
      <span class=${after < before ? "worse" : "better"}
        >${scoreChange(after - before, metric)}</span
      >`;
    return html`<span>
        ${name} ${metric} ${isSame ? `is still ${score(after, metric)}` : comparison}
      </span>
      <button type="button" class="small" @click=${() => server.send("undo")}>
        Take it back
      </button>`;
  });
}
