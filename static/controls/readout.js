// Where the run stands: its state, its numbers, and what to watch for in this data.

import { glossed } from "../ui/glossary.js";
import { byId, show } from "../ui/view.js";
import { count, counted, score, threeFigures } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { computed, effect } from "../vendor/signals.js";

const PHASES = {
  search: "searching for rules",
  commit: "committing to rules",
  tune: "tuning their numbers",
};

/** @param {import("../types.js").App} app */
export function mountReadout({ state, notices }) {
  effect(() => {
    const [status, data] = [state.readableStatus.value, state.data.value];
    if (!status) return;
    const texts = {
      status: status.state,
      phase: phaseText(status),
      "loss-value": threeFigures(status.loss),
      "score-remarks": scoreRemarks(status, state.certainty.value, data?.metric),
      score: score(status.score, data?.metric),
      "input-count": count(status.n_inputs),
      "parameter-count": count(status.n_parameters),
      "rule-count": count(status.n_rules),
    };
    for (const [id, text] of Object.entries(texts)) {
      if (byId(id).textContent !== text) byId(id).textContent = text;
    }
    byId("status").className = status.state.toLowerCase();
    byId("score").classList.toggle("negative", status.score < 0);
    byId("progress").style.scale = `${status.progress ?? 0} 1`;
  });

  effect(() => void (byId("step").textContent = String(state.status.value?.step ?? 0)));

  show("score-name", () => glossed(state.scoreName.value));
  effect(() => {
    byId("intro").hidden = Boolean(state.data.value?.has_table);
    byId("intro").classList.toggle("read", !state.untouched.value);
  });

  const finishing = computed(() => state.status.value?.finishing);
  const unrepeatable = computed(() => state.status.value?.unrepeatable);
  show("run-remarks", () => {
    const remarks = Object.entries({
      finishing: finishing.value,
      "never-predicted": state.certainty.value?.never_predicted,
      unrepeatable:
        unrepeatable.value &&
        `This page's link does not repeat these rules: ${unrepeatable.value}.`,
    }).filter(([, text]) => text);
    return remarks.length > 0 && remarks.map(([id, text]) => html`<p id=${id}>${text}</p>`);
  });
  effect(() => {
    const text = finishing.value;
    if (text) notices.tell(text); // on a phone, the readout may be far out of view
    return () => text && notices.withdraw(text);
  });

  // Why a run cannot start is no failure, and the data set's own line says it.
  show("problem", () => state.hasRows.value && state.status.value?.problem);

  show("about-data", () => {
    const data = state.data.value;
    if (!data || state.explanation.value) return null;
    const notes = html`<details>
      <summary>${counted(data.notes.length, "note")} on the data</summary>
      <ul>
        ${data.notes.map((note) => html`<li>${note}</li>`)}
      </ul>
    </details>`;
    return html`<p id="watch"><strong>${data.title}.</strong> ${data.watch}</p>
      ${data.notes.length && data.has_table ? notes : nothing}`;
  });
}

/**
 * @param {import("./types.js").Status} status
 * @param {import("./types.js").Certainty | null} certainty
 * @param {string} metric
 */
function scoreRemarks(status, certainty, metric) {
  if (status.score == null) return "";
  const rows = status.split ?? "all rows, as the book was not learned on this split";
  const ends = certainty?.interval?.map((end) => score(end, metric));
  const interval = ends ? `; 95% interval ${ends.join(" to ")}` : "";
  const weighted = status.weighted ? ", weighted" : "";
  return `${status.unfinished ? "A draft's score" : "Score"}: ${rows}${weighted}${interval}`;
}

/** @param {import("./types.js").Status} status */
function phaseText(status) {
  const { state, phase, replaying, edited, can_train: canTrain } = status;
  if (replaying) return "replaying an earlier step (Esc returns)";
  if (state === "Training") return PHASES[phase] ?? "";
  if (!canTrain) return "";
  if (edited) return "pin what must stay, and Train fits the rest";
  if (state === "Finished") return status.n_rules ? "click a rule to question or change it" : "";
  return state === "Ready" ? "press Train to begin" : PHASES[phase];
}
