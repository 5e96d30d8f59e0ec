// The sections of a frame that show the rule book.

/**
 * A triangle has only a centre, its knot. A Gaussian also has a width and a shape.
 * @typedef {object} Term
 * @property {string} name
 * @property {number} centre
 * @property {number} [width]
 * @property {"bell" | "flat_below" | "flat_above"} [shape]
 * @property {boolean} pinned
 * @property {boolean} used
 * @property {string} meaning In the input's units.
 */

/**
 * @typedef {object} Condition
 * @property {string} input
 * @property {string[]} terms
 * @property {"is" | "at_least" | "at_most" | "one_of"} relation
 * @property {boolean} negated
 * @property {string[]} covered The terms whose memberships it adds up.
 * @property {string} text
 * @property {string} meaning In the input's units, or empty if the words say it all.
 */

/**
 * @typedef {object} Rule
 * @property {number} number 0 for START or OTHERWISE.
 * @property {string} text The exact printed line.
 * @property {Condition[]} conditions
 * @property {string} then The printed consequent.
 * @property {number[]} numbers As printed: for each target or class, or the one factor of `subject`.
 * @property {number | null} subject The class that an effect speaks for.
 * @property {number} weight
 * @property {"none" | "conditions" | "whole"} pin
 */

/**
 * @typedef {object} Book
 * @property {"effects" | "cases"} form
 * @property {boolean} multiplies Whether rules state factors.
 * @property {boolean} draft
 * @property {Rule[]} rules
 * @property {Rule[]} off
 * @property {Rule} base START or OTHERWISE.
 * @property {Record<string, Term[]>} terms Of each number input.
 * @property {Record<string, {low: number, high: number}>} ranges Of each number input.
 * @property {string[]} ordered The inputs that AT LEAST and AT MOST apply to.
 * @property {{subject: number, probability: number} | null} threshold
 * @property {string | null} text
 * @property {string | null} remark
 */

/**
 * @typedef {object} Step
 * @property {number | null} number The rule's, or null where the result is held to the range.
 * @property {string} label
 * @property {number} strength
 * @property {string} change Such as "+3.2" or "×1.4".
 * @property {number} before
 * @property {number} after
 */

/** @typedef {{output: number, start: number, steps: Step[], result: number}} Waterfall */

/**
 * @typedef {object} Explanation
 * @property {Record<string, number | string | null>} point
 * @property {number | null} row Its number in the table, if it is one of its rows.
 * @property {(number | string | null)[] | null} actual
 * @property {number[]} prediction For each target, or the probability of each class.
 * @property {string | null} label The predicted class.
 * @property {boolean} draft
 * @property {string[]} doubts
 * @property {Record<number, number> | null} shares Of each case, by its number.
 * @property {Waterfall[]} waterfalls For each target, or for the likeliest classes.
 * @property {Record<string, {position: number, terms: Record<string, number>}>} memberships
 */

export {};
