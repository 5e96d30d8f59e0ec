"""The public rule book: thin methods over the packages below it."""

from dataclasses import fields
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports import export
from fuzzyweb.rules import storage
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.parsing import parse_book
from fuzzyweb.rules.printing import book_text
from fuzzyweb.rules.system import FuzzySystem


class RuleBook(FuzzySystem):
    """A model. What it prints is all that it computes with."""

    @classmethod
    def of(cls, system: FuzzySystem) -> Self:
        return cls(**{field.name: getattr(system, field.name) for field in fields(system)})

    def predict(self, rows: Any) -> np.ndarray:
        """A number for each row, a column for each of several targets, or a class."""
        return self.decide(self.evaluate(self.encode(rows)))

    def predict_proba(self, rows: Any) -> Array:
        if not self.class_target:
            raise FuzzywebError("Only a rule book for classes gives probabilities.")
        return self.evaluate(self.encode(rows))

    def uncovered(self, rows: Any) -> np.ndarray:
        """True where OTHERWISE outweighs the rules, or a value is far outside training's range."""
        return self.flags(self.encode(rows))

    def explain(self, row: Any) -> pd.DataFrame:
        """A line for each rule and for OTHERWISE. The contributions add up to the prediction."""
        encoded = self.encode(row)
        if len(encoded) != 1:
            raise FuzzywebError(f"explain takes one row, not {len(encoded)}.")
        shares = self.shares(encoded)[:, 0]
        table = pd.DataFrame(
            {
                "rule": [str(rule) for rule in self.all_rules],
                "strength": self.strengths(encoded)[:, 0],
                "weight": [rule.weight for rule in self.all_rules],
                "share": shares,
            }
        )
        several = len(self.output_names) > 1
        for name, values in zip(self.output_names, self.consequents.T, strict=True):
            table[f"contribution_{name}" if several else "contribution"] = shares * values
        return table

    def __str__(self) -> str:
        return book_text(self)

    def __repr__(self) -> str:
        return f"<RuleBook: {len(self.rules)} rules on {len(self.used_inputs)} inputs>"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a whole book in the printed syntax, such as one written by hand."""
        return cls.of(parse_book(text))

    def save(self, path: str | PathLike[str]) -> None:
        storage.save(self, path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls.of(storage.load(path))

    def export(self, format: str) -> str:
        """The book as the text of a "fll", "fis", "c" or "python" file."""
        return export(self, format)
