// One prediction as a waterfall: from the start, through each rule that applies, to the result.

import { counted, fraction, inRange, percent, probability } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { printedConditions } from "./printed.js";

/** Of more steps than this, only the largest are listed. In a grid of bells, every rule has one. */
const [MOST_STEPS, MOST_CLASSICAL_STEPS] = [40, 16];

/**
 * @param {import("../types.js").App} app
 * @param {import("./types.js").Waterfall} waterfall
 */
export function waterfallTable({ state, attention }, waterfall) {
  const { output, start, start_label: startLabel, steps, result, shares } = waterfall;
  const [book, data] = [state.book.value, state.data.value];
  const write = (value) =>
    data.classes ? probability(value) : inRange(value, data.outputs[output]);
  const levels = [start, result, ...steps.map((step) => step.after)];
  const [low, high] = data.classes ? [0, 1] : [Math.min(...levels), Math.max(...levels)];
  const place = (value) => (100 * (value - low)) / (high - low || 1);
  const span = (from, to, kind) => {
    const box = `left: ${place(Math.min(from, to))}%; right: ${100 - place(Math.max(from, to))}%`;
    return html`<td class="track"><span class=${kind} .style=${box}></span></td>`;
  };
  const level = (name, value) =>
    html`<tr class="level">
      <th scope="row">${name}</th>
      <td></td>
      ${span(value, value, "mark")}
      <td class="contribution">${write(value)}</td>
    </tr>`;
  const line = ({ number, label, strength, change, before, after }) => {
    const rule = book.rules.find((candidate) => candidate.number === number);
    const pointing = attention.pointing(rule ? number : null);
    const name = rule ? html`<b>${number}</b> ${printedConditions(rule, book)}` : label;
    return html`<tr
      class="step"
      data-rule=${number ?? nothing}
      @pointermove=${pointing.move}
      @pointerleave=${pointing.leave}
    >
      <th scope="row">${name}</th>
      <td>
        <div class="strength">${rule ? fraction(strength) : ""}</div>
        ${shares ? html`<div class="share">${percent(shares[number])}</div>` : nothing}
      </td>
      ${span(before, after, after < before ? "falls" : "rises")}
      <td class="contribution">${change}</td>
    </tr>`;
  };
  const silent = book.rules.length - steps.filter(({ number }) => number !== null).length;
  const size = ({ before, after }) => Math.abs(after - before);
  const most = book.outputs.length ? MOST_CLASSICAL_STEPS : MOST_STEPS;
  const slight = new Set(steps.toSorted((a, b) => size(b) - size(a)).slice(most));
  return html`<table class="waterfall ${data.classes ? "of-classes" : ""}">
      <thead>
        <tr>
          <th>rule</th>
          <th>strength${shares ? ", share" : ""}</th>
          <th><span class="unseen">waterfall</span></th>
          <th>contribution</th>
        </tr>
      </thead>
      <tbody>
        ${level(startLabel, start)} ${steps.filter((step) => !slight.has(step)).map(line)}
      </tbody>
      <tfoot>
        ${level(data.classes ? `probability of ${data.classes[output]}` : "prediction", result)}
      </tfoot>
    </table>
    <p class="hint">
      ${arithmetic(book, data, output)}
      ${silent ? `Not listed: ${counted(silent, "rule")} with no part here.` : ""}
      ${slight.size ? `Not listed: ${counted(slight.size, "rule")} with a smaller part.` : ""}
    </p>`;
}

function arithmetic({ form, multiplies, outputs }, { classes }, output) {
  if (outputs.length) {
    const scaled = outputs[output].defuzzifier === "weighted sum" ? "" : ", scaled to 100%";
    return `Share is strength × weight${scaled}. A rule contributes its share of its value here.`;
  }
  if (form === "cases")
    return "Share is strength × weight, scaled to 100%. A rule contributes its share of the way from OTHERWISE to its value.";
  if (!multiplies) return "A rule adds its amount × its strength.";
  return `A rule multiplies the ${classes ? "odds" : "value"} by its factor, to the power of its strength.`;
}
