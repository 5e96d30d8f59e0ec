// "Draw your own": a spray can on the target panel, for the pointer and for the keyboard.

import { dot } from "../drawing/canvas.js";
import { valueColour } from "../drawing/colours.js";
import { arrowSteps, onHover, onPressAndDrag } from "../drawing/gestures.js";
import { smallButton, swatch } from "../ui/fields.js";
import { show } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";

const RADIUS = 0.06;
const POINTS_PER_DAB = 4;
const VALUES = [0, 0.25, 0.5, 0.75, 1];
const ERASER = "eraser";

const isSprayKey = (/** @type {KeyboardEvent} */ { key }) => key === " " || key === "Enter";

/** @param {import("../types.js").App} app */
export function createBrush({ state, server, palette }) {
  const active = computed(() => state.data.value?.key === "draw");
  const tool = signal(/** @type {number | "eraser"} */ (1));
  /** Where the brush is, in the unit square, or null. */
  const place = signal(null);

  /** Names the stroke in hand, whose dabs are undone as one. */
  let stroke = 0;

  function dab(/** @type {number[]} */ [x, y]) {
    const gesture = `stroke ${performance.timeOrigin} ${stroke}`;
    if (tool.value === ERASER) return server.send("paint", { erase: [x, y, RADIUS], gesture });
    const points = Array.from({ length: POINTS_PER_DAB }, () => {
      const [distance, angle] = [RADIUS * Math.sqrt(Math.random()), 2 * Math.PI * Math.random()];
      const spot = [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
      return [...spot.map((value) => +clamp(value, 0, 1).toFixed(3)), tool.value];
    });
    return server.send("paint", { points, gesture });
  }

  function attach({ element, slice }) {
    const toUnit = (/** @type {number[]} */ [x, y]) =>
      [slice.value.x.scale.invert(x), slice.value.y.scale.invert(y)].map((v) => clamp(v, 0, 1));
    let lastDab = null;

    effect(() => {
      element.classList.toggle("paintable", active.value);
      element.role = active.value ? "application" : "img";
      if (active.value) element.tabIndex = 0;
      else element.removeAttribute("tabindex");
    });
    function spray(position) {
      if (!active.value) return;
      const [x, y] = toUnit(position);
      if (lastDab && Math.hypot(x - lastDab[0], y - lastDab[1]) < RADIUS / 2) return;
      lastDab = [x, y];
      dab(lastDab);
    }
    function lift() {
      lastDab = null;
      stroke += 1;
    }
    onPressAndDrag(element, spray, lift);
    onHover(element, (position) => {
      if (active.value) place.value = position && toUnit(position);
    });
    element.addEventListener("focus", () => (place.value ??= [0.5, 0.5]));
    element.addEventListener("blur", () => (place.value = null));
    element.addEventListener("keydown", (event) => {
      const from = place.value ?? [0.5, 0.5];
      const steps = arrowSteps(event);
      if (steps) place.value = from.map((value, i) => clamp(value + steps[i] * 0.05, 0, 1));
      if (!isSprayKey(event)) return;
      event.preventDefault();
      dab(from);
    });
    element.addEventListener("keyup", (event) => isSprayKey(event) && lift());
  }

  function draw(context, plot) {
    if (!active.value || !place.value) return;
    const [x, y] = [plot.x.scale(place.value[0]), plot.y.scale(place.value[1])];
    context.beginPath();
    context.ellipse(x, y, RADIUS * plot.width, RADIUS * plot.height, 0, 0, 2 * Math.PI);
    context.strokeStyle = palette.value.ink;
    context.stroke();
    if (tool.value !== ERASER) dot(context, x, y, 4, { fill: valueColour(tool.value) });
  }

  const choice = (value, face) =>
    html`<label class="choice">
      <input
        type="radio"
        name="brush"
        .checked=${tool.value === value}
        @change=${() => (tool.value = value)}
      />${face}
    </label>`;

  show("brush", () => {
    if (!active.value) return null;
    return html`<span class="bar-label">Brush</span>
      ${VALUES.map((value) => choice(value, html`${swatch(valueColour(value))}${value}`))}
      ${choice(ERASER, "Eraser")}
      ${smallButton("Clear", () => server.send("paint", { clear: true }))}`;
  });

  return { active, attach, draw };
}
