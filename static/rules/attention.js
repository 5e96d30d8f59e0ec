// Which rule the user is pointing at, has focused or has opened. That rule is lit in every panel.

import { computed, effect, signal } from "../vendor/signals.js";

/**
 * @param {import("../types.js").App["state"]} state
 * @param {import("../session/connection.js").Connection} server
 */
export function createAttention(state, server) {
  const [pointed, focused, selected] = [signal(null), signal(null), signal(null)];
  const litRule = computed(() => {
    const id = pointed.value ?? focused.value ?? selected.value;
    return state.book.value?.rules.find((rule) => rule.id === id) ?? null;
  });
  const lit = computed(() => litRule.value?.id ?? null);

  // A draft rule can be gone by the time that its region is asked for, so a refusal is not shown.
  const regionIsStale = computed(() => (state.region.value?.rule ?? null) !== lit.value);
  effect(() => {
    const rule = lit.value;
    if (server.online.value && regionIsStale.value) server.ask("focus", { rule });
  });

  // After these, the same id may be another rule.
  state.data.subscribe(() => (selected.value = null));
  effect(() => {
    if (state.training.value) selected.value = null;
  });

  /** Open a rule for editing, or close it if it is open. A rule holds still while it is open. */
  function select(id) {
    selected.value = id === selected.value ? null : id;
    if (id !== null && state.training.value) server.send("pause");
  }

  return { pointed, focused, selected, lit, litRule, select };
}
