// The shapes that modules share. docs/protocol.md describes each section of a frame in full.

/**
 * @template T
 * @typedef {{value: T, peek(): T}} Signal
 */

/**
 * What every part of the page is given.
 * @typedef {object} App
 * @property {object} declarations The server's settings, data sets, formats and limits.
 * @property {ReturnType<import("./session/state.js").createState>} state
 * @property {import("./session/connection.js").Connection} server
 * @property {ReturnType<import("./session/memory.js").createMemory>} memory
 * @property {ReturnType<import("./rules/attention.js").createAttention>} attention
 * @property {import("./ui/notices.js").Notices} notices
 * @property {Signal<Record<string, string>>} palette
 */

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

/** @typedef {{width: number, height: number, cells: ArrayBuffer}} Grid */

export {};
