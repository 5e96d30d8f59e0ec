// Values that hold still: through the small moves of a run, or while the server works out the next.
import { computed } from "../vendor/signals.js";

/**
 * What `read` gives, but during a run only when that has moved far enough to be worth drawing.
 * @template T
 * @param {{readonly value: boolean}} training
 * @param {() => T} read
 * @param {(drawn: T, latest: T) => boolean} hasMoved
 */
export function steadied(training, read, hasMoved) {
  /** @type {T} */
  let drawn;
  return computed(() => {
    const latest = read();
    if (!training.value || !drawn || !latest || hasMoved(drawn, latest)) drawn = latest;
    return drawn;
  });
}

/**
 * @param {number[]} first
 * @param {number[]} second
 * @param {number} amount
 */
export const differBy = (first, second, amount) =>
  first.length !== second.length || first.some((value, i) => Math.abs(value - second[i]) >= amount);

/**
 * A slow section, or its last value while the next one for the same rows is on its way.
 * @template T
 * @param {Record<"settled" | "data", {readonly value: unknown}>} state
 * @param {import("../types.js").Signal<T | null>} section
 * @returns {{readonly value: T | null}}
 */
export function lastKnown({ settled, data }, section) {
  let [kept, keptFor] = [null, null];
  const shown = computed(() => {
    const stillApplies = settled.value && keptFor === data.value;
    kept = section.value ?? (stillApplies ? kept : null);
    keptFor = data.value;
    return kept;
  });
  shown.subscribe(() => {}); // so that it sees every value, whether or not it is being drawn
  return shown;
}
