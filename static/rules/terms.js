// The rest of the model: each term's exact centre and width, and the whole book as it is printed.

import { termColourName } from "../drawing/colours.js";
import { iconButton, numberField, textField } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { html, nothing } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";

const SHAPES = { bell: "bell", flat_below: "flat below", flat_above: "flat above" };

/** @param {import("../types.js").App} app */
export function mountTerms(app) {
  const { state } = app;

  show("terms", () => {
    const book = state.readableBook.value;
    if (!book || book.draft) return null;
    const named = new Set(book.rules.flatMap((rule) => rule.conditions.map((c) => c.input)));
    const inputs = state.data.value.inputs.filter((i) => i.kind === "number" && named.has(i.name));
    if (!inputs.length) return null;
    return html`<h2>What the words mean</h2>
      <p class="hint">
        x belongs to a term by exp(−((x − centre) / width)²), and fully on a flat side. Click a name
        or a number to change it.
      </p>
      <table class="figures terms">
        <thead>
          <tr>
            <th>term</th>
            <th>shape</th>
            <th>centre</th>
            <th>width</th>
            <th><span class="unseen">pin</span></th>
          </tr>
        </thead>
        ${inputs.map((input) => inputLines(app, input, book.terms[input.name]))}
      </table>`;
  });

  show("book-text", () => state.readableBook.value?.text);
  effect(() => {
    const book = state.readableBook.value;
    byId("as-printed").hidden = !book?.text || book.draft || state.untouched.value;
  });
}

function inputLines({ server, attention }, { name: input, low, high }, terms) {
  const line = (term, place) => {
    const edit = (op, fields) => server.edit(op, { input, term: term.name, ...fields });
    const title = `${input} ${term.name}`;
    const number = (field) =>
      numberField({
        label: `Exact ${field} of ${title}`,
        value: term[field],
        commit: (value) => edit("move_term", { [field]: value }),
      });
    const lit = attention.litRule.value?.conditions.some(
      (condition) => condition.input === input && condition.term === term.name,
    );
    return html`<tr class="${term.used ? "" : "faint"} ${lit ? "lit" : ""}">
      <td class="term-name ${termColourName(place, terms.length)}">
        ${textField({
          label: `Name of ${title}`,
          value: term.name,
          commit: (name) => edit("rename_term", { name }),
        })}
      </td>
      <td class="shape">${SHAPES[term.shape]}${term.used ? nothing : ", unused"}</td>
      <td>${number("centre")}</td>
      <td>${number("width")}</td>
      <td>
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
      <th scope="rowgroup" colspan="5">${input} <span class="hint">${low} to ${high}</span></th>
    </tr>
    ${terms.map(line)}
  </tbody>`;
}
