// The sections of a frame that show the rule book.

/**
 * @typedef {object} Term
 * @property {string} name
 * @property {number} centre
 * @property {number} width
 * @property {"bell" | "flat_below" | "flat_above"} shape
 * @property {boolean} pinned
 * @property {boolean} used
 */

/**
 * @typedef {object} Rule
 * @property {number | "otherwise"} id
 * @property {string} text The exact printed line.
 * @property {{input: string, term: string, negated: boolean}[]} conditions
 * @property {number[]} values
 * @property {number} weight
 * @property {"none" | "conditions" | "whole"} pin
 */

export {};
