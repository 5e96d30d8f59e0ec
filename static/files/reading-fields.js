// The fields that overrule how a file is read: its sheet, header, encoding and decimal mark.

import { labelled, numberField, selectField } from "../ui/fields.js";
import { html, nothing } from "../vendor/lit-html.js";

/**
 * @typedef {object} Reading Each part is guessed while it is missing.
 * @property {string} [sheet]
 * @property {boolean} [header]
 * @property {number} [header_row]
 * @property {string} [encoding]
 * @property {string} [decimal]
 */

/**
 * What a file offers to choose from. A workbook or a Parquet file has no encodings.
 * @typedef {{sheets: string[], encodings: [string, string][]}} Offers
 */

const HEADERS = [
  [true, "names"],
  [false, "data"],
];
const DECIMALS = [
  [".", "point"],
  [",", "comma"],
];

/**
 * @param {Offers} offers
 * @param {Reading} asked What the user has decided.
 * @param {Reading | null} inForce How the file was read, or null if that failed.
 * @param {(reading: Reading) => Promise<boolean>} reread
 */
export function readingFields({ sheets, encodings }, asked, inForce, reread) {
  const shown = inForce ?? asked;

  /** @param {(chosen: any) => Reading} [revised] */
  function select(label, key, options, revised = (chosen) => ({ ...asked, [key]: chosen })) {
    const value = shown[key] ?? undefined;
    const guess = inForce && asked[key] === undefined ? [] : [[undefined, "automatic"]];
    const isListed = value === undefined || options.some(([option]) => option === value);
    const all = [...guess, ...(isListed ? [] : [[value, value]]), ...options];
    const commit = (chosen) => reread(revised(chosen));
    return labelled(label, selectField({ label, value, options: all, commit }));
  }

  const headerRow = numberField({
    label: "Header row",
    value: shown.header_row ?? null,
    mayBeBlank: true,
    commit: (row) => reread({ ...asked, header: undefined, header_row: row ?? undefined }),
  });
  const sheetNames = sheets.map((name) => [name, name]);
  return html`<div class="options">
    ${sheets.length > 1 ? select("Sheet", "sheet", sheetNames, (sheet) => ({ sheet })) : nothing}
    ${select("First row", "header", HEADERS, (header) => ({ ...asked, header, header_row: undefined }))}
    ${labelled("Header row", headerRow)}
    ${encodings.length ? select("Encoding", "encoding", encodings) : nothing}
    ${select("Decimal mark", "decimal", DECIMALS)}
  </div>`;
}

/**
 * The top of the file with its row numbers, for finding the header.
 * @param {[number, string[]][]} rows
 * @param {Reading} inForce
 */
export function topRows(rows, { header_row: headerRow }) {
  const line = ([number, cells]) =>
    html`<tr class=${number === headerRow ? "chosen" : ""}>
      <th scope="row">${number}</th>
      ${cells.map((text) => html`<td class="sample" title=${text}>${text}</td>`)}
    </tr>`;
  return html`<details id="top-rows" ?hidden=${!rows.length}>
    <summary>The top of the file</summary>
    <div class="scroller" tabindex="0" role="group" aria-label="The top of the file">
      <table>
        <tbody>
          ${rows.map(line)}
        </tbody>
      </table>
    </div>
  </details>`;
}
