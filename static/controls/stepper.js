// A number that can be typed, or stepped by its arrow keys and by its − and + buttons.

import { typedNumber } from "../ui/fields.js";
import { byId } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { html, live, nothing } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";

const ROUND_NUMBERS = [-4, -3, -2, -1, 0, 1, 2].flatMap((e) => [1, 2, 5].map((m) => +`${m}e${e}`));
/** Settings whose useful values lie orders of magnitude apart go up and down by 1, 2, 5, 10. */
const BY_MAGNITUDE = ["setting-learning_rate", "setting-steps_per_frame"];
/** Where "auto" steps from, if the server names no value in force. */
const USUAL = 3;
const HOLD_MS = 400;
const REPEAT_MS = 90;

/**
 * @param {string} id
 * @param {import("./types.js").Setting} setting
 * @param {{get: () => any, set: (text: string) => void, inForce: () => number | undefined}} value
 */
export function stepper(id, { low, high, whole }, { get, set, inForce }) {
  /** Text that has been typed and not yet entered. No frame may overwrite it. */
  const typed = signal(null);
  const text = () => typed.value ?? (get() === undefined ? "" : String(get() ?? "auto"));
  let repeat;
  let hasRepeated = false;

  function enter(entered) {
    set(entered);
    typed.value = null;
  }

  function nudge(direction) {
    if (byId(id).matches(":disabled")) return;
    const number = typedNumber(text());
    const from = Number.isFinite(number) ? number : (get() ?? inForce() ?? USUAL);
    const [above, below] = BY_MAGNITUDE.includes(id)
      ? [ROUND_NUMBERS.find((n) => n > from), ROUND_NUMBERS.findLast((n) => n < from)]
      : [from + 1, from - 1];
    enter(String(clamp((direction > 0 ? above : below) ?? from, low, high)));
  }

  /** @param {KeyboardEvent} event */
  function keyed(event) {
    if (event.key === "Escape") typed.value = null;
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    nudge(direction);
  }

  function hold(direction, delay) {
    repeat = setTimeout(() => {
      hasRepeated = true;
      nudge(direction);
      hold(direction, REPEAT_MS);
    }, delay);
  }

  const release = () => clearTimeout(repeat);

  function press(event, direction) {
    release();
    hasRepeated = false;
    if (event.button === 0) hold(direction, HOLD_MS);
  }

  // The arrow keys do the same, so these two are for pointers only.
  const nudger = (direction, sign) =>
    html`<span
      class="nudge"
      aria-hidden="true"
      @pointerdown=${(event) => press(event, direction)}
      @pointerup=${release}
      @pointerleave=${release}
      @click=${() => hasRepeated || nudge(direction)}
      >${sign}</span
    >`;

  const leave = () => typed.value !== null && enter(typed.value);

  return () =>
    html`<div class="stepper">
      ${nudger(-1, "−")}
      <input
        id=${id}
        type="text"
        role="spinbutton"
        inputmode=${whole ? "numeric" : "decimal"}
        autocomplete="off"
        aria-describedby="${id}-help"
        aria-valuemin=${low}
        aria-valuemax=${high}
        aria-valuenow=${typeof get() === "number" ? get() : nothing}
        aria-valuetext=${get() === null ? "automatic" : nothing}
        .value=${live(text())}
        @focus=${(event) => get() === null && event.target.select()}
        @input=${(event) => (typed.value = event.target.value)}
        @change=${leave}
        @blur=${leave}
        @keydown=${keyed}
      />
      ${nudger(1, "+")}
    </div>`;
}
