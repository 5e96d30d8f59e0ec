"""What C and Python share: a function's statements, and the loop that samples a Mamdani union."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from itertools import count
from typing import Any, ClassVar

from fuzzyweb.exports.names import claim, identifiers
from fuzzyweb.exports.outline import defaults
from fuzzyweb.exports.steps import Outcome, Steps
from fuzzyweb.exports.symbols import Symbol
from fuzzyweb.rules.defuzzifiers import FirstOfMaximum, Sampled
from fuzzyweb.rules.operators import NORMS
from fuzzyweb.rules.outputs import Conclusion
from fuzzyweb.rules.shapes import Shape
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem

_LONGEST_CHAIN = 60  # characters, after which a chain goes on in a new statement
_MOST_ADDENDS = 100  # Python cannot compile a sum of thousands


class Procedure(Steps):
    """`lines` are the function's body, and `helpers` the defuzzifiers that it calls."""

    declaration: ClassVar[str]
    """The name {0} gets the value {1}."""
    loop: ClassVar[tuple[str, ...]]
    """Counts `point` up to {points}: the first line, the one that keeps {height}, and the rest."""
    call: ClassVar[str]
    """Of the defuzzifier {name}, on the {points} that the loop kept."""
    picks: ClassVar[dict[type[Sampled], str]]
    """Each defuzzifier's function {name}. It gives NaN if all heights are 0."""

    def __init__(self, book: FuzzySystem) -> None:
        super().__init__(book)
        self.lines: list[str] = []
        self.helpers: dict[str, str] = {}
        self.keeps_previous = any(output.keeps_previous for output in book.outputs)
        self._taken = {"is", "at", "point", "places", "heights"}
        self._indent, self._counter = "", count(1)

    @abstractmethod
    def comment(self, text: str) -> str: ...

    def stage(self, name: str) -> None:
        if self.lines[-1:] != [""]:
            self.lines.append("")

    def let(self, label: str, value: Any, comment: str = "") -> Symbol:
        """Every label has words of ours in it, so no name hides a function."""
        name = claim(identifiers([label], "term")[0].lower(), self._taken)
        self.lines += [self.comment(comment)] * bool(comment)
        self.lines.append(self._indent + self.declaration.format(name, self.text(value)))
        return self.symbol(name)

    def fold(self, norm: str, label: str, values: Sequence[Any]) -> Any:
        if norm != "sum":
            return super().fold(norm, label, values)
        *earlier, last = range(0, len(values), _MOST_ADDENDS)
        total: list[Symbol] = []
        for start in (*earlier, last):
            addends = [self.text(each) for each in (*total, *values[start:][:_MOST_ADDENDS])]
            text = " + ".join(addends)
            if len(text) > _LONGEST_CHAIN:
                text = "(\n    " + "\n    + ".join(addends) + "\n)"
            total = [self.let(label if start == last else self._so_far(), self.symbol(text))]
        return total[0]

    def joined(self, norm: str, values: Sequence[Any]) -> Any:
        """In the library's order, since a mean of maximum can turn on the last digit."""
        result = values[0]
        for value in values[1:]:
            if len(self.text(result)) > _LONGEST_CHAIN:
                result = self.let(self._so_far(), result)
            result = NORMS[norm](result, value)
        return result

    def body(self, lines: Sequence[str]) -> str:
        indented = (f"    {line}".rstrip() for line in "\n".join(lines).split("\n"))
        return "\n".join([*indented, ""])

    def _so_far(self) -> str:
        return f"so far {next(self._counter)}"

    def first_previous(self) -> list[float]:
        """A change has none, since its default is added to the first row's last value."""
        stated = enumerate(defaults(self.book))
        return [math.nan if place in self.book.last_values else value for place, value in stated]

    def default(self, output: int) -> Any:
        stated, previous = super().default(output), self.symbol(f"previous[{output}]")
        if not self.book.outputs[output].keeps_previous:
            return stated
        is_change = output in self.book.last_values
        return self.where(f"isnan({previous})", stated, previous) if is_change else previous

    def concluded(self, votes: Sequence[Symbol]) -> Outcome:
        if not self.book.outputs[0].is_fuzzy:
            return super().concluded(votes)
        scores = [self._sampled(conclusion, votes) for conclusion in self.book.conclusions]
        return self.defaulted(scores, [f"isnan({score})" for score in scores])

    def _sampled(self, conclusion: Conclusion, votes: Sequence[Symbol]) -> Symbol:
        output, name = conclusion.output, name_text(conclusion.output.name)
        defuzzifier = output.defuzzifier
        assert isinstance(defuzzifier, Sampled)
        self.stage("levels")
        levels = {said: [votes[at] for at in rules] for said, rules in conclusion.speakers.items()}
        if output.aggregation == "max":  # then a set needs only its strongest rule
            levels = {s: [self.fold("max", f"vote that {s}", own)] for s, own in levels.items()}
        opening, keeping, *closing = self.loop
        self.lines.append(opening.format(points=defuzzifier.points))
        self._indent = "    "
        at = self.symbol("at")
        place = self._place(defuzzifier, output.low, output.high)
        self.lines.append(self._indent + self.declaration.format(at, place))
        cuts, implied = [], NORMS[self.book.operators.implication]
        for said, own in levels.items():
            term = output.term(said.term)
            assert isinstance(term, Shape)
            height = term.equation(at, *term.numbers)
            height = self.let(str(said), 1 - height if said.negated else height)
            cuts += [implied(level, height) for level in own]
        union = self.joined(output.aggregation, cuts or [0])
        self.lines += [keeping.format(height=self.text(union)), *closing]
        self._indent = ""
        return self.let(f"score of {name}", self._picked(defuzzifier))

    def _place(self, defuzzifier: Sampled, low: float, high: float) -> Symbol:
        point, last = self.symbol("point"), defuzzifier.points - 1
        if defuzzifier.midpoints:
            return low + (point + 0.5) * ((high - low) / defuzzifier.points)
        return self.where(f"point < {last}", low + point * ((high - low) / last), high)

    def _picked(self, defuzzifier: Sampled) -> Symbol:
        name = f"fuzzyweb_{defuzzifier.name.replace(' ', '_')}"
        template = next(t for kind, t in self.picks.items() if isinstance(defuzzifier, kind))
        x: Any = self.symbol("x")
        rank = defuzzifier.rank(x) if isinstance(defuzzifier, FirstOfMaximum) else ""
        helper = template.format(name=name, rank=rank)
        self.helpers[name] = f"{self.comment(f'Gives {defuzzifier.equation}.')}\n{helper}"
        return self.symbol(self.call.format(name=name, points=defuzzifier.points))
