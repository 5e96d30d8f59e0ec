// In the explanation: what would change this prediction, and how high and low any can go.

import { NUMBER_KEYS, selectField, smallButton, typedNumber } from "../ui/fields.js";
import { cell } from "../ui/words.js";
import { html, live, nothing } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";

/** @import { Input } from "../panels/types.js" */
/** @import { Answer, Explanation } from "./types.js" */

/**
 * @param {import("../types.js").App} app
 * @param {() => number | undefined} shownOutput The target or class whose waterfall is on show.
 * @returns {(explanation: Explanation) => unknown} the template of both questions
 */
export function createSearches({ state, server, notices }, shownOutput) {
  /** What has been typed or ticked, by each field's label. */
  const typed = signal(/** @type {Record<string, any>} */ ({}));
  const type = async (changes) => Boolean((typed.value = { ...typed.value, ...changes }));
  const isOpen = computed(() => Boolean(state.explanation.value));
  effect(() => {
    void [isOpen.value, state.data.value];
    typed.value = {};
  });

  const number = (label) => {
    const read = typedNumber(typed.value[label] ?? "");
    if (!Number.isNaN(read)) return read;
    throw new Error(`${label} must be a number.`);
  };
  /** Send the question that `make` reads off a form. */
  function submit(event, name, make) {
    event.preventDefault();
    try {
      server.send(name, make());
    } catch (error) {
      notices.fail(error.message);
    }
  }
  const numberInput = (label, placeholder = "") =>
    html`<input
      type="text"
      class="typed-number"
      inputmode=${NUMBER_KEYS}
      aria-label=${label}
      placeholder=${placeholder}
      .value=${live(typed.value[label] ?? "")}
      @input=${({ target }) => type({ [label]: target.value })}
    />`;
  const choice = (label, value, names) =>
    selectField({
      label,
      value,
      options: names.map((name) => [name, cell(name)]),
      commit: (name) => type({ [label]: name }),
    });

  /** @param {Explanation} explanation */
  function counterfactualsForm({ label, results, used, changeable }) {
    const { classes, targets, inputs } = state.data.value;
    const names = targets.map((name, i) => results.find((r) => r.output === i)?.name ?? name);
    const goal = typed.value.Goal ?? (classes?.find((name) => name !== label) || names[0]);
    const offered = [...new Set([...used, ...inputs.map(({ name }) => name)])];
    const varies = (name) => typed.value[`Vary ${name}`] ?? changeable.includes(name);
    const setAll = (on) => type(Object.fromEntries(offered.map((name) => [`Vary ${name}`, on])));
    const tick = (name) =>
      html`<label>
        <input
          type="checkbox"
          aria-label="Vary ${name}"
          .checked=${live(varies(name))}
          @change=${({ target }) => type({ [`Vary ${name}`]: target.checked })}
        />${name}
      </label>`;
    const question = () => {
      type({ Goal: goal }); // or the class would turn round as soon as a change is tried
      const [least, most] = ["Goal at least", "Goal at most"].map(number);
      const wish = classes ? { to: goal } : { output: goal, at_least: least, at_most: most };
      return { ...wish, vary: offered.filter(varies) };
    };
    const limits = html`${names.length > 1 ? choice("Goal", goal, names) : goal} is
      <label>at least ${numberInput("Goal at least")}</label>
      <label>at most ${numberInput("Goal at most")}</label>`;
    return html`<form @submit=${(event) => submit(event, "counterfactuals", question)}>
      <p class="line">
        ${classes ? html`${targets[0]} is ${choice("Goal", goal, classes)}` : limits}
      </p>
      <p class="line">
        <span id="may-vary">These may vary:</span>
        ${smallButton("All", () => setAll(true))} ${smallButton("None", () => setAll(false))}
      </p>
      <div class="ticks" role="group" aria-labelledby="may-vary">${offered.map(tick)}</div>
      <button class="small primary">Find changes</button>
    </form>`;
  }

  /** @param {Explanation} explanation */
  function boundsForm({ point, used }) {
    const inputs = state.data.value.inputs.filter(({ name }) => used.includes(name));
    const ends = (name) => [`Least ${name}`, `Most ${name}`];
    const among = (name) => typed.value[`Values of ${name}`] ?? [];
    const field = (/** @type {Input} */ { name, categories, low, high }) => {
      if (!categories) {
        const [from, to] = ends(name);
        return html`<span>${name}</span> ${numberInput(from, cell(low))}
          ${numberInput(to, cell(high))}`;
      }
      const picked = ({ target }) =>
        type({
          [`Values of ${name}`]: [...target.selectedOptions].map((o) => categories[o.index]),
        });
      const option = (category) =>
        html`<option .selected=${live(among(name).includes(category))}>${cell(category)}</option>`;
      return html`<span>${name}</span>
        <select
          multiple
          size=${Math.min(categories.length, 4)}
          aria-label="Values of ${name}"
          @change=${picked}
        >
          ${categories.map(option)}
        </select>`;
    };
    const fill = (values) => {
      const entries = (/** @type {Input} */ { name, categories }) =>
        categories
          ? [[`Values of ${name}`, values[name] == null ? [] : [values[name]]]]
          : ends(name).map((label) => [label, String(values[name] ?? "")]);
      type(Object.fromEntries(inputs.flatMap(entries)));
    };
    const question = () => {
      const given = (read) =>
        Object.fromEntries(
          inputs
            .map(({ name }) => [name, read(name)])
            .filter(([, all]) => all.some((v) => v !== null)),
        );
      return {
        ranges: given((name) => ends(name).map(number)),
        categories: given(among),
        output: state.data.value.outputs[shownOutput() ?? 0].name,
      };
    };
    return html`<form @submit=${(event) => submit(event, "bounds", question)}>
      <p class="hint">An input that is left empty may have any value that training met.</p>
      <div class="region">${inputs.map(field)}</div>
      <p class="line">
        <button class="small primary">Find both ends</button>
        ${smallButton("Use this row", () => fill(point))}
        ${smallButton("Empty all", () => fill({}))}
      </p>
    </form>`;
  }

  /**
   * @param {Answer | null} found
   * @param {Explanation} explanation
   * @param {boolean} tries Whether its rows are changes to the row in question.
   */
  function answer(found, explanation, tries) {
    const row = ({ text, interval = "", point }) =>
      html`<li>
        <button
          type="button"
          aria-pressed=${Object.entries(point).every(([n, value]) => explanation.point[n] === value)}
          @click=${() => server.send("explain", { point, tries })}
        >
          <span>${text} <span class="interval">${interval}</span></span>
        </button>
      </li>`;
    return html`<div class="answer" aria-busy=${Boolean(found?.searching)}>
      <p role="status" class=${found?.refused ? "mistake" : ""}>${found?.text}</p>
      ${
        found?.rows.length
          ? html`<ol>
              ${found.rows.map(row)}
            </ol>`
          : nothing
      }
    </div>`;
  }

  return (explanation) =>
    html`<details id="what-would-change" class="search">
        <summary>What would change it</summary>
        ${counterfactualsForm(explanation)}
        ${answer(state.counterfactuals.value, explanation, true)}
      </details>
      <details id="most-and-least" class="search">
        <summary>The most and the least</summary>
        ${boundsForm(explanation)} ${answer(state.bounds.value, explanation, false)}
      </details>`;
}
