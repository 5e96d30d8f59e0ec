// One message at a time at the foot of the window. A failure stays until it is dismissed.

import { html } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";
import { iconButton, smallButton } from "./fields.js";
import { show } from "./view.js";

const READING_TIME_MS = 10_000;

export class Notices {
  #current = signal(null);
  #timer;

  constructor() {
    show("notice", () => {
      const notice = this.#current.value;
      if (!notice) return html``; // a live region must stay in place to be announced
      return html`<div class="notice ${notice.kind}">
        <p>${notice.text}</p>
        ${notice.remedies?.map(({ label, action }) => smallButton(label, action))}
        ${iconButton({ name: "close", label: "Dismiss", action: () => this.clear() })}
      </div>`;
    });
  }

  /** @param {string} text */
  tell(text) {
    this.#set({ text, kind: "news" });
    this.#timer = setTimeout(() => this.clear(), READING_TIME_MS);
  }

  /** Like `tell`, for what must not go by unread. */
  warn(text, remedies) {
    this.#set({ text, remedies, kind: "news" });
  }

  /**
   * @param {string} text
   * @param {{label: string, action: () => void}[]} [remedies]
   */
  fail(text, remedies) {
    this.#set({ text, remedies, kind: "failure" });
  }

  /** Show `text` while `work` runs, and then its error if it throws one. */
  async during(text, work) {
    const notice = { text, kind: "working" };
    this.#set(notice);
    try {
      await work();
      if (this.#current.peek() === notice) this.clear();
    } catch (error) {
      this.fail(error.message, error.remedies);
    }
  }

  clear() {
    this.#set(null);
  }

  /** Take down the notice that says this, since it is no longer true. */
  withdraw(text) {
    if (this.#current.peek()?.text.includes(text)) this.clear();
  }

  /** Take down a failure, which the user's next success has made stale. */
  clearFailure() {
    if (this.#current.peek()?.kind === "failure") this.clear();
  }

  #set(notice) {
    clearTimeout(this.#timer);
    this.#current.value = notice;
  }
}
