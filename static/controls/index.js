// The controls and the readout.

import { mountSaving } from "../files/saving.js";
import { signal } from "../vendor/signals.js";
import { mountConnectionBanner } from "./connection-banner.js";
import { mountReadout } from "./readout.js";
import { mountRecentMenu } from "./recent-menu.js";
import { mountRunButtons } from "./run-buttons.js";
import { mountSettings } from "./settings.js";
import { mountUndo } from "./undo.js";

/** @import { Signal } from "../types.js" */

export const PARTS = [
  mountConnectionBanner,
  mountRunButtons,
  mountSettings,
  mountReadout,
  mountUndo,
  mountSaving,
  mountRecentMenu,
];

/** A signal for each section of a frame that belongs to this area. */
export const createSections = () => ({
  /** @type {Signal<import("./types.js").Status>} */
  status: signal(null),
  /** @type {Signal<import("./types.js").Certainty>} */
  certainty: signal(null),
  /** @type {Signal<import("./types.js").Edits>} */
  edits: signal(null),
  /** @type {Signal<import("./types.js").Settings>} */
  settings: signal(null),
  /** @type {Signal<number>} */
  revision: signal(null),
  /** @type {Signal<import("./types.js").History>} */
  history: signal(null),
  /** @type {Signal<{id: string, edited: boolean, untouched: boolean}>} */
  work: signal(null),
  /** @type {Signal<number[][]>} */
  painted: signal(null),
  /** @type {Signal<import("./types.js").Saved>} */
  saved: signal(null),
});
