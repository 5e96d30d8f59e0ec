// Bottom right: the loss on a log scale, with the run's phases and where rules were pruned.

import { crisp, dot, font, keepDrawn, label, line, sizeOf, textWidth } from "../drawing/canvas.js";
import { drawAxes, drawPlaceholder, layOut } from "../drawing/plot.js";
import { steadied } from "../session/steady.js";
import { glossed } from "../ui/glossary.js";
import { byId, show } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { computed } from "../vendor/signals.js";
import { mountReplay } from "./replay.js";

const SMALLEST_LOSS = 1e-6;
const [FEWEST_STEPS, FEWEST_TUNING_STEPS] = [100, 20];
/** In a run the curves grow by this many steps, as often as the held-out loss is measured. */
const STEPS_AT_A_TIME = 4;

/** @param {import("../types.js").App} app */
export function mountLoss(app) {
  const { state, palette, attention } = app;
  const canvas = /** @type {HTMLCanvasElement} */ (byId("loss"));
  const size = sizeOf(canvas);
  const history = steadied(
    state.training,
    () => state.history.value,
    (drawn, latest) => Math.abs(latest.points.length - drawn.points.length) >= STEPS_AT_A_TIME,
  );
  const series = computed(() => seriesOf(history.value?.points ?? []));
  const lastStep = computed(() => series.value.training.at(-1)?.[0] ?? 0);
  const plot = computed(() => {
    const high = Math.max(
      state.isSystem.value ? FEWEST_TUNING_STEPS : FEWEST_STEPS,
      lastStep.value,
    );
    const steps = { name: "step", low: 0, high, whole: true };
    return size.value && layOut(size.value, steps, lossSpan(series.value), { top: 16, right: 12 });
  });

  keepDrawn(canvas, size, (context) => {
    const { x, y } = plot.value;
    const colours = palette.value;
    const { phases = [], prunes = [] } = history.value ?? {};
    if (lastStep.value) drawPhases(context, plot.value, phases, lastStep.value, colours);
    drawAxes(context, plot.value, colours, { grid: true });
    if (!lastStep.value) return drawPlaceholder(context, plot.value, colours, "No steps yet");

    const placed = (points) => points.map(([step, loss]) => [x.scale(step), y.scale(loss)]);
    const width = state.training.value ? 1 : 1.5; // a hairline is drawn eight times faster
    line(context, placed(series.value.training), { colour: colours.accent, width });
    line(context, placed(series.value.heldOut), { colour: colours["held-out"], width });
    for (const { step, rule } of prunes) {
      const colour = rule === attention.lit.value ? colours.accent : colours.muted;
      drawPrune(context, x.scale(step), plot.value.bottom, colour);
    }
    if (state.replaying.value) drawCursor(context, plot.value, state.status.value.step, colours);
  });

  const caption = computed(() => {
    if (!lastStep.value) return "The error at each step of training. Lower is better.";
    const { phases, prunes } = history.value;
    const jump = phases.some(({ phase }) => phase === "commit") && "It jumps at commit.";
    const pruned = prunes.length ? "▲ is a pruned rule. " : "";
    return `${jump || "Lower is better."} ${pruned}Drag to replay.`;
  });
  show("loss-caption", () => glossed(caption.value));

  mountReplay(app, canvas, { plot, lastStep });
}

function seriesOf(triples) {
  const [training, heldOut] = [1, 2].map((column) =>
    triples
      .filter((triple) => triple[column] !== null)
      .map((triple) => [triple[0], Math.max(triple[column], SMALLEST_LOSS)]),
  );
  return { training, heldOut };
}

function lossSpan({ training, heldOut }) {
  const losses = [...training, ...heldOut].map(([, loss]) => loss);
  const high = (losses.length ? Math.max(...losses) : 1) * 1.15;
  const low = Math.min(high / 3, ...losses) * 0.8;
  return { name: "loss", low, high, log: true };
}

function drawPhases(context, plot, phases, lastStep, palette) {
  const bands = phases.filter(({ phase }) => phase !== "finished");
  let edge = plot.right + 12;
  // From the right, so that the names of short late phases make room for each other.
  for (let i = bands.length - 1; i >= 0; i -= 1) {
    const { step, phase } = bands[i];
    const [from, to] = [step, bands[i + 1]?.step ?? lastStep].map(plot.x.scale);
    if (phase === "commit") {
      context.fillStyle = palette.wash;
      context.fillRect(from, plot.top, to - from, plot.height);
    }
    const border = [plot.top, plot.bottom].map((y) => [crisp(from), y]);
    if (i > 0) line(context, border, { colour: palette.line });
    const half = textWidth(phase, font(10.5)) / 2 + 3;
    const x = Math.min(Math.max((from + to) / 2, plot.left + half), edge - half);
    if (x + 3 * half < from) continue;
    label(context, phase, x, 7, { colour: palette.muted, font: font(10.5) });
    edge = x - half;
  }
}

function drawPrune(context, x, bottom, colour) {
  context.beginPath();
  context.moveTo(x, bottom - 7);
  context.lineTo(x + 3.5, bottom);
  context.lineTo(x - 3.5, bottom);
  context.fillStyle = colour;
  context.fill();
}

function drawCursor(context, plot, step, palette) {
  const x = clamp(plot.x.scale(step), plot.left, plot.right);
  const ends = [plot.top, plot.bottom].map((y) => [x, y]);
  context.globalAlpha = 0.65;
  context.fillStyle = palette.card;
  context.fillRect(x, plot.top, plot.right - x + 1, plot.height);
  context.globalAlpha = 1;
  line(context, ends, { colour: palette.ink, width: 1.5 });
  dot(context, x, plot.bottom, 5, { fill: palette.ink, stroke: palette.card, width: 2 });
}
