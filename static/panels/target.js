// Top left: what the rules should learn.

import { dot } from "../drawing/canvas.js";
import { valueColour } from "../drawing/colours.js";
import { classCellImage, drawImage, planesOf, valueImage } from "../drawing/grid.js";
import { drawPlaceholder } from "../drawing/plot.js";
import { show } from "../ui/view.js";
import { createBrush } from "./painting.js";
import { createSlice, drawBackdrop } from "./slice.js";

const BYTES_PER_ROW = 3 * Float32Array.BYTES_PER_ELEMENT;

/** @param {import("../types.js").App} app */
export function mountTarget(app) {
  const { state, palette } = app;
  const brush = createBrush(app);
  const isKnownEverywhere = () => !planesOf(state.target.value).gaps.includes(1);
  const showsEveryRow = () =>
    !isKnownEverywhere() &&
    state.points.value?.byteLength / BYTES_PER_ROW >= state.data.value.counts.training;

  const isPictured = (plot) => Boolean(state.target.value) && !plot.isCurve && !showsEveryRow();

  function drawGround(context, plot) {
    const grid = state.target.value;
    drawBackdrop(context, plot, palette.value);
    if (!state.points.value?.byteLength) {
      drawUnlearnable(context, plot);
    } else if (!isPictured(plot)) {
      // The rows themselves are the picture.
    } else if (state.data.value.classes) {
      drawImage(context, plot, classCellImage(grid), [false, false]);
    } else {
      const blended = isKnownEverywhere() ? plot.continuous : [false, false];
      drawImage(context, plot, valueImage(grid, planesOf(grid).gaps), blended);
    }
  }

  /** A painting has no rows until it has two values, but its first stroke must show. */
  function drawUnlearnable(context, plot) {
    const dabs = state.painted.value ?? [];
    for (const [x, y, value] of dabs) {
      const style = { fill: valueColour(value), stroke: palette.value.muted, width: 0.6 };
      dot(context, plot.x.scale(x), plot.y.scale(y), 4, style);
    }
    const text = brush.active.value ? "Paint here" : "No rows";
    if (!dabs.length) drawPlaceholder(context, plot, palette.value, text);
  }

  const marks = { drawMarks: brush.draw, hasMarks: () => brush.active.value };
  brush.attach(createSlice(app, "target", { drawGround, isPictured, ...marks }));

  show("target-caption", () => {
    const data = state.data.value;
    if (brush.active.value && !state.hasRows.value && state.painted.value?.length) {
      return "Now paint with another value of the brush.";
    }
    if (brush.active.value && state.hasRows.value) {
      return "Drag to paint. 3 dots in 10 are kept for scoring.";
    }
    if (brush.active.value) return "Drag to paint, or use the arrow keys and Space.";
    if (data && !state.hasRows.value) {
      const table = state.isSystem.value ? "a log of this system" : "this rule book's table";
      return `Open ${table} to see its rows here.`;
    }
    if (state.axes.value && !state.axes.value.y) return "Each dot is a training row.";
    if (!state.target.value) return null;
    if (showsEveryRow()) return "Each dot is a training row, coloured by its target.";
    if (isKnownEverywhere() && !data.has_table)
      return "The pattern to learn. Training sees only the dots.";
    return `Dots are training rows, over their ${data.classes ? "commonest class" : "local mean"}.`;
  });
}
