// The frame of a chart: two scales inside a canvas, with their ticks and names.

import { cell } from "../ui/words.js";
import { format, scaleLinear, scaleLog } from "../vendor/d3.js";
import { crisp, fitted, font, label, line, textWidth } from "./canvas.js";

const NAME_FONT = font(11.5, 550);
const LONGEST_CATEGORY = 72;

/**
 * What an axis spans: numbers from `low` to `high`, or `categories`, which sit at their indices.
 * @typedef {object} Span
 * @property {string} name
 * @property {number} [low]
 * @property {number} [high]
 * @property {string[]} [categories]
 * @property {boolean} [log]
 * @property {boolean} [whole] Ticks only at whole numbers.
 * @property {(value: number) => string} [format]
 */

/**
 * @typedef {object} Axis
 * @property {string} name
 * @property {any} scale A d3 scale from values to pixels.
 * @property {{at: number, text: string}[]} ticks
 */

/**
 * @typedef {object} Plot
 * @property {number} left
 * @property {number} right
 * @property {number} top
 * @property {number} bottom
 * @property {number} width
 * @property {number} height
 * @property {import("./canvas.js").Size} size The whole canvas.
 * @property {Axis} x
 * @property {Axis} y
 */

/**
 * @param {import("./canvas.js").Size} size
 * @param {Span} across
 * @param {Span} up
 * @param {{top?: number, right?: number, bottom?: number}} [margins]
 * @returns {Plot}
 */
export function layOut(size, across, up, margins = {}) {
  const top = margins.top ?? 8;
  const bottom = Math.max(top + 1, Math.round(size.height - (margins.bottom ?? 0) - 34));
  const y = verticalAxis(up, bottom, top);
  const left = Math.ceil(Math.max(17, widestTick(y)) + 25);
  const right = Math.max(left + 1, Math.round(size.width - (margins.right ?? 10)));
  const x = horizontalAxis(across, left, right);
  return { left, right, top, bottom, width: right - left, height: bottom - top, x, y, size };
}

export const widestTick = (axis) => Math.max(0, ...axis.ticks.map(({ text }) => textWidth(text)));

/** @returns {Axis} */
export function verticalAxis(span, bottom, top) {
  return thinned(axisOf(span, bottom, top, (bottom - top) / 42, LONGEST_CATEGORY), 13);
}

/** @returns {Axis} */
export function horizontalAxis(span, left, right) {
  const band = (right - left) / (span.categories?.length ?? 1);
  // A few categories all get a label, however short. Of many, only some do.
  const room = band > 34 ? band - 9.5 : 56;
  const axis = axisOf(span, left, right, (right - left) / 64, room);
  return thinned(axis, widestTick(axis) + 9);
}

function axisOf(span, from, to, tickCount, categoryRoom) {
  const { name, low, high, categories } = span;
  if (categories) {
    const scale = scaleLinear([-0.5, categories.length - 0.5], [from, to]);
    const tick = (text, i) => ({ at: scale(i), text: fitted(cell(text), categoryRoom) });
    return { name, scale, ticks: categories.map(tick) };
  }
  const scale = (span.log ? scaleLog : scaleLinear)([low, high], [from, to]);
  const wanted = Math.max(2, Math.round(tickCount));
  const values = span.log ? decades(scale) : scale.ticks(wanted);
  const write = span.format ?? (span.log ? format("~g") : tickFormat(scale, wanted, span));
  const shown = span.whole ? values.filter(Number.isInteger) : values;
  return { name, scale, ticks: shown.map((value) => ({ at: scale(value), text: write(value) })) };
}

function decades(scale) {
  const leading = (value) => value.toExponential(0)[0];
  const powers = scale.ticks(20).filter((value) => leading(value) === "1");
  return powers.length > 1 ? powers : scale.ticks(20).filter((v) => "125".includes(leading(v)));
}

function tickFormat(scale, tickCount, { low, high }) {
  const largest = Math.max(Math.abs(low), Math.abs(high));
  if (largest >= 1e5 && high - low > largest / 100) return format("~s");
  return scale.tickFormat(tickCount, largest < 1e-3 ? "~g" : "~f");
}

/** Keep every nth tick, so that no two labels touch. */
function thinned(axis, room) {
  const gap = axis.ticks.length > 1 ? Math.abs(axis.ticks[1].at - axis.ticks[0].at) : room;
  const every = Math.ceil(room / gap);
  return { ...axis, ticks: axis.ticks.filter((_, i) => i % every === 0) };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Plot} plot
 * @param {Record<string, string>} palette
 * @param {{grid?: boolean}} [options]
 */
export function drawAxes(context, plot, palette, { grid = false } = {}) {
  const { left, right, top, bottom, x, y } = plot;
  const hairline = (x0, y0, x1, y1) =>
    line(context, [[x0, y0].map(crisp), [x1, y1].map(crisp)], { colour: palette.line });
  for (const { at, text } of x.ticks) {
    hairline(at, bottom, at, bottom + 4);
    const inside = Math.min(at, plot.size.width - textWidth(text) / 2);
    label(context, text, inside, bottom + 12, { colour: palette.muted });
  }
  for (const { at, text } of y.ticks) {
    hairline(left - 4, at, grid ? right : left, at);
    label(context, text, left - 7, at, { colour: palette.muted, align: "right" });
  }
  hairline(left, bottom, right, bottom);

  const style = { colour: palette.ink, font: NAME_FONT };
  label(context, fitted(x.name, plot.width, NAME_FONT), (left + right) / 2, bottom + 27, style);
  context.save();
  context.translate(7, (top + bottom) / 2);
  context.rotate(-Math.PI / 2);
  label(context, fitted(y.name, plot.height + 2 * top, NAME_FONT), 0, 0, style);
  context.restore();
}

/** A line of text in the middle of a plot that has nothing to show yet. */
export function drawPlaceholder(context, plot, palette, text) {
  const [x, y] = [plot.left + plot.width / 2, plot.top + plot.height / 2];
  const width = Math.min(textWidth(text, font(12)), plot.width) + 16;
  context.fillStyle = palette.card;
  context.beginPath();
  context.roundRect(x - width / 2, y - 12, width, 24, 6);
  context.fill();
  label(context, fitted(text, plot.width, font(12)), x, y, {
    colour: palette.muted,
    font: font(12),
  });
}
