// The sections of a frame that judge the rule book.

/**
 * @typedef {object} Evidence
 * @property {number} number The rule's.
 * @property {"confirmed" | "open" | "contradicted" | null} verdict Null if training saw the rows.
 * @property {string} opening The verdict in words.
 * @property {string} sentence The rows that it fits, and what they show.
 * @property {string} argument A warning if it argues with its book, or empty.
 * @property {string} details
 * @property {number | null} score_lost Without the rule.
 */

/**
 * @typedef {object} FinalScore
 * @property {number | null} score
 * @property {[number, number] | null} interval
 * @property {string} label Names the rows and the split.
 * @property {string} caveat
 * @property {boolean} is_test
 * @property {string} coverage How often the intervals hold on these rows, or empty.
 * @property {number | null} [auc]
 * @property {string} [commonest]
 * @property {number | null} [commonest_accuracy]
 * @property {string} [unweighted] The accuracy without weights, in words. Empty if there are none.
 */

/**
 * @typedef {object} ClassScores
 * @property {{name: string, rows: number, recall: number | null, precision: number | null}[]} classes
 * @property {[number, number, number][]} cells Actual class, predicted class and rows.
 * @property {string[][]} table Name, rows, recall and precision. A weighted line has no rows.
 * @property {string} unweighted
 * @property {number} unseen
 * @property {number | null} auc
 * @property {string} commonest
 * @property {number | null} commonest_accuracy
 * @property {{predicted: number, observed: number, rows: number}[]} calibration
 * @property {string | null} calibrated Null for each row's likeliest class.
 */

/**
 * @typedef {object} Errors
 * @property {number} threshold
 * @property {number} misses
 * @property {number} false_alarms
 * @property {number} positives
 * @property {number} negatives
 */

/**
 * @typedef {object} Review
 * @property {FinalScore} final
 * @property {Evidence[]} rules
 * @property {string} source Where their evidence is from, and which inputs are twins.
 * @property {string} worth Names the score of `score_lost`.
 * @property {string} split
 * @property {Omit<Baseline, "label"> | null} compared The book's own line among the baselines.
 * @property {string} rows Names the rows of the figures below.
 * @property {number | null} score
 * @property {number} hole_share
 * @property {ArrayBuffer | null} fit Pairs of an actual and a predicted value.
 * @property {ClassScores | null} classes
 * @property {{subject: number, present: Errors, errors: Errors[], remark: string} | null} threshold
 */

/** @typedef {{pending: boolean, score: string, changed: string}} Refits Sentences, or empty. */

/**
 * @typedef {object} Curve
 * @property {string} output
 * @property {string} given
 * @property {number[]} values
 * @property {number | null} blank
 * @property {number[]} low The least of the refits' values. Empty without refits.
 * @property {number[]} high
 */

/**
 * Curves over `x`, or else bars with `labels`.
 * @typedef {object} InputEffect
 * @property {string} input
 * @property {number} importance
 * @property {number[]} x
 * @property {string[]} labels
 * @property {number[]} distribution
 * @property {Curve[]} curves
 * @property {boolean} probabilities
 */

/** @typedef {{label: string, held_out: number | null, test: number | null, auc: number | null}} Baseline */

/** @typedef {{done: boolean, points: {size: number, conditions: number, score: number | null}[]}} Sizes */

export {};
