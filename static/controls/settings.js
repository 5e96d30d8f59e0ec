// The data set and the settings, built from the server's one declaration of them.

import { byId, show } from "../ui/view.js";
import { clamp } from "../ui/words.js";
import { html, live } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";

/** Settings whose useful values lie orders of magnitude apart go up and down by 1, 2, 5, 10. */
const BY_MAGNITUDE = ["learning_rate", "steps_per_frame"];
const ROUND_NUMBERS = [-4, -3, -2, -1, 0, 1, 2].flatMap((e) => [1, 2, 5].map((m) => +`${m}e${e}`));

/** @param {import("../types.js").App} app */
export function mountSettings(app) {
  const { declarations, state, server } = app;
  const select = byId("dataset");

  show("dataset", () => {
    const data = state.data.value;
    const options = [...declarations.datasets];
    if (data && !options.some(({ key }) => key === data.key)) options.unshift(data);
    return options.map(
      ({ key, title }) =>
        html`<option value=${key} .selected=${live(key === data?.key)}>${title}</option>`,
    );
  });
  select.addEventListener("change", async () => {
    const accepted = await server.send("configure", { dataset: select.value });
    if (!accepted) select.value = state.data.value.key;
  });

  show("settings", () =>
    Object.entries(declarations.settings).map(([name, setting]) => stepper(app, name, setting)),
  );
  effect(() => {
    for (const [name, value] of Object.entries(state.settings.value ?? {})) {
      // A field that is being typed in keeps its text while another setting's answer arrives.
      const input = byId(`setting-${name}`);
      if (input.dataset.settled !== String(value)) input.value = input.dataset.settled = value;
    }
  });
  effect(() => void (byId("controls").disabled = !server.online.value));
}

function stepper({ server }, name, { label, low, high, whole, help }) {
  const id = `setting-${name}`;

  async function commit() {
    const input = byId(id);
    const accepted = await server.send("configure", { settings: { [name]: input.valueAsNumber } });
    if (!accepted) input.value = input.dataset.settled;
  }

  function nudge(direction) {
    const input = byId(id);
    const value = Number(input.value);
    const [above, below] = BY_MAGNITUDE.includes(name)
      ? [ROUND_NUMBERS.find((n) => n > value), ROUND_NUMBERS.findLast((n) => n < value)]
      : [value + 1, value - 1];
    input.value = clamp((direction > 0 ? above : below) ?? value, low, high);
    if (Number(input.value) !== value) commit();
  }

  function keyed(event) {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    nudge(direction);
  }

  // The arrow keys do the same, so these two are for pointers only.
  const nudger = (direction, sign) =>
    html`<span class="nudge" aria-hidden="true" @click=${() => nudge(direction)}>${sign}</span>`;

  return html`<div class="control" title=${help}>
    <label for=${id}>${label}</label>
    <div class="stepper">
      ${nudger(-1, "−")}
      <input
        id=${id}
        type="number"
        min=${low}
        max=${high}
        step=${whole ? 1 : "any"}
        @change=${commit}
        @keydown=${keyed}
      />
      ${nudger(1, "+")}
    </div>
  </div>`;
}
