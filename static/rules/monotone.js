// What the user knows: inputs with which the prediction may only rise, or only fall.

import { selectField } from "../ui/fields.js";
import { byId, show, showWhile } from "../ui/view.js";
import { count } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";

const DIRECTIONS = [
  [0, "may go either way"],
  [1, "never falls"],
  [-1, "never rises"],
];

/** @param {import("../types.js").App} app */
export function mountMonotone({ state, server }) {
  const card = /** @type {HTMLDetailsElement} */ (byId("monotone"));
  const isOpen = signal(false);
  const signs = computed(() => state.settings.value?.monotone ?? {});
  const applies = computed(() => {
    const hasManyClasses = state.data.value?.classes?.length > 2;
    return state.hasRows.value && state.book.value?.form === "effects" && !hasManyClasses;
  });
  card.addEventListener("toggle", () => (isOpen.value = card.open));
  showWhile("monotone", () => applies.value);

  // A second choice may be made before the frame that shows the first.
  let chosen = {};
  effect(() => void (chosen = signs.value));
  async function choose(name, sign) {
    chosen = { ...chosen, [name]: sign };
    const accepted = await server.send("configure", { settings: { monotone: chosen } });
    if (!accepted) chosen = signs.value;
    return accepted;
  }

  show("monotone-count", () => {
    const set = Object.keys(signs.value).length;
    return set > 0 && `${count(set)} set`;
  });
  show("monotone-fields", () => {
    if (!isOpen.value || !applies.value) return null;
    const { inputs, targets, classes } = state.data.value;
    const outcome = classes ? `the probability of ${classes[1]}` : targets.join(" and ");
    const field = ({ name }) =>
      html`<span>${name}</span> ${selectField({
          label: `As ${name} rises`,
          value: Object.hasOwn(signs.value, name) ? signs.value[name] : 0,
          options: DIRECTIONS,
          commit: (sign) => choose(name, sign),
        })}`;
    const { ordered } = state.readableBook.value;
    return html`<p class="hint">
        Say what <b>${outcome}</b> does as an input rises. The next training keeps to it everywhere.
      </p>
      <div class="value-fields">
        ${inputs.filter(({ kind, name }) => kind === "number" || ordered.includes(name)).map(field)}
      </div>`;
  });

  show("monotone-breaks", () => {
    const breaks = state.breaks.value;
    if (!breaks?.length) return null;
    return [...breaks.map((text) => html`<p>${text}</p>`), html`<p>Train to mend this.</p>`];
  });
}
