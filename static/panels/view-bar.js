// Under the top row: which inputs are on the axes, where the others stand, and what is shown.

import { classColour } from "../drawing/colours.js";
import { scaleOf, valueAt } from "../drawing/scales.js";
import { icon, numberField, selectField, swatch } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { cell } from "../ui/words.js";
import { html, live, nothing } from "../vendor/lit-html.js";
import { signal } from "../vendor/signals.js";

/** @param {import("../types.js").App} app */
export function mountViewBar({ state, server }) {
  const change = (message) => server.send("view", message);
  const slide = server.sendLatest("view");

  const picker = (label, key, options) =>
    html`<label>
      <span class="bar-label">${label}</span>
      ${selectField({
        label,
        value: state.view.value[key],
        options,
        commit: (value) => change({ [key]: value }),
      })}
    </label>`;

  function axisPickers(inputs) {
    const options = inputs.map(({ name }) => name);
    return html`${picker("Across", "x", options)} ${picker("Up", "y", options)}
      <label title="Keep the two inputs that matter most on the axes">
        <input
          type="checkbox"
          .checked=${live(state.view.value.follow)}
          @change=${({ target }) => change({ follow: target.checked })}
        />
        Most important
      </label>
      <button type="button" class="small" popovertarget="other-inputs">
        Other inputs ${icon("down")}
      </button>`;
  }

  show("view-bar", () => {
    const data = state.data.value;
    if (!data || !state.view.value) return null;
    const [manyInputs, manyTargets] = [data.inputs.length > 2, data.targets.length > 1];
    if (!manyInputs && !manyTargets) return null;
    const targets = data.targets.map((name, i) => [i, name]);
    return html`${manyTargets ? picker("Showing", "output", targets) : nothing}
    ${manyInputs ? axisPickers(data.inputs) : nothing}`;
  });

  show("class-legend", () =>
    state.data.value?.classes?.map((name, i) => html`<li>${swatch(classColour(i))}${name}</li>`),
  );

  function setter(input) {
    const { name, categories } = input;
    const value = state.view.value.at[name];
    const commit = (chosen) => change({ at: { [name]: chosen } });
    const title = html`<span class="name" title=${name}>${name}</span>`;
    if (categories) {
      const options = categories.map((category) => [category, cell(category)]);
      return html`${title}${selectField({ label: name, value, options, commit })}`;
    }
    const slid = ({ target }) => {
      slide({ at: { [name]: valueAt(input, target.value / 100) } });
    };
    return html`${title}
      <input
        type="range"
        aria-label="Slide ${name}"
        aria-valuetext=${value}
        .value=${String(100 * scaleOf(input)(Number(value)))}
        @input=${slid}
      />
      ${numberField({ label: name, value: Number(value), commit })}`;
  }

  // Hundreds of inputs, or thousands of categories, are costly to keep up for nobody.
  const isOpen = signal(false);
  byId("other-inputs").addEventListener("beforetoggle", (event) => {
    isOpen.value = /** @type {ToggleEvent} */ (event).newState === "open";
  });
  show("other-input-fields", () => {
    if (!isOpen.value) return null;
    const { x, y } = state.view.value;
    return state.data.value.inputs.filter(({ name }) => name !== x && name !== y).map(setter);
  });
}
