// What each input does: the mean prediction along it, as a curve or as bars, over the rows.

import { keepDrawn, line, sizeOf } from "../drawing/canvas.js";
import { classColour } from "../drawing/colours.js";
import { drawAxes, layOut } from "../drawing/plot.js";
import { lastKnown } from "../session/steady.js";
import { byId, markWhileStale, show } from "../ui/view.js";
import { count, inRange, percent } from "../ui/words.js";
import { format } from "../vendor/d3.js";
import { html, nothing } from "../vendor/lit-html.js";
import { computed, signal } from "../vendor/signals.js";

const FIRST_SHOWN = 8;
/** Of the partner input's values, from the first to the last. */
const GIVEN_COLOURS = [["term-3"], ["term-0", "term-6"], ["term-0", "term-3", "term-6"]];
/** Of a chart's height. */
const TALLEST_BIN = 0.28;

const wholePercent = format(".0%");

/** @param {import("../types.js").App} app */
export function mountEffects(app) {
  const { state } = app;
  const section = lastKnown(state, state.effects);
  const showsAll = signal(false);
  const effects = computed(() =>
    section.value?.map((effect) => ({ ...effect, curves: styledCurves(app, effect.curves) })),
  );
  // One scale for all, so that a steep curve means a large effect.
  const range = computed(() => {
    const values =
      effects.value?.flatMap(({ curves }) =>
        curves.flatMap((c) => [...c.values, ...c.low, ...c.high]),
      ) ?? [];
    const [low, high] = [Math.min, Math.max].map((end) =>
      values.reduce((a, b) => end(a, b), values[0]),
    );
    return { low, high };
  });
  const canvases = [];
  const canvasAt = (place) => (canvases[place] ??= createCurveCanvas(app, effects, range, place));
  markWhileStale("effects", state.effects);

  show("effect-charts", () =>
    effects.value?.slice(0, showsAll.value ? undefined : FIRST_SHOWN).map((effect, place) => {
      const data = state.data.value;
      const write = data.classes ? percent : (value) => inRange(value, range.value, 3);
      const chart = effect.labels.length
        ? bars(effect, write, quantity(app, effect))
        : html`<div class="stage" role="img" aria-label=${curveSummary(effect, write)}>
            ${canvasAt(place)}
          </div>`;
      return html`<figure class="effect">
        <h3>
          <span class="input">${effect.input}</span>
          <span class="importance">importance <b>${wholePercent(effect.importance)}</b></span>
        </h3>
        ${chart}
        <figcaption>${legend(effect, write, data)}</figcaption>
      </figure>`;
    }),
  );

  show("effects-caption", () => {
    if (!effects.value) return "Working out each input's effect…";
    if (!effects.value.length) return "No rule names an input.";
    const band = "A band or a whisker shows how far the refits disagree.";
    const scale = "The curves share one scale, and grey shows where the rows lie.";
    const paired = effects.value.filter(({ curves }) => curves.some(({ given }) => given));
    const marks = new Set(paired.map(({ x }) => (x.length ? "dashed lines" : "thin bars")));
    const held = `The ${[...marks].join(" and ")} hold a second input still: where they differ in
      shape, the effect depends on it.`;
    return `The mean prediction when one input is set to a value and the others stay as they are in
      the training rows. ${effects.value.some(({ x }) => x.length) ? scale : ""}
      ${marks.size ? held : ""} ${effects.value[0].curves[0]?.low.length ? band : ""}`;
  });
  show("more-effects", () => {
    if (!(effects.value?.length > FIRST_SHOWN)) return null;
    return showsAll.value ? "Show fewer" : `Show all ${count(effects.value.length)} inputs`;
  });
  byId("more-effects").addEventListener("click", () => (showsAll.value = !showsAll.value));
}

/** The curves of the target on show, or of the classes, each with its colour. */
function styledCurves({ state, palette }, all) {
  const { classes, targets } = state.data.value;
  const curves = classes ? all : all.filter((c) => c.output === targets[state.view.value.output]);
  const given = curves.filter((curve) => curve.given);
  const colour = (curve) => {
    if (curve.given) return palette.value[GIVEN_COLOURS[given.length - 1][given.indexOf(curve)]];
    return classes?.length > 2 ? classColour(classes.indexOf(curve.output)) : palette.value.accent;
  };
  return curves.map((curve) => ({ ...curve, colour: colour(curve) }));
}

function quantity({ state }, { curves: [{ output }] }) {
  const { classes } = state.data.value;
  if (!classes) return output;
  return classes.length > 2 ? "probability" : `probability of ${output}`;
}

/** A canvas for each rank, which outlives the input that holds the rank. */
function createCurveCanvas(app, effects, range, place) {
  const canvas = document.createElement("canvas");
  const size = sizeOf(canvas);
  keepDrawn(canvas, size, (context) => {
    const effect = effects.value?.[place];
    if (!effect?.x.length) return;
    const { x, distribution, curves, probabilities } = effect;
    const plot = layOut(
      size.value,
      { name: effect.input, low: x[0], high: x.at(-1) },
      {
        name: quantity(app, effect),
        ...range.value,
        format: probabilities ? format("~%") : undefined,
      },
    );
    drawAxes(context, plot, app.palette.value, { grid: true });
    const binWidth = plot.width / distribution.length;
    context.fillStyle = app.palette.value.muted;
    context.globalAlpha = 0.22;
    distribution.forEach((share, bin) => {
      const height =
        share && Math.max(1.5, (TALLEST_BIN * plot.height * share) / Math.max(...distribution));
      context.fillRect(plot.left + bin * binWidth, plot.bottom - height, binWidth - 1, height);
    });
    const placed = (values) => values.map((value, i) => [plot.x.scale(x[i]), plot.y.scale(value)]);
    for (const { low, high, colour } of curves) {
      context.beginPath();
      for (const [across, up] of [...placed(low), ...placed(high).reverse()])
        context.lineTo(across, up);
      context.fillStyle = colour;
      context.fill();
    }
    context.globalAlpha = 1;
    for (const { values, colour, given } of curves.toReversed()) {
      line(
        context,
        placed(values),
        given ? { colour, width: 1.2, dash: [4, 3] } : { colour, width: 2.5 },
      );
    }
  });
  return canvas;
}

function curveSummary({ input, x, curves: [{ output, values }] }, write) {
  const at = (place) => `${write(values.at(place))} at ${+x.at(place).toPrecision(4)}`;
  return `Along ${input}, ${output} goes from ${at(0)} to ${at(-1)}.`;
}

/** Each curve's bars stand out from its own mean, which is the line down the middle. */
function bars({ labels, distribution, curves }, write, name) {
  const total = distribution.reduce((sum, share) => sum + share) || 1;
  const offsets = curves.map(({ values, low, high }) => {
    const middle = values.reduce((sum, value, i) => sum + (value * distribution[i]) / total, 0);
    return values.map((value, i) =>
      (low.length ? [value, low[i], high[i]] : [value]).map((each) => each - middle),
    );
  });
  const longest = Math.max(...offsets.flat(2).map(Math.abs)) || 1;
  const barOf = ({ colour, given }, offset) => {
    const [length, low, high] = offset.map((each) => (50 * each) / longest);
    const reach = `margin-left: ${50 + low}%; width: ${high - low}%`;
    const box = `margin-left: ${50 + Math.min(0, length)}%; width: ${Math.abs(length)}%`;
    return html`<span
        class="span ${given ? "given" : ""}"
        .style=${`${box}; color: ${colour}`}
      ></span
      >${low === undefined ? nothing : html`<span class="whisker" .style=${reach}></span>`}`;
  };
  const row = (label, i) =>
    html`<tr>
      <th scope="row">${label}</th>
      <td class="rows-share">${wholePercent(distribution[i])}</td>
      <td class="spans">${curves.map((curve, place) => barOf(curve, offsets[place][i]))}</td>
      <td class="mean">${write(curves[0].values[i])}</td>
    </tr>`;
  return html`<table>
    <colgroup>
      <col class="labels" />
      <col class="shares" />
      <col />
      <col class="means" />
    </colgroup>
    <thead>
      <tr>
        <th><span class="unseen">value</span></th>
        <th>rows</th>
        <th colspan="2">${name === "probability" ? `probability of ${curves[0].output}` : name}</th>
      </tr>
    </thead>
    <tbody>
      ${labels.map(row)}
    </tbody>
  </table>`;
}

function legend({ curves }, write, { classes }) {
  const hasManyClasses = classes?.length > 2;
  const entry = ({ output, given, colour }) => {
    const text = hasManyClasses ? `${output}${given && ` if ${given}`}` : given || "all rows";
    const key = html`<span
      class="line ${given ? "given" : ""}"
      .style=${`color: ${colour}`}
    ></span>`;
    return html`<span>${key}${text}</span>`;
  };
  const [{ blank }] = curves;
  return [
    curves.length > 1 || hasManyClasses ? curves.map(entry) : nothing,
    blank == null ? nothing : html`<span>when blank: <b>${write(blank)}</b></span>`,
  ];
}
