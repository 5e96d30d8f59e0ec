// Slow sections are null while the server works them out again. The last figures stay meanwhile.

import { byId } from "../ui/view.js";
import { computed, effect } from "../vendor/signals.js";

/**
 * A section, or its last value while the next one for the same rows is on its way.
 * @template T
 * @param {import("../types.js").App["state"]} state
 * @param {import("../types.js").Signal<T | null>} section
 * @returns {{readonly value: T | null}}
 */
export function latest(state, section) {
  let [kept, keptFor] = [null, null];
  const shown = computed(() => {
    const stillApplies = state.settled.value && keptFor === state.data.value;
    kept = section.value ?? (stillApplies ? kept : null);
    keptFor = state.data.value;
    return kept;
  });
  shown.subscribe(() => {}); // so that it sees every value, whether or not it is being drawn
  return shown;
}

/**
 * Dim an element's figures while they belong to the book before the last edit.
 * @param {string} id
 * @param {import("../types.js").Signal<unknown>} section
 */
export function markWhileStale(id, section) {
  effect(() => void byId(id).classList.toggle("stale", !section.value));
}
