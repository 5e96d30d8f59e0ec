// The decision threshold of two classes, with the misses and false alarms that follow it.

import { bar, linkButton, percentField, selectField } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { count } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";

/** @param {import("../types.js").App} app */
export function mountThreshold({ state, server }) {
  const slider = /** @type {HTMLInputElement} */ (byId("threshold"));
  const review = state.lastReview;
  const choice = computed(() => review.value?.threshold);
  const send = server.sendLatest("edit");
  const edit = (probability, subject = choice.value.subject) =>
    server.edit("threshold", { probability, subject });

  /** Where the slider is while it is ahead of the server's figures. */
  const slid = signal(null);
  /** The last such place that the server has answered. Its review may still be on the way. */
  const answered = signal(null);
  const errors = computed(() => slid.value ?? choice.value?.present);
  /** One drag, or one run of key presses, which is one step to undo. */
  let gesture = null;

  slider.addEventListener("input", () => {
    slid.value = { ...choice.value.errors[slider.valueAsNumber - 1] };
  });
  // A finger that goes on to scroll the page has chosen nothing.
  slider.addEventListener("pointercancel", () => (slid.value = null));
  slider.addEventListener("change", async () => {
    const sent = slid.value;
    if (!sent) return;
    gesture ??= String(Math.random());
    await send({
      op: "threshold",
      probability: sent.threshold,
      subject: choice.value.subject,
      gesture,
    });
    answered.value = sent;
  });
  for (const event of ["pointerdown", "blur"]) {
    slider.addEventListener(event, () => (gesture = null));
  }
  effect(() => {
    if (state.review.value && answered.value === slid.value) slid.value = answered.value = null;
  });

  effect(() => {
    byId("threshold-card").hidden = !choice.value;
    if (!choice.value) return;
    slider.value = String(Math.round(100 * errors.value.threshold));
    slider.disabled = !server.online.value;
    slider.ariaValueText = `${slider.value}%`;
  });

  show("threshold-rule", () => {
    if (!choice.value) return null;
    const subject = selectField({
      label: "Class to look for",
      value: choice.value.subject,
      options: state.data.value.classes.map((name, place) => [place, name]),
      commit: (place) => edit(errors.value.threshold, place),
    });
    const exact = percentField({
      label: "Exact threshold",
      value: errors.value.threshold,
      commit: edit,
    });
    return html`Say ${subject} from a probability of <span>${exact}</span>`;
  });

  show("threshold-errors", () => {
    if (!choice.value) return null;
    const { classes } = state.data.value;
    const [sought, other] = [classes[choice.value.subject], classes[1 - choice.value.subject]];
    const { misses, positives, false_alarms: falseAlarms, negatives } = errors.value;
    const tally = (id, name, rows, among, label) =>
      html`<div>
        <dt>${name}</dt>
        <dd>
          <strong id=${id}>${count(rows)}</strong> of ${count(among)} ${label}
          ${bar(rows / (among || 1))}
        </dd>
      </div>`;
    return [
      tally("misses", "Misses", misses, positives, sought),
      tally("false-alarms", "False alarms", falseAlarms, negatives, other),
    ];
  });

  show("threshold-caption", () => {
    if (!choice.value) return null;
    const clear = linkButton("Say the likelier class", () => edit(null));
    return html`${review.value.rows}. ${choice.value.remark} The threshold is saved with the rules.
    ${state.book.value?.threshold ? clear : nothing}`;
  });
}
