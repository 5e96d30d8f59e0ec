// The open rule's conditions: a line for each, and one to add another.

import { iconButton, selectField } from "../ui/fields.js";
import { cell, count } from "../ui/words.js";
import { html, live, nothing, repeat } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";
import { termsOf } from "./printed.js";

const BLANK = "";
const RELATIONS = { is: "", at_least: " AT LEAST", at_most: " AT MOST", one_of: " ONE OF" };

/** With more categories than this, a set of them gets a search field. */
const MOST_UNSEARCHED = 12;

/** @type {import("../types.js").Signal<Map<string, string>>} the search text, by input */
const searches = signal(new Map());

/** @typedef {(op: string, fields: object) => Promise<boolean>} Edit */

/**
 * @param {import("../types.js").App} app
 * @param {import("./types.js").Rule} rule
 * @param {Edit} edit
 */
export function conditionLines(app, rule, edit) {
  const lines = repeat(
    rule.conditions,
    ({ input }, place) => (app.state.isClassical.value ? place : input), // it may name one twice
    (_, place) => conditionLine(app, rule, edit, place),
  );
  return [lines, newConditionLine(app, rule, edit)];
}

/**
 * The words that a condition on an input can name, apart from a number's BLANK.
 * @param {{name: string, categories?: string[]}} input
 * @param {import("./types.js").Book} book
 */
export const wordsOf = (input, book) =>
  input.categories ?? termsOf(book, input.name).map((term) => term.name);

function conditionLine({ state }, rule, edit, place) {
  const { input: name, terms, relation, negated } = rule.conditions[place];
  const book = state.book.value;
  const input = state.data.value.inputs.find((candidate) => candidate.name === name);
  const words = wordsOf(input, book);
  const change = (fields) =>
    edit("condition", { input: name, terms, relation, negated, ...fields });

  const isOrdered = book.ordered.includes(name) && terms[0] !== BLANK;
  const offered = { is: true, at_least: isOrdered, at_most: isOrdered, one_of: input.categories };
  const verbText = (kind, not) => `IS${not ? " NOT" : ""}${RELATIONS[kind]}`;
  const verbs = new Map(
    [false, true].flatMap((not) =>
      Object.keys(RELATIONS)
        .filter((kind) => offered[kind])
        .map((kind) => [verbText(kind, not), { relation: kind, negated: not }]),
    ),
  );
  const verb = selectField({
    label: `${name} is or is not`,
    value: verbText(relation, negated),
    options: [...verbs.keys()],
    commit: (text) => {
      const chosen = verbs.get(text);
      return change({ ...chosen, terms: chosen.relation === "one_of" ? terms : terms.slice(0, 1) });
    },
  });
  const known = words.filter((word) => word !== BLANK);
  const mayBeBlank = relation === "is" && (!input.categories || words.includes(BLANK));
  const term = () =>
    selectField({
      label: `Term of ${name}`,
      value: terms[0],
      options: [...known, ...(mayBeBlank ? [BLANK] : [])].map((word) => [word, word || "BLANK"]),
      commit: (word) => change({ terms: [word] }),
    });
  const remove = iconButton({
    name: "close",
    label: `Remove the condition on ${name}`,
    action: () => edit("remove_condition", { input: name }),
  });
  const opening =
    place === 1 && state.isClassical.value
      ? selectField({
          label: "AND or OR",
          value: rule.connective,
          options: ["and", "or"].map((word) => [word, word.toUpperCase()]),
          commit: (connective) => edit("connective", { connective }),
        })
      : html`<span class="keyword">${place ? rule.connective.toUpperCase() : "IF"}</span>`;
  return html`<div class="editor-line">
      ${opening}
      <span class="subject">${name}</span>
      <span class="fields">
        ${verb} ${relation === "one_of" ? nothing : term()}
        ${rule.conditions.length > 1 ? remove : nothing}
      </span>
    </div>
    ${relation === "one_of" ? categoryPicker(name, words, terms, edit) : nothing}`;
}

/** Each tick is its own request, so that quick ones cannot undo each other. */
function categoryPicker(input, categories, chosen, edit) {
  const wanted = searches.value.get(input) ?? "";
  const isSearched = categories.length > MOST_UNSEARCHED;
  const found = categories.filter(
    (category) => !isSearched || cell(category).toLowerCase().includes(wanted.toLowerCase()),
  );
  const box = (category) => {
    const isChosen = chosen.includes(category);
    const ticked = async ({ target }) => {
      const accepted = await edit("category", { input, category, included: target.checked });
      if (!accepted) target.checked = isChosen;
    };
    return html`<label>
      <input type="checkbox" .checked=${isChosen} @change=${ticked} /> ${cell(category)}
    </label>`;
  };
  const search = html`<div class="editor-line">
    <input
      type="text"
      placeholder="Find"
      aria-label="Find a value of ${input}"
      .value=${live(wanted)}
      @input=${({ target }) => (searches.value = new Map(searches.value).set(input, target.value))}
    />
    <span class="hint">${count(chosen.length)} of ${count(categories.length)} chosen</span>
  </div>`;
  return html`<div class="category-picker" role="group" aria-label="Values of ${input}">
    ${isSearched ? search : nothing}
    <div class="categories">${repeat(found, (category) => category, box)}</div>
  </div>`;
}

function newConditionLine({ state }, rule, edit) {
  const named = rule.conditions.map(({ input }) => input);
  const free = state.data.value.inputs.filter(({ name }) => !named.includes(name));
  if (!free.length) return nothing;
  const add = (event) => {
    event.preventDefault();
    const input = free[event.target.elements.input.selectedIndex];
    const term = wordsOf(input, state.book.value).at(-1) ?? BLANK;
    edit("condition", { input: input.name, terms: [term] });
  };
  return html`<form class="editor-line" @submit=${add}>
    <span class="keyword"></span>
    <select name="input" class="subject" aria-label="Input of a new condition">
      ${free.map(({ name }) => html`<option>${name}</option>`)}
    </select>
    <button class="small">Add a condition</button>
  </form>`;
}
