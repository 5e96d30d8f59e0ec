// A list of thousands is listed a page at a time, so that the page stays quick.

import { html } from "../vendor/lit-html.js";
import { effect, signal } from "../vendor/signals.js";
import { smallButton } from "./fields.js";
import { count, counted } from "./words.js";

const PAGE = 64;

/**
 * @param {import("../types.js").App["state"]} state
 * @param {string} noun
 */
export function createPager(state, noun) {
  const listed = signal(PAGE);
  effect(() => {
    if (state.data.value) listed.value = PAGE;
  });

  /** Offers the next page of `total` things, if there is one. */
  function button(/** @type {number} */ total) {
    if (total <= listed.value) return null;
    return html`<span class="pager hint">
      ${smallButton(`Show more ${noun}s`, () => (listed.value += PAGE))} ${count(listed.value)} of
      ${counted(total, noun)} are listed.
    </span>`;
  }
  return { count: listed, button };
}
