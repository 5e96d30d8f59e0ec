// Predicted against actual, for a number target.

import { dot, keepDrawn, line, sizeOf } from "../drawing/canvas.js";
import { drawAxes, layOut } from "../drawing/plot.js";
import { byId, show, showWhile } from "../ui/view.js";
import { percent } from "../ui/words.js";

/** @param {import("../types.js").App} app */
export function mountFit({ state, palette }) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("fit"));
  const size = sizeOf(canvas);
  const review = state.lastReview;

  showWhile("fit-card", () => !state.data.value?.classes);

  keepDrawn(canvas, size, (context) => {
    if (!review.value?.fit) return;
    const pairs = new Float32Array(review.value.fit);
    const output = state.data.value.outputs[state.view.value.output];
    const known = pairs.filter(Number.isFinite); // where no rule fires there may be no prediction
    // Where the rules give a change, the pairs are of the column itself, as the score is.
    const source = state.data.value.made.find(({ name }) => name === output.name)?.source;
    const ends = source ? known : [output.low, output.high, ...known];
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    const span = (side) => ({ name: `${side} ${source ?? output.name}`, low, high });
    const plot = layOut(size.value, span("actual"), span("predicted"));
    drawAxes(context, plot, palette.value, { grid: true });
    const diagonal = [low, high].map((value) => [plot.x.scale(value), plot.y.scale(value)]);
    line(context, diagonal, { colour: palette.value.muted, dash: [4, 4] });
    const isCrowded = pairs.length > 800;
    context.globalAlpha = isCrowded ? 0.35 : 0.65;
    for (let i = 0; i < pairs.length; i += 2) {
      const [x, y] = [plot.x.scale(pairs[i]), plot.y.scale(pairs[i + 1])];
      dot(context, x, y, isCrowded ? 1.8 : 2.8, { fill: palette.value.accent });
    }
  });

  show("fit-caption", () => {
    if (!review.value?.fit) return null;
    return `${review.value.rows}. On the line, the rules are exact. ${holesText(review.value)}`;
  });
}

/** @param {import("./types.js").Review} review */
export const holesText = ({ hole_share: share }) =>
  share ? `No rule covers ${percent(share)}.` : "";
