"""What a book records under `about`: how it was trained, and how it scored. This is saved."""

from dataclasses import dataclass, field
from typing import Any

from fuzzyweb.evaluation.breakdown import Breakdown
from fuzzyweb.evaluation.classes import ClassScores
from fuzzyweb.evaluation.scores import Baseline
from fuzzyweb.evaluation.second_scores import SecondScore


@dataclass(frozen=True)
class RowCounts:
    training: int
    held_out: int
    test: int


@dataclass(frozen=True)
class Training:
    """One run. It began with `given_rules` rules, and ended with those of `fingerprint`.

    `digests` are those of its split.
    """

    source: str
    split: str
    rows: RowCounts
    notes: list[str]
    settings: dict[str, Any]
    fingerprint: str
    given_rules: int = 0
    digests: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class RuleScore:
    """Only version 1 has `share` and `error`, both of the rows where the rule has most say."""

    score_lost: float | None
    share: float | None = None
    error: float | None = None


@dataclass(frozen=True)
class Scorecard:
    """The scores of the rules of `fingerprint` on one table. `label` names the rows of `score`.

    `is_own` tells a table that the book was trained on, and `is_test` rows that it kept aside.
    `rules` has a record for each rule number, and `worth` names the score that is lost in those.
    `coverage` is the share of the rows inside their intervals.
    """

    source: str
    label: str
    caveat: str
    is_own: bool
    is_test: bool
    fingerprint: str
    score: float | None
    interval: tuple[float, float] | None = None
    training: float | None = None
    held_out: float | None = None
    with_discounted: float | None = None
    baselines: list[Baseline] = field(default_factory=list)
    classes: ClassScores | None = None
    never_predicted: list[str] = field(default_factory=list)
    rules: dict[int, RuleScore] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    worth: str = "R²"
    second: list[SecondScore] = field(default_factory=list)
    coverage: float | None = None
    shifts: list[str] = field(default_factory=list)
    breakdown: Breakdown | None = None


@dataclass(frozen=True)
class About:
    """Both lists run from oldest to newest."""

    trainings: list[Training] = field(default_factory=list)
    scorecards: list[Scorecard] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.trainings and any(card.is_test for card in self.scorecards):
            raise ValueError("Only a training can have kept rows for a test.")
