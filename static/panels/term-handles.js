// Two sliders on each curve: its centre, at the peak, and its width, on the slope.

import { termColourName } from "../drawing/colours.js";
import { arrowSteps, followDrag, positionIn } from "../drawing/gestures.js";
import { byId, show } from "../ui/view.js";
import { clamp, roundedInto } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { effect, signal } from "../vendor/signals.js";

/**
 * @param {import("../types.js").App} app
 * @param {string} id The layer over the canvas.
 * @param {Record<"input" | "curves" | "plot", import("../types.js").Signal<any>>} panel
 */
export function mountTermHandles({ state, server }, id, { input, curves, plot }) {
  const layer = byId(id);
  const send = server.sendLatest("edit");
  const pointedAt = signal(false);
  layer.parentElement.addEventListener("pointerenter", () => (pointedAt.value = true));
  layer.parentElement.addEventListener("pointerleave", () => (pointedAt.value = false));

  effect(() => void layer.classList.toggle("settled", state.settled.value));

  /** One drag, or one run of key presses, which is one step to undo. */
  let gesture = null;
  const begin = (value) => (gesture = { name: String(Math.random()), value });

  function handle(term, colour, { field, range, x, y, perPixel }) {
    const move = (value) => {
      gesture.value = roundedInto(value, range);
      const change = { input: input.value.name, term: term.name, [field]: gesture.value };
      send({ op: "move_term", ...change, gesture: gesture.name });
    };
    const pressed = (event) => {
      const [from] = positionIn(event, layer);
      begin(term[field]);
      followDrag(event, layer, ([to]) => move(term[field] + (to - from) * perPixel));
    };
    const keyed = (event) => {
      const steps = arrowSteps(event);
      if (!steps) return void (event.key !== "Shift" && (gesture = null));
      if (!gesture) begin(term[field]);
      move(gesture.value + ((steps[0] + steps[1]) * (input.value.high - input.value.low)) / 100);
    };
    return html`<span
      class="handle ${field}"
      role="slider"
      tabindex="0"
      aria-label="${input.value.name} ${term.name} ${field}"
      aria-valuemin=${range.low}
      aria-valuemax=${range.high}
      aria-valuenow=${term[field]}
      title="${term.name}: ${field} ${term[field]}"
      .style=${`left: ${x}px; top: ${y}px; color: var(--${colour})`}
      @pointerdown=${pressed}
      @keydown=${keyed}
      @blur=${() => (gesture = null)}
    ></span>`;
  }

  function handles(term, place, terms) {
    const { low, high } = input.value;
    const { x, y, left, right, width } = plot.value;
    const perPixel = (high - low) / width;
    const colour = termColourName(place, terms.length);
    // A term stops short of its neighbours, so that low stays below high.
    const gap = (high - low) / 50;
    const inward = term.centre <= (low + high) / 2 ? 1 : -1;
    const side = { bell: inward, flat_below: 1, flat_above: -1 }[term.shape];
    const slope = clamp(x.scale(term.centre + side * term.width), left, right);
    const degree = Math.exp(-(((x.scale.invert(slope) - term.centre) / term.width) ** 2));
    return [
      handle(term, colour, {
        field: "centre",
        range: {
          low: Math.min(term.centre, place ? terms[place - 1].centre + gap : low),
          high: Math.max(term.centre, terms[place + 1] ? terms[place + 1].centre - gap : high),
        },
        x: clamp(x.scale(term.centre), left, right),
        y: y.scale(1),
        perPixel,
      }),
      handle(term, colour, {
        field: "width",
        range: { low: +((high - low) / 200).toPrecision(1), high: 4 * (high - low) },
        x: slope,
        y: y.scale(degree),
        perPixel: side * perPixel,
      }),
    ];
  }

  show(id, () => {
    if (state.training.value && !pointedAt.value) return null;
    return plot.value && input.value.kind === "number" && curves.value?.terms.map(handles);
  });
}
