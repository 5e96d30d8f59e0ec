// Every connection begins here: back to the same run if the server has it, else to the kept book.

import { keepLinkCurrent, readLink } from "./link.js";

const RETRY_MS = 3000;
const POINTS_PER_REQUEST = 2000;

/** @param {import("../types.js").App} app */
export function openSession(app) {
  const { declarations, server, memory, notices } = app;
  const { socket } = server;
  let linkIsNew = Boolean(location.search) && location.search !== memory.kept.link;
  let retry;

  async function open(token) {
    clearTimeout(retry);
    const link = readLink(declarations);
    const earlier = { ...memory.kept };
    let reply = await server.ask("open", { token, ...link });
    if (reply.error && !reply.busy && socket.connected) {
      notices.fail(`This link's settings were not used. ${reply.error}`);
      linkIsNew = false;
      reply = await server.ask("open", { token });
    }
    if (reply.error) {
      server.trouble.value = reply.error;
      if (socket.connected) retry = setTimeout(() => open(token), RETRY_MS);
      return;
    }
    server.token = reply.token;
    memory.keep({ token: reply.token });
    if (!reply.resumed && earlier.book) await restore(app, earlier, link.dataset);
    if (linkIsNew && (reply.resumed || earlier.book)) await server.send("configure", link);
    linkIsNew = false;
    server.trouble.value = null;
    server.online.value = socket.connected;
  }

  function lost() {
    clearTimeout(retry);
    server.online.value = false;
    server.trouble.value = "Disconnected from the server. Reconnecting…";
  }

  socket.on("connect", () => open(memory.kept.token));
  socket.on("replaced", () => open(undefined));
  socket.on("connect_error", lost);
  socket.on("disconnect", () => {
    lost();
    // Socket.IO retries by itself, unless it was the server that hung up.
    if (!socket.active) retry = setTimeout(() => socket.connect(), RETRY_MS);
  });
  keepLinkCurrent(app);
  socket.connect();
}

/**
 * Hand the tab's last rule book to a server that no longer has it.
 * @param {import("../types.js").App} app
 * @param {import("./memory.js").Kept} kept
 * @param {string} openDataset
 */
async function restore({ declarations, server, memory, notices }, kept, openDataset) {
  const { book, painted = [] } = kept;
  if (book.dataset !== openDataset && declarations.datasets.some((d) => d.key === book.dataset)) {
    await server.send("configure", { dataset: book.dataset });
  }
  if (book.dataset === "draw") {
    for (let start = 0; start < painted.length; start += POINTS_PER_REQUEST) {
      await server.send("paint", { points: painted.slice(start, start + POINTS_PER_REQUEST) });
    }
  }
  try {
    const { matched } = await (await server.fetch("/model", new Blob([book.text]))).json();
    const next = matched ? "" : " Open its table again to score it or to train on.";
    notices.tell(`The server no longer had this run, so the last rule book was restored.${next}`);
  } catch (error) {
    memory.keep({ book });
    notices.fail(`The last rule book was not restored, but can still be saved. ${error.message}`);
  }
}
