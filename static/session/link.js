// The data set and the settings live in the URL, so that a link repeats a run.

import { typedNumber } from "../ui/fields.js";
import { effect } from "../vendor/signals.js";

const RETRY_MS = 2000;
/** Marks the entries of the browser's history that this page wrote. */
const OWN_ENTRY = "fuzzyweb";

/**
 * A setting as a link or a field spells it. The server checks it.
 * @param {import("../controls/types.js").Setting} setting
 * @param {string} text
 */
export function settingFrom(setting, text) {
  const word = text.trim().toLowerCase();
  if (setting.choices.length) return word;
  if (!word || (word === "auto" && setting.default === null)) return null;
  return Number.isFinite(typedNumber(word)) ? typedNumber(word) : text;
}

/**
 * The URL's wishes, as `open` and `configure` take them. What it does not name has its default.
 * `missing` is the key of rows that no link can hold, if it asks for such. The `settings` are then
 * for those rows, and not among the wishes.
 * @param {import("../types.js").Declarations} declarations
 */
export function readLink({ settings: declared, datasets, default_dataset: first }) {
  const query = new URLSearchParams(location.search);
  const named = query.get("dataset") ?? first;
  const presets = datasets.find(({ key }) => key === named)?.presets ?? {};
  const entries = Object.entries(declared).map(([name, setting]) => [
    name,
    query.has(name) ? settingFrom(setting, query.get(name)) : (presets[name] ?? setting.default),
  ]);
  const monotone = query.getAll("monotone").map((text) => {
    const colon = text.lastIndexOf(":");
    return [text.slice(0, colon), Number(text.slice(colon + 1))];
  });
  const settings = { ...Object.fromEntries(entries), monotone: Object.fromEntries(monotone) };
  if (["table", "model"].includes(named))
    return { missing: named, settings, wishes: { dataset: first } };
  return { missing: null, settings, wishes: { dataset: named, settings } };
}

/**
 * Whether a person has just followed this link. Back, Forward and a reload ask for nothing new.
 * @param {import("./memory.js").Kept} kept
 */
export function isNewLink(kept) {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  // A reload can come before the page has marked the entry that Back led to.
  const isReturn = history.state === OWN_ENTRY || (arrival?.type === "reload" && kept.link);
  return Boolean(location.search) && !isReturn && location.search !== kept.link;
}

/** @param {import("../types.js").App} app */
export function keepLinkCurrent({ state, server, memory }) {
  let link = null;
  let retry;

  function write() {
    clearTimeout(retry);
    const isCurrent = () => location.search === link && history.state === OWN_ENTRY;
    if (!link || isCurrent()) return;
    try {
      history.replaceState(OWN_ENTRY, "", link + location.hash);
    } catch {
      // Browsers limit how often this may be called. Safari throws, and Chromium does nothing.
    }
    if (isCurrent()) memory.keep({ link });
    else retry = setTimeout(write, RETRY_MS);
  }

  effect(() => {
    if (!server.online.value || !state.data.value || !state.settings.value) return;
    const { monotone, ...settings } = state.settings.value;
    const query = new URLSearchParams({ dataset: state.data.value.key });
    for (const [name, value] of Object.entries(settings)) query.set(name, String(value ?? "auto"));
    for (const [name, sign] of Object.entries(monotone))
      query.append("monotone", `${name}:${sign}`);
    link = `?${query}`;
    write();
  });
  addEventListener("popstate", write);
}
