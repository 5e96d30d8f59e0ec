// Bottom left: a bar for each rule's switch.

import { crisp, font, keepDrawn, label, line, sizeOf } from "../drawing/canvas.js";
import { positionIn } from "../drawing/gestures.js";
import { byId } from "../ui/view.js";
import { ruleName, ruleNumber } from "../ui/words.js";
import { computed, effect } from "../vendor/signals.js";

/** A rule is listed while its switch is above this. */
const THRESHOLD = 0.3;
const SMALLEST_PITCH = 13;
const AXIS_HEIGHT = 32;

/** @param {import("../types.js").App} app */
export function mountSwitches({ state, palette, attention }) {
  const canvas = byId("switches");
  const size = sizeOf(canvas);
  const count = computed(() => state.switches.value?.length ?? 0);
  const layout = computed(() => size.value && count.value && layOutBars(size.value, count.value));

  // Most frames move no switch by as much as shows.
  const shown = computed(() =>
    JSON.stringify(state.switches.value?.map((value) => +value.toFixed(2)) ?? []),
  );

  keepDrawn(canvas, size, (context) => {
    if (!layout.value) return;
    JSON.parse(shown.value).forEach((value, id) => {
      context.globalAlpha = [null, id].includes(attention.lit.value) ? 1 : 0.3;
      drawBar(context, layout.value, id, value, palette.value);
    });
    context.globalAlpha = 1;
    drawScales(context, layout.value, palette.value);
  });

  effect(() => {
    if (state.training.value) return;
    const values = state.switches.value?.map((value, id) => `${ruleName(id)} ${value.toFixed(2)}`);
    canvas.ariaLabel = `Switches: ${values?.join(", ") || "none"}`;
  });

  function ruleAt(event) {
    const id = layout.value ? layout.value.idAt(positionIn(event, canvas)) : null;
    return state.book.value?.rules.some((rule) => rule.id === id) ? id : null;
  }
  canvas.addEventListener("pointermove", (event) => {
    attention.pointed.value = ruleAt(event);
    canvas.classList.toggle("clickable", attention.pointed.value !== null);
  });
  canvas.addEventListener("pointerleave", () => (attention.pointed.value = null));
  canvas.addEventListener("click", (event) => attention.select(ruleAt(event)));
}

/** Bars run down as many columns as it takes to keep their numbers legible. */
function layOutBars(size, count) {
  const height = size.height - AXIS_HEIGHT;
  const columns = Math.ceil(count / Math.max(1, Math.floor(height / SMALLEST_PITCH)));
  const rows = Math.ceil(count / columns);
  const [pitch, columnWidth] = [Math.min(26, height / rows), size.width / columns];
  const top = height - rows * pitch;
  const showValues = columnWidth > 110;
  return {
    columns,
    top,
    bottom: height,
    middle: size.width / 2,
    showValues,
    thickness: Math.min(12, pitch - 5),
    length: columnWidth - (showValues ? 62 : 26),
    left: (column) => column * columnWidth + 21,
    place: (id) => [Math.floor(id / rows), top + ((id % rows) + 0.5) * pitch],
    idAt: ([x, y]) =>
      y < top || y >= height
        ? null
        : Math.floor(x / columnWidth) * rows + Math.floor((y - top) / pitch),
  };
}

function drawBar(context, layout, id, value, palette) {
  const { thickness, length } = layout;
  const [column, y] = layout.place(id);
  const left = layout.left(column);
  const on = value > THRESHOLD;
  const fill = (share, colour) => {
    context.beginPath();
    context.roundRect(left, y - thickness / 2, share * length, thickness, 3);
    context.fillStyle = colour;
    context.fill();
  };
  fill(1, palette.wash);
  fill(value, on ? palette.accent : palette.muted);
  const colour = on ? palette.ink : palette.muted;
  label(context, ruleNumber(id), left - 6, y, { colour, align: "right", font: font(11, 600) });
  if (layout.showValues) {
    label(context, value.toFixed(2), left + length + 6, y, { colour, align: "left" });
  }
}

function drawScales(context, layout, palette) {
  const { top, bottom, length } = layout;
  for (let column = 0; column < layout.columns; column += 1) {
    const at = (value) => crisp(layout.left(column) + value * length);
    const threshold = [top, bottom + 3].map((y) => [at(THRESHOLD), y]);
    line(context, threshold, { colour: palette.muted, dash: [2, 3] });
    for (const value of length > 70 ? [0, THRESHOLD, 1] : [0, 1]) {
      label(context, value, at(value), bottom + 11, { colour: palette.muted });
    }
  }
  const style = { colour: palette.ink, font: font(11.5, 550) };
  label(context, "switch", layout.middle, bottom + 25, style);
}
