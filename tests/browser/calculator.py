"""Someone with a calculator, who has only the rules and the terms on the screen.

It shares no code with the product, so it can check the product's numbers.
"""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

_READ = """() => ({
  lines: ["#rules", "#start", "#otherwise"]
    .flatMap((list) => [...document.querySelectorAll(`${list} .printed`)])
    .map((line) => line.textContent),
  inputs: [...document.querySelectorAll("#terms tbody")].map((group) => [
    group.rows[0].innerText.trim(),
    [...group.rows].slice(1).map((row) => [
      row.querySelector(".shape")?.innerText ?? "triangle",
      ...[...row.querySelectorAll("input")].map((field) => field.value),
    ]),
  ]),
  printed: document.querySelector("#book-text").textContent,
})"""
_CONDITION = re.compile(r"(\S+) IS (NOT )?(AT LEAST |AT MOST |ONE OF )?(.+)")
_NUMBER = r"(-?[\d.]+(?:e[-+]?\d+)?)"


@dataclass
class ScreenBook:
    """`lines` end with START or OTHERWISE. A term is (shape, centre), and a width if it has one."""

    lines: list
    ranges: dict
    terms: dict
    limits: tuple | None

    @classmethod
    def read(cls, page):
        screen, ranges, terms = page.evaluate(_READ), {}, {}
        for heading, rows in screen["inputs"]:
            input, low, _, high = heading.rsplit(maxsplit=3)
            ranges[input] = float(low), float(high)
            for shape, name, *numbers in rows:
                terms[input, name] = shape, *map(float, numbers)
        limits = re.search(rf"OUTPUT .*: range {_NUMBER} to {_NUMBER}", screen["printed"])
        return cls(screen["lines"], ranges, terms, limits and tuple(map(float, limits.groups())))

    @property
    def is_effects(self):
        return self.lines[-1].startswith("START")

    def without(self, line):
        return replace(self, lines=[other for other in self.lines if other != line])

    def membership(self, input, term, value):
        if term == "BLANK":
            return float(value is None)
        if input not in self.ranges:
            return float(value == term)
        value = np.clip(value, *self.ranges[input])
        shape, centre, *width = self.terms[input, term]
        if shape == "triangle":
            names = self._names(input)
            knots = [self.terms[input, name][1] for name in names]
            return float(np.interp(value, knots, [name == term for name in names]))
        is_flat = ("flat below" if value < centre else "flat above") in shape
        return 1.0 if is_flat else math.exp(-(((value - centre) / width[0]) ** 2))

    def truth(self, condition, point):
        input, negated, relation, term = _CONDITION.fullmatch(condition).groups()
        names = self._names(input)
        covered = term.split(", ")
        if relation == "AT LEAST ":
            covered = names[names.index(term) :]
        if relation == "AT MOST ":
            covered = names[: names.index(term) + 1]
        truth = sum(self.membership(input, name, point[input]) for name in covered)
        return 1 - truth if negated else truth

    def strengths(self, point):
        antecedents = (line.removeprefix("IF ").rpartition(" THEN ")[0] for line in self.lines)
        return [
            math.prod(self.truth(condition, point) for condition in text.split(" AND ") if text)
            for text in antecedents
        ]

    def shares(self, point):
        weights = [float((re.findall(r"\(weight (.+)\)$", line) or [1])[0]) for line in self.lines]
        votes = [w * strength for w, strength in zip(weights, self.strengths(point), strict=True)]
        return votes if self.is_effects else [vote / sum(votes) for vote in votes]

    @property
    def values(self):
        """Of a book with one number target."""
        stated = (re.findall(rf"(IS|AT|TIMES|\S+ BY) {_NUMBER}", line)[-1] for line in self.lines)
        return [-float(number) if verb == "FALLS BY" else float(number) for verb, number in stated]

    def predict(self, point):
        shares = self.shares(point)
        if " TIMES " in self.lines[0]:
            result = np.prod(np.power(self.values, shares))
        else:
            result = np.dot(self.values, shares)
        return float(np.clip(result, *self.limits) if self.is_effects else result)

    def probability(self, point, label):
        pairs = list(zip(self.shares(point), self.lines, strict=True))
        if not self.is_effects:
            return sum(share * _probability_given(line, label) for share, line in pairs)
        odds = {}
        for strength, line in pairs:
            for name, factor in re.findall(rf"ODDS OF (\S+) (?:AT|TIMES) {_NUMBER}", line):
                odds[name] = odds.get(name, 1) * float(factor) ** strength
        return odds[label] / sum(odds.values())

    def _names(self, input):
        return [name for owner, name in self.terms if owner == input]


def _probability_given(line, label):
    found = re.search(rf" {label}\b(?: \(([\d.]+)%\))?", line.rpartition(" IS")[2])
    return float(found[1] or 100) / 100 if found else 0
