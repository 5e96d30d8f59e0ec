// A rule's printed line, in colour. Not a character of it is changed.

import { termColourName } from "../drawing/colours.js";
import { html } from "../vendor/lit-html.js";

const TOKEN = /"(?:[^"\\]|\\.)*"|\([^)]*\)|\S+/g;
const OPENS_CLAUSE = ["IF", "AND", "THEN", "OR", "OTHERWISE"];
const KEYWORDS = [...OPENS_CLAUSE, "IS", "NOT"];

/**
 * @param {import("../types.js").Rule} rule
 * @param {Record<string, import("../types.js").Term[]>} terms Each number input's terms.
 */
export function printedRule(rule, terms) {
  return clausesOf(rule.text).map((tokens, place) => {
    const condition = rule.conditions[place];
    const valueClass = condition ? `term ${termClass(terms, condition)}` : "outcome";
    const classOf = (token, i) => {
      if (KEYWORDS.includes(token)) return "keyword";
      if (token.startsWith("(")) return "aside";
      return ["IS", "NOT", "OR"].includes(tokens[i - 1]) ? valueClass : "column";
    };
    const words = tokens.map((t, i) => [
      i ? " " : "",
      html`<span class=${classOf(t, i)}>${t}</span>`,
    ]);
    return [place ? " " : "", html`<span class="clause">${words}</span>`];
  });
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
