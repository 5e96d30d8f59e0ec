// The rule book, and the questions asked of it.

import { mountBaselines } from "../review/baselines.js";
import { mountCalibration } from "../review/calibration.js";
import { mountClasses } from "../review/classes.js";
import { mountEffects } from "../review/effects.js";
import { mountFit } from "../review/fit.js";
import { mountLater } from "../review/later.js";
import { mountOverTime } from "../review/over-time.js";
import { mountSecondScores } from "../review/second-scores.js";
import { mountSizes } from "../review/sizes.js";
import { mountThreshold } from "../review/threshold.js";
import { mountVerdict } from "../review/verdict.js";
import { signal } from "../vendor/signals.js";
import { mountExplanation } from "./explanation.js";
import { mountFindings } from "./findings.js";
import { mountGrid } from "./grid.js";
import { mountRules } from "./list.js";
import { mountMade } from "./made.js";
import { mountMonotone } from "./monotone.js";
import { mountTerms } from "./terms.js";
import { mountWriter } from "./writer.js";

export const PARTS = [
  mountRules,
  mountGrid,
  mountFindings,
  mountTerms,
  mountMade,
  mountMonotone,
  mountWriter,
  mountExplanation,
  mountVerdict,
  mountSecondScores,
  mountLater,
  mountEffects,
  mountFit,
  mountOverTime,
  mountClasses,
  mountThreshold,
  mountCalibration,
  mountBaselines,
  mountSizes,
];

/** A signal for each section of a frame that belongs to this area. */
export const createSections = () => ({
  /** @type {import("../types.js").Signal<import("./types.js").Book | null>} */
  book: signal(null),
  /** @type {import("../types.js").Signal<import("./types.js").Explanation | null>} */
  explanation: signal(null),
  /** @type {import("../types.js").Signal<import("./types.js").Answer | null>} */
  changes: signal(null),
  /** @type {import("../types.js").Signal<import("./types.js").Answer | null>} */
  bounds: signal(null),
  /** @type {import("../types.js").Signal<import("../review/types.js").Refits | null>} */
  refits: signal(null),
  /** @type {import("../types.js").Signal<import("../review/later.js").Later | null>} */
  later: signal(null),
  /** @type {import("../types.js").Signal<import("../review/types.js").Review | null>} */
  review: signal(null),
  /** @type {import("../types.js").Signal<import("../review/types.js").InputEffect[] | null>} */
  effects: signal(null),
  /** @type {import("../types.js").Signal<import("../review/types.js").Baseline[] | null>} */
  baselines: signal(null),
  /** @type {import("../types.js").Signal<import("../review/over-time.js").OverTime | null>} */
  over_time: signal(null),
  /** @type {import("../types.js").Signal<import("../review/second-scores.js").Second[] | null>} */
  second: signal(null),
  /** @type {import("../types.js").Signal<import("../review/types.js").Sizes | null>} */
  sizes: signal(null),
  /** @type {import("../types.js").Signal<string[] | null>} How the book breaks `monotone`. */
  breaks: signal(null),
  /** @type {import("../types.js").Signal<import("./types.js").Findings | null>} */
  findings: signal(null),
});
