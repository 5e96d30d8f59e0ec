// Form fields that send their value to the server, and go back to the true one if it is refused.

import { html, live } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";

/** The frame that shows an accepted value comes after the reply. A field waits this long for it. */
const FRAME_WAIT_MS = 1500;

/**
 * A field that is ahead of the server: being typed in, or waiting for an answer.
 * @typedef {object} Entry
 * @property {HTMLInputElement} input
 * @property {(() => Promise<boolean> | false) | null} [unsent] The newest value's request.
 * @property {boolean} [sending]
 * @property {boolean} [accepted]
 */

/** @type {Map<string, Entry>} by the field's label */
const entries = new Map();
const releases = signal(0);

/** What a field shows: the server's text, unless the user is ahead of it. */
function shownText(label, serverText) {
  void releases.value;
  const entry = entries.get(label);
  const hasCaughtUp = entry?.accepted && entry.input.value === serverText;
  if (hasCaughtUp || !entry?.input.isConnected) entries.delete(label);
  return live(entries.get(label)?.input.value ?? serverText);
}

/**
 * Keep frames from overwriting a field.
 * @returns {Entry}
 */
function hold({ target: input }) {
  const old = entries.get(input.ariaLabel);
  const entry = old?.sending && old.input === input ? old : { input };
  entries.set(input.ariaLabel, entry);
  return entry;
}

/** @param {Entry} entry */
function release(entry) {
  for (const [label, held] of entries) if (held === entry) entries.delete(label);
  releases.value += 1;
}

/** One request is under way at a time, and only the newest value waits behind it. */
async function send(event, request) {
  const entry = hold(event);
  entry.unsent = request;
  if (entry.sending) return;
  entry.sending = true;
  let [accepted, sentText] = [false, ""];
  while (entry.unsent) {
    const next = entry.unsent;
    [entry.unsent, sentText] = [null, entry.input.value];
    accepted = await next();
  }
  entry.sending = false;
  if (entry.input.value !== sentText) return; // the user has typed on
  entry.accepted = accepted;
  if (accepted) setTimeout(() => release(entry), FRAME_WAIT_MS);
  else release(entry);
}

/** Text that is typed and then put back fires no change. */
function left({ target }) {
  const entry = entries.get(target.ariaLabel);
  if (entry && !entry.sending && !entry.accepted) release(entry);
}

/** The first click selects a field's text, so that typing replaces it. */
function selectAll(event) {
  if (event.target === document.activeElement) return;
  event.preventDefault();
  event.target.focus();
  event.target.select();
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
    const { value: text, valueAsNumber, validity } = event.target;
    const isUsable = text !== "" || (mayBeBlank && !validity.badInput);
    send(event, () => isUsable && commit(text === "" ? null : valueAsNumber));
  };
  const keyed = (event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const steps = Number(event.target.value) / step + direction;
    event.target.value = tidy(+steps.toFixed(9) * step);
    changed(event);
  };
  return html`<input
    type="number"
    step="any"
    aria-label=${label}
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
