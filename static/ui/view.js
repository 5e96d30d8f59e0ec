// Ties a part of the document to a template, which is rendered again when its signals change.

import { nothing, render } from "../vendor/lit-html.js";
import { computed, effect } from "../vendor/signals.js";

/** @param {string} id */
export const byId = (id) => document.getElementById(id);

/**
 * Fill the element `id` from `template`, and hide it while that returns nothing.
 * @param {string} id
 * @param {() => unknown} template
 */
export function show(id, template) {
  const element = byId(id);
  effect(() => {
    const content = template();
    element.toggleAttribute("hidden", !content);
    render(content || nothing, element);
  });
}

/**
 * @param {string} id
 * @param {() => unknown} isShown
 */
export const showWhile = (id, isShown) => effect(() => void (byId(id).hidden = !isShown()));

/**
 * Grey an element's figures while they belong to the book before the last edit.
 * @param {string} id
 * @param {import("../types.js").Signal<unknown>} section
 */
export function markWhileStale(id, section) {
  effect(() => void byId(id).classList.toggle("stale", !section.value));
}

/**
 * Make a button act only while `enabled`. Unlike `disabled`, this keeps the keyboard's focus on it.
 * @param {string} id
 * @param {() => unknown} enabled
 * @param {() => void} action
 */
export function command(id, enabled, action) {
  const button = byId(id);
  const disabled = computed(() => !enabled());
  effect(() => void (button.ariaDisabled = String(disabled.value)));
  button.addEventListener("click", () => enabled() && action());
}

/** Whether a key press belongs to a field that is being typed in. */
export const isTyping = (/** @type {Event} */ { target }) =>
  target instanceof Element &&
  target.matches("textarea, input:not([type=checkbox], [type=radio], [type=range])");
