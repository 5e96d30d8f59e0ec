// Getting a file from the server, or from the page, to the user.

const OBJECT_URL_LIFE_MS = 60_000;

/** @param {Response} response */
export async function saveAttachment(response) {
  const disposition = response.headers.get("Content-Disposition");
  saveBlob(await response.blob(), disposition.match(/filename="?([^";]+)/)[1]);
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function saveBlob(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFE_MS);
}
