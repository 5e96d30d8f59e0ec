// A rule's printed line, in colour. Not a character of it is changed.

import { termColourName } from "../drawing/colours.js";
import { html } from "../vendor/lit-html.js";

const TOKEN = /"(?:[^"\\]|\\.)*"|\([^)]*\)|\S+/g;
const OPENS_CLAUSE = ["IF", "AND", "THEN", "OR", "OTHERWISE"];
const KEYWORDS = [...OPENS_CLAUSE, "IS", "NOT"];

/**
 * @param {import("./types.js").Rule} rule
 * @param {Record<string, import("./types.js").Term[]>} terms Each number input's terms.
 */
export function printedRule(rule, terms) {
  return clausesOf(rule.text).map((tokens, place) => {
    const condition = rule.conditions[place];
    const valueClass = condition ? `term ${termClass(terms, condition)}` : "outcome";
    const word = (token, i) => {
      if (KEYWORDS.includes(token)) return html`<span class="keyword">${token}</span>`;
      if (token.startsWith("(")) return html`<span class="aside">${token}</span>`;
      const isValue = ["IS", "NOT", "OR"].includes(tokens[i - 1]);
      return isValue ? html`<span class=${valueClass}>${token}</span>` : columnName(token);
    };
    const words = tokens.map((token, i) => [word(token, i), i < tokens.length - 1 ? " " : ""]);
    // After a long name, "IS low" goes to the next line in one piece.
    const verb = tokens.indexOf("IS");
    const kept = () => html`<span class="verb">${words.slice(verb)}</span>`;
    const parts = verb < 0 ? words : [words.slice(0, verb), kept()];
    return [place ? " " : "", html`<span class="clause">${parts}</span>`];
  });
}

/** Headers often end in units or remarks in brackets, which are set smaller. */
function columnName(token) {
  const [, name, brackets] = token.match(/^("?.[^([]*)(.*)$/s);
  return html`<span class="column">${name}<small>${brackets}</small></span>`;
}

/** The line's tokens, grouped so that it wraps between conditions and not inside them. */
function clausesOf(text) {
  const clauses = [];
  for (const token of text.match(TOKEN)) {
    if (OPENS_CLAUSE.includes(token) || token.startsWith("(weight")) clauses.push([]);
    clauses.at(-1).push(token);
  }
  return clauses;
}

function termClass(terms, { input, term }) {
  const own = Object.hasOwn(terms, input) ? terms[input] : [];
  const place = own.findIndex(({ name }) => name === term);
  return place < 0 ? "category" : termColourName(place, own.length);
}
