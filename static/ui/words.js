// How numbers and names are written for people. The model's own numbers are never rounded here.

import { format } from "../vendor/d3.js";

const UNKNOWN = "–";
const orUnknown = (write) => (value) => (value == null ? UNKNOWN : write(value));

export const count = orUnknown(format(","));
export const percent = orUnknown(format(".1%"));
export const fraction = orUnknown(format(".3f"));
export const threeFigures = orUnknown((n) => format(n && n < 1e-3 ? ".1e" : ",.3r")(n));

/** A predicted probability, which reads as 0% or 100% only if it is. */
export function probability(value) {
  if (value > 0 && value < 0.0005) return "<0.1%";
  return value < 1 && value >= 0.9995 ? ">99.9%" : percent(value);
}

/** "1 rule", "12 rules" */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** An R², or an accuracy as a percentage. */
export const score = (value, metric) => (metric === "accuracy" ? percent : fraction)(value);

/** A difference between two scores, with its sign. */
export const scoreChange = (value, metric) =>
  orUnknown(format(metric === "accuracy" ? "+.1%" : "+.3f"))(value);

/** The decimals that show `figures` figures of a range, however far from zero it lies. */
function decimalsOf({ low, high }, figures) {
  return Math.min(100, Math.max(0, figures - 1 - Math.floor(Math.log10(high - low || 1))));
}

/** A value in a range, to that range's precision. */
export const inRange = (value, range, figures = 4) =>
  orUnknown(format(`,.${decimalsOf(range, figures)}f`))(value);

/** A number rounded to a range's precision, and kept inside it. */
export function roundedInto(value, range, figures = 3) {
  return clamp(+value.toFixed(decimalsOf(range, figures)), range.low, range.high);
}

/** A round step, about a hundredth of a range. */
export const stepOf = ({ low, high }) => 10 ** Math.round(Math.log10(high - low || 1) - 2);

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** A cell of a table, or a category. */
export function cell(value) {
  if (value == null || value === "") return "(blank)";
  return typeof value === "number" ? String(+value.toPrecision(7)) : value;
}

/** The number of the base rule: START among effects, OTHERWISE among cases. */
export const BASE_RULE = 0;
