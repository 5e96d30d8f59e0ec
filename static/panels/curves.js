// The middle row: the terms of the two inputs on the axes, over the data's distribution.

import {
  crisp,
  dot,
  fitted,
  font,
  keepDrawn,
  label,
  line,
  sizeOf,
  textWidth,
} from "../drawing/canvas.js";
import { termColourName } from "../drawing/colours.js";
import { drawAxes, layOut } from "../drawing/plot.js";
import { byId, show } from "../ui/view.js";
import { cell, clamp, fraction } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { computed, effect } from "../vendor/signals.js";
import { mountTermHandles } from "./term-handles.js";

const MEMBERSHIP = { name: "membership", low: 0, high: 1 };
const NAME_FONT = font(11, 600);

/** @param {import("../types.js").App} app */
export function mountCurves(app) {
  mountPanel(app, "x", "Each curve is one word; the grey bars are the data.");
  mountPanel(app, "y", "Nobody placed these curves. Drag a dot to move one.");
}

function mountPanel(app, axis, caption) {
  const { state, palette, attention } = app;
  const canvas = byId(`curves-${axis}`);
  const size = sizeOf(canvas);
  const input = computed(() => state.axes.value?.[axis]);
  const curves = computed(() => state.curves.value?.[axis]);
  const plot = computed(() => {
    if (!size.value || !input.value) return null;
    const up = input.value.categories ? rowCounts(state.histograms.value?.[axis]) : MEMBERSHIP;
    return layOut(size.value, input.value, up, { top: 20 });
  });

  /** How strongly to draw a term: fully if the lit rule names it or, failing one, any rule does. */
  function emphasis(term) {
    const rule = attention.litRule.value;
    if (!rule) return term.used || state.untouched.value ? 1 : 0.5;
    const names = (c) => c.input === input.value.name && c.term === term.name;
    return rule.conditions.some(names) ? 1 : 0.15;
  }

  keepDrawn(canvas, size, (context) => {
    if (!plot.value) return;
    const counts = state.histograms.value?.[axis] ?? [];
    const terms = curves.value?.terms ?? [];
    const point = state.explanation.value?.memberships[input.value.name];
    if (input.value.categories) {
      const named = (i) => terms[i] && emphasis(terms[i]) === 1;
      const colourOf = (i) => (named(i) ? palette.value.accent : palette.value.line);
      drawBars(context, plot.value, counts, { colourOf, gap: 0.3, reach: 1 });
    } else {
      drawBars(context, plot.value, counts, { colourOf: () => palette.value.line, gap: 0.1 });
      const negated = attention.litRule.value?.conditions.find(
        (c) => c.input === input.value.name && c.negated,
      )?.term;
      if (curves.value)
        drawTerms(context, plot.value, curves.value, palette.value, { emphasis, negated });
    }
    drawAxes(context, plot.value, palette.value);
    if (point?.position != null) {
      drawPoint(context, plot.value, input.value.categories ? [] : terms, point, palette.value);
    }
  });

  show(`curves-${axis}-title`, () => {
    const name = input.value?.name;
    return name ? html`Membership <span class="name" title=${name}>${name}</span>` : "Membership";
  });
  show(`curves-${axis}-caption`, () => {
    return input.value?.categories
      ? "Rows in each category. Rules name the coloured ones."
      : caption;
  });
  show(`curves-${axis}-summary`, () => {
    const point = state.explanation.value?.memberships[input.value?.name];
    if (!point || state.training.value) return null;
    const degrees = Object.entries(point.terms).map(([n, m]) => `${cell(n)} ${fraction(m)}`);
    return `At the chosen point: ${degrees.join(", ")}.`;
  });
  effect(() => void (canvas.closest("figure").hidden = Boolean(state.axes.value) && !input.value));
  mountTermHandles(app, `curves-${axis}-handles`, { input, curves, plot });
}

const rowCounts = (counts) => ({
  name: "rows",
  low: 0,
  high: Math.max(1, ...(counts ?? [])),
  whole: true,
});

function drawBars(context, plot, counts, { colourOf, gap, reach = 0.6 }) {
  const [width, most] = [plot.width / counts.length, Math.max(1, ...counts)];
  counts.forEach((count, i) => {
    const height = (reach * plot.height * count) / most;
    context.fillStyle = colourOf(i);
    context.fillRect(plot.left + (i + gap / 2) * width, plot.bottom, width * (1 - gap), -height);
  });
}

/** The `negated` term is drawn as the lit rule reads it: upside down. */
function drawTerms(context, plot, { terms, samples, cells }, palette, { emphasis, negated }) {
  const names = placedNames(terms, plot, negated);
  terms.forEach((term, place) => {
    const colour = palette[termColourName(place, terms.length)];
    const points = Array.from(new Uint8Array(cells, place * samples, samples), (level, i) => [
      plot.left + (i / (samples - 1)) * plot.width,
      plot.y.scale(term.name === negated ? 1 - level / 255 : level / 255),
    ]);
    const strength = emphasis(term);
    context.globalAlpha = strength;
    line(context, points, { colour, width: strength === 1 ? 2.25 : 1.5 });
    context.lineTo(plot.right, plot.bottom);
    context.lineTo(plot.left, plot.bottom);
    context.globalAlpha = 0.1 * strength;
    context.fillStyle = colour;
    context.fill();
    context.globalAlpha = Math.max(strength, 0.35);
    label(context, names[place].text, names[place].x, 6, { colour, font: NAME_FONT });
  });
  context.globalAlpha = 1;
}

/** Each name over its term's centre, pushed aside only as far as its neighbours require. */
function placedNames(terms, plot, negated) {
  const names = terms.map((term) => {
    const text = fitted(
      term.name === negated ? `NOT ${term.name}` : term.name,
      (plot.width + 20) / terms.length - 6,
      NAME_FONT,
    );
    return { text, x: plot.x.scale(term.centre), half: textWidth(text, NAME_FONT) / 2 + 3 };
  });
  const inOrder = names.toSorted((a, b) => a.x - b.x);
  let edge = plot.left - 12;
  for (const name of inOrder) {
    name.x = Math.max(name.x, edge + name.half);
    edge = name.x + name.half;
  }
  edge = plot.right + 12;
  for (const name of inOrder.reverse()) {
    name.x = Math.min(name.x, edge - name.half);
    edge = name.x - name.half;
  }
  return names;
}

/** The explained point: a line at its value, and its degree of membership in each term. */
function drawPoint(context, plot, terms, point, palette) {
  const x = crisp(clamp(plot.x.scale(point.position), plot.left, plot.right));
  const ends = [plot.top, plot.bottom].map((y) => [x, y]);
  line(context, ends, { colour: palette.ink, dash: [3, 3] });
  const side = x > plot.right - 44 ? -1 : 1;
  const marks = terms
    .map(({ name }, i) => [point.terms[name], palette[termColourName(i, terms.length)]])
    .sort(([a], [b]) => b - a);
  let lastY = -Infinity;
  for (const [degree, colour] of marks) {
    const y = plot.y.scale(degree);
    dot(context, x, y, 4, { fill: colour, stroke: palette.card, width: 1.5 });
    if (degree < 0.005) continue;
    lastY = Math.max(Math.min(y, plot.bottom - 7), lastY + 13);
    context.fillStyle = palette.card;
    context.fillRect(x + side * 22 - 15, lastY - 6, 30, 12);
    label(context, degree.toFixed(2), x + side * 22, lastY, { colour, font: NAME_FONT });
  }
}
