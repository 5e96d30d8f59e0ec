// Bottom left: a bar for each rule's switch. A few lie flat, each with its number and its value.
// Many stand side by side along an axis of rule numbers, so that each keeps its full length.

import { crisp, font, keepDrawn, label, line, sizeOf } from "../drawing/canvas.js";
import { onHover, positionIn } from "../drawing/gestures.js";
import { NAME_FONT, drawAxes, layOut } from "../drawing/plot.js";
import { differBy, steadied } from "../session/steady.js";
import { byId, show } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { computed, effect } from "../vendor/signals.js";

/** A rule is listed while its switch is above this. */
const THRESHOLD = 0.3;
const SMALLEST_PITCH = 13;
const NARROWEST_COLUMN = 115;
const AXIS_HEIGHT = 32;

/**
 * @typedef {object} Layout
 * @property {(context: CanvasRenderingContext2D, number: number, value: number, palette: any) => void} drawBar
 * @property {(context: CanvasRenderingContext2D, palette: any) => void} drawScales
 * @property {(position: number[]) => number | null} numberAt
 */

/** @param {import("../types.js").App} app */
export function mountSwitches({ state, palette, attention }) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("switches"));
  const size = sizeOf(canvas);
  const count = computed(() => state.switches.value?.length ?? 0);
  /** Before training, and at the start of a replay. */
  const isRandom = computed(() => state.status.value?.n_parameters == null);
  const layout = computed(() => {
    if (!size.value || !count.value) return null;
    return lyingBars(size.value, count.value) ?? standingBars(size.value, count.value);
  });

  const shown = steadied(
    state.training,
    () => state.switches.value,
    (drawn, latest) => differBy(drawn, latest, 0.02),
  );

  keepDrawn(canvas, size, (context) => {
    if (!layout.value) return;
    const { muted, edge } = palette.value;
    // Until there are rules, no switch may look as if its rule were on.
    const colours = {
      ...palette.value,
      ...(isRandom.value && { accent: edge, ink: muted }),
    };
    shown.value.forEach((value, place) => {
      context.globalAlpha = [null, place + 1].includes(attention.lit.value) ? 1 : 0.3;
      layout.value.drawBar(context, place + 1, value, colours);
    });
    context.globalAlpha = 1;
    layout.value.drawScales(context, palette.value);
  });

  effect(() => {
    if (state.training.value) return;
    const values = state.switches.value?.map((value, i) => `rule ${i + 1} ${value.toFixed(2)}`);
    canvas.ariaLabel = `Switches: ${values?.join(", ") || "none"}`;
  });

  show("switches-caption", () => {
    if (isRandom.value) return "Each bar is room for a rule. None is written yet.";
    if (state.isSystem.value) return "A bar for each rule that is on. Click one to open it.";
    return "A rule that does not earn its place is switched off.";
  });

  function ruleAt(position) {
    const number = position && layout.value?.numberAt(position);
    return state.book.value?.rules.some((rule) => rule.number === number) ? number : null;
  }
  onHover(canvas, (position) => {
    attention.pointed.value = ruleAt(position);
    canvas.classList.toggle("clickable", attention.pointed.value !== null);
  });
  canvas.addEventListener("click", (event) => attention.select(ruleAt(positionIn(event, canvas))));
}

const barColour = (value, palette) => (value > THRESHOLD ? palette.accent : palette.muted);

function drawThreshold(context, from, to, palette) {
  line(context, [from, to], { colour: palette.muted, dash: [2, 3] });
}

/**
 * Bars down as many columns as it takes to keep their numbers legible.
 * @returns {Layout | null} null if that would leave stubs
 */
function lyingBars(size, count) {
  const bottom = size.height - AXIS_HEIGHT;
  const columns = Math.ceil(count / Math.max(1, Math.floor(bottom / SMALLEST_PITCH)));
  const rows = Math.ceil(count / columns);
  const [pitch, columnWidth] = [Math.min(26, bottom / rows), size.width / columns];
  if (columnWidth < NARROWEST_COLUMN) return null;
  const top = bottom - rows * pitch;
  const [thickness, length] = [Math.round(Math.min(12, pitch - 5)), columnWidth - 58];
  const leftOf = (column) => Math.round(column * columnWidth) + 21;
  return {
    drawBar(context, number, value, palette) {
      const left = leftOf(Math.floor((number - 1) / rows));
      const y = Math.round(top + (((number - 1) % rows) + 0.5) * pitch);
      const fill = (share, colour) => {
        context.beginPath();
        context.roundRect(left, y - thickness / 2, share * length, thickness, 3);
        context.fillStyle = colour;
        context.fill();
      };
      fill(1, palette.wash);
      fill(value, barColour(value, palette));
      const colour = value > THRESHOLD ? palette.ink : palette.muted;
      label(context, String(number), left - 6, y, { colour, align: "right", font: font(11, 600) });
      label(context, value.toFixed(2), left + length + 6, y, { colour, align: "left" });
    },
    drawScales(context, palette) {
      for (let column = 0; column < columns; column += 1) {
        const at = (value) => crisp(leftOf(column) + value * length);
        drawThreshold(context, [at(THRESHOLD), top], [at(THRESHOLD), bottom + 3], palette);
        for (const value of [0, THRESHOLD, 1]) {
          label(context, String(value), at(value), bottom + 11, { colour: palette.muted });
        }
      }
      const style = { colour: palette.ink, font: NAME_FONT };
      label(context, "switch", size.width / 2, bottom + 25, style);
    },
    numberAt: ([x, y]) =>
      y < top || y >= bottom
        ? null
        : Math.floor(x / columnWidth) * rows + Math.floor((y - top) / pitch) + 1,
  };
}

/** @returns {Layout} */
function standingBars(size, count) {
  const numbers = { name: "rule", low: 0.5, high: count + 0.5, whole: true };
  const plot = layOut(size, numbers, { name: "switch", low: 0, high: 1 });
  const pitch = plot.width / count;
  const thickness = clamp(Math.floor(0.8 * pitch), 1, 14);
  return {
    drawBar(context, number, value, palette) {
      const left = Math.round(plot.x.scale(number) - thickness / 2);
      context.fillStyle = barColour(value, palette);
      context.fillRect(left, plot.bottom, thickness, -value * plot.height);
    },
    drawScales(context, palette) {
      const y = crisp(plot.y.scale(THRESHOLD));
      context.globalCompositeOperation = "destination-over"; // or it would cut thin bars in two
      drawThreshold(context, [plot.left, y], [plot.right, y], palette);
      drawAxes(context, plot, palette);
    },
    numberAt: ([x]) => Math.round(plot.x.scale.invert(x)),
  };
}
