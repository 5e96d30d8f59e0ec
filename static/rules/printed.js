// A rule's printed line, in colour, and what its words mean. Not a character of it is changed.

import { termColourName } from "../drawing/colours.js";
import { html, nothing } from "../vendor/lit-html.js";

const TOKEN = /"(?:[^"\\]|\\.)*"|\([^)]*\)|[^\s,]+/g;
const VERBS = ["IS", "AT", "TIMES", "RISES", "FALLS", "BY"];
const KEYWORDS = ["THEN", "START", "OTHERWISE", "AND", "OR", "ODDS", "OF", ...VERBS];

/** A longer list of categories or classes is folded until its rule is opened. */
const MOST_LISTED = 8;

const keyword = (text) => html`<span class="keyword">${text}</span>`;
const clause = (parts) => html`<span class="clause">${parts}</span>`;
const spaced = (parts) => parts.map((part, i) => [i ? " " : "", part]);

/**
 * @param {import("./types.js").Rule} rule
 * @param {import("./types.js").Book} book
 */
export function printedRule(rule, book) {
  const opening = rule.conditions.length ? "THEN" : baseName(book);
  const weight = rule.text.match(/ (\(weight [^)]*\))$/)?.[1];
  return spaced([
    ...(rule.conditions.length ? [printedConditions(rule, book)] : []),
    html`<span class="consequent">${printedConsequent(`${opening} ${rule.then}`)}</span>`,
    ...(weight ? [clause(html`<span class="aside">${weight}</span>`)] : []),
  ]);
}

/** @param {import("./types.js").Book} book */
export const baseName = (book) => (book.form === "cases" ? "OTHERWISE" : "START");

/**
 * A clause for each condition, so that a line wraps between conditions and not inside them.
 * @param {import("./types.js").Rule} rule
 * @param {import("./types.js").Book} book
 */
export function printedConditions({ conditions }, book) {
  const clauses = conditions.map((condition, place) => {
    const [name, ...verb] = condition.text.match(TOKEN);
    const colour = condition.terms.length > 1 ? "listed" : `term ${termColour(book, condition)}`;
    const terms = verb
      .splice(-condition.terms.length)
      .map((term, i) => [i ? ", " : "", html`<span class=${colour}>${term}</span>`]);
    // After a long name, "IS low" goes to the next line in one piece.
    const predicate = [keyword(verb.join(" ")), " ", folded(terms)];
    const kept = terms.length > 1 ? predicate : html`<span class="verb">${predicate}</span>`;
    const words = spaced([keyword(place ? "AND" : "IF"), columnName(name), kept]);
    return html`<span class="clause condition" data-meaning=${condition.meaning}>${words}</span>`;
  });
  return spaced(clauses);
}

function printedConsequent(text) {
  const clauses = [];
  let previous = null;
  for (const token of text.match(TOKEN)) {
    if (!previous || token === "AND" || token === "OR") clauses.push([]);
    clauses.at(-1).push(consequentWord(token, previous));
    previous = token;
  }
  return folded(spaced(clauses.map((words) => clause(spaced(words)))));
}

function consequentWord(token, previous) {
  if (KEYWORDS.includes(token)) return keyword(token);
  if (token.startsWith("(")) return html`<span class="aside">${token}</span>`;
  const isOutcome = previous === "OR" || VERBS.includes(previous);
  return isOutcome ? html`<span class="outcome">${token}</span>` : columnName(token);
}

function folded(parts) {
  if (parts.length <= MOST_LISTED) return parts;
  const rest = parts.slice(MOST_LISTED - 2);
  const fold = html`<span class="fold" data-more=${rest.length}><span>${rest}</span></span>`;
  return [parts.slice(0, MOST_LISTED - 2), fold];
}

/** Headers often end in units or remarks in brackets, which are set smaller. */
function columnName(token) {
  const [, name, brackets] = token.match(/^("?.[^([]*)(.*)$/s);
  return html`<span class="column">${name}<small>${brackets}</small></span>`;
}

/**
 * Each condition in its input's units, such as "weight 2,535 to 4,180, fully at 3,220". Effects show
 * the same words beside each condition instead, and keep this line for screen readers.
 * @param {import("./types.js").Rule} rule
 * @param {import("./types.js").Book} book
 */
export function meanings({ conditions }, book) {
  const lines = conditions
    .filter(({ meaning }) => meaning)
    .map(
      (condition) =>
        html`<span>
          <b class=${termColour(book, condition)}>${condition.input}</b> ${condition.meaning}
        </span>`,
    );
  return lines.length
    ? html`<p class=${book.form === "cases" ? "meanings" : "unseen"}>${lines}</p>`
    : nothing;
}

/**
 * @param {import("./types.js").Book} book
 * @param {string} input
 * @returns {import("./types.js").Term[]} none for a category input
 */
export const termsOf = ({ terms }, input) => (Object.hasOwn(terms, input) ? terms[input] : []);

function termColour(book, condition) {
  const terms = termsOf(book, condition.input);
  const place = terms.findIndex(({ name }) => name === condition.terms[0]);
  return place < 0 ? "category" : termColourName(place, terms.length);
}
