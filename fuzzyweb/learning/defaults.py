"""What differs between the forms in training: ceilings, effort, and prices in nats."""

from typing import NamedTuple

from fuzzyweb.rules.forms import FormName


class Ceilings(NamedTuple):
    rules: int
    rules_per_class: float
    conditions: int
    conditions_per_rule: float  # on average, in a full book


class Effort(NamedTuple):
    search_steps: int
    batch: int
    idle_rounds: int  # rounds that gain little, before the revision ends
    trial_steps: int  # of tuning, before a change is judged
    tolerance: float  # a change is tried if it is expected to lose fewer nats than this
    failures: int  # in one round, before it gives up growing rules


class PriceList(NamedTuple):
    rule: float  # times log(rows)
    few_rows: float  # over rows, for each rule: with few rows, chance explains much
    condition: float
    interaction: float  # times log(inputs), for each condition after a rule's first
    interaction_per_row: float
    input: float  # times the log of the number of ways to choose the inputs in use
    middle: float  # more for a middle term, which fits noise more easily
    knot: float  # for each after an input's second
    sharpness: float  # times log(1 + unit / width), for each curve
    support: float  # times the squared log of how many times too few rows a rule fits
    contrary: float  # for a set of categories whose rows, taken alone, lie the other way
    crowding: float  # for each row: what one more condition costs in a full book


class Defaults(NamedTuple):
    ceilings: Ceilings
    effort: Effort
    price_list: PriceList


DEFAULTS: dict[FormName, Defaults] = {
    "effects": Defaults(
        Ceilings(rules=16, rules_per_class=2, conditions=3, conditions_per_rule=38 / 16),
        Effort(search_steps=160, batch=64, idle_rounds=1, trial_steps=3, tolerance=2, failures=2),
        PriceList(
            rule=0.1,
            few_rows=50,
            condition=0.3,
            interaction=1,
            interaction_per_row=0.0025,
            input=1.8,
            middle=1,
            knot=1,
            sharpness=1.5,
            support=3,
            contrary=3,
            crowding=0.001,
        ),
    ),
    "cases": Defaults(
        Ceilings(rules=12, rules_per_class=1, conditions=4, conditions_per_rule=4),
        # A case changes every other's share, so its gain shows only after some tuning.
        Effort(
            search_steps=400, batch=128, idle_rounds=3, trial_steps=12, tolerance=1000, failures=4
        ),
        PriceList(
            rule=0.4,
            few_rows=0,
            condition=1,
            interaction=0,
            interaction_per_row=0,
            input=1,
            middle=1,
            knot=0,
            sharpness=1.5,
            support=0,
            contrary=0,
            crowding=0.005,
        ),
    ),
}
