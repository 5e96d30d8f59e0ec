// What the user has decided about a table, and the changes that the dialog makes to it.
// Nothing that the server guessed is ever written here, or a guess would outlive its reasons.

/**
 * @typedef {object} Choices
 * @property {string[]} [targets]
 * @property {string[]} [excluded]
 * @property {Record<string, string>} [kinds] An id, a date or the like is an input only if here.
 * @property {Record<string, (number | string)[]>} [missing_codes]
 * @property {Record<string, string[]>} [orders]
 * @property {string} [split]
 * @property {string} [group]
 * @property {string} [date]
 * @property {string} [weight]
 * @property {string} [class_weight]
 * @property {string} [lags] "auto", "none", or steps as they were typed.
 * @property {boolean} [change]
 * @property {string[]} [unmade] Made columns that are left out.
 */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} kind As it is used, or else why it is unfit.
 * @property {"number" | "category"} holds
 * @property {boolean} unfit Whether it is left out unless asked for.
 * @property {Role} role
 * @property {string} reason
 * @property {boolean} guides Whether it is the group or the time, even if it is unused.
 * @property {string | null} remark
 * @property {number} blanks
 * @property {number[]} missing_codes
 * @property {number | null} suspected_code
 * @property {string[]} values Those that can be put in order.
 */

/** @typedef {"input" | "target" | "weight" | "group" | "time" | "unused"} Role */
/** @typedef {(choices: Choices, columns: Column[]) => Choices} Update */
/** @typedef {(update: Update) => Promise<boolean>} Choose */

/** The choice for each role that only one column can have. */
const DUTIES = { weight: "weight", group: "group", time: "date" };

/** The choices that list some columns, and those with a value for each. */
const [LISTS, MAPS] = [
  ["targets", "excluded"],
  ["kinds", "missing_codes", "orders"],
];

/**
 * Set a column's entry in one of the maps, or with undefined remove it.
 * @param {"kinds" | "missing_codes" | "orders"} map
 * @param {string} name
 * @param {unknown} value
 * @returns {(choices: Choices) => Choices}
 */
export const withEntry = (map, name, value) => (choices) => {
  const others = Object.entries(choices[map] ?? {}).filter(([key]) => key !== name);
  const entries = value === undefined ? others : [...others, [name, value]];
  return { ...choices, [map]: Object.fromEntries(entries) };
};

/**
 * Give a column a role. As the "only target", it returns the other targets to their usual roles.
 * @param {string} name
 * @param {Role | "only target"} role
 * @returns {Update}
 */
export const withRole = (name, role) => (choices, columns) => {
  const column = columns.find((other) => other.name === name);
  const others = columns.filter((other) => other.role === "target" && other !== column);
  const excluded = (choices.excluded ?? []).filter((other) => other !== name);
  let revised = withoutDuty(choices, name);
  revised.excluded = role === "unused" ? [...excluded, name] : excluded;
  if (role === "only target") {
    revised.targets = [name];
    for (const former of others.filter(({ unfit }) => unfit)) {
      revised = withEntry("kinds", former.name, undefined)(revised);
    }
  } else if (role === "target" || column.role === "target") {
    revised.targets = [...others.map((other) => other.name), ...(role === "target" ? [name] : [])];
  }
  if (role in DUTIES)
    return withEntry("kinds", name, undefined)({ ...revised, [DUTIES[role]]: name });
  const needsAsking = role === "input" && (column.unfit || column.guides) && !choices.kinds?.[name];
  return needsAsking ? withEntry("kinds", name, column.holds)(revised) : revised;
};

/**
 * A column that is no longer the weight, the group or the date.
 * @param {Choices} choices
 * @param {string} name
 */
function withoutDuty(choices, name) {
  const revised = { ...choices };
  for (const duty of Object.values(DUTIES)) if (choices[duty] === name) delete revised[duty];
  if (choices.group === name && choices.split === "group") delete revised.split;
  return revised;
}

/**
 * The choices that still make sense once a new reading has changed the columns.
 * @param {Choices} choices
 * @param {Column[]} columns
 */
export function keptFor(choices, columns) {
  const exists = (name) => columns.some((column) => column.name === name);
  let kept = { ...choices };
  for (const duty of Object.values(DUTIES)) {
    if (kept[duty] && !exists(kept[duty])) kept = withoutDuty(kept, kept[duty]);
  }
  for (const list of LISTS) kept[list] &&= kept[list].filter(exists);
  for (const map of MAPS) {
    kept[map] &&= Object.fromEntries(Object.entries(kept[map]).filter(([name]) => exists(name)));
  }
  return kept;
}
