// The shapes that modules share. Each area's types.js describes its sections of a frame.

/**
 * @template T
 * @typedef {{value: T, peek(): T}} Signal
 */

/**
 * @typedef {object} Declarations
 * @property {Record<string, import("./controls/types.js").Setting>} settings
 * @property {{key: string, title: string, presets: Record<string, any>}[]} datasets
 * @property {string} default_dataset
 * @property {{key: string, label: string, suffix: string}[]} formats
 * @property {{table_bytes: number, model_bytes: number}} limits
 */

/**
 * What every part of the page is given.
 * @typedef {object} App
 * @property {Declarations} declarations
 * @property {ReturnType<import("./session/state.js").createState>} state
 * @property {import("./session/connection.js").Connection} server
 * @property {ReturnType<import("./session/memory.js").createMemory>} memory
 * @property {import("./session/recent.js").Recent} recent
 * @property {ReturnType<import("./rules/attention.js").createAttention>} attention
 * @property {import("./ui/notices.js").Notices} notices
 * @property {Signal<Record<string, string>>} palette
 */

export {};
