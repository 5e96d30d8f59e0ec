// The rest of the model: what each term means, its exact numbers, and the whole book as printed.

import { termColourName } from "../drawing/colours.js";
import { iconButton, numberField, textField } from "../ui/fields.js";
import { createPager } from "../ui/pager.js";
import { byId, show } from "../ui/view.js";
import { stepOf } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";
import { partOn } from "./attention.js";
import { termsOf } from "./printed.js";

const SHAPES = { bell: "bell", flat_below: "flat below", flat_above: "flat above" };

const LAYOUTS = {
  effects: {
    hint: "A term holds fully at its centre, and fades in a straight line to nothing at its neighbours.",
    numbers: ["centre"],
  },
  cases: {
    hint: "x belongs to a term by exp(−((x − centre) / width)²), and fully on a flat side.",
    numbers: ["centre", "width"],
  },
};

/**
 * In a classical book each term has a shape of its own, and so its own numbers.
 * @param {import("./types.js").Book} book
 */
function layoutOf({ form, terms, outputs }) {
  const all = [...Object.values(terms), ...outputs.map((output) => output.terms)].flat();
  if (!all.some(({ labels }) => labels)) return LAYOUTS[form] ?? LAYOUTS.cases;
  const legends = all.map(({ shape, legend }) => (legend ? `A ${shape} is ${legend}.` : ""));
  const learned = all.some(({ labels }) => !labels) ? LAYOUTS.cases.hint : "";
  return { hint: [...new Set(legends), learned].join(" "), numbers: [] };
}

/** @param {import("../types.js").App} app */
export function mountTerms(app) {
  const { state } = app;
  const pager = createPager(state, "term");

  show("terms", () => {
    const book = state.readableBook.value;
    if (!book || book.draft) return null;
    const inputs = state.data.value.inputs.map(({ name }) => ({
      name,
      ...book.ranges[name],
      terms: termsOf(book, name),
    }));
    const owners = [...inputs, ...book.outputs].filter(({ terms }) =>
      terms.some((term) => term.used || term.pinned || state.isSystem.value),
    );
    if (!owners.length) return null;
    const { hint, numbers } = layoutOf(book);
    let total = 0;
    const groups = owners.map((owner) => {
      const room = pager.count.value - total;
      total += owner.terms.length;
      return room > 0 ? termLines(app, owner, numbers, room) : nothing;
    });
    return html`<h2>What the words mean</h2>
      <p class="hint">${hint} Click a name or a number to change it.</p>
      <fieldset role="none" ?disabled=${state.replaying.value}>
        <table class="figures terms">
          <thead>
            <tr>
              <th class="term-name">term</th>
              <th class="meaning">meaning</th>
              ${numbers.map((field) => html`<th class="number">${field}</th>`)}
              <th class="pin"><span class="unseen">pin</span></th>
            </tr>
          </thead>
          ${groups}
        </table>
      </fieldset>
      ${pager.button(total)}`;
  });

  show("book-text", () => state.readableBook.value?.text);
  effect(() => {
    const book = state.readableBook.value;
    byId("as-printed").hidden = !book?.text || book.draft || state.untouched.value;
  });
}

/**
 * @param {import("../types.js").App} app
 * @param {{name: string, low: number, high: number, terms: import("./types.js").Term[]}} owner
 * @param {string[]} numbers The fields that have a column each.
 * @param {number} most
 */
function termLines({ server, attention }, { name: input, terms, ...range }, numbers, most) {
  const litCondition = partOn(attention.litRule.value, input);
  const line = (term, place) => {
    const edit = (op, fields) => server.edit(op, { input, term: term.name, ...fields });
    const title = `${input} ${term.name}`;
    const exact = (field, value, commit) =>
      numberField({ label: `Exact ${field} of ${title}`, value, step: stepOf(range), commit });
    const number = (field) =>
      exact(field, term[field], (value) => edit("move_term", { [field]: value }));
    const own = (field, i) => {
      const commit = (value) => edit("term_number", { place: i, number: value });
      const control = term.labels ? exact(field, term.numbers[i], commit) : number(field);
      return html`<span class="number"
        ><span class="name" title=${field}>${field}</span>${control}</span
      >`;
    };
    const ownNumbers = () =>
      html`<td class="own-numbers">${(term.labels ?? LAYOUTS.cases.numbers).map(own)}</td>`;
    const lit = litCondition?.covered.includes(term.name);
    const shape = html`<span class="shape">(${SHAPES[term.shape] ?? term.shape})</span>`;
    return html`<tr class="${term.used ? "" : "faint"} ${lit ? "lit" : ""}">
      <td class="term-name ${termColourName(place, terms.length)}">
        ${textField({
          label: `Name of ${title}`,
          value: term.name,
          commit: (name) => edit("rename_term", { name }),
        })}
      </td>
      <td class="meaning">${term.meaning} ${term.shape ? shape : nothing}</td>
      ${numbers.map((field) => html`<td class="number">${number(field)}</td>`)}
      <td class="pin">
        ${iconButton({
          name: "pin",
          label: `Pin ${title}`,
          pressed: term.pinned,
          action: () => edit("pin_term", { pinned: !term.pinned }),
        })}
      </td>
      ${numbers.length ? nothing : ownNumbers()}
    </tr>`;
  };
  return html`<tbody>
    <tr>
      <th scope="rowgroup" colspan=${numbers.length + 3}>
        ${input} <span class="hint">${range.low} to ${range.high}</span>
      </th>
    </tr>
    ${terms.slice(0, most).map(line)}
  </tbody>`;
}
