// The sections of a frame that the panels draw from.

/**
 * @typedef {object} Input
 * @property {string} name
 * @property {"number" | "category"} kind
 * @property {number} [low]
 * @property {number} [high]
 * @property {string[]} [categories]
 */

/**
 * @typedef {object} Data
 * @property {string} key
 * @property {string} metric
 * @property {Input[]} inputs
 * @property {string[]} targets
 * @property {string[] | null} classes
 * @property {{name: string, low: number, high: number}[]} outputs
 */

/** @typedef {{width: number, height: number, cells: ArrayBuffer}} Grid */

export {};
