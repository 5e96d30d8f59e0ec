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

/** @import { Baseline, InputEffect, Refits, Review, Sizes } from "../review/types.js" */
/** @import { Signal } from "../types.js" */
/** @import { Answer, Book, Explanation, Findings } from "./types.js" */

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
  /** @type {Signal<Book>} */
  book: signal(null),
  /** @type {Signal<Explanation>} */
  explanation: signal(null),
  /** @type {Signal<Answer>} */
  counterfactuals: signal(null),
  /** @type {Signal<Answer>} */
  bounds: signal(null),
  /** @type {Signal<Refits>} */
  refits: signal(null),
  /** @type {Signal<import("../review/later.js").Later>} */
  later: signal(null),
  /** @type {Signal<Review>} */
  review: signal(null),
  /** @type {Signal<InputEffect[]>} */
  effects: signal(null),
  /** @type {Signal<Baseline[]>} */
  baselines: signal(null),
  /** @type {Signal<import("../review/over-time.js").OverTime>} */
  over_time: signal(null),
  /** @type {Signal<import("../review/second-scores.js").Second[]>} */
  second: signal(null),
  /** @type {Signal<Sizes>} */
  sizes: signal(null),
  /** @type {Signal<string[]>} How the book breaks `monotone`. */
  breaks: signal(null),
  /** @type {Signal<Findings>} */
  findings: signal(null),
});
