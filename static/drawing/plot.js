// The frame of a chart: two scales inside a canvas, with their ticks and names.

import { fitted, font, label, textWidth } from "./canvas.js";
import { horizontalAxis, verticalAxis, widestTick } from "./ticks.js";

export const NAME_FONT = font(11.5, 550);

/** @typedef {import("./scales.js").Span} Span */
/** @typedef {import("./ticks.js").Axis} Axis */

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
  const y = verticalAxis(up, bottom, top, size.width / 4);
  const left = Math.ceil(Math.max(17, widestTick(y)) + 25);
  const right = Math.max(left + 1, Math.round(size.width - (margins.right ?? 10)));
  const x = horizontalAxis(across, left, right, size.width);
  return { left, right, top, bottom, width: right - left, height: bottom - top, x, y, size };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Plot} plot
 * @param {Record<string, string>} palette
 * @param {{grid?: boolean}} [options]
 */
export function drawAxes(context, plot, palette, { grid = false } = {}) {
  const { left, bottom, x, y } = plot;
  context.fillStyle = palette.line;
  for (const { at } of x.ticks) context.fillRect(Math.floor(at), bottom, 1, 5);
  for (const { at } of y.ticks) {
    context.fillRect(left - 4, Math.floor(at), 5 + (grid ? plot.width : 0), 1);
  }
  context.fillRect(left, bottom, plot.width + 1, 1);

  const colour = palette.muted;
  for (const { middle, text } of x.ticks) label(context, text, middle, bottom + 12, { colour });
  for (const { middle, text } of y.ticks) {
    label(context, text, left - 7, middle, { colour, align: "right" });
  }
  drawName(context, plot, x.name, bottom + 27, palette);
  drawUprightName(context, plot, y.name, 7, palette);
}

/**
 * A name across the middle of a plot, at height `y`. A long one may use the whole canvas.
 * @param {CanvasRenderingContext2D} context
 * @param {Plot} plot
 * @param {string} name
 * @param {number} y
 * @param {Record<string, string>} palette
 */
export function drawName(context, { left, right, size }, name, y, palette) {
  const text = fitted(name, size.width, NAME_FONT);
  const x = Math.min((left + right) / 2, size.width - textWidth(text, NAME_FONT) / 2);
  label(context, text, x, y, { colour: palette.ink, font: NAME_FONT });
}

/**
 * A name up the side of a plot, at `x`.
 * @param {CanvasRenderingContext2D} context
 * @param {Plot} plot
 * @param {string} name
 * @param {number} x
 * @param {Record<string, string>} palette
 */
export function drawUprightName(context, { top, bottom }, name, x, palette) {
  const text = fitted(name, bottom, NAME_FONT);
  context.save();
  context.translate(x, Math.min((top + bottom) / 2, bottom - textWidth(text, NAME_FONT) / 2));
  context.rotate(-Math.PI / 2);
  label(context, text, 0, 0, { colour: palette.ink, font: NAME_FONT });
  context.restore();
}

/**
 * A few words in the middle of a plot that has nothing to show yet.
 * @param {CanvasRenderingContext2D} context
 * @param {Plot} plot
 * @param {Record<string, string>} palette
 * @param {string} text
 */
export function drawPlaceholder(context, plot, palette, text) {
  const [x, y] = [plot.left + plot.width / 2, plot.top + plot.height / 2];
  const style = { colour: palette.muted, font: font(12) };
  const lines = textWidth(text, style.font) + 16 > plot.width ? text.split(" ") : [text];
  const width = Math.max(...lines.map((words) => textWidth(words, style.font))) + 16;
  const height = 15 * lines.length + 9;
  context.fillStyle = palette.card;
  context.beginPath();
  context.roundRect(x - width / 2, y - height / 2, width, height, 6);
  context.fill();
  lines.forEach((words, i) => label(context, words, x, y - height / 2 + 12 + 15 * i, style));
}
