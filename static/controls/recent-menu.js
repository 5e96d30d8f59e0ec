// The list of recent books and paintings, to reopen or to forget.

import { reopen } from "../session/opening.js";
import { iconButton, linkButton } from "../ui/fields.js";
import { byId } from "../ui/view.js";
import { counted } from "../ui/words.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {import("../types.js").App} app */
export function mountRecentMenu({ recent, server, notices }) {
  const menu = byId("recent-menu");

  /** @param {import("../session/recent.js").Work} work */
  function open(work) {
    menu.hidePopover();
    notices.during(`Reopening ${work.title}…`, async () => {
      notices.tell(`Reopened ${work.title}. ${await reopen(server, work)}`);
    });
  }

  async function forget(works) {
    await recent.forget(works);
    await refresh();
    menu.focus();
  }

  /** @param {import("../session/recent.js").Work} work */
  function entry(work) {
    const { title, book, painted, time } = work;
    const facts = [painted.length && counted(painted.length, "point"), book?.summary];
    return html`<li>
      <button type="button" class="recent-work" @click=${() => open(work)}>
        <strong>${title}</strong>
        <span class="hint">${facts.filter(Boolean).join(", ")}</span>
        <span class="hint">${WHEN.format(time)}</span>
      </button>
      ${iconButton({ name: "close", label: `Forget ${title}`, action: () => forget([work]) })}
    </li>`;
  }

  async function refresh() {
    const works = await recent.list();
    const lasts = await navigator.storage?.persisted().catch(() => false);
    const caution = "The browser may clear them when it is short of space, so save what matters.";
    const forgetAll = linkButton("Forget all", () => forget(works));
    render(
      html`<ul>
          ${works.map(entry)}
        </ul>
        <p class="hint">
          ${works.length ? "" : "Nothing yet."} Rule books and paintings are kept in this browser. A
          table's rows are not. ${works.length && !lasts ? caution : nothing}
          ${works.length > 1 ? forgetAll : nothing}
        </p>`,
      menu,
    );
  }

  menu.tabIndex = -1;
  menu.addEventListener("beforetoggle", (event) =>
    event.newState === "open" ? refresh() : render(nothing, menu),
  );
  effect(() => {
    if (recent.trouble.value) notices.warn(recent.trouble.value);
  });
}
