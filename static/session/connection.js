// The line to the server: requests and frames over the socket, files over HTTP.

import { signal } from "../vendor/signals.js";
import { io } from "../vendor/socket.js";

const UNREACHABLE = "The server cannot be reached, so nothing was changed.";

export class Connection {
  /** True from the server's answer to `open` until the line drops. */
  online = signal(false);
  /** Why the page is not online, or null. */
  trouble = signal(null);
  token = null;
  socket = io({ transports: ["websocket"], autoConnect: false, reconnectionDelayMax: 2000 });

  #state;
  #notices;
  #waiting = [];

  /**
   * @param {import("../types.js").App["state"]} state
   * @param {import("../ui/notices.js").Notices} notices
   */
  constructor(state, notices) {
    this.#state = state;
    this.#notices = notices;
    this.socket.on("frame", (frame, acknowledge) => {
      this.#waiting.push({ frame, acknowledge });
      if (document.hidden) this.#drawAll();
      else if (this.#waiting.length === 1) requestAnimationFrame(() => this.#drawNext());
    });
    document.addEventListener("visibilitychange", () => this.#drawAll());
  }

  /** Send a request. The reply has `error` if it was refused, which the caller shows. */
  async ask(event, message = {}) {
    if (!this.socket.connected) return { error: UNREACHABLE };
    return this.socket.emitWithAck(event, message).catch(() => ({ error: UNREACHABLE }));
  }

  /** Send a request and show any refusal. Resolves to whether it was accepted. */
  async send(event, message) {
    const { error } = await this.ask(event, message);
    if (error) this.#notices.fail(error);
    else this.#notices.clearFailure();
    return !error;
  }

  /** Change the rule book. */
  edit(op, fields) {
    return this.send("edit", { op, ...fields });
  }

  /** A `send` for drags: while one request is under way, only the newest waits behind it. */
  sendLatest(event) {
    let next = null;
    let busy = false;
    return async (message) => {
      next = message;
      if (busy) return;
      busy = true;
      while (next) {
        const current = next;
        next = null;
        await this.send(event, current);
      }
      busy = false;
    };
  }

  /**
   * GET a path, or POST a body to it. Throws an Error whose message is fit to show.
   * @param {string} path
   * @param {Blob | string} [body] A file, or JSON text.
   */
  async fetch(path, body) {
    const headers = {
      Authorization: `Bearer ${this.token}`,
      "Content-Type": typeof body === "string" ? "application/json" : "application/octet-stream",
    };
    const response = await fetch(path, { method: body ? "POST" : "GET", headers, body }).catch(() =>
      Promise.reject(new Error(UNREACHABLE)),
    );
    if (response.ok) return response;
    const { error, needs } = await response.json().catch(() => ({ error: UNREACHABLE }));
    throw Object.assign(new Error(error), { needs });
  }

  /** One frame for each refresh of the screen. The acknowledgement asks for another. */
  #drawNext() {
    const next = this.#waiting.shift();
    if (!next) return;
    if (this.#waiting.length) requestAnimationFrame(() => this.#drawNext());
    try {
      this.#state.apply(next.frame);
    } finally {
      next.acknowledge();
    }
  }

  /** A hidden tab gets no refreshes, but must still keep the latest rule book. */
  #drawAll() {
    while (this.#waiting.length) this.#drawNext();
  }
}
