"""Someone with a calculator, who has only the rules and the terms on the screen.

It shares no code with the product, so it can check the product's numbers.
"""

import math
import re
from dataclasses import dataclass

_READ = """() => ({
  lines: [...document.querySelectorAll("#book :is(#rules, #otherwise) .printed")]
    .map((line) => line.textContent),
  inputs: [...document.querySelectorAll("#terms tbody")].map((group) => [
    group.rows[0].innerText,
    [...group.rows].slice(1).map((row) => [
      row.querySelector(".shape").innerText,
      ...[...row.querySelectorAll("input")].map((field) => field.value),
    ]),
  ]),
})"""


@dataclass
class ScreenBook:
    lines: list
    ranges: dict
    terms: dict

    @classmethod
    def read(cls, page):
        screen, ranges, terms = page.evaluate(_READ), {}, {}
        for heading, rows in screen["inputs"]:
            input, low, _, high = heading.split()
            ranges[input] = float(low), float(high)
            for shape, name, centre, width in rows:
                terms[input, name] = shape, float(centre), float(width)
        return cls(screen["lines"], ranges, terms)

    def without(self, line):
        return ScreenBook([other for other in self.lines if other != line], self.ranges, self.terms)

    def membership(self, input, term, value):
        if input not in self.ranges:
            return float(value == term)
        low, high = self.ranges[input]
        shape, centre, width = self.terms[input, term]
        offset = min(max(value, low), high) - centre
        is_flat = shape.startswith("flat below" if offset < 0 else "flat above")
        return 1.0 if is_flat else math.exp(-((offset / width) ** 2))

    def strengths(self, point):
        def strength(line):
            conditions = re.findall(r"(\S+) IS (NOT )?(\S+)", line.rpartition(" THEN ")[0])
            return math.prod(
                abs(bool(negated) - self.membership(input, term, point[input]))
                for input, negated, term in conditions
            )

        return [strength(line) for line in self.lines]

    def shares(self, point):
        weights = [float((re.findall(r"\(weight (.+)\)$", line) or [1])[0]) for line in self.lines]
        votes = [w * strength for w, strength in zip(weights, self.strengths(point), strict=True)]
        return [vote / sum(votes) for vote in votes]

    def contributions(self, point):
        values = [float(line.rpartition(" IS ")[2].split()[0]) for line in self.lines]
        return [share * value for share, value in zip(self.shares(point), values, strict=True)]

    def predict(self, point):
        return sum(self.contributions(point))

    def probability(self, point, label):
        def given(line):
            found = re.search(rf" {label}\b(?: \(([\d.]+)%\))?", line.rpartition(" IS")[2])
            return float(found[1] or 100) / 100 if found else 0

        shares = self.shares(point)
        return sum(share * given(line) for share, line in zip(shares, self.lines, strict=True))
