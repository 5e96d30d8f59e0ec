// The live panels, and the ways in for a table.

import { signal } from "../vendor/signals.js";
import { mountOpening } from "../files/opening.js";
import { mountMenus } from "../ui/menus.js";
import { mountCurves } from "./curves.js";
import { mountLoss } from "./loss.js";
import { mountSurface } from "./surface.js";
import { mountSwitches } from "./switches.js";
import { mountTarget } from "./target.js";
import { mountViewBar } from "./view-bar.js";

export const PARTS = [
  mountTarget,
  mountSurface,
  mountViewBar,
  mountCurves,
  mountSwitches,
  mountLoss,
  mountOpening,
  mountMenus,
];

/** A signal for each section of a frame that belongs to this area. */
export const createSections = () => ({
  /** @type {import("../types.js").Signal<any>} */
  data: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  view: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  target: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  surface: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  points: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  histograms: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  curves: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  switches: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  region: signal(null),
});
