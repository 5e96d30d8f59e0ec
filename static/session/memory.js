// What the tab keeps for itself, so that a reload or a restarted server loses nothing.

import { effect } from "../vendor/signals.js";

const KEY = "fuzzyweb";

/**
 * @typedef {object} Kept
 * @property {string} [token] Names this tab's run on the server.
 * @property {string} [link] The query string that the page itself last wrote.
 * @property {{text: string, name: string, dataset: string}} [book] The last rule book.
 * @property {number[][]} [painted]
 */

/** @param {import("../types.js").App["state"]} state */
export function createMemory(state) {
  /** @type {Kept} */
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");

  /** @param {Kept} changes */
  function keep(changes) {
    Object.assign(kept, changes);
    try {
      sessionStorage.setItem(KEY, JSON.stringify(kept));
    } catch (error) {
      // Past the browser's quota, `kept` still serves until the tab is reloaded.
      if (error.name !== "QuotaExceededError") throw error;
    }
  }

  effect(() => {
    const saved = state.saved.value;
    if (saved) keep({ book: { ...saved, dataset: state.data.peek().key } });
  });
  effect(() => {
    if (state.painted.value) keep({ painted: state.painted.value });
  });
  return { kept, keep };
}
