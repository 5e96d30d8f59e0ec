// Where a value lies along an axis, and which value lies at a place on it.

import { clamp } from "../ui/words.js";

/**
 * What an axis spans: numbers from `low` to `high`, or `categories`, which sit at their indices.
 * @typedef {object} Span
 * @property {string} name
 * @property {number} [low]
 * @property {number} [high]
 * @property {string[]} [categories]
 * @property {boolean} [log]
 * @property {number | null} [linear_width] Linear this near to zero, and logarithmic beyond.
 * @property {boolean} [whole] Ticks only at whole numbers.
 * @property {(value: number) => string} [format]
 */

/** @typedef {((value: number) => number) & {invert: (place: number) => number}} Scale */

/**
 * A span laid out from one place to another: by default, as shares of its length.
 * @param {Span} span
 * @returns {Scale}
 */
export function scaleOf(span, from = 0, to = 1) {
  const [warp, unwarp] = warpOf(span);
  const [low, high] = endsOf(span).map(warp);
  const stretch = (to - from) / (high - low);
  const scale = (/** @type {number} */ value) => from + (warp(value) - low) * stretch;
  scale.invert = (/** @type {number} */ place) => unwarp(low + (place - from) / stretch);
  return scale;
}

/**
 * A span of one value is widened, so that the value has a place.
 * @param {Span} span
 */
export function endsOf({ low = 0, high = 1, categories }) {
  if (categories) return [-0.5, categories.length - 0.5];
  const margin = low < high ? 0 : Math.abs(low) / 10 || 1;
  return [low - margin, high + margin];
}

/**
 * @param {Span} span
 * @returns {((value: number) => number)[]} a function and its inverse
 */
function warpOf({ log, linear_width: width }) {
  if (log) return [Math.log, Math.exp];
  if (width) return [(value) => Math.asinh(value / width), (place) => width * Math.sinh(place)];
  return [(value) => value, (place) => place];
}

/**
 * The nearest category's index at a share of a span, or a number with no more figures than the
 * axis can tell apart there.
 * @param {Span} span
 * @param {number} share
 */
export function valueAt(span, share, figures = 3) {
  const { invert } = scaleOf(span);
  const [value, [low, high]] = [invert(share), endsOf(span)];
  if (span.categories) return clamp(Math.round(value), 0, span.categories.length - 1);
  if (share <= 0 || share >= 1) return share <= 0 ? low : high;
  const extent = Math.min(high - low, 100 * (invert(share + 0.01) - value));
  const step = 10 ** (Math.floor(Math.log10(1.01 * extent)) + 1 - figures);
  return clamp(+(Math.round(value / step) * step).toPrecision(15), low, high);
}
