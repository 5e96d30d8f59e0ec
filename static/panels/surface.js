// Top right: what the rules predict. Pressing on it, or the arrow keys, ask why.

import { line } from "../drawing/canvas.js";
import { arrowSteps, onPressAndDrag } from "../drawing/gestures.js";
import {
  classRegionImage,
  drawHatching,
  drawImage,
  planesOf,
  valueImage,
} from "../drawing/grid.js";
import { drawPlaceholder } from "../drawing/plot.js";
import { show } from "../ui/view.js";
import { clamp, roundedInto, ruleNumber } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { computed } from "../vendor/signals.js";
import { createField, drawBackdrop, drawCrosshair } from "./field.js";

const KEY_STEPS_ACROSS = 40;

/** @param {import("../types.js").App} app */
export function mountSurface(app) {
  const { state, palette } = app;

  const isPictured = (plot) => !plot.isCurve;

  function drawGround(context, plot) {
    const grid = state.surface.value;
    const { classes } = state.data.value;
    if (!grid || plot.isCurve) drawBackdrop(context, plot, palette.value);
    if (!grid) return drawPlaceholder(context, plot, palette.value, "Nothing learned yet");
    if (!plot.isCurve) {
      const image = classes ? classRegionImage(grid, plot.continuous) : valueImage(grid);
      drawImage(context, plot, image, plot.continuous);
    }
    if (state.untouched.value) return;
    drawHatching(context, plot, grid, classes || plot.isCurve ? palette.value.muted : "#fffb");
  }

  function drawMarks(context, plot) {
    if (plot.isCurve && state.surface.value) {
      const curve = curveOf(state.surface.value, plot);
      line(context, curve, { colour: palette.value.card, width: 6 });
      line(context, curve, { colour: palette.value.accent, width: 3 });
    }
    const explanation = state.explanation.value;
    if (!explanation) return;
    const { classes } = state.data.value;
    const { x, y } = state.axes.value;
    const positionOf = (input) => explanation.memberships[input.name]?.position;
    const outcome = classes
      ? classes.indexOf(explanation.label)
      : explanation.prediction[state.view.value.output];
    const [across, up] = [positionOf(x), y ? positionOf(y) : outcome];
    if (across == null || up == null) return;
    drawCrosshair(context, plot, plot.x.scale(across), plot.y.scale(up));
  }

  askWhy(app, createField(app, "surface", { drawGround, drawMarks, isPictured }));

  const hasGaps = computed(() => {
    return Boolean(state.surface.value) && planesOf(state.surface.value).gaps.includes(1);
  });
  const unseenRule = computed(() => {
    const [rule, view] = [app.attention.litRule.value, state.view.value];
    const isOnAxes = rule?.conditions.some(({ input }) => input === view.x || input === view.y);
    return rule && !isOnAxes ? rule.id : null;
  });
  show("surface-caption", () => {
    if (state.untouched.value) return "A flat wash for now. Training will shape it.";
    if (unseenRule.value !== null) {
      return `Rule ${ruleNumber(unseenRule.value)} names neither axis. Open it to see its region.`;
    }
    const isSlice = state.data.value.inputs.length > 2;
    const plain = isSlice ? "A slice, with the other inputs held." : "What the rules predict.";
    const reading = hasGaps.value ? "No rule covers the hatched area." : plain;
    return state.explanation.value
      ? html`${reading} <a href="#explanation">See the explanation</a>`
      : `${reading} Click to ask why.`;
  });
}

/** With one input the grid is a single row: a curve over numbers, or a level for each category. */
function curveOf(grid, plot) {
  const cellWidth = plot.width / grid.width;
  const offsets = plot.continuous[0] ? [0.5] : [0, 1];
  return Array.from(planesOf(grid).levels).flatMap((level, i) =>
    offsets.map((o) => [
      plot.left + (i + o) * cellWidth,
      plot.bottom - (level / 255) * plot.height,
    ]),
  );
}

function askWhy({ state, server }, { element, field }) {
  const explain = server.sendLatest("explain");
  const inputs = () => [state.axes.value.x, state.axes.value.y].filter(Boolean);
  /** The position last asked about, which the server's answer may lag behind. */
  let asked = null;

  function ask(positions) {
    if (!state.surface.value || state.untouched.value) return;
    asked = inputs().map((input, i) => snapped(input, positions[i]));
    const entry = (input, i) => [input.name, input.categories?.[asked[i]] ?? asked[i]];
    explain({ point: Object.fromEntries(inputs().map(entry)) });
  }

  onPressAndDrag(element, ([x, y]) => {
    if (field.value) ask([field.value.x.scale.invert(x), field.value.y.scale.invert(y)]);
  });
  state.axes.subscribe(() => (asked = null));
  element.addEventListener("blur", () => (asked = null));
  element.addEventListener("keydown", (event) => {
    const steps = arrowSteps(event) ?? (event.key === "Enter" ? [0, 0] : null);
    if (!steps || !field.value) return;
    const moved = (input, i) => {
      const shown = state.explanation.value?.memberships[input.name]?.position;
      const from = asked?.[i] ?? shown ?? (input.categories ? 0 : (input.low + input.high) / 2);
      return from + steps[i] * (input.categories ? 1 : (input.high - input.low) / KEY_STEPS_ACROSS);
    };
    ask(inputs().map(moved));
  });
}

/** The nearest short number inside an input's range, or the nearest category's index. */
function snapped(input, position) {
  if (!input.categories) return roundedInto(position, input, 4);
  return clamp(Math.round(position), 0, input.categories.length - 1);
}
