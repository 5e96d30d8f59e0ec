"""A rule's evidence in words, so that the page, the report, `fit` and notebooks use the same."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fuzzyweb.rules.explaining.readings import Outcome, Reading, Verdict
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.spelling import (
    brief_text,
    change_text,
    grouped_text,
    listed,
    name_text,
    share_text,
    term_text,
)
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.variables import NumberInput

NO_VERDICT = "Training saw these rows, so they give no verdict."

_OPENINGS = {
    "confirmed": "Confirmed.",
    "open": "Too few rows to tell.",
    "contradicted": "Contradicted.",
    None: "",
}
_SHOWING: dict[Outcome | None, str] = {
    "open": "For its effect, the rows allow",
    "smaller": "The direction holds, but the rows show a smaller effect:",
    "larger": "The direction holds, but the rows show a larger effect:",
    "far smaller": "The direction holds, but the rows show a far smaller effect:",
    "absent": "The rows show little or no effect:",
    "opposite": "The rows show the opposite:",
}
_HUGE_FACTOR = 1000  # an interval that goes beyond this is told by its other end alone
_MOST_NAMES = 6


@dataclass(frozen=True)
class Finding:
    """The words for one rule, as a model file keeps them.

    `opening` is the verdict in words. `details` may be folded away. `argument` is a warning, if
    the rule argues with its book. `twins` lists each group of twins that one of its inputs is in.
    """

    number: int
    sentence: str
    verdict: Verdict | None = None
    opening: str = ""
    argument: str = ""
    details: str = ""
    twins: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return joined(self.opening, self.sentence, self.details, self.argument, twins_text([self]))


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def twins_text(findings: Iterable[Finding]) -> str:
    """For one rule, or once for a whole book."""
    groups = "; ".join(dict.fromkeys(group for finding in findings for group in finding.twins))
    return groups and f"Nearly twins: {groups}. A rule on one may really be about another."


def opening_text(reading: Reading) -> str:
    return _OPENINGS[reading.verdict]


def shown_text(book: FuzzySystem, reading: Reading) -> str:
    """The reason for the verdict. Empty if there is none, or if the rows set no limits."""
    if reading.shown is None or reading.low is None or reading.high is None:
        return ""
    if book.averages:
        return _case_text(book, reading)
    is_factor = LINKS[book.link].multiplies
    most = max(_HUGE_FACTOR, reading.stated, 1 / reading.stated) if is_factor else math.inf
    has_low, has_high = reading.low > (1 / most if is_factor else -most), reading.high < most
    opening = _SHOWING.get(reading.outcome, "For its effect, the rows show")
    opening += " odds" if book.class_target else ""
    shown, low, high = (
        change_text(n, is_factor) if math.isfinite(n) else ""
        for n in (reading.shown, reading.low, reading.high)
    )
    if has_low != has_high:
        return f"{opening} {f'{low} or more' if has_low else f'{high} or less'} (95% interval)."
    if not has_low:
        return ""
    if reading.outcome == "open":
        return f"{opening} {low} to {high} (95% interval)."
    return f"{opening} {shown} (95% interval {low} to {high})."


def _case_text(book: FuzzySystem, reading: Reading) -> str:
    if reading.others is None or reading.shown is None:
        return ""
    is_above = reading.shown > reading.others
    side = f"lie {'above' if is_above else 'below'} the rest"
    if book.class_target:
        side = (
            f"are {term_text(reading.output)} {'more' if is_above else 'less'} often than the rest"
        )
    if reading.outcome == "opposite":
        return f"Its rows {side}, and it says the opposite."
    is_its_side = is_above == (reading.stated > reading.others)
    return f"Its rows {side}, as it says." * (reading.verdict == "confirmed" and is_its_side)


def averages_text(book: FuzzySystem, reading: Reading) -> str:
    """The plain averages, and for a case what the book makes of its rows."""
    assert reading.average is not None
    average = _value_text(book, reading, reading.average)
    text = f"{average} {term_text(reading.output)}" if book.class_target else f"average {average}"
    if reading.others is not None:
        text += f", against {_value_text(book, reading, reading.others)} for the rest"
    if reading.predicted is None:
        return f"{text}."
    predicted = _value_text(book, reading, reading.predicted)
    rules = "rules" if book.is_classical else "cases"
    opening = f"{rules.title()} overlap, and together"
    opening = f"But together the {rules}" if reading.outcome == "mispredicted" else opening
    return f"{text}. {opening} predict {predicted} for these rows."


def average_interval_text(book: FuzzySystem, reading: Reading) -> str:
    """For a case, whose interval is that of its rows' average."""
    if not book.averages or reading.low is None or reading.high is None:
        return ""
    if reading.high - reading.low >= (1 if book.class_target else math.inf):
        return ""
    low, high = (_value_text(book, reading, end) for end in (reading.low, reading.high))
    what = "share" if book.class_target else "average"
    return f"The 95% interval of that {what} is {low} to {high}."


def _value_text(book: FuzzySystem, reading: Reading, value: float) -> str:
    if book.class_target:
        return share_text(round(value, 12))
    return brief_text(value, book.spans[book.output_names.index(reading.output)])


def probabilities_text(before: float, after: float) -> str:
    return f"For a typical row, {share_text(before)} becomes {share_text(after)}."


def confounders_text(rule: Rule, names: Sequence[str]) -> str:
    own = {condition.input for condition in rule.conditions}
    if others := [name for name in names if name not in own]:
        return f"The rule is meant at equal values of {names_text(others)}, unlike these averages."
    return f"Other rules on {names_text(names)} also move these averages." if names else ""


def blanks_text(variable: NumberInput) -> str:
    name, fill = name_text(variable.name), grouped_text(variable.fill)
    return f"The count includes rows with no {name}, which is read as {fill}."


def argument_text(kept: float) -> str:
    if kept < -0.05:
        how = "outweigh it, so the prediction moves the other way"
    else:
        how = f"take back {'most' if kept > 0.05 else 'all'} of its effect"
    return f"It argues with its book: other rules on the same inputs {how}."


def names_text(names: Sequence[str]) -> str:
    if not 1 < len(names) <= _MOST_NAMES:
        return listed(names, _MOST_NAMES)
    return f"{listed(names[:-1])} and {name_text(names[-1])}"
