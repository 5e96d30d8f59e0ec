// Each class's recall and precision, and which classes are taken for which.

import { classColour } from "../drawing/colours.js";
import { figuresTable, swatch } from "../ui/fields.js";
import { glossed } from "../ui/glossary.js";
import { show, showWhile } from "../ui/view.js";
import { count, counted, percent, score } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { computed } from "../vendor/signals.js";
import { holesText } from "./fit.js";

/** With more classes than this, a matrix would not fit a phone, and its mistakes are listed. */
const MOST_IN_MATRIX = 6;
const MOST_MISTAKES = 50;
/** Longer names head the matrix's columns by their numbers. */
const MOST_LETTERS_ACROSS = 30;

/** @param {import("../types.js").App} app */
export function mountClasses({ state }) {
  const review = state.lastReview;
  const scores = computed(() => review.value?.classes);
  const names = () => scores.value.classes.map(({ name }) => name);

  for (const id of ["classes-card", "confusion-card"])
    showWhile(id, () => state.data.value?.classes);

  show("class-scores", () => scores.value && scoreTable(scores.value));
  show("class-figures", () => {
    if (!scores.value) return null;
    const figure = (name, text) =>
      html`<div>
        <dt>${name}${scores.value.unweighted && ", weighted"}</dt>
        <dd>${text}</dd>
      </div>`;
    return [
      figure("accuracy", percent(review.value.score)),
      figure(`always ${scores.value.commonest}`, percent(scores.value.commonest_accuracy)),
      figure(glossed("AUC"), score(scores.value.auc, "AUC")),
    ];
  });
  show("classes-caption", () => {
    if (!scores.value) return null;
    return `${review.value.rows}. Recall is the share of a class that the rules find. Precision is
      the share of their finds that are right. ${scores.value.unweighted}
      ${state.certainty.value?.never_predicted ?? ""}`;
  });

  show("confusion", () => {
    if (!scores.value) return null;
    return (names().length > MOST_IN_MATRIX ? mistakeList : matrix)(scores.value.cells, names());
  });
  show("confusion-caption", () => {
    if (!scores.value) return null;
    const { unseen, cells } = scores.value;
    const mistakes = cells.filter(([actual, predicted]) => actual !== predicted).length;
    const listed = `${counted(mistakes, "kind")} of mistake, the commonest first.`;
    const reading = names().length > MOST_IN_MATRIX ? listed : "The diagonal is right.";
    const others = unseen
      ? `Not shown: ${counted(unseen, "row")} of a class that training never saw.`
      : "";
    return `${review.value.rows}. ${reading} ${others} ${holesText(review.value)}`;
  });
}

function scoreTable({ table, classes }) {
  const colour = (i) => classColour((i * classes.length) / table.length);
  const line = ([name, rows, recall, precision], i) =>
    html`<tr class=${rows ? "" : "weighted hint"}>
      <th scope="row">${rows && swatch(colour(i))} ${name}</th>
      <td>${rows}</td>
      <td class="recall">${recall}</td>
      <td class="precision">${precision}</td>
    </tr>`;
  return figuresTable(["class", "rows", "recall", "precision"], table.map(line));
}

function matrix(cells, names) {
  const most = Math.max(1, ...cells.map(([, , rows]) => rows));
  const longest = Math.max(...names.map((name) => name.length));
  const isNumbered = longest * names.length > MOST_LETTERS_ACROSS;
  const tally = (actual, predicted) => {
    const rows = cells.find((cell) => cell[0] === actual && cell[1] === predicted)?.[2] ?? 0;
    const kind = actual === predicted ? "right" : "wrong";
    return html`<td class=${kind} .style=${`--amount: ${Math.sqrt(rows / most)}`}>
      ${count(rows)}
    </td>`;
  };
  const line = (name, actual) =>
    html`<tr>
      <th scope="row">${isNumbered ? `${name} (${actual + 1})` : name}</th>
      ${names.map((_, predicted) => tally(actual, predicted))}
    </tr>`;
  const heading = (name, i) =>
    html`<th scope="col" title=${name}>${isNumbered ? `(${i + 1})` : name}</th>`;
  return html`<table class="matrix">
    <thead>
      <tr>
        <th scope="col" class="corner">predicted&nbsp;→ actual&nbsp;↓</th>
        ${names.map(heading)}
      </tr>
    </thead>
    <tbody>
      ${names.map(line)}
    </tbody>
  </table>`;
}

function mistakeList(cells, names) {
  const mistakes = cells.filter(([actual, predicted]) => actual !== predicted);
  const line = ([actual, predicted, rows]) =>
    html`<tr>
      <th scope="row">${names[actual]}</th>
      <td>${names[predicted]}</td>
      <td>${count(rows)}</td>
    </tr>`;
  const commonest = mistakes.sort((a, b) => b[2] - a[2]).slice(0, MOST_MISTAKES);
  return figuresTable(["actual", "taken for", "rows"], commonest.map(line));
}
