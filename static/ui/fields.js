// Form fields that send their value to the server, and go back to the true one if it is refused.

import { html, live, nothing } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";

/**
 * A field that is ahead of the server: being typed in, or waiting for an answer.
 * @typedef {object} Entry
 * @property {HTMLInputElement} input
 * @property {(() => unknown) | null} [unsent] Sends the newest value.
 * @property {boolean} [isSending]
 */

/** @type {Map<string, Entry>} by the field's label */
const entries = new Map();
const releases = signal(0);

/** What a field shows: the server's text, unless the user is ahead of it. */
function shownText(label, serverText) {
  void releases.value;
  const input = entries.get(label)?.input;
  return live(input?.isConnected ? input.value : serverText);
}

/** Keep frames from overwriting a field. */
function hold({ target: input }) {
  if (entries.get(input.ariaLabel)?.input !== input) entries.set(input.ariaLabel, { input });
  return entries.get(input.ariaLabel);
}

function release(input) {
  for (const [label, entry] of entries) {
    if (entry.input === input && !entry.isSending) entries.delete(label);
  }
  releases.value += 1;
}

/** Text that is typed and then put back fires no change. A field may also be left by its removal. */
const left = ({ target }) => queueMicrotask(() => release(target));

/** One request is under way at a time, and only the newest value waits behind it. */
async function send(event, request) {
  const entry = hold(event);
  entry.unsent = request;
  if (entry.isSending) return;
  entry.isSending = true;
  let sentText;
  while (entry.unsent) {
    const next = entry.unsent;
    [entry.unsent, sentText] = [null, entry.input.value];
    await next();
  }
  entry.isSending = false;
  if (entry.input.value === sentText) release(entry.input); // unless the user typed on
}

/** The first click selects a field's text, so that typing replaces it. */
function selectAll(event) {
  if (event.target === document.activeElement) return;
  event.preventDefault();
  event.target.focus();
  event.target.select();
}

/** iOS has no minus sign among its decimal keys. */
export const NUMBER_KEYS = CSS.supports("-webkit-touch-callout", "none") ? "text" : "decimal";

/**
 * A comma is a decimal mark, unless it groups thousands as the page prints them: 0,05 and 1,250.
 * A browser's own number field would drop it, and read 0,05 as 5.
 * @param {string} text
 * @returns {number | null} null if it is empty, and NaN if it is no number
 */
export function typedNumber(text) {
  const bare = text.trim().replace("−", "-");
  const isGrouped = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(bare);
  return bare ? Number(bare.replaceAll(",", isGrouped ? "" : ".")) : null;
}

/** Without the noise that binary fractions leave after a sum or a change of unit. */
const tidy = (number) => +number.toPrecision(15);

/**
 * @param {object} field
 * @param {string} field.label
 * @param {number | null} field.value
 * @param {(value: number | null) => Promise<boolean>} field.commit
 * @param {boolean} [field.mayBeBlank] An empty field then commits null.
 * @param {number} [field.step] What the arrow keys add.
 */
export function numberField({ label, value, commit, mayBeBlank = false, step = 1 }) {
  const changed = (event) => {
    const typed = typedNumber(event.target.value);
    const isUsable = typed === null ? mayBeBlank : Number.isFinite(typed);
    send(event, () => isUsable && commit(typed));
  };
  const keyed = (event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const steps = (typedNumber(event.target.value) || 0) / step + direction;
    event.target.value = tidy(+steps.toFixed(9) * step);
    changed(event);
  };
  return html`<input
    type="text"
    class="typed-number"
    role="spinbutton"
    inputmode=${NUMBER_KEYS}
    autocomplete="off"
    aria-label=${label}
    aria-valuenow=${value ?? nothing}
    .value=${shownText(label, String(value ?? ""))}
    @mousedown=${selectAll}
    @keydown=${keyed}
    @input=${hold}
    @change=${changed}
    @blur=${left}
  />`;
}

/**
 * A probability, typed as it is printed: 90 for 90%.
 * @param {{label: string, value: number, commit: (value: number) => Promise<boolean>}} field
 */
export function percentField({ label, value, commit }) {
  const field = { label, value: tidy(100 * value), commit: (typed) => commit(tidy(typed / 100)) };
  return html`${numberField(field)}<span class="unit">%</span>`;
}

/** @param {{label: string, value: string, commit: (value: string) => Promise<boolean>}} field */
export function textField({ label, value, commit }) {
  const changed = (event) => {
    const text = event.target.value;
    send(event, () => commit(text));
  };
  return html`<input
    type="text"
    spellcheck="false"
    autocapitalize="off"
    aria-label=${label}
    .value=${shownText(label, value)}
    @mousedown=${selectAll}
    @input=${hold}
    @change=${changed}
    @blur=${left}
  />`;
}

/**
 * @param {object} field
 * @param {string} field.label
 * @param {unknown} field.value
 * @param {(string | unknown[])[]} field.options Each value with its text, or a word for both.
 * @param {(value: any) => Promise<boolean>} field.commit
 */
export function selectField({ label, value, options, commit }) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const chosen = pairs.findIndex(([option]) => option === value);
  const changed = async ({ target }) => {
    if (!(await commit(pairs[target.selectedIndex][0]))) target.selectedIndex = chosen;
  };
  return html`<select aria-label=${label} @change=${changed}>
    ${pairs.map(([, text], i) => html`<option .selected=${live(i === chosen)}>${text}</option>`)}
  </select>`;
}

/** @type {(kind: string) => (text: string, action: (event: Event) => void) => unknown} */
const button = (kind) => (text, action) =>
  html`<button type="button" class=${kind} @click=${action}>${text}</button>`;

export const [smallButton, linkButton] = ["small", "link"].map(button);

/** A field with its label before it. */
export const labelled = (/** @type {string} */ label, /** @type {unknown} */ field) =>
  html`<label><span class="hint">${label}</span> ${field}</label>`;

/**
 * @param {unknown[]} headings
 * @param {unknown[]} lines Each is a `tr`.
 */
export const figuresTable = (headings, lines) =>
  html`<table class="figures">
    <thead>
      <tr>
        ${headings.map((heading) => html`<th>${heading}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${lines}
    </tbody>
  </table>`;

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
