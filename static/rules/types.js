// The sections of a frame that show the rule book.

/**
 * A learned triangle has only a centre, its knot. A Gaussian also has a width and a shape.
 * A classical shape or line has `numbers` instead, with a label for each.
 * @typedef {object} Term
 * @property {string} name
 * @property {number} [centre]
 * @property {number} [width]
 * @property {string} [shape]
 * @property {number[]} [numbers]
 * @property {string[]} [labels]
 * @property {string} [legend] What the numbers of its shape mean.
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
 * What a classical rule says of one output: a `term`, or the `numbers` of a line.
 * @typedef {object} Said
 * @property {string} output
 * @property {string} [term] Empty where OTHERWISE is blank.
 * @property {number[]} [numbers]
 * @property {string[]} [labels]
 * @property {boolean} negated
 * @property {string} text
 * @property {string} meaning
 */

/**
 * @typedef {object} Output
 * @property {string} name
 * @property {number} low
 * @property {number} high
 * @property {string} defuzzifier
 * @property {boolean} is_fuzzy
 * @property {Term[]} terms
 */

/**
 * @typedef {object} Rule
 * @property {number} number 0 for START or OTHERWISE.
 * @property {string} text The exact printed line.
 * @property {Condition[]} conditions
 * @property {"and" | "or"} connective
 * @property {string} then The printed consequent.
 * @property {Said[]} said Empty unless the book is classical.
 * @property {number[]} numbers As printed: for each target or class, or the one factor of `subject`.
 * For a classical rule, what it would give each output alone, or null.
 * @property {number | null} subject The class that an effect speaks for.
 * @property {number} weight
 * @property {"none" | "conditions" | "whole"} pin
 */

/**
 * @typedef {object} Book
 * @property {"effects" | "cases" | "linear" | "sugeno" | "mamdani"} form
 * @property {boolean} multiplies Whether rules state factors.
 * @property {boolean} draft
 * @property {Rule[]} rules
 * @property {Rule[]} off
 * @property {Rule} base START or OTHERWISE.
 * @property {Record<string, Term[]>} terms Of each number input.
 * @property {Record<string, {low: number, high: number}>} ranges Of each number input.
 * @property {Output[]} outputs Empty unless the book is classical.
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
 * @property {string} change Such as "+3.2" or "odds of bad ×1.4".
 * @property {number} before
 * @property {number} after
 */

/**
 * @typedef {object} Waterfall
 * @property {number} output
 * @property {number} start
 * @property {string} start_label
 * @property {Step[]} steps
 * @property {number} result
 * @property {Record<number, number> | null} shares Of each rule, by its number. Effects have none.
 */

/**
 * A fuzzy output at one row. All `heights` are at the values `x`.
 * @typedef {object} Union
 * @property {number} output
 * @property {number[]} x
 * @property {number[]} heights
 * @property {{number: number, strength: number, heights: number[]}[]} parts The strongest rules'.
 * @property {number} n_firing
 */

/** @typedef {{title: string, sentences: string[], is_fault: boolean}[]} Findings */

/**
 * What a target that is a change comes to, once it is added to the `last` value.
 * @typedef {object} Result
 * @property {number} output
 * @property {string} name
 * @property {string} added_to
 * @property {number} last
 * @property {number} value
 * @property {number | null} actual
 */

/**
 * @typedef {object} Explanation
 * @property {Record<string, number | string | null>} point
 * @property {number | null} row Its number in the table, if it is one of its rows.
 * @property {(number | string | null)[] | null} actual
 * @property {number[]} prediction For each target, or the probability of each class.
 * @property {Result[]} results
 * @property {string | null} label The predicted class.
 * @property {boolean} draft
 * @property {string[]} doubts
 * @property {string} interval A sentence that gives it or says why there is none, or empty.
 * @property {string[]} reasons
 * @property {boolean} is_tried Whether it only tries a change to the row in question.
 * @property {string[]} used The inputs that the rules read.
 * @property {string[]} changeable Those of them that are not made from time.
 * @property {Waterfall[]} waterfalls For each target, or for the likeliest classes.
 * @property {Union[]} unions For each fuzzy output for which a rule fires.
 * @property {Record<string, {position: number, terms: Record<string, number>}>} memberships
 */

/**
 * What a search found. A change's `point` has only the inputs that it changes.
 * @typedef {object} Answer
 * @property {string} text
 * @property {{text: string, interval?: string, point: Explanation["point"]}[]} rows
 * @property {boolean} [searching]
 * @property {boolean} [refused]
 */

export {};
