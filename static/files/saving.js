// The Save menu: the rule book, its report, its exports, and predictions for another table.

import { byId, show } from "../ui/view.js";
import { html } from "../vendor/lit-html.js";
import { saveAttachment, saveBlob } from "./attachments.js";

/** @param {import("../types.js").App} app */
export function mountSaving(app) {
  const { declarations, server, memory, notices } = app;
  const menu = byId("save-menu");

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
}

/**
 * Save the tab's own copy of the rule book, which needs no server.
 * @param {import("../types.js").App["notices"]} notices
 * @param {import("../controls/types.js").Saved} book
 */
export function saveKeptBook(notices, book) {
  saveBlob(new Blob([book.text], { type: "application/json" }), book.name);
  notices.tell(book.finishing ?? `Saved the last finished book: ${book.summary}.`);
}
