// Predicted and actual over time, for one group at a time.

import { dot, keepDrawn, line, sizeOf } from "../drawing/canvas.js";
import { drawAxes, layOut } from "../drawing/plot.js";
import { lastKnown } from "../session/steady.js";
import { labelled, selectField, swatch } from "../ui/fields.js";
import { byId, markWhileStale, show, showWhile } from "../ui/view.js";
import { html, nothing } from "../vendor/lit-html.js";
import { computed, signal } from "../vendor/signals.js";

/**
 * @typedef {object} Line
 * @property {string | null} group
 * @property {number[]} at In order.
 * @property {{start: number, unit: number} | null} clock For dates: what `at` counts, in seconds.
 * @property {(number | null)[]} actual Values, or the indices of classes.
 * @property {(number | null)[]} predicted
 * @property {number[]} breaks The places of the points that come after a gap.
 * @property {string} remark
 */

/**
 * @typedef {object} OverTime
 * @property {string} time
 * @property {string} name
 * @property {string | null} grouped_by
 * @property {Line[]} lines
 * @property {string} caption
 */

const DAY = 86400;

/** @param {import("../types.js").App} app */
export function mountOverTime({ state, palette }) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("over-time"));
  const size = sizeOf(canvas);
  const chart = lastKnown(state, state.over_time);
  const group = signal(null);
  const shown = computed(() => {
    const lines = chart.value?.lines ?? [];
    return lines.find((each) => each.group === group.value) ?? lines[0];
  });

  showWhile("over-time-card", () => chart.value);
  markWhileStale("over-time-card", state.over_time);

  keepDrawn(canvas, size, (context) => {
    if (!shown.value) return;
    const { at, actual, predicted, breaks } = shown.value;
    const [{ time, name }, { classes }] = [chart.value, state.data.value];
    const known = [...actual, ...predicted].filter((value) => value !== null);
    const [low, high] = [Math.min(...known), Math.max(...known)];
    const up = classes ? { name, categories: classes } : { name, low, high };
    const plot = layOut(size.value, { name: time, ...timeSpan(shown.value) }, up);
    drawAxes(context, plot, palette.value, { grid: true });
    const radius = Math.max(1, Math.min(2.8, plot.width / at.length / 3));
    const draw = (values, colour, shift, dash = []) => {
      /** @type {number[][][]} */
      const runs = [[]];
      values.forEach((value, i) => {
        if (value === null || breaks.includes(i)) runs.push([]);
        if (value !== null) runs.at(-1).push([plot.x.scale(at[i]), plot.y.scale(value) + shift]);
      });
      for (const run of classes ? [] : runs) line(context, run, { colour, width: 1.3, dash });
      for (const [x, y] of runs.flat()) dot(context, x, y, radius, { fill: colour });
    };
    // A class that is predicted rightly would hide the actual one.
    draw(actual, palette.value["held-out"], classes ? -4 : 0);
    draw(predicted, palette.value.accent, classes ? 4 : 0, [5, 2]);
  });

  show("over-time-key", () => {
    if (!shown.value) return null;
    const { grouped_by: by, lines } = chart.value;
    const groups = selectField({
      label: "Group to draw",
      value: shown.value.group,
      options: lines.map((each) => each.group),
      commit: async (chosen) => Boolean((group.value = chosen)),
    });
    return html`<span>${swatch("var(--held-out)")} actual</span>
      <span>${swatch("var(--accent)")} predicted</span>
      ${by ? labelled(by, groups) : nothing}`;
  });

  show("over-time-caption", () => shown.value && `${chart.value.caption} ${shown.value.remark}`);
}

/** @param {Line} shown */
function timeSpan({ at, clock }) {
  const span = { low: at[0], high: at.at(-1), whole: Boolean(clock) || at.every(Number.isInteger) };
  if (!clock) return span;
  const { start, unit } = clock;
  const length = unit < DAY ? (unit < 60 ? 19 : 16) : span.high > 365 ? 7 : 10;
  const format = (value) =>
    new Date(1000 * (start + value * unit)).toISOString().slice(0, length).replace("T", " ");
  return { ...span, format };
}
