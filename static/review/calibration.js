// Calibration: whether a probability of 70% comes true seven times in ten.

import { dot, keepDrawn, line, sizeOf } from "../drawing/canvas.js";
import { drawAxes, layOut } from "../drawing/plot.js";
import { byId, show, showWhile } from "../ui/view.js";
import { counted, percent } from "../ui/words.js";
import { format } from "../vendor/d3.js";
import { computed } from "../vendor/signals.js";

const share = (name) => ({ name, low: 0, high: 1, format: format(".0%") });

/** @param {import("../types.js").App} app */
export function mountCalibration({ state, palette }) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("calibration"));
  const size = sizeOf(canvas);
  const review = state.lastReview;
  const scores = computed(() => review.value?.classes);

  showWhile("calibration-card", () => state.data.value?.classes);

  keepDrawn(canvas, size, (context) => {
    if (!scores.value) return;
    const { calibration: bins, calibrated } = scores.value;
    const { accent, card, muted } = palette.value;
    const across = share(`probability given to ${calibrated ?? "the likeliest class"}`);
    const plot = layOut(size.value, across, share("how often it was so"), { right: 14, top: 12 });
    const at = (x, y) => [plot.x.scale(x), plot.y.scale(y)];
    const points = bins.map((bin) => at(bin.predicted, bin.observed));
    const most = Math.max(...bins.map((bin) => bin.rows));
    drawAxes(context, plot, palette.value, { grid: true });
    line(context, [at(0, 0), at(1, 1)], { colour: muted, dash: [4, 4] });
    line(context, points, { colour: accent });
    points.forEach(([x, y], i) => {
      dot(context, x, y, 3 + 6 * Math.sqrt(bins[i].rows / most), { fill: accent, stroke: card });
    });
  });

  show("calibration-summary", () =>
    scores.value?.calibration.map(
      ({ predicted, observed, rows }) =>
        `${counted(rows, "row")} given ${percent(predicted)}: ${percent(observed)} were so. `,
    ),
  );
  show("calibration-caption", () => {
    if (!scores.value) return null;
    const once = scores.value.unweighted && ", without weights";
    return `${review.value.rows}${once}. On the line, a probability means what it says. A larger dot
      holds more rows.`;
  });
}
