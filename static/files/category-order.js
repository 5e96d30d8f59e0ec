// Putting a column's categories in order, by pressing them from least to most.

import { linkButton } from "../ui/fields.js";
import { html, nothing } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";
import { withEntry } from "./choices.js";

/** @import { Choices, Choose, Column } from "./choices.js" */

/** @param {Choose} choose */
export function createOrdering(choose) {
  /** The column being put in order, and its values pressed so far. */
  const draft = signal(null);

  /**
   * @param {Column} column
   * @param {Choices} choices
   */
  function button({ name, values, role, kind }, choices) {
    const order = choices.orders?.[name];
    if (!order && (values.length < 3 || role !== "input" || kind !== "category")) return nothing;
    const isOpen = draft.value?.name === name;
    return html`<button
      type="button"
      class="small"
      aria-label="Order of ${name}"
      aria-expanded=${isOpen}
      @click=${() => (draft.value = isOpen ? null : { name, pressed: [] })}
    >
      ${order ? "Reorder…" : "Order…"}
    </button>`;
  }

  /** @param {Column} column */
  function editor({ name, values }) {
    if (draft.value?.name !== name) return nothing;
    const { pressed } = draft.value;
    const finish = (order, { target }) => {
      target.closest("tr").previousElementSibling.querySelector("[aria-expanded]").focus();
      draft.value = null;
      choose(withEntry("orders", name, order));
    };
    const press = (value, event) => {
      const next = pressed.includes(value)
        ? pressed.filter((v) => v !== value)
        : [...pressed, value];
      if (next.length === values.length) finish(next, event);
      else draft.value = { name, pressed: next };
    };
    const chip = (value) => {
      const rank = pressed.indexOf(value) + 1;
      return html`<button
        type="button"
        class="small ${rank ? "primary" : ""}"
        aria-pressed=${rank > 0}
        @click=${(event) => press(value, event)}
      >
        ${rank ? `${rank}.` : ""} <span class="name">${value}</span>
      </button>`;
    };
    const whole = [...pressed, ...values.filter((value) => !pressed.includes(value))];
    return html`<tr>
      <td colspan="100">
        <div class="ordering" role="group" aria-label="Values of ${name}">
          <p class="hint">Press the values from least to most. Rules can then say AT LEAST.</p>
          ${values.map(chip)} ${linkButton("The rest as listed", (event) => finish(whole, event))}
          ${linkButton("No order", (event) => finish(undefined, event))}
        </div>
      </td>
    </tr>`;
  }

  return { button, editor, close: () => (draft.value = null) };
}
