// The browser opens and closes popovers. This puts each one by the button that opens it.

import { clamp } from "./words.js";

const MARGIN = 8;

export function mountMenus() {
  /** @type {Element} Several buttons may open one definition. */
  let opener;
  const note = (/** @type {Event} */ { target }) => {
    opener = /** @type {Element} */ (target).closest?.("[popovertarget]") ?? opener;
  };
  const place = (/** @type {ToggleEvent} */ event) => {
    const menu = /** @type {HTMLElement} */ (event.target);
    if (!menu.popover || event.newState !== "open") return;
    const button = opener.getBoundingClientRect();
    const width = document.documentElement.clientWidth;
    const furthest = Math.max(MARGIN, width - parseFloat(getComputedStyle(menu).width) - MARGIN);
    const isAbove = menu.matches(".definition") && button.top > innerHeight / 2;
    menu.style.top = `${scrollY + (isAbove ? button.top - MARGIN : button.bottom + MARGIN)}px`;
    menu.style.translate = isAbove ? "0 -100%" : "";
    menu.style.right = `${clamp(width - button.right, MARGIN, furthest)}px`;
  };
  document.addEventListener("click", note, true);
  document.addEventListener("beforetoggle", place, true);
}
