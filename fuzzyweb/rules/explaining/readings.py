"""What a rule states of one target or class, what its rows show, and how the two compare."""

import math
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import expit

from fuzzyweb.rules.arrays import Array, Mask
from fuzzyweb.rules.explaining.observations import Observations
from fuzzyweb.rules.explaining.regression import Estimate, Logistic, least_squares
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.system import FuzzySystem, values_in

Verdict: TypeAlias = Literal["confirmed", "open", "contradicted"]
Outcome: TypeAlias = Literal[
    "as stated", "smaller", "larger", "open", "far smaller", "absent", "opposite", "mispredicted"
]
VERDICTS: dict[Outcome, Verdict] = {
    "as stated": "confirmed",
    "smaller": "confirmed",
    "larger": "confirmed",
    "open": "open",
    "far smaller": "contradicted",
    "absent": "contradicted",
    "opposite": "contradicted",
    "mispredicted": "contradicted",
}

FEWEST_ROWS = 3  # independent rows, within a rule and outside it, that can give an interval
_LEAST_SHOWN = 0.5  # rows that rule out this share of an effect contradict it
_AS_STATED = 0.8  # and a confirmed one is remarked on if it misses the interval by this factor
_NEAR = 0.25  # for a case, two averages are alike within this share of the target's deviation
_CASE_TAIL = 0.05  # a case agrees if it lies within the middle 90% of its rows,
_CASE_SLACK = 0.02  # give or take this share of the range, for rows that all have one value


@dataclass(frozen=True)
class Reading:
    """`average` is the mean target of the rule's rows, or the class's share of them,
    and `others` is that of the other rows.

    For an effect, `stated` and `shown` are amounts or factors. For a case, `shown` is the average,
    and `predicted` is the whole book's on the same rows. `low` and `high` are the 95% interval of
    `shown`. They and the `outcome` need rows that training never saw.
    """

    output: str
    stated: float
    average: float | None = None
    others: float | None = None
    predicted: float | None = None
    shown: float | None = None
    low: float | None = None
    high: float | None = None
    agrees: bool = False
    outcome: Outcome | None = None

    @property
    def verdict(self) -> Verdict | None:
        return VERDICTS[self.outcome] if self.outcome else None


def spoken_of(book: FuzzySystem, rule: Rule) -> list[int]:
    """The outputs that a rule speaks of, the one on which it says most first."""
    if book.class_target:
        subject = rule.consequent.subject
        return [int(np.argmax(rule.values)) if subject is None else subject]
    if rule.said:
        return [book.output_names.index(said.output) for said in rule.said]
    sizes = np.abs(np.subtract(rule.values, book.averages * book.consequents[-1]))
    if not LINKS[book.link].multiplies:
        sizes /= book.spans
    order = np.argsort(-sizes, kind="stable").tolist()
    return [output for output in order if book.averages or sizes[output]] or order[:1]


def stated_number(book: FuzzySystem, rule: Rule, output: int) -> float:
    """As printed, or for a classical rule, what it would give alone."""
    if not rule.said:
        return rule.consequent.numbers[output]
    return float(book.consequents[book.rule_places[rule.number], output])


def averages(outcomes: Array, weights: Array, chosen: Mask) -> tuple[float | None, float | None]:
    """Of the chosen rows and of the rest."""
    inside, outside = (
        float(part @ outcomes / part.sum()) if part.any() else None
        for part in (weights * chosen, weights * ~chosen)
    )
    return inside, outside


def reading(
    book: FuzzySystem,
    rule: Rule,
    output: int,
    data: Observations,
    fits: Mask,
    amount: Estimate | None,
) -> Reading:
    """`fits` marks the rule's rows. `amount` is what all rows show for an effect, if measured."""
    average, others = averages(data.outcomes(book, output), data.weights, fits)
    plain = Reading(
        book.output_names[output],
        stated_number(book, rule, output),
        average,
        others,
        outcome="open" if data.is_unseen else None,
    )
    if average is None:
        return plain
    if book.averages:
        for said in (said for said in rule.said if said.output == plain.output):
            # A line states another value for each row, so it is judged by its mean on its own.
            inputs = values_in(book.truths(data.rows[fits]), (int(fits.sum()),))
            stated = book.outputs[output].values(said, inputs) * np.ones(fits.sum())
            plain = replace(plain, stated=float(np.average(stated, weights=data.weights[fits])))
        return _of_case(plain, book, output, data, fits)
    return _of_effect(plain, book, rule, output, data, fits, amount) if amount else plain


def _of_effect(
    plain: Reading,
    book: FuzzySystem,
    rule: Rule,
    output: int,
    data: Observations,
    fits: Mask,
    amount: Estimate,
) -> Reading:
    stated, link = rule.values[output], LINKS[book.link]
    agrees = bool(np.sign(amount.value) == np.sign(stated))
    if not data.is_unseen:
        return replace(plain, shown=float(link.stated(np.array(amount.value))), agrees=agrees)
    outside = book.strength(rule, data.rows) < 1
    if min(data.n_independent(fits), data.n_independent(outside)) < FEWEST_ROWS:
        amount = Estimate(amount.value)
    with np.errstate(over="ignore"):
        shown, low, high = link.stated(np.array(amount)).tolist()
    outcome = _compared(stated, amount)
    return replace(plain, shown=shown, low=low, high=high, agrees=agrees, outcome=outcome)


def _compared(stated: float, amount: Estimate) -> Outcome:
    low, high = sorted(math.copysign(1, stated) * end for end in (amount.low, amount.high))
    if high < _LEAST_SHOWN * abs(stated):
        return "opposite" if high < 0 else "far smaller" if low > 0 else "absent"
    if low <= 0:
        return "open"
    if not stated:
        return "opposite"
    if high < _AS_STATED * abs(stated):
        return "smaller"
    return "larger" if _AS_STATED * low > abs(stated) else "as stated"


def _of_case(
    plain: Reading, book: FuzzySystem, output: int, data: Observations, fits: Mask
) -> Reading:
    """A case is blended with its neighbours, so its rows should average what the book predicts for
    them, not the value that it states. That value must only lie on their side of the other rows."""
    own = data.take(fits)
    predicted = float(own.mean_prediction(book)[output])
    agrees = _is_typical(plain.stated, book, output, own)
    plain = replace(plain, predicted=predicted, shown=plain.average, agrees=agrees)
    if not data.is_unseen:
        return plain
    if data.n_independent(fits) < FEWEST_ROWS:
        low, high = (0, 1) if book.class_target else (-math.inf, math.inf)
        return replace(plain, low=low, high=high)
    low, high = _interval_of_average(book, output, own.usable())
    outcomes = data.outcomes(book, output)
    usual = float(np.average(outcomes, weights=data.weights))
    near = _NEAR * math.sqrt(np.average(np.square(outcomes - usual), weights=data.weights))
    side = (low > usual) - (high < usual)
    slack = max(near, (1 - _LEAST_SHOWN) * abs(predicted - usual))
    outcome: Outcome = "open"
    if side * (data.mean_prediction(book)[output] - plain.stated) > near:
        outcome = "opposite"
    elif not low - slack <= predicted <= high + slack:
        outcome = "mispredicted"
    elif side * (predicted - usual) > 0 or predicted - near <= low <= high <= predicted + near:
        outcome = "as stated"
    return replace(plain, low=low, high=high, outcome=outcome)


def _interval_of_average(book: FuzzySystem, output: int, own: Observations) -> tuple[float, float]:
    ones, outcomes = np.ones((1, len(own))), own.outcomes(book, output)
    if not book.class_target:
        return least_squares(ones, outcomes, own.weights, own.clusters)[0][1:]
    fit = Logistic(ones, 0, outcomes, own.weights, own.clusters, np.zeros(1))
    low, high = expit(np.array(fit.estimate(0)[1:])).tolist()
    return low, high


def _is_typical(stated: float, book: FuzzySystem, output: int, own: Observations) -> bool:
    weights = own.weights / own.weights.sum()
    if book.class_target:
        shares = np.bincount(own.values[:, 0].astype(int) + 1, weights, output + 2)
        return bool(shares[output + 1] >= shares.max())
    gaps = (own.outcomes(book, output) - stated) / book.spans[output]
    below, above = weights[gaps <= _CASE_SLACK].sum(), weights[gaps >= -_CASE_SLACK].sum()
    return bool(min(below, above) >= _CASE_TAIL)
