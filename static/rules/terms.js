// The rest of the model: what each term means, its exact numbers, and the whole book as printed.

import { termColourName } from "../drawing/colours.js";
import { iconButton, numberField, textField } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { stepOf } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";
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

/** @param {import("../types.js").App} app */
export function mountTerms(app) {
  const { state } = app;

  show("terms", () => {
    const book = state.readableBook.value;
    if (!book || book.draft) return null;
    const inputs = state.data.value.inputs.filter(({ name }) =>
      termsOf(book, name).some((term) => term.used),
    );
    if (!inputs.length) return null;
    const { hint, numbers } = LAYOUTS[book.form];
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
          ${inputs.map((input) => inputLines(app, input, book))}
        </table>
      </fieldset>`;
  });

  show("book-text", () => state.readableBook.value?.text);
  effect(() => {
    const book = state.readableBook.value;
    byId("as-printed").hidden = !book?.text || book.draft || state.untouched.value;
  });
}

function inputLines({ server, attention }, { name: input }, book) {
  const [terms, range] = [termsOf(book, input), book.ranges[input]];
  const { numbers } = LAYOUTS[book.form];
  const litCondition = attention.litRule.value?.conditions.find((each) => each.input === input);
  const line = (term, place) => {
    const edit = (op, fields) => server.edit(op, { input, term: term.name, ...fields });
    const title = `${input} ${term.name}`;
    const number = (field) =>
      numberField({
        label: `Exact ${field} of ${title}`,
        value: term[field],
        step: stepOf(range),
        commit: (value) => edit("move_term", { [field]: value }),
      });
    const lit = litCondition?.covered.includes(term.name);
    const shape = html`<span class="shape">(${SHAPES[term.shape]})</span>`;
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
    </tr>`;
  };
  return html`<tbody>
    <tr>
      <th scope="rowgroup" colspan=${numbers.length + 3}>
        ${input} <span class="hint">${range.low} to ${range.high}</span>
      </th>
    </tr>
    ${terms.map(line)}
  </tbody>`;
}
