// The Save menu: the rule book, its report, its exports, and predictions for another table.

import { byId, show } from "../ui/view.js";
import { html } from "../vendor/lit-html.js";
import { onFilePicked, sendTable } from "./picking.js";

const OBJECT_URL_LIFE_MS = 60_000;

/** @param {import("../types.js").App} app */
export function mountSaving(app) {
  const { declarations, server, memory, notices } = app;
  const menu = byId("save-menu");

  /** @param {Response} response */
  async function saveAttachment(response) {
    const disposition = response.headers.get("Content-Disposition");
    const encoded = disposition.match(/filename\*=UTF-8''([^;]+)/)?.[1];
    const name = encoded
      ? decodeURIComponent(encoded)
      : disposition.match(/filename="?([^";]+)/)[1];
    save(await response.blob(), name);
  }

  function download(key) {
    const kept = memory.kept.work?.book;
    if (key === "json" && !server.online.value && kept) return saveKeptBook(notices, kept);
    return notices.during("Preparing the file…", async () => {
      await saveAttachment(await server.fetch(`/download/${key}`));
    });
  }

  show("formats", () =>
    declarations.formats.map(
      ({ key, label, suffix }) =>
        html`<button type="button" @click=${() => download(key)}>
          ${label} <span class="hint" aria-hidden="true">${suffix}</span>
        </button>`,
    ),
  );
  menu.addEventListener("click", ({ target }) => {
    if (/** @type {Element} */ (target).closest("button")) menu.hidePopover();
  });

  onFilePicked("predict-table", "prediction-file", (file) =>
    sendTable(app, "/predictions", file, async (response) => {
      await saveAttachment(response);
      const notes = JSON.parse(response.headers.get("Fuzzyweb-Notes"));
      if (notes.length) notices.warn(notes.join(" "));
    }),
  );
}

/**
 * Save the tab's own copy of the rule book, which needs no server.
 * @param {import("../types.js").App["notices"]} notices
 * @param {import("../controls/types.js").Saved} book
 */
export function saveKeptBook(notices, book) {
  save(new Blob([book.text], { type: "application/json" }), book.name);
  notices.tell(book.finishing ?? `Saved the last finished book: ${book.summary}.`);
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFE_MS);
}
