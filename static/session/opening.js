// Every connection begins here: back to the same run if the server has it, else to the kept book.

import { saveKeptBook } from "../files/saving.js";
import { isNewLink, keepLinkCurrent, readLink } from "./link.js";

const RETRY_MS = 3000;
const RUN_LOST = "The server no longer had this run";

/** @param {import("../types.js").App} app */
export function openSession(app) {
  const { declarations, server, memory, notices } = app;
  const { socket } = server;
  /** A duplicated tab has the same token, so this is how the server tells the two apart. */
  const page = crypto.getRandomValues(new Uint32Array(4)).join("-");
  let linkIsNew = isNewLink(memory.kept);
  let isFirst = true;
  let retry;

  async function open() {
    clearTimeout(retry);
    const { missing, settings, wishes } = readLink(declarations);
    const { token, work, begun, table } = memory.kept;
    let reply = await server.ask("open", { token, page, ...wishes });
    if (reply.error && !reply.busy && socket.connected) {
      notices.fail(`This link's settings were not used. ${reply.error}`);
      linkIsNew = false;
      reply = await server.ask("open", { token, page });
    }
    if (reply.error) {
      server.trouble.value = reply.error;
      if (socket.connected) retry = setTimeout(open, RETRY_MS);
      return;
    }
    server.token = reply.token;
    memory.keep({ token: reply.token });

    if (!reply.resumed && work) await restore(app, work);
    else if (!reply.resumed && begun && !linkIsNew) {
      memory.keep({ lostTable: table });
      const next = missing ? "Open the table again." : "Train repeats it.";
      notices.warn(`${RUN_LOST}, and it had no finished book yet. ${next}`);
    }
    // Back may lead to a table from a link that was followed, and a person may edit a table's link.
    const mayHaveTable = missing === "table" && isFirst && reply.resumed;
    if (mayHaveTable && (await server.ask("return", { dataset: missing })).found) {
      if (linkIsNew) await server.send("configure", { settings });
    } else if (missing && linkIsNew) {
      notices.warn("This link was made with a table or a rule book, which a link cannot hold.");
    } else if (linkIsNew && (reply.resumed || work)) await server.send("configure", wishes);
    linkIsNew = isFirst = false;
    server.opened();
  }

  function lost() {
    clearTimeout(retry);
    server.online.value = false;
    server.trouble.value = "Disconnected from the server. Reconnecting…";
  }

  socket.on("connect", open);
  socket.on("connect_error", lost);
  socket.on("disconnect", () => {
    lost();
    // Socket.IO retries by itself, unless it was the server that hung up.
    if (!socket.active) retry = setTimeout(() => socket.connect(), RETRY_MS);
  });
  // A page that comes out of the Back cache has an older idea of the tab than the storage has.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  keepLinkCurrent(app);
  socket.connect();
}

/**
 * Hand a kept book or painting to the server. Gives what more the user should know of it.
 * @param {import("../types.js").App["server"]} server
 * @param {import("./recent.js").Work} work
 */
export async function reopen(server, { dataset, title, settings, book, painted }) {
  const body = JSON.stringify({ dataset, title, settings, painted, text: book?.text });
  const { matched } = await server.json("/restore", body);
  const remarks = [book?.finishing, !matched && "Open its table again to score it or to train on."];
  return remarks.filter(Boolean).join(" ");
}

/**
 * @param {import("../types.js").App} app
 * @param {import("./recent.js").Work} work
 */
async function restore({ server, notices }, work) {
  const what = `the last ${work.book ? "rule book" : "painting"}`;
  try {
    notices.warn(`${RUN_LOST}, so ${what} was restored. ${await reopen(server, work)}`);
  } catch (error) {
    const save = { label: "Save it", action: () => saveKeptBook(notices, work.book) };
    notices.fail(`${RUN_LOST}, and ${what} was refused. ${error.message}`, work.book && [save]);
  }
}
