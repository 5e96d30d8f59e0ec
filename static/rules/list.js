// Discovered Rules: each rule with what its words mean, its evidence, its pin and its switch.

import { classColour, outcomeColours } from "../drawing/colours.js";
import { iconButton, linkButton, swatch } from "../ui/fields.js";
import { createPager } from "../ui/pager.js";
import { byId, markWhileStale, show } from "../ui/view.js";
import { BASE_RULE } from "../ui/words.js";
import { html, live, nothing, repeat } from "../vendor/lit-html.js";
import { computed, effect, signal } from "../vendor/signals.js";
import { ruleEditor } from "./editor.js";
import { evidenceLine } from "./evidence.js";
import { baseName, meanings, printedRule } from "./printed.js";
import { createRowList } from "./rows.js";

/** A book with more rules than this gets a search field. */
const MOST_UNSEARCHED = 20;
/** A longer draft changes too fast to read, and would slow the frames. */
const MOST_IN_TRAINING = 40;

/** @param {import("../types.js").App} app */
export function mountRules(app) {
  const { state, attention } = app;
  const book = state.readableBook;
  const review = state.lastReview;
  const evidence = computed(() => new Map(review.value?.rules.map((line) => [line.number, line])));
  const places = steadyPlaces(state);
  const isFound = mountSearch(app);
  const rowList = createRowList(app, () => {
    const isOn = state.book.value?.rules.some(({ number }) => number === attention.selected.value);
    return isOn ? { rule: attention.selected.value } : null;
  });
  const pager = createPager(state, "rule");
  const found = computed(() =>
    [...(book.value?.rules ?? []), ...(book.value?.off ?? [])]
      .filter(isFound)
      .sort((a, b) => places.value.get(a.number) - places.value.get(b.number)),
  );
  const listed = computed(() => {
    const most = state.training.value ? MOST_IN_TRAINING : pager.count.value;
    return found.value.filter(({ number }, i) => i < most || number === attention.selected.value);
  });
  const items = (on) =>
    repeat(
      listed.value.filter((rule) => book.value.off.includes(rule) !== on),
      (rule) => rule.number,
      (rule) => {
        const place = places.value.get(rule.number);
        const judged = { evidence: evidence.value.get(rule.number), worth: review.value?.worth };
        return item(app, rule, { on, place, rowList, ...judged });
      },
    );

  show("rules", () => items(true));
  show("rules-off", () => (book.value?.off.length ? items(false) : null));
  for (const id of ["start", "otherwise"]) {
    show(id, () => {
      if (state.untouched.value || baseName(book.value).toLowerCase() !== id) return null;
      const isOpen = attention.selected.value === BASE_RULE;
      const { base } = book.value;
      const tools = base.pin !== "none" && !state.training.value && ruleTools(app, base, true);
      return [
        html`<div class="rule-head">${ruleButton(app, base)} ${tools || nothing}</div>`,
        isOpen ? ruleEditor(app, book.value.base) : nothing,
      ];
    });
    byId(id).addEventListener("keydown", closeOnEscape(attention, BASE_RULE));
  }
  show("more-rules", () => {
    if (!state.training.value) return pager.button(found.value.length);
    const unlisted = found.value.length - MOST_IN_TRAINING;
    return unlisted > 0 && `${unlisted} more are listed when the run pauses or ends.`;
  });
  show("draft", () => !state.untouched.value && book.value?.draft && "Draft");
  show("evidence-source", () => review.value?.rules.length > 0 && review.value.source);
  show("book-remark", () => book.value?.remark);
  markWhileStale("book", state.review);

  show("book-title", () => (state.isSystem.value ? "Rules" : "Discovered Rules"));
  effect(() => {
    byId("book").classList.toggle("is-draft", Boolean(book.value?.draft));
    byId("book").dataset.form = book.value?.form;
    byId("no-rules-yet").hidden = !state.untouched.value;
    byId("invitation").hidden = !state.untouched.value || state.data.value?.has_table;
    byId("ask-why").hidden = state.untouched.value;
  });
  // A rule that is switched on or off moves to the other list, and the focus must follow it.
  book.subscribe(() =>
    queueMicrotask(() => {
      const number = attention.focused.value;
      if (number === null || document.activeElement !== document.body) return;
      byId(`switch-${number}`)?.focus({ preventScroll: true });
    }),
  );
  // A rule that goes from under the pointer is never told that the pointer has left.
  byId("book").addEventListener("pointerleave", () => (attention.pointed.value = null));
}

/**
 * Each rule's place in the list, which is the book's order. A switched rule goes to the end of
 * the book, but keeps its place here, so that it stays under the pointer.
 */
function steadyPlaces(state) {
  let [places, wereOn] = [new Map(), []];
  return computed(() => {
    const { rules = [], off = [] } = state.readableBook.value ?? {};
    const [on, all] = [rules, [...rules, ...off]].map((list) => list.map((rule) => rule.number));
    const areSame = all.length === places.size && all.every((number) => places.has(number));
    const areOn = new Set(on);
    const keptOrder = wereOn.filter((number) => areOn.has(number)).every((n, i) => on[i] === n);
    if (!areSame || !keptOrder || state.training.value) {
      places = new Map(all.map((number, place) => [number, place]));
    }
    wereOn = on;
    return places;
  });
}

/** Returns whether a rule is to be listed. */
function mountSearch({ state, attention }) {
  const field = /** @type {HTMLInputElement} */ (byId("find-rules"));
  const typed = signal("");
  const isOffered = computed(
    () => !state.training.value && state.book.value?.rules.length > MOST_UNSEARCHED,
  );
  field.addEventListener("input", () => (typed.value = field.value.trim().toLowerCase()));
  effect(() => {
    field.hidden = !isOffered.value;
    if (field.hidden) typed.value = field.value = "";
  });
  return (rule) =>
    rule.text.toLowerCase().includes(typed.value) || rule.number === attention.selected.value;
}

const closeOnEscape = (attention, number) => (event) => {
  if (event.key !== "Escape" || attention.selected.value !== number) return;
  event.currentTarget.querySelector(".rule-text").focus();
  attention.select(null);
};

function item(app, rule, { on, place, rowList, evidence, worth }) {
  const { state, attention } = app;
  const { number } = rule;
  const selected = attention.selected.value === number;
  const pointing = attention.pointing(number);
  const focusIn = ({ target }) => {
    attention.focused.value = target.matches(":focus-visible") ? number : null;
  };
  const focusOut = ({ target }) => {
    queueMicrotask(() => target.isConnected && (attention.focused.value = null));
  };
  return html`<li
    class="rule ${selected ? "selected" : ""} ${attention.lit.value === number ? "lit" : ""}"
    .style=${`order: ${place}`}
    @pointermove=${pointing.move}
    @pointerleave=${pointing.leave}
    @focusin=${focusIn}
    @focusout=${focusOut}
    @keydown=${closeOnEscape(attention, number)}
  >
    <div class="rule-head">
      ${ruleButton(app, rule)} ${state.training.value ? nothing : ruleTools(app, rule, on)}
    </div>
    ${on ? meanings(rule, state.readableBook.value) : leavingOut(app, rule)}
    ${on && evidence ? evidenceLine(evidence, worth, selected) : nothing}
    ${selected && on ? [ruleEditor(app, rule), rowList("Held-out and training rows it fits")] : nothing}
  </li>`;
}

/** Switching off one rule may mean that its input should play no part at all. */
function leavingOut({ state, server, notices }, { conditions }) {
  const { has_table: hasTable, inputs } = state.data.value;
  const isBusy = state.training.value || state.replaying.value;
  if (!hasTable || inputs.length < 2 || state.isClassical.value || isBusy) return nothing;
  const leaveOut = (input) =>
    notices.during("Reading the table…", async () => {
      const { notes } = await server.json("/table/without", JSON.stringify({ input }));
      notices.warn([`Left out ${input}.`, ...notes, "Train fits the rest without it."].join(" "));
      byId("book").focus({ preventScroll: true });
    });
  const offer = ({ input }) => linkButton(`Leave out ${input} altogether`, () => leaveOut(input));
  return html`<p class="hint leave-out">${conditions.map(offer)}</p>`;
}

function ruleButton({ state, attention }, rule) {
  return html`<button
    type="button"
    class="rule-text"
    data-number=${rule.number || ""}
    aria-expanded=${attention.selected.value === rule.number}
    @click=${() => attention.select(rule.number)}
  >
    ${marker(state, rule)}
    <span class="printed">${printedRule(rule, state.readableBook.value)}</span>
  </button>`;
}

/** A case or a classical rule is a dot in the colour of its value. An effect is an arrow, up or down. */
function marker(state, { number, numbers, subject }) {
  const [data, book] = [state.data.value, state.readableBook.value];
  const output = state.view.value?.output ?? 0;
  const outcome = data.classes ? numbers.indexOf(Math.max(...numbers)) : numbers[output];
  const isCase = book.form !== "effects";
  if (isCase && outcome != null) return swatch(outcomeColours(data, output)(outcome));
  if (isCase || number === BASE_RULE) return html`<span class="arrow"></span>`;
  const direction =
    numbers[data.classes ? 0 : output] < Number(book.multiplies) ? "falls" : "rises";
  const colour = data.classes?.length > 2 ? `color: ${classColour(subject)}` : "";
  return html`<span class="arrow ${direction}" .style=${colour}></span>`;
}

function ruleTools({ state, server }, { number, pin }, on) {
  const edit = (op, fields) => server.edit(op, { rule: number, ...fields });
  const pinButton = iconButton({
    name: "pin",
    label: `Pin ${number === BASE_RULE ? baseName(state.readableBook.value) : `rule ${number}`}`,
    pressed: pin !== "none",
    action: () => edit("pin_rule", { pin: pin === "none" ? "whole" : "none" }),
  });
  const switched = async ({ target }) => {
    if (!(await edit("switch", { on: !on }))) target.checked = on;
  };
  const deleteButton = iconButton({
    name: "close",
    label: `Delete rule ${number}`,
    action: async () => (await edit("delete", {})) && byId("book").focus({ preventScroll: true }),
  });
  const toggle = html`<input
    id="switch-${number}"
    type="checkbox"
    role="switch"
    aria-label="Use rule ${number}"
    title=${on ? "Switch off" : "Switch on"}
    .checked=${live(on)}
    @change=${switched}
  />`;
  return html`<fieldset class="rule-tools" role="none" ?disabled=${state.replaying.value}>
    ${on ? pinButton : ["off", deleteButton]} ${number === BASE_RULE ? nothing : toggle}
  </fieldset>`;
}
