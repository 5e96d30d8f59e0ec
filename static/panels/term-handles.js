// Sliders on the curves: each term's centre, at its peak, and a Gaussian's width, on its slope.

import { termColourName } from "../drawing/colours.js";
import { arrowSteps, followDrag, onHover, positionIn } from "../drawing/gestures.js";
import { scaleOf, valueAt } from "../drawing/scales.js";
import { byId, show } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { html, repeat } from "../vendor/lit-html.js";
import { effect, signal } from "../vendor/signals.js";

/** As shares of the axis: how far an arrow key moves a handle, and how near two may come. */
const [KEY_STEP, LEAST_GAP] = [0.01, 0.01];

/**
 * @typedef {object} Handle
 * @property {"centre" | "width"} field
 * @property {number} share Where it stands along the axis.
 * @property {number} degree The membership there.
 * @property {number[]} reach The least and the most share that it may be moved to.
 * @property {number} growth 1 if its value grows to the right, and -1 if to the left.
 * @property {(share: number) => number} valueFor
 */

/**
 * @param {import("../types.js").App} app
 * @param {string} id The layer over the canvas.
 * @param {Record<"input" | "curves" | "plot", {readonly value: any}>} panel
 */
export function mountTermHandles({ state, server }, id, { input, curves, plot }) {
  const layer = byId(id);
  const send = server.sendLatest("edit");
  const pointedAt = signal(false);
  onHover(layer.parentElement, (position) => (pointedAt.value = position !== null));

  effect(() => void layer.classList.toggle("settled", state.settled.value));

  /** One run of key presses on one handle. Like one drag, it is one step to undo. */
  let keying = null;

  /**
   * @param {import("./types.js").Term} term
   * @param {string} colour
   * @param {Handle} handle
   */
  function slider(term, colour, { field, share, degree, reach, growth, valueFor }) {
    const [{ name }, { left, bottom, width, height }] = [input.value, plot.value];
    const begin = () => ({ name: String(Math.random()), share });
    const move = (gesture, wanted) => {
      const to = clamp(wanted, reach[0], reach[1]);
      if (wanted === gesture.share || to === gesture.share) return;
      gesture.share = to;
      const change = { input: name, term: term.name, [field]: valueFor(to) };
      send({ op: "move_term", ...change, gesture: gesture.name });
    };
    const pressed = (event) => {
      const [[from], drag] = [positionIn(event, layer), begin()];
      keying = null;
      followDrag(event, layer, ([to]) => move(drag, share + (to - from) / width));
    };
    const keyed = (event) => {
      const steps = arrowSteps(event);
      if (!steps) return void (event.key !== "Shift" && (keying = null));
      keying ??= begin();
      move(keying, keying.share + growth * (steps[0] + steps[1]) * KEY_STEP);
    };
    const limits = [term[field], ...reach.map(valueFor)];
    const [x, y] = [left + clamp(share, 0, 1) * width, bottom - degree * height];
    return html`<span
      class="handle ${field}"
      role="slider"
      tabindex="0"
      aria-label="${name} ${term.name} ${field}"
      aria-valuemin=${Math.min(...limits)}
      aria-valuemax=${Math.max(...limits)}
      aria-valuenow=${term[field]}
      title="${term.name}: ${field} ${term[field]}"
      .style=${`left: ${x}px; top: ${y}px; color: var(--${colour})`}
      @pointerdown=${pressed}
      @keydown=${keyed}
      @blur=${() => (keying = null)}
    ></span>`;
  }

  show(id, () => {
    const terms = curves.value?.terms;
    if (!terms || !plot.value || (state.training.value && !pointedAt.value)) return null;
    const sliders = (term, place) =>
      handlesOf(input.value, terms, place).map((handle) =>
        slider(term, termColourName(place, terms.length), handle),
      );
    return repeat(terms, (term) => term.name, sliders);
  });
}

/**
 * @param {import("./types.js").AxisInput} input
 * @param {import("./types.js").Term[]} terms
 * @param {number} place
 * @returns {Handle[]}
 */
function handlesOf(input, terms, place) {
  const scale = scaleOf(input);
  const { centre, width, shape } = terms[place];
  const share = scale(centre);
  // A term stops short of its neighbours, so that low stays below high.
  const [before, after] = [terms[place - 1], terms[place + 1]];
  const least = Math.min(share, before ? scale(before.centre) + LEAST_GAP : 0);
  const most = Math.max(share, after ? scale(after.centre) - LEAST_GAP : 1);
  /** @type {Handle} */
  const peak = {
    field: "centre",
    share,
    degree: 1,
    reach: [least, most],
    growth: 1,
    valueFor: (to) => (to === share ? centre : valueAt(input, to)),
  };
  if (width == null) return [peak];

  const growth = { flat_below: 1, flat_above: -1 }[shape] ?? (share <= 0.5 ? 1 : -1);
  const slope = scale(centre + growth * width);
  const shown = scale.invert(clamp(slope, 0, 1));
  const ends = [
    share + (growth * LEAST_GAP) / 2,
    scale(centre + growth * 4 * (input.high - input.low)),
  ];
  return [
    peak,
    {
      field: "width",
      share: slope,
      degree: Math.exp(-(((shown - centre) / width) ** 2)),
      reach: ends.sort((a, b) => a - b),
      growth,
      valueFor: (to) => +Math.abs(scale.invert(to) - centre).toPrecision(3),
    },
  ];
}
