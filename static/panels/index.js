// The live panels, and the ways in for a table.

import { mountOpening } from "../files/opening.js";
import { mountPredicting } from "../files/predicting.js";
import { mountMenus } from "../ui/menus.js";
import { signal } from "../vendor/signals.js";
import { mountCurves } from "./curves.js";
import { mountLoss } from "./loss.js";
import { mountSurface } from "./surface.js";
import { mountSwitches } from "./switches.js";
import { mountTarget } from "./target.js";
import { mountViewBar } from "./view-bar.js";

/** @import { Signal } from "../types.js" */
/** @import { AxisInput, Curves, Data, Grid, Points, Region, Sides, View } from "./types.js" */

export const PARTS = [
  mountTarget,
  mountSurface,
  mountViewBar,
  mountCurves,
  mountSwitches,
  mountLoss,
  mountOpening,
  mountPredicting,
  mountMenus,
];

/** A signal for each section of a frame that belongs to this area. */
export const createSections = () => ({
  /** @type {Signal<Data>} */
  data: signal(null),
  /** @type {Signal<View>} */
  view: signal(null),
  /** @type {Signal<Sides<AxisInput>>} */
  axes: signal(null),
  /** @type {Signal<Grid>} */
  target: signal(null),
  /** @type {Signal<Grid>} */
  surface: signal(null),
  /** @type {Signal<Grid>} One plane, which is 255 where the training rows do not reach. */
  unfamiliar: signal(null),
  /** @type {Signal<Points>} */
  points: signal(null),
  /** @type {Signal<Sides<number[]>>} */
  histograms: signal(null),
  /** @type {Signal<Sides<Curves> & {output: Curves | null}>} */
  curves: signal(null),
  /** @type {Signal<number[]>} */
  switches: signal(null),
  /** @type {Signal<Region>} */
  region: signal(null),
});
