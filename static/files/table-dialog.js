// A table before training: how it is read, its columns, and the user's choices about them.

import { byId, show } from "../ui/view.js";
import { counted } from "../ui/words.js";
import { html, nothing } from "../vendor/lit-html.js";
import { batch, signal } from "../vendor/signals.js";
import { createOrdering } from "./category-order.js";
import { keptFor } from "./choices.js";
import { columnTable } from "./column-table.js";
import { madeFields } from "./made-fields.js";
import { uploadTable } from "./picking.js";
import { readingFields, topRows } from "./reading-fields.js";
import { splitFields, targetField } from "./task-fields.js";

/** @import { Choices, Choose } from "./choices.js" */
/** @import { Offers, Reading } from "./reading-fields.js" */

/** @param {import("../types.js").App} app */
export function createTableDialog(app) {
  const { state, server, notices, memory } = app;
  const dialog = /** @type {HTMLDialogElement} */ (byId("table-dialog"));
  /**
   * The table on show. `unsent` is its file, for as long as the server has not been able to read it.
   * @type {import("../types.js").Signal<{name: string, offers: Offers, unsent?: File} | null>}
   */
  const source = signal(null);
  /** Null while the table cannot be read as the user asks. */
  const preview = signal(null);
  const reading = signal(/** @type {Reading} */ ({}));
  const choices = signal(/** @type {Choices} */ ({}));
  const failure = signal(null);
  let queue = Promise.resolve(true);
  let waiting = 0;

  /** Requests go one at a time, so that each choice builds on the answer to the one before. */
  function inTurn(work) {
    waiting += 1;
    dialog.ariaBusy = "true";
    queue = queue.then(async () => {
      await work().then(
        () => (failure.value = null),
        (error) => (failure.value = error.message),
      );
      waiting -= 1;
      dialog.ariaBusy = String(waiting > 0);
      return !failure.value;
    });
    return queue;
  }

  const post = (route, body) => server.json(route, JSON.stringify({ ...reading.value, ...body }));

  /** @param {Choices} revised */
  async function previewWith(revised) {
    const answer = await post("/table/preview", revised);
    batch(() => ([preview.value, choices.value] = [answer, revised]));
  }

  /** @type {Choose} */
  const choose = (update) =>
    inTurn(() => previewWith(update(choices.value, preview.value.columns)));

  /** A reading that fails stays on show, since it may take a second change to put it right. */
  async function reread(/** @type {Reading} */ asked) {
    await inTurn(async () => {
      reading.value = asked;
      const { unsent } = source.value;
      try {
        const { name, offers, columns } = unsent
          ? await (await uploadTable(app, "/table", unsent, asked)).json()
          : await post("/table/preview", {});
        source.value = { name, offers };
        await previewWith(keptFor(choices.value, columns));
      } catch (error) {
        preview.value = null;
        throw error;
      }
    });
    return true;
  }

  function use({ train = false, keepBook = false }) {
    const followsChoice = waiting > 0;
    inTurn(async () => {
      // Leaving a field for this button is itself a choice, which may just have been refused.
      if (followsChoice && failure.value) throw new Error(failure.value);
      const [{ name }, { lostTable }] = [source.value, memory.kept];
      const { notes } = await post("/table/use", { ...choices.value, keep_book: keepBook });
      dialog.close();
      if (notes.length) notices.warn(notes.join(" "));
      if (lostTable?.title === name) {
        memory.keep({ lostTable: null });
        await server.send("configure", { settings: lostTable.settings });
      }
      if (train) await server.send("train");
    });
  }

  const action = (label, options, { enabled = true, primary = false }) =>
    html`<button
      type="button"
      class=${primary ? "primary" : ""}
      aria-disabled=${!enabled}
      @click=${() => enabled && use(options)}
    >
      ${label}
    </button>`;

  const ordering = createOrdering(choose);

  const body = (shown) =>
    html`${topRows(shown.top_rows, shown.reading)} ${targetField(shown, choices.value, choose)}
      ${columnTable(shown, choices.value, choose, ordering)}
      ${madeFields(shown, choices.value, choose)} ${splitFields(shown, choices.value, choose)}
      <ul id="table-notes" tabindex="0" aria-label="Notes" ?hidden=${!shown.notes.length}>
        ${shown.notes.map((note) => html`<li>${note}</li>`)}
      </ul>`;

  function footer(shown) {
    const enabled = Boolean(shown) && !shown.problem;
    const awaitsTable = Boolean(shown?.fits_book) && (!state.hasRows.value || state.isSystem.value);
    return html`<footer>
      <p id="table-problem" class="mistake" role="alert">${failure.value ?? shown?.problem}</p>
      <button type="button" @click=${() => dialog.close()}>Cancel</button>
      ${shown?.fits_book ? action("Keep my rules", { keepBook: true }, { primary: awaitsTable }) : nothing}
      ${action("Open only", {}, { enabled })}
      ${action("Open and train", { train: true }, { enabled, primary: !awaitsTable })}
    </footer>`;
  }

  show("table-choices", () => {
    if (!source.value) return null;
    const [{ name, offers }, shown] = [source.value, preview.value];
    const size = () =>
      `${counted(shown.n_rows, "row")}, ${counted(shown.columns.length, "column")}`;
    return html`<header>
        <div>
          <h2 id="table-name">${name}</h2>
          <p id="table-summary">${shown ? size() : "Not read yet"}</p>
        </div>
        ${readingFields(offers, reading.value, shown?.reading ?? null, reread)}
      </header>
      ${shown ? body(shown) : nothing} ${footer(shown)}`;
  });
  dialog.addEventListener("close", () => !dialog.open && (source.value = null));

  function open(from, shown, asked, problem) {
    const { sheet, header, header_row, encoding, decimal, ...others } = asked;
    batch(() => {
      ordering.close();
      reading.value = { sheet, header, header_row, encoding, decimal };
      [source.value, preview.value, choices.value, failure.value] = [from, shown, others, problem];
    });
    dialog.showModal();
    /** @type {HTMLElement} */ (dialog.querySelector(shown ? "footer .primary" : "select")).focus();
    byId("table-choices").scrollTop = 0; // the focus is at the foot, but the target is at the top
  }

  return {
    /** Show the server's first preview of a table. */
    open: (first) => open({ name: first.name, offers: first.offers }, first, first.choices, null),
    /** @type {import("./picking.js").AskHowToRead} */
    askHowToRead: (file, offers, asked, problem) =>
      open({ name: file.name, offers, unsent: file }, null, asked, problem),
    close: () => dialog.close(),
  };
}
