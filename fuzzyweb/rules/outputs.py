"""The outputs of a classical system, and how the rules' votes give each its value."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.checks import require_distinct
from fuzzyweb.rules.consequents import FormName, Linear, Said, Words
from fuzzyweb.rules.defuzzifiers import Centroid, Defuzzifier, Sampled
from fuzzyweb.rules.operators import NORMS, require_norm
from fuzzyweb.rules.rule import Rule
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.spelling import name_text, term_text
from fuzzyweb.rules.variables import NumberTarget

OutputTerm: TypeAlias = Shape | Linear
Values: TypeAlias = Callable[[str], Array]
"""An input's numbers, by its name, one for each row."""

_UNION_CELLS = 65_536  # rows × points, so that a union stays in the processor's cache


@dataclass(frozen=True)
class Output(NumberTarget):
    """A sampled defuzzifier needs shapes for terms, and a weighted one needs lines.

    If it `clamps`, its value is held to its range. If it `keeps_previous`, a row on which no rule
    fires gets the value of the row before.
    """

    terms: tuple[OutputTerm, ...] = ()
    defuzzifier: Defuzzifier = field(default_factory=Centroid)
    aggregation: str = "max"
    clamps: bool = False
    keeps_previous: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_norm("aggregation", self.aggregation)
        require_distinct(f"In {self.name!r}, the term", self.term_names)
        if not self.is_fuzzy:
            object.__setattr__(self, "aggregation", "sum")
        elif self.low == self.high:
            raise FuzzywebError(f"The range of {self.name!r} must run from low to high.")
        for term in self.terms:
            if not term.name.strip():
                raise FuzzywebError("A term needs a name.")
            self._require_kind(term)

    @property
    def is_fuzzy(self) -> bool:
        return isinstance(self.defuzzifier, Sampled)

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    @cached_property
    def _by_name(self) -> dict[str, OutputTerm]:
        return {term.name: term for term in self.terms}

    def term(self, stated: str | Linear) -> OutputTerm:
        """The term of that name, or the line itself."""
        if isinstance(stated, Linear):
            return stated
        if stated not in self._by_name:
            raise FuzzywebError(f"{name_text(self.name)} has no term {term_text(stated)}.")
        return self._by_name[stated]

    def require_fits(self, said: Said) -> None:
        self._require_kind(self.term(said.term))
        if said.negated and not self.is_fuzzy:
            raise FuzzywebError(f"NOT needs a fuzzy set, and {name_text(self.name)} has numbers.")

    def _require_kind(self, term: OutputTerm) -> None:
        if isinstance(term, Shape) != self.is_fuzzy:
            kind = "fuzzy sets, such as triangles" if self.is_fuzzy else "constants or lines"
            raise FuzzywebError(
                f"{name_text(self.name)} takes the {self.defuzzifier.name}, so its terms must "
                f"be {kind}."
            )

    @cached_property
    def grid(self) -> Array:
        assert isinstance(self.defuzzifier, Sampled)
        return self.defuzzifier.grid(self.low, self.high)

    def heights(self, said: Said) -> Array:
        """The fuzzy set that is said, at each point of the grid."""
        term = self.term(said.term)
        assert isinstance(term, Shape)
        return 1 - term.membership(self.grid) if said.negated else term.membership(self.grid)

    def values(self, said: Said, inputs: Values) -> Array | float:
        """What is said, for each row. A fuzzy set gives the value that it would alone."""
        term = self.term(said.term)
        if isinstance(term, Linear):
            return term.constant + sum(slope * inputs(name) for name, slope in term.slopes)
        return float(self.defuzzified(self.heights(said)[None])[0])

    def defuzzified(self, union: Array) -> Array:
        """The defuzzifier's number for each row of heights, or NaN where they are all 0."""
        assert isinstance(self.defuzzifier, Sampled)
        with np.errstate(invalid="ignore"):
            crisp = self.defuzzifier.defuzzify(self.grid, union)
        return np.where(union.any(axis=1), crisp, np.nan)


def middle_rule(outputs: Iterable[Output], form: FormName) -> Rule:
    """MATLAB's OTHERWISE: the middle of each range."""
    middles = (Said(output.name, Linear(output.low / 2 + output.high / 2)) for output in outputs)
    return Rule((), Words(tuple(middles), form))


class Conclusion:
    """All that some rules say of one output. The last is OTHERWISE, which gives the `default`.

    `speakers` has the places of the rules that say each thing. Votes are (rules, rows).
    """

    def __init__(self, output: Output, rules: Sequence[Rule], implication: str) -> None:
        self.output, self._implied = output, NORMS[implication]
        self._aggregated = NORMS[output.aggregation]
        *said, (_, base) = (
            (place, each)
            for place, rule in enumerate(rules)
            for each in rule.said
            if each.output == output.name
        )
        self.default = base.term.constant if isinstance(base.term, Linear) else np.nan
        speakers: dict[Said, list[int]] = {}
        for place, each in said:
            speakers.setdefault(each, []).append(place)
        self.speakers: dict[Said, Indices] = {s: np.array(own) for s, own in speakers.items()}

    @cached_property
    def _sets(self) -> list[tuple[Indices, slice, Array]]:
        """For each set that is in range: its rules, and its points and heights above 0."""
        sets = []
        for said, rules in self.speakers.items():
            heights = self.output.heights(said)
            if len(above := np.flatnonzero(heights)):
                points = slice(above[0], above[-1] + 1)
                sets.append((rules, points, heights[points]))
        return sets

    @cached_property
    def acting(self) -> Indices:
        """The places of the rules that give the output a value when they fire."""
        groups: Iterable[Indices] = self.speakers.values()
        if self.output.is_fuzzy:
            groups = (rules for rules, _, _ in self._sets)
        return np.concatenate([np.empty(0, np.intp), *groups])

    def crisp(self, votes: Array, inputs: Values) -> Array:
        """The output's value for each row."""
        output, n_rows = self.output, votes.shape[1]
        if isinstance(defuzzifier := output.defuzzifier, Sampled):
            levels, size = list(self._levels(votes)), _UNION_CELLS // defuzzifier.points
            crisp = np.empty(n_rows)
            for start in range(0, n_rows, size):
                rows = slice(start, min(start + size, n_rows))
                crisp[rows] = output.defuzzified(self._union(levels, rows))
            return np.where(np.isnan(crisp), self.default, crisp)
        pooled = np.zeros((len(self.speakers), n_rows))
        for total, rules in zip(pooled, self.speakers.values(), strict=True):
            votes[rules].sum(axis=0, out=total)
        fires, crisp = pooled.any(axis=0), np.zeros(n_rows)
        pooled /= np.where(fires, defuzzifier.total(pooled), 1)
        for share, said in zip(pooled, self.speakers, strict=True):
            crisp += share * output.values(said, inputs)
        return np.where(fires, crisp, self.default)

    def addends(self, votes: Array, inputs: Values) -> tuple[Array, Array]:
        """Each rule's share and value. Their products add up to the output's value."""
        if isinstance(defuzzifier := self.output.defuzzifier, Sampled):
            raise FuzzywebError(
                f"Mamdani rules have no parts that add up: the prediction is the {defuzzifier.name}"
                " of their union. `explain` shows how strongly each fires."
            )
        shares, values = np.zeros((2, *votes.shape))
        for said, rules in self.speakers.items():
            shares[rules], values[rules] = votes[rules], self.output.values(said, inputs)
        shares[-1] = ~shares.any(axis=0)
        values[-1] = np.where(shares[-1], self.default, 0)
        return shares / defuzzifier.total(shares), values

    def union(self, votes: Array) -> Array:
        """(rows, points): the sets that the rules say, cut down to their votes and aggregated."""
        return self._union(list(self._levels(votes)), slice(0, votes.shape[1]))

    def clipped(self, said: Said, vote: float) -> Array:
        """One rule's part of the union."""
        return np.asarray(self._implied(vote, self.output.heights(said)))

    def _levels(self, votes: Array) -> Iterator[tuple[Array, slice, Array]]:
        """Under max, a set needs only its strongest rule, so the cost follows the sets."""
        for rules, points, heights in self._sets:
            own = votes[rules]
            for level in [own.max(axis=0)] if self.output.aggregation == "max" else own:
                yield level, points, heights

    def _union(self, levels: Sequence[tuple[Array, slice, Array]], rows: slice) -> Array:
        union = np.zeros((len(self.output.grid), rows.stop - rows.start))
        for level, points, heights in levels:
            part = union[points]
            self._aggregated(part, self._implied(level[rows], heights[:, None]), out=part)
        return union.T
