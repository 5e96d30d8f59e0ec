// Getting a file from the user to the server.

import { byId } from "../ui/view.js";
import { format } from "../vendor/d3.js";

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
 * Upload a table and `take` the response. If its decimal mark is unclear, ask and try again.
 * @param {import("../types.js").App} app
 * @param {string} route
 * @param {File} file
 * @param {(response: Response) => Promise<void>} take
 * @param {{decimal?: string}} [reading]
 */
export function sendTable(app, route, file, take, reading = {}) {
  const retry = (label, decimal) => ({
    label,
    action: () => sendTable(app, route, file, take, { decimal }),
  });
  return app.notices.during(`Reading ${file.name}…`, async () => {
    requireWithin(file, app.declarations.limits.table_bytes, "a table");
    const query = new URLSearchParams({ name: file.name, ...reading });
    const response = await app.server.fetch(`${route}?${query}`, file).catch((error) => {
      if (error.needs === "decimal") error.remedies = [retry("Point", "."), retry("Comma", ",")];
      throw error;
    });
    await take(response);
  });
}

/** Refuse a file that is too large here, before it is uploaded. */
export function requireWithin(file, limit, what) {
  if (file.size <= limit) return;
  const megabytes = (bytes) => `${format(",.1~f")(bytes / 1e6)} MB`;
  throw new Error(
    `${file.name} is ${megabytes(file.size)}; the limit for ${what} is ${megabytes(limit)}.`,
  );
}
