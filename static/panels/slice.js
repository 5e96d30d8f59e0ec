// A slice of the inputs, as the target and the learned surface draw it: axes, colour bar and rows.
// Each is three stacked canvases, so that a frame of training redraws only the lowest.

import { crisp, dot, keepDrawn, label, line, sizeOf } from "../drawing/canvas.js";
import { classColour, valueColour } from "../drawing/colours.js";
import { drawImage, veilImage } from "../drawing/grid.js";
import { drawAxes, drawName, drawUprightName, layOut } from "../drawing/plot.js";
import { horizontalAxis, verticalAxis, widestTick } from "../drawing/ticks.js";
import { byId } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { computed, effect } from "../vendor/signals.js";

/** @import { Span } from "../drawing/scales.js" */

/** In a narrower panel the colour bar lies under the plot. */
const NARROW = 280;
const BAR = 9;

/**
 * @typedef {import("../drawing/plot.js").Plot & {
 *   continuous: boolean[], isCurve: boolean, output: Span, narrow: boolean}} Slice
 * With one input the vertical axis is the target, and `isCurve` unless that is a class.
 */

/**
 * @param {import("../types.js").App} app
 * @param {string} id The element that holds the three canvases.
 * @param {object} panel
 * @param {(context: CanvasRenderingContext2D, slice: Slice) => void} panel.drawGround
 * @param {(context: CanvasRenderingContext2D, slice: Slice) => void} panel.drawMarks
 * @param {(context: CanvasRenderingContext2D, slice: Slice) => void} [panel.drawCover] Over the
 * ground, but not redrawn with it.
 * @param {(slice: Slice) => boolean} panel.hasMarks
 * @param {(slice: Slice) => boolean} panel.isPictured Whether the rows lie on a picture.
 */
export function createSlice(app, id, { drawGround, drawCover, drawMarks, hasMarks, isPictured }) {
  const { state, palette } = app;
  const element = byId(id);
  const [ground, rows, marks] = element.querySelectorAll("canvas");
  const size = sizeOf(ground);
  const output = computed(() => state.view.value?.output);
  const slice = computed(
    () => size.value && state.axes.value && layOutSlice(size.value, state, output.value),
  );
  const layer = (canvas, draw) =>
    keepDrawn(canvas, size, (context) => slice.value && draw(context, slice.value));

  const region = computed(() =>
    state.region.value?.rule === app.attention.lit.value ? state.region.value : null,
  );

  layer(ground, (context, plot) => {
    drawGround(context, plot);
    if (!region.value) return;
    const veil = veilImage(region.value, palette.value.card, (level) => 0.88 * (255 - level));
    drawImage(context, plot, veil, plot.continuous);
  });
  layer(rows, (context, plot) => {
    drawCover?.(context, plot);
    drawAxes(context, plot, palette.value);
    if (!state.data.value.classes && !plot.isCurve) drawColourBar(context, plot, palette.value);
    const rimColour = isPictured(plot) ? "#fff" : palette.value.muted;
    if (state.points.value) drawRows(context, plot, state, region.value, rimColour);
  });
  layer(marks, drawMarks);
  // Even an empty canvas is blended into every frame.
  effect(() => void (marks.hidden = !slice.value || !hasMarks(slice.value)));
  return { element, slice };
}

/** @returns {Slice} */
function layOutSlice(size, state, shownOutput) {
  const { x, y } = state.axes.value;
  const { classes, targets, outputs } = state.data.value;
  const output = outputs[shownOutput];
  const up = y ?? (classes ? { name: targets[0], categories: classes } : output);
  const narrow = size.width < NARROW;
  const beside = { right: 38 + widestTick(verticalAxis(output, size.height - 42, 0)) };
  const margins = classes || !y ? {} : narrow ? { bottom: 42 } : beside;
  const continuous = [x.kind === "number", y?.kind === "number"];
  return { ...layOut(size, x, up, margins), continuous, isCurve: !y && !classes, output, narrow };
}

function drawColourBar(context, slice, palette) {
  const { left, right, top, bottom, output } = slice;
  const tickStyle = { colour: palette.muted };
  const fill = (from, to, box) => {
    context.fillStyle = context.createLinearGradient(...from, ...to);
    for (let i = 0; i <= 16; i += 1) context.fillStyle.addColorStop(i / 16, valueColour(i / 16));
    context.beginPath();
    context.roundRect(...box, 2);
    context.fill();
  };
  if (slice.narrow) {
    fill([left, 0], [right, 0], [left, bottom + 39, slice.width, BAR - 2]);
    const { name, ticks } = horizontalAxis(output, left, right, slice.size.width);
    for (const { middle, text } of ticks) label(context, text, middle, bottom + 55, tickStyle);
    drawName(context, slice, name, bottom + 68, palette);
    return;
  }
  const axis = verticalAxis(output, bottom, top);
  fill([0, bottom], [0, top], [right + 9, top, BAR, slice.height]);
  for (const { middle, text } of axis.ticks) {
    label(context, text, right + BAR + 13, middle, { ...tickStyle, align: "left" });
  }
  drawUprightName(context, slice, axis.name, slice.size.width - 7, palette);
}

/** With a rule lit, each row fades by as much as the rule misses it. */
function drawRows(context, slice, state, region, rimColour) {
  const triples = new Float32Array(state.points.value);
  const strengths = region && new Uint8Array(region.points);
  const [{ x, y }, { classes }] = [state.axes.value, state.data.value];
  const count = triples.length / 3;
  const places = new Set(
    Array.from({ length: count }, (_, row) => `${triples[3 * row]} ${triples[3 * row + 1]}`),
  );
  const crowd = slice.continuous.includes(false) ? count : places.size;
  const spacing = Math.sqrt((slice.width * slice.height) / crowd);
  // Dots shrink as they crowd, so that the picture still shows between them.
  const radius = clamp(Math.max(spacing / 5.5, Math.min(spacing / 3.3, 1.9)), 1, 4.5);
  const rim = { stroke: rimColour, width: radius > 4 ? 1.2 : radius / 6 };
  // Rows of one category are spread over its band, each always to the same place.
  const spread = (bands, row, stride) =>
    bands ? (0.7 * (((row * stride) % 1) - 0.5)) / bands.length : 0;
  for (let row = 0; row < count; row += 1) {
    const [first, second, outcome] = triples.subarray(3 * row, 3 * row + 3);
    const outcomeShare = classes ? (outcome + 0.5) / classes.length : outcome;
    const across = first + spread(x.categories, row, 0.7549);
    const up = (y ? second : outcomeShare) + spread(y ? y.categories : classes, row, 0.5698);
    if (strengths) context.globalAlpha = 0.12 + (0.88 * strengths[row]) / 255;
    dot(context, slice.left + across * slice.width, slice.bottom - up * slice.height, radius, {
      fill: (classes ? classColour : valueColour)(outcome),
      ...rim,
    });
  }
}

/**
 * Where the explained point lies on an axis, as its scale takes it, or null if it has no place.
 * @param {{memberships: Record<string, {position: number | null}>} | null} explanation
 * @param {import("./types.js").AxisInput} input
 */
export function explainedValue(explanation, { name, low, high, codes }) {
  const position = explanation?.memberships[name]?.position;
  if (position == null) return null;
  if (!codes) return clamp(position, low, high);
  return codes.includes(position) ? codes.indexOf(position) : null;
}

/** A pale ground for a plot that a picture does not fill. */
export function drawBackdrop(context, slice, palette) {
  context.fillStyle = palette.wash;
  context.fillRect(slice.left, slice.top, slice.width, slice.height);
}

/** A ring that shows on any colour, with dashed lines to the axes. */
export function drawCrosshair(context, slice, x, y) {
  const guides = [
    [slice.left, crisp(y)],
    [crisp(x), crisp(y)],
    [crisp(x), slice.bottom],
  ];
  line(context, guides, { colour: "#0007" });
  line(context, guides, { colour: "#fff", dash: [3, 3] });
  dot(context, x, y, 7, { stroke: "#000b", width: 4.5 });
  dot(context, x, y, 7, { stroke: "#fff", width: 2 });
}
