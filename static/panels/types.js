// The sections of a frame that the panels draw from. docs/protocol.md describes each in full.

/**
 * @typedef {object} Input
 * @property {string} name
 * @property {"number" | "category"} kind
 * @property {number} [low]
 * @property {number} [high]
 * @property {number | null} [linear_width]
 * @property {string[]} [categories]
 */

/**
 * An input on an axis. Of its `n_categories`, it has those on show, with their `codes`.
 * @typedef {Input & {codes?: number[], n_categories?: number}} AxisInput
 */

/**
 * @typedef {object} Data
 * @property {string} key
 * @property {string} title
 * @property {string} watch
 * @property {string} metric
 * @property {string[]} notes
 * @property {boolean} has_table
 * @property {{training: number, held_out: number, test: number}} counts
 * @property {Input[]} inputs
 * @property {string[]} targets
 * @property {string[] | null} classes
 * @property {{name: string, low: number, high: number}[]} outputs
 */

/**
 * @typedef {object} View
 * @property {string} x
 * @property {string | null} y
 * @property {boolean} follow
 * @property {number} output
 * @property {Record<string, number | string | null>} at
 */

/** @typedef {{name: string, centre: number, width?: number, shape?: string}} Term */

/**
 * @typedef {object} Curves
 * @property {string[]} used
 * @property {Term[]} terms
 * @property {ArrayBuffer} [shares]
 * @property {ArrayBuffer} [cells]
 */

/** @typedef {{width: number, height: number, cells: ArrayBuffer}} Grid */
/** @typedef {Grid & {rule: number, points: ArrayBuffer}} Region */

/**
 * @template T
 * @typedef {{x: T, y: T | null}} Sides
 */

export {};
