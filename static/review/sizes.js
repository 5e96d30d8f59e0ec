// How many rules do I want? Held-out score against size. Each point adopts its rule book.

import { keepDrawn, line, sizeOf } from "../drawing/canvas.js";
import { drawAxes, drawPlaceholder, layOut } from "../drawing/plot.js";
import { glossed } from "../ui/glossary.js";
import { byId, show, showWhile } from "../ui/view.js";
import { counted, score } from "../ui/words.js";
import { format } from "../vendor/d3.js";
import { html, repeat } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";

/** @param {import("../types.js").App} app */
export function mountSizes({ state, server, palette }) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("sizes"));
  const size = sizeOf(canvas);
  const points = computed(() => state.sizes.value?.points.filter((p) => p.score != null) ?? []);
  const pointedAt = signal(null);
  const plot = computed(
    () => size.value && state.book.value && layOutSizes(size.value, state, points.value),
  );
  const placeOf = (point) => [plot.value.x.scale(point.size), plot.value.y.scale(point.score)];

  // The chart costs a fit for each size, so it is made only for someone who looks at it.
  // The server keeps it for as long as it fits the book and the settings.
  const inView = signal(false);
  new IntersectionObserver((seen) => (inView.value = seen.at(-1).isIntersecting)).observe(canvas);
  effect(() => {
    const wanted = inView.value && server.online.value && state.settled.value;
    if (wanted && state.book.value && state.settings.value) server.ask("sizes");
  });

  showWhile("sizes-card", () => !state.isClassical.value);

  keepDrawn(canvas, size, (context) => {
    if (!plot.value) return;
    drawAxes(context, plot.value, palette.value, { grid: true });
    line(context, points.value.map(placeOf), { colour: palette.value.accent, width: 2 });
    if (points.value.length) return;
    const text = state.sizes.value?.done ? "No rule book to compare" : "Trying each size…";
    drawPlaceholder(context, plot.value, palette.value, text);
  });

  function description(point) {
    const { metric } = state.data.value;
    const parts = `${counted(point.size, "rule")}, ${counted(point.conditions, "condition")}`;
    return `${parts}: held-out ${metric} ${score(point.score, metric)}`;
  }

  function button(point) {
    const [x, y] = placeOf(point);
    const [enter, leave] = [() => (pointedAt.value = point), () => (pointedAt.value = null)];
    return html`<button
      type="button"
      class="size-point"
      aria-label="Adopt ${description(point)}"
      aria-current=${point.size === state.book.value?.rules.length}
      .style=${`left: ${x}px; top: ${y}px`}
      @click=${() => server.send("adopt", { size: point.size })}
      @pointerenter=${enter}
      @pointerleave=${leave}
      @focus=${enter}
      @blur=${leave}
    ></button>`;
  }

  show("size-points", () => plot.value && repeat(points.value, (point) => point.size, button));
  show("sizes-caption", () => {
    canvas.parentElement.ariaBusy = String(!state.sizes.value?.done);
    if (pointedAt.value) return description(pointedAt.value);
    const split = state.review.value?.split;
    const offer = points.value.length ? "Click a point to adopt that rule book. " : "";
    return html`${offer}${glossed("Held-out")} rows${split ? `, ${split}` : ""}.`;
  });
}

function layOutSizes(size, state, points) {
  const { metric } = state.data.value;
  const scores = points.length ? points.map((point) => point.score) : [0, 1];
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const margin = Math.max(0.01, (high - low) * 0.08);
  const sizes = points.map((point) => point.size);
  const most = Math.max(
    2,
    state.settings.value.max_rules ?? state.book.value.rules.length,
    ...sizes,
  );
  return layOut(
    size,
    { name: "rules", low: 0.5, high: most + 0.5, whole: true },
    {
      name: `held-out ${metric}`,
      low: low - margin,
      high: Math.min(high + margin, 1),
      format: metric === "accuracy" ? format(".1~%") : undefined,
    },
  );
}
