// Top left: what the rules should learn.

import { classCellImage, drawImage, planesOf, valueImage } from "../drawing/grid.js";
import { drawPlaceholder } from "../drawing/plot.js";
import { show } from "../ui/view.js";
import { createField, drawBackdrop } from "./field.js";
import { createBrush } from "./painting.js";

/** @param {import("../types.js").App} app */
export function mountTarget(app) {
  const { state, palette } = app;
  const brush = createBrush(app);
  const isKnownEverywhere = () => !planesOf(state.target.value).gaps.includes(1);

  function drawGround(context, plot) {
    const grid = state.target.value;
    drawBackdrop(context, plot, palette.value);
    if (!grid || !state.points.value?.byteLength) {
      const text = brush.active.value ? "Paint here" : "No rows";
      drawPlaceholder(context, plot, palette.value, text);
    } else if (plot.isCurve) {
      // The rows themselves are the picture.
    } else if (state.data.value.classes) {
      drawImage(context, plot, classCellImage(grid), [false, false]);
    } else if (isKnownEverywhere()) {
      drawImage(context, plot, valueImage(grid), plot.continuous);
    } else {
      context.globalAlpha = 0.5;
      drawImage(context, plot, valueImage(grid, { hollow: true }), [false, false]);
    }
  }

  brush.attach(createField(app, "target", drawGround, brush.draw));

  show("target-caption", () => {
    const data = state.data.value;
    if (brush.active.value) return "Drag to paint, or use the arrow keys and Space.";
    if (data && !state.hasRows.value) return "Open this rule book's table to see its rows here.";
    if (state.axes.value && !state.axes.value.y) return "Each dot is a training row.";
    if (!state.target.value || isKnownEverywhere()) {
      return "The pattern to learn. Training sees only the dots.";
    }
    return `Dots are training rows; tiles show their ${data.classes ? "commonest class" : "mean"}.`;
  });
}
