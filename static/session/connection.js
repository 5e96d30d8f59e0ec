// The line to the server: requests and frames over the socket, files over HTTP.

import { effect, signal } from "../vendor/signals.js";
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
  /** Sends each request that `sendLatest` is holding back. */
  #heldBack = new Set();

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

  /** The server has answered `open`, so what was said about the line is no longer true. */
  opened() {
    this.trouble.value = null;
    this.online.value = this.socket.connected;
    this.#notices.withdraw(UNREACHABLE);
  }

  /** Send a request. The reply has `error` if it was refused, which the caller shows. */
  async ask(event, message = {}) {
    this.#releaseHeldBack();
    if (!this.socket.connected) return { error: UNREACHABLE };
    return this.socket.emitWithAck(event, message).catch(() => ({ error: UNREACHABLE }));
  }

  /** Send a request and show any refusal. Resolves to whether it was accepted, once that shows. */
  async send(event, message) {
    return this.#shown(await this.ask(event, message));
  }

  /** Change the rule book. */
  edit(op, fields) {
    return this.send("edit", { op, ...fields });
  }

  /**
   * A `send` for drags and held keys: while one request is under way, only the newest waits behind
   * it. Any other request sends that one first, so the order holds.
   */
  sendLatest(event) {
    let underWay = 0;
    let next = null;
    const release = async () => {
      this.#heldBack.delete(release);
      const { message, resolvers } = next;
      next = null;
      underWay += 1;
      const accepted = this.#shown(await this.ask(event, message));
      underWay -= 1;
      for (const resolve of resolvers) resolve(accepted);
      if (next && !underWay) release();
    };
    return (message) =>
      new Promise((resolve) => {
        next = { message, resolvers: [...(next?.resolvers ?? []), resolve] };
        if (underWay) this.#heldBack.add(release);
        else release();
      });
  }

  /**
   * GET a path, or POST a body to it. Throws an Error whose message is fit to show.
   * @param {string} path
   * @param {Blob | string} [body] A file, or JSON text.
   */
  async fetch(path, body) {
    this.#releaseHeldBack();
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

  /** `fetch`, for a reply that is JSON. */
  async json(/** @type {string} */ path, /** @type {Blob | string} */ body = undefined) {
    return (await this.fetch(path, body)).json();
  }

  #releaseHeldBack() {
    const releases = [...this.#heldBack];
    this.#heldBack.clear();
    for (const release of releases) release();
  }

  /** Show a refusal, or wait for the frame that shows what the request did. */
  async #shown({ error, revision }) {
    if (error) {
      this.#notices.fail(error);
      return false;
    }
    this.#notices.clearFailure();
    let stop = () => {};
    await new Promise((resolve) => {
      stop = effect(() => {
        if (this.#state.revision.value >= revision || !this.online.value) resolve(null);
      });
    });
    stop();
    return true;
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
