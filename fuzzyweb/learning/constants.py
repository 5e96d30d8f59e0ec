"""Every number that steers the learner. `benchmarks/ablation.py` measures what most of them buy."""

import math


class EFFECTS:
    """What differs between the forms: ceilings, effort, and prices in nats."""

    max_rules, rules_per_class = 16, 2
    max_conditions, conditions_per_rule = 3, 38 / 16  # the second is the mean in a full book
    search_steps, batch = 110, 64
    idle_rounds = 1  # rounds that gain little, before the commit ends
    failures = 1  # added rules that may fail before a round goes on; one more may be dropped
    proposals = 8  # compared for each new rule, since the best often break a limit
    reworded = 5  # the weakest rules, in a round
    trial_steps = 3  # of tuning, before a change is judged
    # A change is tried if it is expected to lose fewer nats than this.
    adding, rewording, simplifying = 0.0, 0.0, 10.0
    rule = 0.05  # times log(rows)
    few_rows = 50.0  # over rows, for each rule: with few rows, chance explains much
    condition = 0.3
    interaction = 1.0  # times log(inputs), for each condition after a rule's first
    interaction_per_row = 0.0025
    input = 1.8  # times the log of the number of ways to choose the inputs in use
    knot = 1.0  # for each after an input's second


class CASES(EFFECTS):
    """A case changes every other's share, so its gain shows only after some tuning."""

    max_rules, rules_per_class = 12, 1
    max_conditions, conditions_per_rule = 4, 4.0
    search_steps, batch = 400, 128
    idle_rounds, failures, proposals = 3, 4, 1
    adding, rewording, simplifying = 1000.0, 5.0, 200.0
    reworded = trial_steps = 12
    rule, condition, input = 0.4, 1.0, 1.0
    few_rows = interaction = interaction_per_row = knot = 0.0


class PRICE:
    """In nats, for both forms. Those by the row are for the reader's attention."""

    first_rule = 2.0  # plus 1 for each output: the best of many rules always gains a little
    sharpness = 1.5  # times log(1 + unit / width), for each curve
    negation = 0.5  # IS NOT is harder to read
    detail = 0.4  # for each weight and probability of a case that is not a plain 0 or 1
    sets = 0.45  # times the log of the number of sets of categories of that size
    large_sets, set_allowance = 1.1, 5.0  # or a column of ids could spell out the target
    few_rows = 30  # conditions and terms cost double at this many rows
    condition_per_row = 0.0004
    noise_floor = 0.0005  # a share of the variance, so that last digits buy no rules
    class_noise_floor = 0.1  # the same for probabilities, so that single mistakes buy none


class PRIOR:
    """Precisions of normal priors, which turn straight after about `bend` deviations.

    A square throughout would pay a large effect to split into two rules.
    """

    amount, two_classes, more_classes = 0.5, 0.4, 0.1
    start = 0.1  # of an effect's
    weight = 0.3
    term = 4.0  # for each squared unit between a term and its home
    bend = 3.0


class LIMIT:
    """What every learned effect must be, whatever it would gain."""

    kept, kept_aim = 0.3, 0.33  # above the test's quarter, to leave room for rounding
    caution = 0.1  # deviations between a rule's rows, so that a few dozen of them agree too
    overshoot = 1 / 40  # a rule also agrees this share of the rows past the end of a condition
    rows = 4
    headroom = 0.03  # in strength, until the terms are rounded
    odd_rows_share = 0.6  # of an amount, that the rows short of that number may account for
    lightest = math.log(0.01)  # of a case's weights


class ROWS:
    sample = 1500  # a few rules show in this many, which grows slowly to three times as many
    per_class = 15
    case_cells, tune_cells = 40_000, 60_000  # rows times outputs
    overview = 20_000  # enough to show where each input's values lie
    truth_table = 200  # what one counts as, since there is little beyond it to be wrong about
    truth_table_levels, truth_table_error = 4, 0.1
    most_classes = 200


class TYPO:
    most, rows_each = 4, 15  # at each end of a column
    least_jump = math.log(4)
    jump_in_tails = 7.0  # a true tail makes such a jump once in e⁷ tables
    tail = 30


class REPEAT:
    few_values, few_combinations, above_chance = 20, 32, 1.5


class INPUTS:
    searched = 12  # by the soft circuit
    per_rule = 2  # in the commit
    paired = 4  # of those searched, for inputs that only matter together
    most_paired, outputs = 2000, 4  # the most inputs and outputs on which pairs are judged


class TERM:
    fresh, most, most_for_classes = 3, 7, 12
    rows_for_one_more = 500
    unit = 0.25  # in positions: a typical distance between terms
    step = 0.45  # of the gap to a neighbour, so that no step changes the order of terms
    widths_per_gap = 1.64  # keeps the crossing of two Gaussians under 0.7, after rounding
    narrowest, least_gap = 0.15, 0.4  # units, for Gaussians
    least_scale = 1e-25  # of any curve, so that float32 can divide by it
    tails = (0.08, 0.01)  # lengths of the edges tried at each end of an input
    word_margin = 0.01  # a sample's rows lie a little differently from the table's
    most_rows = 0.55  # a condition that holds on more is worded by its other side


class SEARCH:
    warm_up = 0.1  # the part of the search over which the learning rate rises
    ramp = (0.3, 0.85)  # the part over which noise and prices rise from nothing
    shown = 0.3  # a rule whose switch is above this is in the draft
    fewest_rules, rows_per_rule = 12, 40  # or a high ceiling would fit a small table's noise
    options = 10  # on a category
    noise, jitter = 0.5, 0.1
    price = 0.6  # of a committed rule's: dropping a rule later is easier than finding one
    indecision = 0.3  # of a condition's price
    repetition = 0.25  # nats for each row, charged to a case that repeats another
    # Shares of the learning rate. Numbers must settle faster than the choices that depend on them.
    term_rate, value_rate, weight_rate = 0.1, 2.1, 0.6
    choice_rate, switch_rate = 280, 1200  # over the number of steps
    memories = (0.9, 0.99)  # Adam's, of the gradient and of its square
    cooling = 0.7  # how much of the numbers' rates the ramp takes away
    lean, firm, decided = 2.0, 4.0, 12.0  # head starts in logits: of a case, an effect and a pin
    faint = 0.1  # of a seed's worth, so that the first surface is nearly flat


class COMMIT:
    trials_per_rule, trials, settling_trials = 8, (128, 400), 30
    most_detail = 3
    reworded_per_size = 16  # the weakest rules, in each book of the size chart
    same_rule = 0.5  # the correlation of strengths above which a rule inherits another's number
    shortlist = 80  # candidates whose gain is worked out in full
    classes = 12  # those fitted worst get new rules
    few = 4  # the most classes, inputs to pair, or single categories, where only the best are tried
    round_gain, round_gain_per_row = 3.0, 0.02  # in nats, for there to be another round
    promised = 0.2  # of that, for a rewording to be tried
    hope = 100.0  # nats that tuning the terms may win back
    recommit = 30.0  # nats that the limits may cost on more rows, before the commit goes on there
    enough = 0.6  # of its promise, for a new rule to be taken without comparing more


class TUNE:
    steps = 8
    least_gain = 0.2
    damping = 0.003  # a share of the curvature's diagonal
    trust = 3.0  # nats that a term's large step is charged, since a curve is straight only nearby
    attempts = 3
    far_gain = 100.0  # nats: a step that promises more is shortened if it overshoots
    classes_per_case = 8  # only the likeliest are tuned, or the work would be cubic


class CLASSICAL:
    """For books that keep their rules, and for the lines of a linear book."""

    rows, steps = 3000, 25
    place_unit = 0.04  # of its range: how far a corner is expected to move by itself
    overhang = 0.1  # of its range: how far a term's centre may leave it, or a shoulder enter it
    size_unit = 0.2  # the same for a width, slope or power, as a share of itself
    printed_span = 10  # units, of which three figures are printed
    least_kept = 0.25  # of a width, or of the gap between two terms
    most_overlap = 1.5  # times what two neighbours' widths were, beside their gap
    # In units. A long one sees past a vertical edge, a hole, or the jumps of a defuzzifier.
    strides = (1.2, 0.3, 0.02)
    damping, attempts, least_gain = 0.03, 12, 0.5
    noise_floor = 1e-8
    visited = 0.3  # of a term's height, or of a row's largest vote
    probes = 1024  # rows spread over the ranges, to find where the real ones never go
    near, near_gaps = 0.1, 2  # a share of the ranges, or so many of the rows' own larger gaps
    least_far = 0.02  # of the probes: fewer that are far from the rows are so by chance
    anchors = 5.0  # the weight of all the probes, beside that of all the rows
    line_inputs, line_rounds = 10, 4
    line_price, least_line_price = 0.8, 0.3  # times log(rows) / 2, for each number
    line_proposals = 30  # new rules that are fitted in full
    locality = 8.0  # twice the nats for each row whose own line misses it by the output's spread
    line_noise_floor = 1e-6
