// The controls and the readout.

import { signal } from "../vendor/signals.js";
import { mountSaving } from "../files/saving.js";
import { mountConnectionBanner } from "./connection-banner.js";
import { mountReadout } from "./readout.js";
import { mountRunButtons } from "./run-buttons.js";
import { mountSettings } from "./settings.js";
import { mountUndo } from "./undo.js";

export const PARTS = [
  mountConnectionBanner,
  mountRunButtons,
  mountSettings,
  mountReadout,
  mountUndo,
  mountSaving,
];

/** A signal for each section of a frame that belongs to this area. */
export const createSections = () => ({
  /** @type {import("../types.js").Signal<any>} */
  status: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  edits: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  settings: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  history: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  painted: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  saved: signal(null),
});
