// Tables, saved rule books and fuzzy systems come in by picker, drop or paste.

import { byId, showWhile } from "../ui/view.js";
import { onFilePicked, requireWithin, sendTable } from "./picking.js";
import { createTableDialog } from "./table-dialog.js";

const SYSTEM_FILE = /\.(fis|fll)$/i;

/** @param {import("../types.js").App} app */
export function mountOpening(app) {
  const { declarations, state, server, notices } = app;
  const dialog = createTableDialog(app);

  const take = async (response) => dialog.open(await response.json());
  const openTable = (file) =>
    sendTable(app, "/table", file, { take, askHowToRead: dialog.askHowToRead });

  const openBook = (file) =>
    notices.during(`Loading ${file.name}…`, async () => {
      requireWithin(file, declarations.limits.model_bytes, "a rule book");
      const query = new URLSearchParams({ name: file.name });
      const { matched } = await server.json(`/model?${query}`, file);
      const alone = SYSTEM_FILE.test(file.name) ? "" : "Open its table to score it.";
      const next = matched ? "It is scored on the data in use." : alone;
      notices.tell(`Loaded ${file.name}. ${next}`);
    });

  function openFile(file) {
    dialog.close();
    const isBook = /\.json$/i.test(file.name) || SYSTEM_FILE.test(file.name);
    return isBook ? openBook(file) : openTable(file);
  }

  onFilePicked("open-table", "table-file", openFile);
  byId("invite-table").addEventListener("click", () => byId("table-file").click());
  onFilePicked("load-book", "book-file", openBook);
  acceptDrops(openFile);
  document.addEventListener("paste", (event) => {
    const file = pastedFile(event.clipboardData);
    // Only a text area can want several lines. Any other field that has the focus holds one value.
    if (!file || event.target instanceof HTMLTextAreaElement) return;
    event.preventDefault();
    openFile(file);
  });

  byId("choose-columns").addEventListener("click", () =>
    notices.during("Reading the table…", async () => {
      dialog.open(await server.json("/table"));
    }),
  );
  showWhile("choose-columns", () => state.data.value?.has_table);
}

/** @param {DataTransfer} clipboard */
function pastedFile(clipboard) {
  // Spreadsheets also put a picture of the cells on the clipboard, so text comes first.
  const text = clipboard.getData("text/plain");
  // The byte order mark says that this is UTF-8, which a few letters might not.
  if (/[\r\n]/.test(text.trim())) return new File(["\ufeff", text], "Pasted table");
  return text.trim() && clipboard.files[0]?.type.startsWith("image/") ? null : clipboard.files[0];
}

function acceptDrops(take) {
  const veil = byId("drop-veil");
  const onFiles = (type, handle) =>
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      handle(event);
    });
  onFiles("dragover", () => (veil.hidden = false));
  onFiles("dragleave", (event) => (veil.hidden = !event.relatedTarget));
  onFiles("drop", ({ dataTransfer: { files } }) => {
    veil.hidden = true;
    if (files.length) take(files[0]);
  });
}
