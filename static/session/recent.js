// Recent books and paintings, in the browser's IndexedDB. They outlast the tab and the server.
// A table's rows are never among them.

import { signal } from "../vendor/signals.js";

const STORE = "recent";
/** Of books that were only learned, which Train repeats. No others are ever dropped. */
const MOST_LEARNED = 30;

/**
 * @typedef {object} Work
 * @property {string} id The same through edits and training on.
 * @property {string} dataset
 * @property {string} title
 * @property {boolean} edited
 * @property {import("../controls/types.js").Settings} settings
 * @property {import("../controls/types.js").Saved | null} book
 * @property {number[][]} painted
 * @property {number} [time]
 */

/** A book from an earlier release comes back from the server with today's version number. */
const textOf = (/** @type {Work["book"]} */ book) => book?.text.replace(/"version": \d+/, "");

/** Two tabs may keep the same thing under two ids. This tells. */
export const contentOf = (/** @type {Work} */ { dataset, book, painted }) =>
  JSON.stringify([dataset, textOf(book), painted]);

const isHandmade = (/** @type {Work} */ work) => work.edited || work.painted.length > 0;

export class Recent {
  /** Why the browser keeps nothing, or null. */
  trouble = signal(null);

  /** @type {Promise<IDBDatabase> | undefined} */
  #database;
  #lastId;
  #askedToLast = false;
  /** @type {Promise<Work | undefined> | undefined} The entry that a book without rows came from. */
  #origin;

  /** @param {Work} work */
  async keep(work) {
    const isNew = work.id !== this.#lastId;
    this.#lastId = work.id;
    if (isNew) this.#origin = work.dataset === "model" ? this.#withBook(work.book) : undefined;
    const origin = await this.#origin;
    const isUnchanged = origin && textOf(origin.book) === textOf(work.book);
    const entry = isUnchanged
      ? { ...origin, settings: work.settings }
      : { ...work, title: origin?.title ?? work.title };
    await this.#transact((store) => store.put({ ...entry, id: work.id, time: Date.now() }));
    // Some browsers ask the user, so this waits until there is something of theirs to lose.
    if (isHandmade(work) && !this.#askedToLast) {
      this.#askedToLast = true;
      navigator.storage?.persist().catch(() => false);
    }
    if (!isNew) return;
    const learned = (await this.#all()).filter((other) => !isHandmade(other));
    await this.#remove(distinct(learned).slice(MOST_LEARNED), learned);
  }

  /** Newest first. */
  async list() {
    return distinct(await this.#all());
  }

  /** @param {Work[]} works */
  async forget(works) {
    await this.#remove(works, await this.#all());
  }

  /** @returns {Promise<Work[]>} */
  async #all() {
    const all = (await this.#transact((store) => store.getAll())) ?? [];
    return all.sort((a, b) => b.time - a.time);
  }

  async #withBook(book) {
    return (await this.#all()).find((work) => textOf(work.book) === textOf(book));
  }

  async #remove(works, all) {
    const unwanted = new Set(works.map(contentOf));
    for (const { id } of all.filter((work) => unwanted.has(contentOf(work)))) {
      await this.#transact((store) => store.delete(id));
    }
  }

  /** @param {(store: IDBObjectStore) => IDBRequest} ask */
  async #transact(ask) {
    try {
      const database = await (this.#database ??= openDatabase());
      const transaction = database.transaction(STORE, "readwrite");
      const request = ask(transaction.objectStore(STORE));
      transaction.commit();
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
      return request.result;
    } catch (error) {
      this.#database = undefined; // a browser closes it when its data is cleared
      this.trouble.value = `This browser cannot keep recent books (${error?.name}). Save yours.`;
      return null;
    }
  }
}

/** @returns {Promise<IDBDatabase>} */
function openDatabase() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("fuzzyweb");
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "id" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {Work[]} works */
function distinct(works) {
  const seen = new Set();
  return works.filter((work) => {
    const content = contentOf(work);
    return !seen.has(content) && seen.add(content);
  });
}
