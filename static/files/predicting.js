// Predictions for another table. They are saved at once, and again if it is to be read another way.

import { byId, show } from "../ui/view.js";
import { html } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";
import { saveAttachment } from "./attachments.js";
import { offerToChoose, onFilePicked, sendTable, uploadTable } from "./picking.js";
import { readingFields } from "./reading-fields.js";

/** @param {import("../types.js").App} app */
export function mountPredicting(app) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("prediction-dialog"));
  /** The file in the dialog, what it offers, how it is to be read, and why that failed. */
  const request = signal(null);

  /** @type {import("./picking.js").AskHowToRead} */
  function askHowToRead(file, offers, reading, problem) {
    request.value = { file, offers, reading, problem };
    dialog.showModal();
  }

  /**
   * @param {Response} response
   * @param {File} file
   */
  async function save(response, file, reading = {}) {
    await saveAttachment(response);
    const notes = JSON.parse(response.headers.get("Fuzzyweb-Notes"));
    const sheet = JSON.parse(response.headers.get("Fuzzyweb-Sheet"));
    if (!notes.length && !sheet) return;
    const asked = sheet ? { ...reading, sheet } : reading;
    const another = offerToChoose(app, file, asked, null, askHowToRead);
    const remedies = sheet ? [{ ...another, label: "Choose another sheet…" }] : [];
    app.notices.warn(notes.join(" ") || `Predicted for the sheet ${sheet}.`, remedies);
  }

  onFilePicked("predict-table", "prediction-file", (file) => {
    const take = (response, reading) => save(response, file, reading);
    sendTable(app, "/predictions", file, { take, askHowToRead });
  });

  async function predict() {
    const { file, reading } = request.value;
    dialog.ariaBusy = "true";
    try {
      await save(await uploadTable(app, "/predictions", file, reading), file, reading);
      dialog.close();
    } catch (error) {
      request.value = { ...request.value, problem: error.message };
    }
    dialog.ariaBusy = "false";
  }

  async function revise(reading) {
    request.value = { ...request.value, reading, problem: null };
    return true;
  }

  show("prediction-choices", () => {
    if (!request.value) return null;
    const { file, offers, reading, problem } = request.value;
    return html`<h2 id="prediction-name">Predictions for ${file.name}</h2>
      ${readingFields(offers, reading, null, revise)}
      <footer>
        <p class="mistake" role="alert">${problem}</p>
        <button type="button" @click=${() => dialog.close()}>Cancel</button>
        <button type="button" class="primary" @click=${predict}>Save predictions</button>
      </footer>`;
  });
  dialog.addEventListener("close", () => !dialog.open && (request.value = null));
}
