// The browser opens and closes popovers. This puts each one under the button that opens it.

import { clamp } from "./words.js";

const MARGIN = 8;

export function mountMenus() {
  const place = (/** @type {ToggleEvent} */ event) => {
    const menu = /** @type {HTMLElement} */ (event.target);
    if (!menu.popover || event.newState !== "open") return;
    const button = document.querySelector(`[popovertarget="${menu.id}"]`).getBoundingClientRect();
    const width = document.documentElement.clientWidth;
    const furthest = Math.max(MARGIN, width - parseFloat(getComputedStyle(menu).width) - MARGIN);
    menu.style.top = `${button.bottom + scrollY + MARGIN}px`;
    menu.style.right = `${clamp(width - button.right, MARGIN, furthest)}px`;
  };
  document.addEventListener("beforetoggle", place, true);
}
