// Getting a file from the user to the server.

import { byId } from "../ui/view.js";
import { format } from "../vendor/d3.js";

/** @import { App } from "../types.js" */
/** @import { Offers, Reading } from "./reading-fields.js" */

/**
 * @callback AskHowToRead
 * @param {File} file
 * @param {Offers} offers
 * @param {Reading} reading What was tried last.
 * @param {string | null} problem Why that failed.
 * @returns {void}
 */

/**
 * Let a button open a hidden file input.
 * @param {string} buttonId
 * @param {string} inputId
 * @param {(file: File) => void} take
 */
export function onFilePicked(buttonId, inputId, take) {
  const input = /** @type {HTMLInputElement} */ (byId(inputId));
  byId(buttonId).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // or picking the same file again would be no change
    if (file) take(file);
  });
}

/**
 * @param {App} app
 * @param {string} route
 * @param {File} file
 * @param {Reading} [reading]
 */
export function uploadTable({ server }, route, file, reading = {}) {
  const given = Object.entries({ name: file.name, ...reading }).filter(([, v]) => v !== undefined);
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  return server.fetch(`${route}?${query}`, file);
}

/**
 * Upload a table and `take` the response. If it cannot be read, say why and offer ways to try again.
 * @param {App} app
 * @param {string} route
 * @param {File} file
 * @param {object} then
 * @param {(response: Response, reading: Reading) => Promise<void>} then.take
 * @param {AskHowToRead} then.askHowToRead
 * @param {Reading} [reading]
 */
export function sendTable(app, route, file, then, reading = {}) {
  const retry = (label, decimal) => ({
    label,
    action: () => sendTable(app, route, file, then, { ...reading, decimal }),
  });
  return app.notices.during(`Reading ${file.name}…`, async () => {
    requireWithin(file, app.declarations.limits.table_bytes, "a table");
    const response = await uploadTable(app, route, file, reading).catch((error) => {
      error.remedies = error.needs === "decimal" ? [retry("Point", "."), retry("Comma", ",")] : [];
      if (file.size && app.server.online.value) {
        error.remedies.push(offerToChoose(app, file, reading, error.message, then.askHowToRead));
      }
      throw error;
    });
    await then.take(response, reading);
  });
}

/**
 * A notice's button that leads to the fields for reading a file.
 * @param {App} app
 * @param {File} file
 * @param {Reading} reading
 * @param {string | null} problem
 * @param {AskHowToRead} askHowToRead
 */
export function offerToChoose(app, file, reading, problem, askHowToRead) {
  const ask = async () => {
    const offers = await (await uploadTable(app, "/table/offers", file)).json();
    askHowToRead(file, offers, reading, problem);
  };
  const action = () => app.notices.during(`Reading ${file.name}…`, ask);
  return { label: "Choose how to read it…", action };
}

/** Refuse a file that is too large here, before it is uploaded. */
export function requireWithin(file, limit, what) {
  if (file.size <= limit) return;
  const megabytes = (bytes) => `${format(",.1~f")(bytes / 1e6)} MB`;
  throw new Error(
    `${file.name} is ${megabytes(file.size)}; the limit for ${what} is ${megabytes(limit)}.`,
  );
}
