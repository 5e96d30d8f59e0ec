// The sections of a frame that say where the run stands.

/**
 * @typedef {object} Status
 * @property {"Ready" | "Training" | "Paused" | "Finished"} state
 * @property {number} step
 * @property {number} progress
 * @property {"search" | "commit" | "tune" | "finished"} phase
 * @property {number | null} loss
 * @property {number | null} score
 * @property {"held-out" | "all rows"} scored_on
 * @property {boolean} weighted Whether the score is.
 * @property {string | null} split
 * @property {boolean} unfinished
 * @property {number} n_inputs
 * @property {number | null} n_parameters
 * @property {number} n_rules
 * @property {boolean} can_train
 * @property {boolean} replaying
 * @property {boolean} edited
 * @property {boolean} settled
 * @property {string | null} finishing
 * @property {string | null} unrepeatable
 * @property {string | null} problem
 */

/** @typedef {{interval: [number, number] | null, never_predicted: string}} Certainty */

/**
 * @typedef {object} Edits
 * @property {string | null} undo
 * @property {string | null} redo
 * @property {boolean} undo_restores_edits
 * @property {number | null} score_before
 * @property {string[]} what_changed In the last edit or training, beyond what was asked.
 */

/**
 * @typedef {object} Setting
 * @property {string} label
 * @property {string} help
 * @property {number | string | null} default Null means automatic.
 * @property {number} low
 * @property {number} high
 * @property {boolean} whole
 * @property {string[]} choices
 */

/** @typedef {Record<string, any> & {monotone: Record<string, number>}} Settings */

/**
 * @typedef {object} History
 * @property {(number | null)[][]} points Triples of step, training loss and held-out loss.
 * @property {{step: number, phase: string}[]} phases
 * @property {{step: number, rule: number}[]} prunes
 */

/** @typedef {{text: string, name: string, summary: string, finishing: string | null}} Saved */

export {};
