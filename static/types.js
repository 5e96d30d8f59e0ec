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

export {};
