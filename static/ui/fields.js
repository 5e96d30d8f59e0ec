// Form fields that send their value to the server, and go back to the true one if it is refused.

import { html, live } from "../vendor/lit-html.js";

/** The server may refuse or round what was typed, so the field then shows the server's value. */
async function settle(input, request) {
  await request;
  input.value = input.defaultValue;
}

/**
 * @param {object} field
 * @param {string} field.label
 * @param {number | null} field.value
 * @param {(value: number | null) => Promise<boolean>} field.commit
 * @param {boolean} [field.mayBeBlank] An empty field then commits null.
 */
export function numberField({ label, value, commit, mayBeBlank = false }) {
  const shown = String(value ?? "");
  const changed = ({ target }) => {
    const number = target.value === "" ? null : target.valueAsNumber;
    const isUsable = number !== null || (mayBeBlank && !target.validity.badInput);
    settle(target, isUsable && commit(number));
  };
  return html`<input
    type="number"
    step="any"
    aria-label=${label}
    .defaultValue=${shown}
    .value=${shown}
    @change=${changed}
  />`;
}

/** @param {{label: string, value: string, commit: (value: string) => Promise<boolean>}} field */
export function textField({ label, value, commit }) {
  return html`<input
    type="text"
    spellcheck="false"
    autocapitalize="off"
    aria-label=${label}
    .defaultValue=${value}
    .value=${value}
    @change=${({ target }) => settle(target, commit(target.value))}
  />`;
}

/**
 * @template T
 * @param {object} field
 * @param {string} field.label
 * @param {T} field.value
 * @param {[T, string][]} field.options Each value with its text.
 * @param {(value: T) => Promise<boolean>} field.commit
 */
export function selectField({ label, value, options, commit }) {
  const chosen = options.findIndex(([option]) => option === value);
  const changed = async ({ target }) => {
    if (!(await commit(options[target.selectedIndex][0]))) target.selectedIndex = chosen;
  };
  return html`<select aria-label=${label} @change=${changed}>
    ${options.map(([, text], i) => html`<option .selected=${live(i === chosen)}>${text}</option>`)}
  </select>`;
}

/** A picture from the page's sprite sheet. */
export const icon = (name) =>
  html`<svg class="icon" aria-hidden="true"><use href="#icon-${name}"></use></svg>`;

/** @param {{name: string, label: string, pressed?: boolean, action: () => void}} button */
export function iconButton({ name, label, pressed, action }) {
  return html`<button
    type="button"
    class="icon-button"
    aria-label=${label}
    title=${label}
    .ariaPressed=${pressed === undefined ? null : String(pressed)}
    @click=${action}
  >
    ${icon(name)}
  </button>`;
}

/** A bar, `share` of its track long. The policy forbids style attributes, so this sets a property. */
export const bar = (share) =>
  html`<span class="bar"><span .style=${`width: ${100 * Math.max(0, share)}%`}></span></span>`;

export const swatch = (colour) =>
  html`<span class="swatch" .style=${`background: ${colour}`}></span>`;
