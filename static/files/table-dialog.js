// A table before training: its columns, and the user's choices about them.

import { selectField } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { counted } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";
import { columnTable, withRole } from "./column-table.js";

const HEADERS = [
  [true, "names"],
  [false, "data"],
];
const DECIMALS = [
  [".", "point"],
  [",", "comma"],
];

/** @param {import("../types.js").App} app */
export function createTableDialog({ state, server }) {
  const dialog = byId("table-dialog");
  const preview = signal(null);
  const failure = signal(null);
  const busy = signal(false);
  /** Only what the user has decided. The server fills in the rest. */
  let choices = {};
  let queue = Promise.resolve();

  /** Requests go one at a time, so that each choice builds on the answer to the one before. */
  function inTurn(work) {
    queue = queue.then(async () => {
      busy.value = true;
      failure.value = null;
      await work().catch((error) => (failure.value = error.message));
      busy.value = false;
      return !failure.value;
    });
    return queue;
  }

  /** @param {(choices: object, columns: object[]) => object} revise */
  const choose = (revise) =>
    inTurn(async () => {
      const revised = revise(choices, preview.value.columns);
      preview.value = await (await server.fetch("/table/preview", JSON.stringify(revised))).json();
      choices = revised;
    });

  const use = ({ train = false, keepBook = false }) =>
    inTurn(async () => {
      await server.fetch("/table/use", JSON.stringify({ ...choices, keep_book: keepBook }));
      dialog.close();
      if (train) await server.send("train");
    });

  const action = (label, options, { enabled = true, style = "" }) =>
    html`<button
      type="button"
      class=${style}
      aria-disabled=${!enabled}
      @click=${() => enabled && use(options)}
    >
      ${label}
    </button>`;

  show("table-choices", () => {
    if (!preview.value) return null;
    const { name, n_rows: rows, columns, notes, problem, fits_book: fitsBook } = preview.value;
    const enabled = !problem;
    const awaitsTable = fitsBook && !state.hasRows.value;
    dialog.ariaBusy = String(busy.value);
    return html`<header>
        <div>
          <h2 id="table-name">${name}</h2>
          <p id="table-summary">${counted(rows, "row")}, ${counted(columns.length, "column")}</p>
        </div>
        ${readingFields(preview.value, choose)}
      </header>
      ${task(preview.value, choose)} ${columnTable(preview.value, choose)}
      <ul id="table-notes" tabindex="0" aria-label="Notes" ?hidden=${!notes.length}>
        ${notes.map((note) => html`<li>${note}</li>`)}
      </ul>
      <footer>
        <p id="table-problem" class="mistake" role="alert">${failure.value ?? problem}</p>
        <button type="button" @click=${() => dialog.close()}>Cancel</button>
        ${fitsBook ? action("Keep my rules", { keepBook: true }, { style: awaitsTable ? "primary" : "" }) : nothing}
        ${action("Open only", {}, { enabled })}
        ${action("Open and train", { train: true }, { enabled, style: awaitsTable ? "" : "primary" })}
      </footer>`;
  });
  dialog.addEventListener("close", () => !dialog.open && (preview.value = null));

  return {
    open(first) {
      choices = first.choices ?? {};
      failure.value = null;
      preview.value = first;
      dialog.showModal();
      dialog.querySelector(".primary").focus();
    },
    close: () => dialog.close(),
  };
}

/** The one choice that everybody has to check. */
function task({ columns, classify }, choose) {
  const named = (role) => columns.filter((column) => column.role === role).map(({ name }) => name);
  const [target, ...others] = named("target");
  const options = columns.map(({ name }) => [name, name]);
  return html`<p id="table-task">
    Predict ${classify ? "the class" : ""}
    ${selectField({
      label: "Column to predict",
      value: target,
      options: target === undefined ? [[undefined, "choose a column"], ...options] : options,
      commit: (name) => choose(withRole(name, "only target")),
    })}
    ${others.map((name) => html`and <b>${name}</b> `)} from
    ${counted(named("input").length, "input")}
  </p>`;
}

/** How the file is read. A change here can change every column, so their choices start again. */
function readingFields({ sheets, sheet, header, decimal }, choose) {
  const field = (label, value, options, toChoices) => {
    const commit = (chosen) => choose(() => toChoices(chosen));
    return html`<label
      ><span class="hint">${label}</span> ${selectField({ label, value, options, commit })}</label
    >`;
  };
  const reading = { sheet, header, decimal };
  const sheetNames = sheets.map((name) => [name, name]);
  return [
    sheets.length > 1 ? field("Sheet", sheet, sheetNames, (name) => ({ sheet: name })) : nothing,
    field("First row", header, HEADERS, (chosen) => ({ ...reading, header: chosen })),
    field("Decimal mark", decimal, DECIMALS, (chosen) => ({ ...reading, decimal: chosen })),
  ];
}
