// The middle row: the terms of the two inputs on the axes, over the data's distribution, and those
// of a fuzzy output. The lower canvas holds what stands still in a run, and the upper one the terms.

import { crisp, dot, keepDrawn, label, line, sizeOf } from "../drawing/canvas.js";
import { termColourName } from "../drawing/colours.js";
import { drawAxes, layOut } from "../drawing/plot.js";
import { partOn } from "../rules/attention.js";
import { differBy, steadied } from "../session/steady.js";
import { byId, show } from "../ui/view.js";
import { cell, clamp, count, fraction } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { computed, effect } from "../vendor/signals.js";
import { explainedValue } from "./slice.js";
import { mountTermHandles } from "./term-handles.js";
import { NAME_LINE, TERM_FONT, linesFor, placedNames } from "./term-names.js";

const MEMBERSHIP = { name: "membership", low: 0, high: 1 };
/** About how much of a canvas's width the vertical axis takes. */
const AXIS_WIDTH = 40;

/** @param {import("../types.js").App} app */
export function mountCurves(app) {
  for (const side of /** @type {const} */ (["x", "y", "output"])) mountPanel(app, side);
}

/**
 * Of a panel of terms. Their dots show only on a finished book.
 * @param {import("../types.js").App["state"]} state
 * @param {"x" | "y" | "output"} side
 */
function termsCaption({ hasRows, isSystem, settled, untouched }, side) {
  if (side === "output") return "The words after THEN.";
  if (side === "x") {
    if (isSystem.value && settled.value) return "Drag a dot to move a term.";
    return `Each curve is one word${hasRows.value ? "; the grey bars are the data" : ""}.`;
  }
  if (untouched.value) return "Training will move these curves.";
  if (!settled.value) return "Training moves these curves.";
  return isSystem.value ? "Point at a dot for its term's corners." : "Drag a dot to move a term.";
}

/**
 * @param {import("../types.js").App} app
 * @param {"x" | "y" | "output"} side
 */
function mountPanel(app, side) {
  const { state, palette, attention } = app;
  const [ground, canvas] = byId(`curves-${side}`).parentElement.querySelectorAll("canvas");
  const size = sizeOf(canvas);
  const hasCurves = computed(() => Boolean(state.curves.value?.[side]));
  const input = computed(() => {
    if (side !== "output") return state.axes.value?.[side];
    const output = hasCurves.value && state.data.value.outputs[state.view.value.output];
    return output ? /** @type {import("./types.js").AxisInput} */ (output) : null;
  });
  const curves = steadied(state.training, () => state.curves.value?.[side], haveMoved);
  const counts = computed(() => state.histograms.value?.[side] ?? []);
  const lines = computed(() => {
    const names = curves.value?.terms.map(({ name }) => name) ?? [];
    return linesFor(names, (size.value?.width ?? 0) - AXIS_WIDTH);
  });
  const plot = computed(() => {
    if (!size.value || !input.value) return null;
    const rows = { name: "rows", low: 0, high: Math.max(1, ...counts.value), whole: true };
    const top = 8 + NAME_LINE * lines.value;
    return layOut(size.value, input.value, input.value.categories ? rows : MEMBERSHIP, { top });
  });
  const litCondition = computed(() => partOn(attention.litRule.value, input.value?.name));

  /** How strongly to draw a term: fully if the lit rule covers it or, failing one, any rule. */
  function emphasis(name) {
    if (attention.litRule.value) return litCondition.value?.covered.includes(name) ? 1 : 0.15;
    return state.untouched.value || curves.value?.used.includes(name) ? 1 : 0.5;
  }

  keepDrawn(ground, size, (context) => {
    if (!plot.value) return;
    const { categories } = input.value;
    const isColoured = (i) =>
      categories && (emphasis(categories[i]) === 1) !== Boolean(litCondition.value?.negated);
    const colourOf = (i) => (isColoured(i) ? palette.value.accent : palette.value.line);
    drawBars(context, plot.value, counts.value, colourOf, categories ? 1 : 0.6);
    drawAxes(context, plot.value, palette.value);
  });

  keepDrawn(canvas, size, (context) => {
    if (!plot.value) return;
    const terms = curves.value?.terms ?? [];
    if (terms.length) {
      const look = { emphasis, condition: litCondition.value, lines: lines.value };
      drawTerms(context, plot.value, curves.value, palette.value, look);
    }
    const value = explainedValue(state.explanation.value, input.value);
    if (value === null) return;
    const degrees = state.explanation.value.memberships[input.value.name].terms;
    const inOrder = terms.map(({ name }) => degrees[name] ?? 0);
    drawPoint(context, plot.value, value, inOrder, palette.value);
  });

  show(`curves-${side}-title`, () => {
    const name = input.value?.name;
    const title = side === "output" ? "Output" : "Membership";
    return name ? html`${title} <span class="name" title=${name}>${name}</span>` : title;
  });
  show(`curves-${side}-caption`, () => {
    const { categories, n_categories: all } = input.value ?? {};
    if (!categories) return termsCaption(state, side);
    const which = categories.length < all ? `${categories.length} of ${count(all)} categories` : "";
    const colours = state.untouched.value ? "" : " Rules name the coloured ones.";
    return `${state.hasRows.value ? `Rows in ${which || "each category"}.` : which}${colours}`;
  });
  show(`curves-${side}-summary`, () => {
    const point = state.explanation.value?.memberships[input.value?.name];
    if (!point || state.training.value) return null;
    const held = Object.entries(point.terms).filter(([, m]) => m || !input.value.categories);
    const degrees = held.map(([name, membership]) => `${cell(name)} ${fraction(membership)}`);
    return `At the chosen point: ${degrees.join(", ")}.`;
  });
  effect(() => {
    const isAwaited = !state.axes.value && side !== "output";
    canvas.closest("figure").hidden = !input.value && !isAwaited;
  });
  mountTermHandles(app, `curves-${side}-handles`, { input, curves, plot });
}

/** Whether some curve has moved by about a pixel, or has another name or emphasis. */
function haveMoved(drawn, latest) {
  const words = ({ input, used, terms }) => JSON.stringify([input, used, terms.map((t) => t.name)]);
  if (words(drawn) !== words(latest)) return true;
  return drawn.terms.some((_, i) => differBy(drawn.levels[i], latest.levels[i], 4));
}

/** @param {number} reach The share of the plot's height that the tallest bar takes. */
function drawBars(context, plot, counts, colourOf, reach) {
  const [width, most] = [plot.width / counts.length, Math.max(1, ...counts)];
  const gap = width > 4 ? width / 8 : 0;
  counts.forEach((rows, i) => {
    const height = Math.max(rows ? 1 : 0, (reach * plot.height * rows) / most);
    context.fillStyle = colourOf(i);
    context.fillRect(plot.left + i * width + gap / 2, plot.bottom, width - gap, -height);
  });
}

/** A lit `condition` that is more than one term is also drawn as it reads, in a dashed line. */
function drawTerms(context, plot, curves, palette, { emphasis, condition, lines }) {
  const { terms, shares, levels } = curves;
  const peak = ({ name, centre }) => ({
    text: name,
    x: clamp(plot.x.scale(centre), plot.left, plot.right),
  });
  const names = placedNames(terms.map(peak), lines, plot.size.width);
  terms.forEach(({ name }, place) => {
    const colour = palette[termColourName(place, terms.length)];
    const strength = emphasis(name);
    context.globalAlpha = strength;
    line(context, outline(plot, shares, levels[place]), { colour, width: strength < 1 ? 1.5 : 2 });
    context.lineTo(plot.right, plot.bottom);
    context.lineTo(plot.left, plot.bottom);
    context.globalAlpha = 0.1 * strength;
    context.fillStyle = colour;
    context.fill();
    context.globalAlpha = Math.max(strength, 0.35);
    label(context, names[place].text, names[place].x, names[place].y, { colour, font: TERM_FONT });
  });
  context.globalAlpha = 1;

  const covered = levels.filter((_, i) => condition?.covered.includes(terms[i].name));
  if (!covered.length || (covered.length === 1 && !condition.negated)) return;
  const sums = shares.map((_, i) => covered.reduce((sum, curve) => sum + curve[i], 0));
  const truths = sums.map((sum) => (condition.negated ? 255 - sum : sum));
  line(context, outline(plot, shares, truths), { colour: palette.ink, width: 2, dash: [5, 3] });
}

/** A curve's points, less those inside a level stretch, which cost time and change nothing. */
function outline({ left, bottom, width, height }, shares, levels) {
  const points = [];
  levels.forEach((level, i) => {
    if (level === levels[i - 1] && level === levels[i + 1]) return;
    points.push([left + shares[i] * width, bottom - (level / 255) * height]);
  });
  return points;
}

/** The explained point: a line at its value, and its degree of membership in each term. */
function drawPoint(context, plot, value, degrees, palette) {
  const x = crisp(plot.x.scale(value));
  const ends = [plot.top, plot.bottom].map((y) => [x, y]);
  line(context, ends, { colour: palette.ink, dash: [3, 3] });
  const textX = x > plot.right - 44 ? x - 22 : x + 22;
  const marks = degrees
    .map((degree, i) => ({ degree, colour: palette[termColourName(i, degrees.length)] }))
    .sort((a, b) => b.degree - a.degree);
  let lastY = -Infinity;
  for (const { degree, colour } of marks) {
    const y = plot.y.scale(degree);
    dot(context, x, y, 4, { fill: colour, stroke: palette.card, width: 1.5 });
    lastY = Math.max(Math.min(y, plot.bottom - 7), lastY + 13);
    if (degree < 0.005 || lastY > plot.bottom) continue;
    context.fillStyle = palette.card;
    context.fillRect(textX - 15, lastY - 6, 30, 12);
    label(context, degree.toFixed(2), textX, lastY, { colour, font: TERM_FONT });
  }
}
