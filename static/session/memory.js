// What the tab keeps for itself, so that a reload or a restarted server loses nothing.

import { effect } from "../vendor/signals.js";
import { contentOf } from "./recent.js";

const KEY = "fuzzyweb";

/**
 * @typedef {object} Kept
 * @property {string} [token] Names this tab's run on the server.
 * @property {string} [link] The query string that the page itself last wrote.
 * @property {import("./recent.js").Work | null} [work] The book or painting in hand.
 * @property {{title: string, settings: object} | null} [table] What was decided about the table in use.
 * @property {Kept["table"]} [lostTable] The same, of one that the server lost, until it is opened again.
 * @property {boolean} [begun] A run was under way, or a table was open.
 */

/**
 * @param {import("../types.js").App["state"]} state
 * @param {import("./recent.js").Recent} recent
 */
export function createMemory(state, recent) {
  /** @type {Kept} */
  const kept = {};
  // A browser may refuse storage, or have none left. `kept` then serves until the next reload.
  try {
    Object.assign(kept, JSON.parse(sessionStorage.getItem(KEY)));
  } catch {
    // see above
  }

  /** @param {Kept} changes */
  function keep(changes) {
    Object.assign(kept, changes);
    try {
      sessionStorage.setItem(KEY, JSON.stringify(kept));
    } catch {
      // see above
    }
  }

  effect(() => {
    const [data, inHand] = [state.data.value, state.work.value];
    if (!data || !inHand) return;
    const earlier = kept.work?.id === inHand.id ? kept.work : null;
    // The server sends no copy of a run in motion, so the last finished one stands.
    const book = inHand.untouched ? null : (state.saved.value ?? earlier?.book ?? null);
    const painted = state.painted.value ?? [];
    const { id, edited } = inHand;
    const settings = state.settings.value;
    const work = { id, edited, dataset: data.key, title: data.title, settings, book, painted };
    const isWorthKeeping = Boolean(book) || painted.length > 0;
    const [was, is] = [earlier, work].map((w) => w && contentOf(w) + JSON.stringify(w.settings));
    if (isWorthKeeping && was !== is) recent.keep(work);
    keep({ work: isWorthKeeping ? work : null, begun: !inHand.untouched || data.key === "table" });
    const decided = { link: settings.link, monotone: settings.monotone };
    keep({ table: data.key === "table" ? { title: data.title, settings: decided } : null });
  });
  return { kept, keep };
}
