// The rule book, and the questions asked of it.

import { signal } from "../vendor/signals.js";
import { mountBaselines } from "../review/baselines.js";
import { mountFit } from "../review/fit.js";
import { mountSizes } from "../review/sizes.js";
import { mountExplanation } from "./explanation.js";
import { mountRules } from "./list.js";
import { mountTerms } from "./terms.js";
import { mountWriter } from "./writer.js";

export const PARTS = [
  mountRules,
  mountTerms,
  mountWriter,
  mountExplanation,
  mountFit,
  mountBaselines,
  mountSizes,
];

/** A signal for each section of a frame that belongs to this area. */
export const createSections = () => ({
  /** @type {import("../types.js").Signal<any>} */
  book: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  explanation: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  review: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  baselines: signal(null),
  /** @type {import("../types.js").Signal<any>} */
  sizes: signal(null),
});
