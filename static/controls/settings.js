// The data set and the settings, built from the server's one declaration of them.

import { settingFrom } from "../session/link.js";
import { byId, show } from "../ui/view.js";
import { html, live, nothing } from "../vendor/lit-html.js";
import { effect, signal } from "../vendor/signals.js";
import { stepper } from "./stepper.js";

/** A first visit needs no others, so they are folded away. */
const IN_THE_BAR = ["max_rules", "steps_per_frame"];

/** @param {import("../types.js").App} app */
export function mountSettings(app) {
  const { declarations, state, server } = app;
  mountDatasets(app);

  const controls = Object.entries(declarations.settings).map(([name, setting]) => {
    const id = `setting-${name}`;
    const value = wishedValue(app, name);
    const set = (/** @type {string} */ text) => value.set(settingFrom(setting, text));
    // From "auto", Rules steps from the ceiling in force.
    const inForce = () => (name === "max_rules" ? state.switches.peek()?.length : undefined);
    const field = setting.choices.length
      ? choice(id, setting.choices, value.get, set)
      : stepper(id, setting, { get: value.get, set, inForce });
    const isFolded = !IN_THE_BAR.includes(name);
    const draw = () =>
      html`<div class="control" title=${isFolded ? nothing : setting.help}>
        <label for=${id}>${setting.label}</label>${field()}
        <p id="${id}-help" class="hint" ?hidden=${!isFolded}>${setting.help}</p>
      </div>`;
    return { isFolded, draw };
  });
  const drawn = (folded) => controls.filter((c) => c.isFolded === folded).map((c) => c.draw());
  show("settings", () => drawn(false));
  show("more-settings", () => drawn(true));
  byId("unfold").addEventListener("click", () => {
    const isOpen = byId("controls").classList.toggle("unfolded");
    byId("unfold").ariaExpanded = String(isOpen);
    if (isOpen) byId("more-settings").scrollIntoView({ block: "nearest" });
  });
  effect(() => void byId("controls").toggleAttribute("disabled", !server.online.value));
}

/** @param {import("../types.js").App} app */
function mountDatasets({ declarations, state, server }) {
  const select = /** @type {HTMLSelectElement} */ (byId("dataset"));
  show("dataset", () => {
    const data = state.data.value;
    /** @type {{key: string, title: string}[]} */
    const options = [...declarations.datasets];
    if (data && !options.some(({ key }) => key === data.key)) options.unshift(data);
    return options.map(
      ({ key, title }) =>
        html`<option value=${key} .selected=${live(key === data?.key)}>${title}</option>`,
    );
  });
  select.addEventListener("change", async () => {
    const dataset = select.value;
    if (dataset === "draw" && (await server.ask("return", { dataset })).found) return;
    if (!(await server.send("configure", { dataset }))) select.value = state.data.value.key;
  });
}

/**
 * A setting as the user last asked for it, until a frame has the server's answer to that.
 * Earlier frames would put back older values, and the next click would count from those.
 * @param {import("../types.js").App} app
 * @param {string} name
 */
function wishedValue({ state, server }, name) {
  const wish = signal(null);
  const send = server.sendLatest("configure");
  return {
    get: () => (wish.value ? wish.value.value : state.settings.value?.[name]),
    async set(value) {
      const mine = (wish.value = { value });
      await send({ settings: { [name]: value } });
      if (wish.peek() === mine) wish.value = null;
    },
  };
}

function choice(id, choices, get, set) {
  const option = (word) => html`<option .selected=${live(word === get())}>${word}</option>`;
  return () =>
    html`<select
      id=${id}
      aria-describedby="${id}-help"
      @change=${(event) => set(event.target.value)}
    >
      ${choices.map(option)}
    </select>`;
}
