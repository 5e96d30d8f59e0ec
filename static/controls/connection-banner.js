// Says when the server is out of reach or full, and offers the rule book that the tab has kept.

import { saveKeptBook } from "../files/saving.js";
import { smallButton } from "../ui/fields.js";
import { show } from "../ui/view.js";
import { html, nothing } from "../vendor/lit-html.js";

/** @param {import("../types.js").App} app */
export function mountConnectionBanner({ server, memory, notices }) {
  show("connection", () => {
    const trouble = server.trouble.value;
    document.body.classList.toggle("offline", Boolean(trouble));
    if (!trouble) return null;
    const book = memory.kept.work?.book;
    const save = smallButton("Save the last rule book", () => saveKeptBook(notices, book));
    return html`<span>${trouble}</span>${book ? save : nothing}`;
  });
}
