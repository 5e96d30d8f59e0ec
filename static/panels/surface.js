// Top right: what the rules predict. Pressing on it, or the arrow keys, ask why.

import { line } from "../drawing/canvas.js";
import { arrowSteps, onPressAndDrag } from "../drawing/gestures.js";
import {
  classRegionImage,
  drawHatching,
  drawImage,
  planesOf,
  valueImage,
  veilImage,
} from "../drawing/grid.js";
import { drawPlaceholder } from "../drawing/plot.js";
import { scaleOf, valueAt } from "../drawing/scales.js";
import { swatch } from "../ui/fields.js";
import { show } from "../ui/view.js";
import { html } from "../vendor/lit-html.js";
import { computed } from "../vendor/signals.js";
import { createSlice, drawBackdrop, drawCrosshair, explainedValue } from "./slice.js";

const KEY_STEPS_ACROSS = 40;
/** Grey shows on every colour of the surface, in both themes. */
const [VEIL, VEIL_OPACITY] = ["#8f8d9c", 0.62];

/** @param {import("../types.js").App} app */
export function mountSurface(app) {
  const { state, palette } = app;

  const isPictured = (plot) => !plot.isCurve;
  const hasMarks = (plot) => plot.isCurve || Boolean(state.explanation.value);

  function drawGround(context, plot) {
    const grid = state.surface.value;
    const { classes } = state.data.value;
    if (!grid || plot.isCurve) drawBackdrop(context, plot, palette.value);
    if (!grid) return drawPlaceholder(context, plot, palette.value, "Nothing learned yet");
    if (!plot.isCurve) {
      const detail = state.training.value ? 2 : 3; // moving borders need less
      const image = classes
        ? classRegionImage(grid, plot.continuous, detail)
        : valueImage(grid, planesOf(grid).classes);
      drawImage(context, plot, image, plot.continuous);
    }
    if (state.untouched.value) return;
    const isPale = classes || plot.isCurve || planesOf(grid).classes.includes(1);
    drawHatching(context, plot, grid, isPale ? palette.value.muted : "#fffb");
  }

  const unfamiliar = computed(() => (state.untouched.value ? null : state.unfamiliar.value));
  function drawCover(context, plot) {
    if (!unfamiliar.value) return;
    const veil = veilImage(unfamiliar.value, VEIL, (level) => VEIL_OPACITY * level);
    drawImage(context, plot, veil, plot.continuous);
  }

  function drawMarks(context, plot) {
    if (plot.isCurve && state.surface.value) {
      for (const piece of piecesOf(state.surface.value, plot)) {
        line(context, piece, { colour: palette.value.card, width: 6 });
        line(context, piece, { colour: palette.value.accent, width: 3 });
      }
    }
    const explanation = state.explanation.value;
    if (!explanation) return;
    const { classes } = state.data.value;
    const { x, y } = state.axes.value;
    const outcome = classes
      ? classes.indexOf(explanation.label)
      : explanation.prediction[state.view.value.output];
    const [across, up] = [
      explainedValue(explanation, x),
      y ? explainedValue(explanation, y) : outcome,
    ];
    if (across == null || up == null) return;
    drawCrosshair(context, plot, plot.x.scale(across), plot.y.scale(up));
  }

  askWhy(
    app,
    createSlice(app, "surface", { drawGround, drawCover, drawMarks, hasMarks, isPictured }),
  );

  const hasGaps = computed(() => {
    return Boolean(state.surface.value) && planesOf(state.surface.value).gaps.includes(1);
  });
  const ruleRemark = computed(() => {
    const [rule, view] = [app.attention.litRule.value, state.view.value];
    if (!rule) return null;
    const onAxes = rule.conditions.filter(({ input }) => input === view.x || input === view.y);
    if (!onAxes.length) return `Rule ${rule.number} names neither axis. Open it to see its region.`;
    const { x, y } = state.axes.value;
    const isNumber = (name) => (name === x.name ? x : y).kind === "number";
    const blank = onAxes.find((c) => isNumber(c.input) && c.covered[0] === "" && !c.negated);
    return blank ? `Rule ${rule.number} fits only the bright dots: ${blank.input} is blank.` : null;
  });
  show("surface-title", () => (state.isSystem.value ? "Surface" : "Learned surface"));
  const isDraft = computed(() => state.book.value?.draft);
  show("surface-caption", () => {
    if (state.untouched.value) return "A first guess. Training will shape it.";
    if (ruleRemark.value) return ruleRemark.value;
    const isSlice = state.data.value.inputs.length > 2;
    const whole = isDraft.value ? "What the draft predicts." : "What the rules predict.";
    const plain = isSlice ? "A slice, with the other inputs held." : whole;
    const gaps = hasGaps.value && "No rule covers the hatched area. ";
    const grey = html`${gaps || (isSlice ? "A slice. " : "")}${swatch(VEIL)} Grey is beyond the
    data.`;
    const reading = unfamiliar.value ? grey : gaps || plain;
    const next = html`<a href="#explanation">See the explanation</a>`;
    return html`${reading} ${state.explanation.value ? next : "Click to ask why."}`;
  });
}

/**
 * With one input the grid is a single row: a curve over numbers, or a level for each category.
 * It breaks off where the output has no value.
 */
function piecesOf(grid, plot) {
  const cellWidth = plot.width / grid.width;
  const offsets = plot.continuous[0] ? [0.5] : [0, 1];
  const { levels, classes: blanks } = planesOf(grid);
  const pieces = [[]];
  levels.forEach((level, i) => {
    const y = plot.bottom - (level / 255) * plot.height;
    if (blanks[i]) pieces.push([]);
    else pieces.at(-1).push(...offsets.map((o) => [plot.left + (i + o) * cellWidth, y]));
  });
  return pieces;
}

function askWhy({ state, server }, { element, slice }) {
  const explain = server.sendLatest("explain");
  const inputs = () => [state.axes.value.x, state.axes.value.y].filter(Boolean);
  /** The values last asked about, which the server's answer may lag behind. */
  let asked = null;

  /** @param {number[]} shares Of each axis. */
  function ask(shares) {
    if (!state.surface.value || state.untouched.value) return;
    asked = inputs().map((input, i) => valueAt(input, shares[i], 4));
    const entry = (input, i) => [input.name, input.categories?.[asked[i]] ?? asked[i]];
    explain({ point: Object.fromEntries(inputs().map(entry)) });
  }

  onPressAndDrag(element, ([x, y]) => {
    const plot = slice.value;
    if (plot) ask([(x - plot.left) / plot.width, (plot.bottom - y) / plot.height]);
  });
  state.axes.subscribe(() => (asked = null));
  element.addEventListener("blur", () => (asked = null));
  element.addEventListener("keydown", (event) => {
    const steps = arrowSteps(event) ?? (event.key === "Enter" ? [0, 0] : null);
    if (!steps || !slice.value) return;
    const moved = (input, i) => {
      const from = asked?.[i] ?? explainedValue(state.explanation.value, input);
      const share = from === null ? 0.5 : scaleOf(input)(from);
      return share + steps[i] / (input.categories?.length ?? KEY_STEPS_ACROSS);
    };
    ask(inputs().map(moved));
  });
}
