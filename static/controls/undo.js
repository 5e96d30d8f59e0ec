// Undo and redo, what an edit or a training changed, and the way back to edits put aside.

import { iconButton, smallButton } from "../ui/fields.js";
import { byId, command, isTyping, show, showWhile } from "../ui/view.js";
import { score, scoreChange } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";

/** @param {import("../types.js").App} app */
export function mountUndo({ state, server }) {
  for (const [event, verb] of Object.entries({ undo: "Undo", redo: "Redo" })) {
    const what = () => state.edits.value?.[event];
    command(event, what, () => server.send(event));
    effect(() => void (byId(event).title = what() ? `${verb}: ${what()}` : verb));
  }
  showWhile("undo-redo", () => state.edits.value?.undo || state.edits.value?.redo);

  /** What a field held before the typing that has not been entered yet. */
  let beforeTyping = null;
  document.addEventListener("beforeinput", ({ target }) => {
    beforeTyping ??= /** @type {HTMLInputElement} */ (target).value;
  });
  for (const type of ["change", "focusout"]) {
    document.addEventListener(type, () => (beforeTyping = null));
  }
  const isEntered = (field) =>
    field.matches("[role=spinbutton], #terms input") &&
    (beforeTyping ?? field.value) === field.value;

  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    const field = isTyping(event) && /** @type {HTMLElement} */ (event.target);
    if ((field && !isEntered(field)) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (field) {
      field.blur(); // a field that was typed in ignores frames until it is left
      field.focus();
    }
    byId(key === "y" || event.shiftKey ? "redo" : "undo").click();
  });

  show("way-back", () => {
    if (!state.edits.value?.undo_restores_edits) return null;
    return html`<span>Your edited rule book was put aside.</span>
      ${smallButton("Bring it back", () => server.send("undo"))}`;
  });

  const takeBack = smallButton("Take it back", () => server.send("undo"));
  const whatChanged = (afterEdit) =>
    state.status.value?.edited === afterEdit ? (state.edits.value?.what_changed ?? []) : [];

  const afterTraining = computed(() => whatChanged(false).join(" "));
  const isRead = signal(false);
  afterTraining.subscribe(() => (isRead.value = false));
  show("what-changed", () => {
    if (!afterTraining.value || isRead.value) return null;
    const action = () => {
      isRead.value = true;
      byId("book").focus({ preventScroll: true });
    };
    return html`<span><b>After training:</b> ${afterTraining.value}</span>
      ${iconButton({ name: "close", label: "Close what changed", action })}`;
  });

  function scores() {
    const [before, after] = [state.edits.value?.score_before, state.status.value?.score];
    if (before == null || after == null || state.replaying.value) return null;
    const { metric } = state.data.value;
    const isSame = score(after, metric) === score(before, metric);
    const comparison = html`<span id="score-before">${score(before, metric)}</span> before the edit,
      <strong id="score-after">${score(after, metric)}</strong> now
      <span class=${after < before ? "worse" : "better"}
        >${scoreChange(after - before, metric)}</span
      >`;
    return html`${state.scoreName.value} ${isSame ? `is still ${score(after, metric)}` : comparison}`;
  }

  show("edit-effect", () => {
    const [compared, sentences] = [scores(), whatChanged(true)];
    if (!compared && !sentences.length) return null;
    const others = html`<span id="edit-said" tabindex="0">${sentences.join("\n")}</span>`;
    return html`<span>${compared} ${sentences.length ? others : null}</span>${takeBack}`;
  });
}
