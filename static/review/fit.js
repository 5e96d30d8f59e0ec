// Predicted against actual on the held-out rows, or a confusion matrix for classes.

import { dot, keepDrawn, line, sizeOf } from "../drawing/canvas.js";
import { drawAxes, layOut } from "../drawing/plot.js";
import { byId, show } from "../ui/view.js";
import { count, counted, percent } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";

/** @param {import("../types.js").App} app */
export function mountFit({ state, palette }) {
  const canvas = byId("fit");
  const size = sizeOf(canvas);

  effect(() => {
    byId("review").hidden = !state.settled.value || !state.hasRows.value;
    canvas.parentElement.hidden = Boolean(state.data.value?.classes);
  });

  keepDrawn(canvas, size, (context) => {
    if (!state.review.value?.fit) return;
    const pairs = new Float32Array(state.review.value.fit);
    const output = state.data.value.outputs[state.view.value.output];
    const [low, high] = [Math.min(output.low, ...pairs), Math.max(output.high, ...pairs)];
    const span = (side) => ({ name: `${side} ${output.name}`, low, high });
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

  show("confusion", () => {
    const matrix = state.review.value?.confusion;
    return matrix && confusionTable(matrix, state.data.value.classes);
  });

  show("fit-caption", () => {
    const [review, data] = [state.review.value, state.data.value];
    if (!review) return null;
    const reading = data.classes ? "The diagonal is right." : "On the line, the rules are exact.";
    const gaps = review.uncovered_share ? `No rule covers ${percent(review.uncovered_share)}.` : "";
    return `${counted(data.counts.held_out, "held-out row")}. ${reading} ${gaps}`;
  });
}

function confusionTable(matrix, classes) {
  const most = Math.max(1, ...matrix.map((counts) => Math.max(...counts)));
  const name = (text) => html`<span class="name" title=${text}>${text}</span>`;
  const tally = (rows, isRight) =>
    html`<td class=${isRight ? "right" : "wrong"} .style=${`--amount: ${Math.sqrt(rows / most)}`}>
      ${count(rows)}
    </td>`;
  return html`<table>
    <thead>
      <tr>
        <th scope="col" class="corner">predicted&nbsp;→ actual&nbsp;↓</th>
        ${classes.map((text) => html`<th scope="col">${name(text)}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${matrix.map(
        (counts, actual) =>
          html`<tr>
            <th scope="row">${name(classes[actual])}</th>
            ${counts.map((rows, predicted) => tally(rows, predicted === actual))}
          </tr>`,
      )}
    </tbody>
  </table>`;
}
