// The data set and the settings live in the URL, so that a link repeats a run.

import { effect } from "../vendor/signals.js";

/**
 * The URL's wishes, as `open` and `configure` take them. The server checks them.
 * @param {import("../types.js").App["declarations"]} declarations
 */
export function readLink(declarations) {
  const query = new URLSearchParams(location.search);
  const named = Object.keys(declarations.settings).filter((name) => query.has(name));
  const number = (text) => (text.trim() && Number.isFinite(+text) ? +text : text);
  return {
    dataset: query.get("dataset") ?? declarations.default_dataset,
    settings: Object.fromEntries(named.map((name) => [name, number(query.get(name))])),
  };
}

/** @param {import("../types.js").App} app */
export function keepLinkCurrent({ declarations, state, memory }) {
  effect(() => {
    const [data, settings] = [state.data.value, state.settings.value];
    if (!data || !settings) return;
    const shareable = declarations.datasets.some(({ key }) => key === data.key);
    const link = `?${new URLSearchParams(shareable ? { dataset: data.key, ...settings } : settings)}`;
    history.replaceState(null, "", link);
    memory.keep({ link });
  });
}
