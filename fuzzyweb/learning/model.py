"""Rows and committed rules as the nameless, scaled arrays that training works on."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuzzyweb.rules.arrays import Array

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Sample:
    """x is (terms, rows), crisp is (categories, rows) and y is (outputs, rows)."""

    x: Array
    crisp: Array
    y: Array

    def __len__(self) -> int:
        return self.y.shape[1]

    def take(self, rows: Indices) -> "Sample":
        return Sample(*(part.take(rows, axis=1) for part in (self.x, self.crisp, self.y)))


@dataclass(frozen=True)
class Model:
    """Committed rules. Each row of `conditions` lists literals, padded with `anything`."""

    centre: Array
    log_width: Array
    conditions: Indices
    log_weight: Array
    values: Array
    slots: Indices

    def __len__(self) -> int:
        return len(self.slots)

    def keeping(self, rules: NDArray[np.intp | np.bool_]) -> "Model":
        kept = self.conditions[rules], self.log_weight[rules], self.values[rules], self.slots[rules]
        return Model(self.centre, self.log_width, *kept)

    def rule_in(self, slot: int) -> int:
        return self.slots.tolist().index(slot)

    def without(self, rule: int) -> "Model":
        return self.keeping(np.arange(len(self)) != rule)

    def adding(self, conditions: Indices, log_weight: float, values: Array, slot: int) -> "Model":
        return replace(
            self,
            conditions=np.vstack([self.conditions, conditions]),
            log_weight=np.append(self.log_weight, log_weight),
            values=np.vstack([self.values, values]),
            slots=np.append(self.slots, slot),
        )
