// Which values an axis marks, and how they are written. Every axis tries several sets of ticks,
// and takes the fullest whose labels stand well apart. It has two at least, and none touch.

import { cell, clamp } from "../ui/words.js";
import { format } from "../vendor/d3.js";
import { fitted, textWidth } from "./canvas.js";
import { endsOf, scaleOf } from "./scales.js";

const LINE_HEIGHT = 12;
/** Pixels between two labels: the least that reads as a gap, and what looks uncrowded. */
const [LEAST_GAP, EASY_GAP] = [5, 18];
const LONGEST_CATEGORY = 72;

/** @typedef {import("./scales.js").Span} Span */

/**
 * The label reaches `half` each way from its `middle`, which is `at` unless it must make room.
 * @typedef {{at: number, middle: number, half: number, text: string}} Tick
 */

/**
 * @typedef {object} Axis
 * @property {string} name
 * @property {import("./scales.js").Scale} scale From values to pixels.
 * @property {Tick[]} ticks
 */

/**
 * @param {Span} span
 * @param {number} left
 * @param {number} right
 * @param {number} limit The width of the canvas.
 * @returns {Axis}
 */
export function horizontalAxis(span, left, right, limit) {
  const band = (right - left) / (span.categories?.length ?? 1);
  // A few categories all get a label, however short. Of many, only some do.
  const room = band > 34 ? band - LEAST_GAP - 1 : Math.min(56, (right - left) / 3);
  return axisOf(span, scaleOf(span, left, right), { extentOf: textWidth, limit, room });
}

/**
 * @param {Span} span
 * @param {number} bottom
 * @param {number} top
 * @param {number} [room] The most width that a category's name may take.
 * @returns {Axis}
 */
export function verticalAxis(span, bottom, top, room = LONGEST_CATEGORY) {
  // A line of text has its own space above and below.
  const extentOf = () => LINE_HEIGHT - 4;
  const labels = { extentOf, limit: Infinity, room: Math.min(room, LONGEST_CATEGORY) };
  return axisOf(span, scaleOf(span, bottom, top), labels);
}

export const widestTick = (/** @type {Axis} */ { ticks }) =>
  Math.max(0, ...ticks.map(({ text }) => textWidth(text)));

/**
 * @param {Span} span
 * @param {Axis["scale"]} scale
 * @param {{extentOf: (text: string) => number, limit: number, room: number}} labels
 * @returns {Axis}
 */
function axisOf(span, scale, { extentOf, limit, room }) {
  const { categories } = span;
  const origin = originOf(span);
  const name = origin ? `${span.name} ${format("+,")(-origin).replace(/^./, "$& ")}` : span.name;

  const ticksAt = (/** @type {number[]} */ values) => {
    const write = categories
      ? (/** @type {number} */ index) => fitted(cell(categories[index]), room)
      : (span.format ?? shortestFormat(values));
    return values.map((value) => {
      const [at, text] = [scale(origin + value), write(value)];
      const half = extentOf(text) / 2;
      return { at, text, half, middle: clamp(at, half, limit - half) };
    });
  };

  const tickSets = (categories ? everyNth(categories.length) : numberTickSets(span, origin)).filter(
    ({ length }) => length > 1,
  );
  if (!tickSets.length) return { name, scale, ticks: ticksAt(categories ? [0] : endsOf(span)) };
  let ticks = null;
  // From few to many, so the first to be crowded ends the search.
  for (const values of tickSets) {
    const tried = ticksAt(values);
    const isDistinct = categories || new Set(tried.map(({ text }) => text)).size === tried.length;
    if (isDistinct && leastGap(tried) >= (ticks && !categories ? EASY_GAP : LEAST_GAP))
      ticks = tried;
    else if (ticks) break;
  }
  const outerPairs = () => tickSets.map((values) => ticksAt([values[0], values.at(-1)]));
  return { name, scale, ticks: ticks ?? widestApart(outerPairs()) };
}

/** @param {Tick[]} ticks */
const leastGap = (ticks) =>
  Math.min(
    ...ticks.slice(1).map((b, i) => Math.abs(b.middle - ticks[i].middle) - b.half - ticks[i].half),
  );

/**
 * The pair with the most room. If even they touch, the first label gives way, into the margin.
 * @param {Tick[][]} pairs
 */
function widestApart(pairs) {
  const [first, last] = pairs.reduce((a, b) => (leastGap(b) > leastGap(a) ? b : a));
  const lacking = Math.max(0, LEAST_GAP - leastGap([first, last]));
  return [{ ...first, middle: first.middle + Math.sign(first.at - last.at) * lacking }, last];
}

/** Values far from zero and close together, such as timestamps, are counted from a round one. */
function originOf(/** @type {Span} */ span) {
  const [low, high] = endsOf(span);
  if (span.format || high - low > Math.abs(low) / 1e4) return 0;
  const unit = 10 ** Math.ceil(Math.log10(high - low));
  return exact(Math.floor(low / unit) * unit);
}

const exact = (/** @type {number} */ value) => +value.toPrecision(15);
const upTo = (/** @type {number} */ count) => Array.from({ length: count }, (_, i) => i);

function everyNth(/** @type {number} */ count) {
  const strides = new Set(upTo(40).map((i) => Math.ceil(count / (i + 2))));
  return [...strides].map((stride) => upTo(Math.ceil(count / stride)).map((i) => i * stride));
}

/**
 * @param {Span} span
 * @param {number} origin
 */
function numberTickSets(span, origin) {
  const [low, high] = endsOf(span).map((end) => end - origin);
  const smallest = span.log ? low : span.linear_width;
  const powers = smallest && !origin ? powerTickSets(low, high, smallest) : [];
  if (powers.some(({ length }) => length > 2)) return powers;
  const decade = 10 ** Math.floor(Math.log10(high - low));
  return [5, 2, 1, 0.5, 0.2, 0.1]
    .map((multiple) => exact(multiple * decade))
    .filter((step) => (high - low) / step < 9 && !(span.whole && step < 1))
    .map((step) => {
      const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
      return upTo(last - first + 1).map((i) => exact((first + i) * step));
    });
}

/**
 * Zero and the powers of ten from `smallest` outwards: a few of them, all, and then more between.
 * @param {number} low
 * @param {number} high
 * @param {number} smallest
 */
function powerTickSets(low, high, smallest) {
  const [first, last] = [smallest, Math.max(-low, high)].map((v) => Math.floor(Math.log10(v)));
  const tickSet = (/** @type {number} */ stride, /** @type {number[]} */ multiples) => {
    const exponents = upTo(last - first + 1).map((i) => first + i);
    const sizes = exponents
      .filter((exponent) => exponent % stride === 0)
      .flatMap((exponent) => multiples.map((multiple) => +`${multiple}e${exponent}`))
      .filter((size) => size >= smallest);
    const values = [...sizes.map((size) => -size).reverse(), 0, ...sizes];
    return values.filter((value) => low <= value && value <= high);
  };
  const strides = [100, 50, 20, 10, 6, 4, 3, 2, 1];
  const sparse = strides.map((stride) => tickSet(stride, [1]));
  return [...sparse, tickSet(1, [1, 3]), tickSet(1, [1, 2, 5])];
}

const [PLAIN, GROUPED, PREFIXED, EXPONENT] = [".12~r", ",.12~r", ".12~s", ".11~e"].map(format);

/** Plain numbers while they are short, or else the notation that is shortest for all of them. */
function shortestFormat(/** @type {number[]} */ values) {
  const sizes = values.map(Math.abs).filter(Boolean);
  const longest = (/** @type {(value: number) => string} */ write) =>
    Math.max(...sizes.map((size) => write(size).length));
  const plain = Math.max(...sizes) < 1e4 ? PLAIN : GROUPED; // a year takes no comma
  if (longest(plain) <= 6) return plain;
  const isLarge = Math.min(...sizes) >= 1 && Math.max(...sizes) < 1e15;
  const short = isLarge ? PREFIXED : exponential;
  return longest(short) < longest(plain) ? short : plain;
}

const exponential = (/** @type {number} */ value) =>
  EXPONENT(value).replace("e+0", "").replace("e+", "e").replace("e-", "e−");
