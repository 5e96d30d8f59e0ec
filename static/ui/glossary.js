// Words of the trade, as buttons that open their meanings in templates/page/glossary.html.

import { html } from "../vendor/lit-html.js";

const WORDS = /(R²|\bAUC\b|\bheld-out\b|\btest\b|\bcommit\b)/i;

/** @param {string} word */
function button(word) {
  const meaning = `about-${word.toLowerCase().replace("²", "2")}`;
  return html`<button type="button" class="defined" popovertarget=${meaning}>${word}</button>`;
}

/** @param {string} text The page's own words, since a user's "test" means something else. */
export const glossed = (text) =>
  text.split(WORDS).map((part, place) => (place % 2 ? button(part) : part));
