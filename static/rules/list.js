// Discovered Rules: a line for each, with its statistics, its pin and its switch.

import { outcomeColours } from "../drawing/colours.js";
import { iconButton, swatch } from "../ui/fields.js";
import { byId, show } from "../ui/view.js";
import { percent, ruleName, ruleNumber, score, threeFigures } from "../ui/words.js";
import { html, live, nothing, repeat } from "../vendor/lit-html.js";
import { effect } from "../vendor/signals.js";
import { ruleEditor } from "./editor.js";
import { printedRule } from "./printed.js";
import { createRowList } from "./rows.js";

/** @param {import("../types.js").App} app */
export function mountRules(app) {
  const { state, attention } = app;
  const book = state.readableBook;
  const rowList = createRowList(app, () => {
    const isOn = state.book.value?.rules.some(({ id }) => id === attention.selected.value);
    return isOn ? { rule: attention.selected.value } : null;
  });
  const items = (rules, on) =>
    repeat(
      rules,
      (rule) => rule.id,
      (rule) => item(app, rule, on, rowList),
    );

  show("rules", () => items(book.value?.rules ?? [], true));
  show("rules-off", () => (book.value?.off.length ? items(book.value.off, false) : null));
  show("otherwise", () => {
    const rule = book.value?.otherwise;
    if (!rule || state.untouched.value) return null;
    const editor = attention.selected.value === rule.id ? ruleEditor(app, rule) : nothing;
    return [ruleButton(app, rule), editor];
  });
  show("draft", () => !state.untouched.value && book.value?.draft && "Draft");
  show("book-remark", () => book.value?.remark);

  effect(() => {
    byId("book").classList.toggle("is-draft", Boolean(book.value?.draft));
    byId("no-rules-yet").hidden = !state.untouched.value;
    byId("invitation").hidden = !state.untouched.value || state.data.value?.has_table;
    byId("ask-why").hidden = state.untouched.value;
  });
  // A rule that is switched on or off moves to the other list, and the focus must follow it.
  book.subscribe(() =>
    queueMicrotask(() => {
      const id = attention.focused.value;
      if (id === null || document.activeElement !== document.body) return;
      byId(`switch-${id}`)?.focus({ preventScroll: true });
    }),
  );
  // A rule that goes from under the pointer is never told that the pointer has left.
  byId("book").addEventListener("pointerleave", () => (attention.pointed.value = null));
}

function item(app, rule, on, rowList) {
  const { attention } = app;
  const { id } = rule;
  const selected = attention.selected.value === id;
  const closeOnEscape = (event) => {
    if (event.key !== "Escape" || !selected) return;
    event.currentTarget.querySelector(".rule-text").focus();
    attention.select(null);
  };
  const pointing = attention.pointing(id);
  const focusIn = ({ target }) => {
    attention.focused.value = target.matches(":focus-visible") ? id : null;
  };
  const focusOut = ({ target }) => {
    queueMicrotask(() => target.isConnected && (attention.focused.value = null));
  };
  const footer = html`<div class="rule-footer">
    ${on ? statistics(app, rule) : nothing} ${ruleTools(app, rule, on)}
  </div>`;
  return html`<li
    class="rule ${selected ? "selected" : ""} ${attention.lit.value === id ? "lit" : ""}"
    .style=${`order: ${id}`}
    @pointermove=${pointing.move}
    @pointerleave=${pointing.leave}
    @focusin=${focusIn}
    @focusout=${focusOut}
    @keydown=${closeOnEscape}
  >
    ${ruleButton(app, rule)} ${app.state.training.value ? nothing : footer}
    ${selected && on ? [ruleEditor(app, rule), rowList("Training rows it leads")] : nothing}
  </li>`;
}

function ruleButton({ state, attention }, rule) {
  const data = state.data.value;
  const output = state.view.value?.output ?? 0;
  const outcome = data.classes
    ? rule.values.indexOf(Math.max(...rule.values))
    : rule.values[output];
  return html`<button
    type="button"
    class="rule-text"
    data-number=${ruleNumber(rule.id)}
    aria-expanded=${attention.selected.value === rule.id}
    @click=${() => attention.select(rule.id)}
  >
    ${swatch(outcomeColours(data, output)(outcome))}
    <span class="printed">${printedRule(rule, state.readableBook.value.terms)}</span>
  </button>`;
}

function ruleTools({ server }, { id, pin }, on) {
  const pinButton = iconButton({
    name: "pin",
    label: `Pin ${ruleName(id)}`,
    pressed: pin !== "none",
    action: () => server.edit("pin_rule", { rule: id, pin: pin === "none" ? "whole" : "none" }),
  });
  const switched = async ({ target }) => {
    if (!(await server.edit("switch", { rule: id, on: !on }))) target.checked = on;
  };
  return html`<span class="rule-tools">
    ${on ? pinButton : "switched off"}
    <input
      id="switch-${id}"
      type="checkbox"
      role="switch"
      aria-label="Use ${ruleName(id)}"
      title=${on ? "Switch off" : "Switch on"}
      .checked=${live(on)}
      @change=${switched}
    />
  </span>`;
}

function statistics({ state }, rule) {
  const figures = state.review.value?.rules.find((line) => line.rule === rule.id);
  if (!figures) return nothing;
  const { metric, classes, targets } = state.data.value;
  const lost = figures.score_loss;
  return html`<p class="rule-statistics">
    <span>leads <b class="share">${percent(figures.share)}</b> of rows</span>
    <span
      title=${classes ? "Share of them misclassified" : `Mean absolute error in ${targets[0]} on them`}
    >
      error <b class="error">${(classes ? percent : threeFigures)(figures.error)}</b>
    </span>
    <span title="The held-out ${metric}, if this rule is switched off" ?hidden=${lost == null}>
      ${classes ? "score" : metric} ${lost < 0 ? "rises" : "falls"}
      <b class="without">${score(Math.abs(lost), metric)}</b> without it
    </span>
  </p>`;
}
