// What the target and the learned surface share: the two axes, the colour bar and the rows.
// Each is three stacked canvases, so that a frame of training redraws only the lowest.

import { crisp, dot, fitted, font, keepDrawn, label, line, sizeOf } from "../drawing/canvas.js";
import { outcomeColours, valueColour } from "../drawing/colours.js";
import { drawImage, veilImage } from "../drawing/grid.js";
import { drawAxes, horizontalAxis, layOut, verticalAxis, widestTick } from "../drawing/plot.js";
import { byId } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { computed } from "../vendor/signals.js";

/** In a narrower panel the colour bar lies under the plot. */
const NARROW = 280;
const BAR = 9;

/**
 * @typedef {import("../drawing/plot.js").Plot & {
 *   continuous: boolean[], isCurve: boolean, output: object, narrow: boolean}} Field
 * With one input the vertical axis is the target, and `isCurve` unless that is a class.
 */

/**
 * @param {import("../types.js").App} app
 * @param {string} id The element that holds the three canvases.
 * @param {object} panel
 * @param {(context: CanvasRenderingContext2D, field: Field) => void} panel.drawGround
 * @param {(context: CanvasRenderingContext2D, field: Field) => void} panel.drawMarks
 * @param {(field: Field) => boolean} panel.isPictured Whether the rows lie on a picture.
 */
export function createField(app, id, { drawGround, drawMarks, isPictured }) {
  const { state, palette } = app;
  const element = byId(id);
  const [ground, rows, marks] = element.querySelectorAll("canvas");
  const size = sizeOf(ground);
  const field = computed(() => size.value && state.axes.value && layOutField(size.value, state));
  const layer = (canvas, draw) =>
    keepDrawn(canvas, size, (context) => field.value && draw(context, field.value));

  const region = computed(() =>
    state.region.value?.rule === app.attention.lit.value ? state.region.value : null,
  );

  layer(ground, (context, plot) => {
    drawGround(context, plot);
    if (!region.value) return;
    drawImage(context, plot, veilImage(region.value, palette.value.card), plot.continuous);
  });
  layer(rows, (context, plot) => {
    drawAxes(context, plot, palette.value);
    if (!state.data.value.classes && !plot.isCurve) drawColourBar(context, plot, palette.value);
    const rimColour = isPictured(plot) ? "#fff" : palette.value.muted;
    if (state.points.value) drawRows(context, plot, state, region.value, rimColour);
  });
  layer(marks, drawMarks);
  return { element, field };
}

/** @returns {Field} */
function layOutField(size, state) {
  const { x, y } = state.axes.value;
  const { classes, targets, outputs } = state.data.value;
  const output = outputs[state.view.value.output];
  const up = y ?? (classes ? { name: targets[0], categories: classes } : output);
  const narrow = size.width < NARROW;
  const beside = { right: 38 + widestTick(verticalAxis(output, size.height - 42, 0)) };
  const margins = classes || !y ? {} : narrow ? { bottom: 42 } : beside;
  const continuous = [x.kind === "number", y?.kind === "number"];
  return { ...layOut(size, x, up, margins), continuous, isCurve: !y && !classes, output, narrow };
}

function drawColourBar(context, field, palette) {
  const { left, right, top, bottom, output } = field;
  const tickStyle = { colour: palette.muted };
  const nameStyle = { colour: palette.ink, font: font(11.5, 550) };
  const fill = (from, to, box) => {
    context.fillStyle = context.createLinearGradient(...from, ...to);
    for (let i = 0; i <= 16; i += 1) context.fillStyle.addColorStop(i / 16, valueColour(i / 16));
    context.beginPath();
    context.roundRect(...box, 2);
    context.fill();
  };
  if (field.narrow) {
    fill([left, 0], [right, 0], [left, bottom + 39, field.width, BAR - 2]);
    for (const { at, text } of horizontalAxis(output, left, right).ticks) {
      label(context, text, at, bottom + 55, tickStyle);
    }
    const name = fitted(output.name, field.width, nameStyle.font);
    label(context, name, (left + right) / 2, bottom + 68, nameStyle);
    return;
  }
  const axis = verticalAxis(output, bottom, top);
  fill([0, bottom], [0, top], [right + 9, top, BAR, field.height]);
  for (const { at, text } of axis.ticks) {
    label(context, text, right + BAR + 13, at, { ...tickStyle, align: "left" });
  }
  context.save();
  context.translate(right + widestTick(axis) + 31, (top + bottom) / 2);
  context.rotate(-Math.PI / 2);
  label(context, fitted(output.name, field.height, nameStyle.font), 0, 0, nameStyle);
  context.restore();
}

/** Rows outside the lit rule's `region` fade with the ground. */
function drawRows(context, field, state, region, rimColour) {
  const triples = new Float32Array(state.points.value);
  const count = triples.length / 3;
  const colourOf = outcomeColours(state.data.value, state.view.value.output);
  const places = new Set(
    Array.from({ length: count }, (_, row) => `${triples.subarray(3 * row, 3 * row + 2)}`),
  );
  const crowd = field.continuous.includes(false) ? count : places.size;
  const radius = clamp(Math.sqrt((field.width * field.height) / crowd) / 5.5, 1.9, 4.5);
  const rim = { stroke: rimColour, width: radius > 4 ? 1.2 : radius / 6 };
  const hasTwoInputs = Boolean(state.axes.value.y);
  // Rows of one category are spread over its band, each always to the same place.
  const spread = (row, stride) => 0.7 * (((row * stride) % 1) - 0.5);
  for (let row = 0; row < count; row += 1) {
    const [x, y, value] = triples.subarray(3 * row, 3 * row + 3);
    const inBand = !field.continuous[1] && !field.isCurve;
    const across = field.x.scale(x + (field.continuous[0] ? 0 : spread(row, 0.7549)));
    const up = field.y.scale((hasTwoInputs ? y : value) + (inBand ? spread(row, 0.5698) : 0));
    if (region) context.globalAlpha = 0.12 + 0.88 * strengthAt(region, field, across, up);
    dot(context, across, up, radius, { fill: colourOf(value), ...rim });
  }
}

function strengthAt({ width, height, cells }, field, x, y) {
  const cell = (share, cellCount) => clamp(Math.floor(share * cellCount), 0, cellCount - 1);
  const column = cell((x - field.left) / field.width, width);
  const row = cell((field.bottom - y) / field.height, height);
  return new DataView(cells).getUint8(row * width + column) / 255;
}

/** A pale ground for a plot that a picture does not fill. */
export function drawBackdrop(context, field, palette) {
  context.fillStyle = palette.wash;
  context.fillRect(field.left, field.top, field.width, field.height);
}

/** A ring that shows on any colour, with dashed lines to the axes. */
export function drawCrosshair(context, field, x, y) {
  const guides = [
    [field.left, crisp(y)],
    [crisp(x), crisp(y)],
    [crisp(x), field.bottom],
  ];
  line(context, guides, { colour: "#0007" });
  line(context, guides, { colour: "#fff", dash: [3, 3] });
  dot(context, x, y, 7, { stroke: "#000b", width: 4.5 });
  dot(context, x, y, 7, { stroke: "#fff", width: 2 });
}
