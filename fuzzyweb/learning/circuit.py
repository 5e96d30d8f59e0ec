"""The soft circuit that the search trains, and its gradient.

factor    f[d, r] = Σ_k p[d, r, k] · literal[d, k]     p: a softmax over the input's literals
vote      v[r]    = gate[r] · weight[r] · Π_d f[d, r]  and `anything`, which ignores the input
output    y       = (Σ_r v[r] · value[r] + ε · otherwise) / (Σ_r v[r] + ε)
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fuzzyweb.learning.space import Indices, Sample, Space
from fuzzyweb.rules.variables import Array

STRETCH = 0.1
"""A switch is a sigmoid stretched by this much at both ends and clipped, so it can be 0 or 1."""

_FAINT = 1e-6


class Parameters(NamedTuple):
    """Views of one flat vector. `choice` is (inputs, rules, options), `values` (rules, outputs)."""

    centre: Array
    log_width: Array
    choice: Array
    switch: Array
    log_weight: Array
    values: Array


@dataclass(frozen=True)
class Pressure:
    """What a step charges for each open switch, each condition, and each undecided choice."""

    noise: Array
    rule: float
    condition: float
    indecision: float


class Circuit:
    def __init__(self, space: Space) -> None:
        self.space = space
        menus = [np.flatnonzero((space.owner == c) & space.offered) for c in space.columns]
        self.options: Indices = np.full((len(menus), 1 + max(map(len, menus))), space.anything)
        self._padding = np.zeros((len(menus), 1, self.options.shape[1]))
        for row, padding, menu in zip(self.options, self._padding, menus, strict=True):
            row[1 : 1 + len(menu)] = menu
            padding[0, 1 + len(menu) :] = -1e4
        rules, outputs = space.n_slots, len(space.otherwise)
        choices = (len(menus), rules, self.options.shape[1])
        self._shapes = [(space.n_terms,)] * 2 + [choices, (rules,), (rules,), (rules, outputs)]
        self._ends = np.cumsum([np.prod(shape) for shape in self._shapes]).tolist()
        self.size: int = self._ends[-1]

    def unpack(self, vector: Array) -> Parameters:
        parts = zip([0, *self._ends], self._ends, self._shapes, strict=False)
        return Parameters(*(vector[start:end].reshape(shape) for start, end, shape in parts))

    def chances(self, choice: Array) -> Array:
        logits = choice + self._padding
        odds = np.exp(np.maximum(logits - logits.max(axis=2, keepdims=True), -30))
        return odds / odds.sum(axis=2, keepdims=True)

    def outputs(self, vector: Array, sample: Sample) -> Array:
        """(outputs, rows), with no noise on the switches."""
        at = self.unpack(vector)
        truth, _ = self.space.literals(at.centre, at.log_width, sample)
        factors = self.chances(at.choice).astype(truth.dtype) @ truth[self.options] + _FAINT
        return self._blend(at, factors.prod(axis=0), gates(at.switch))[0]

    def _blend(self, at: Parameters, strength: Array, gate: Array) -> tuple[Array, Array]:
        scale = (gate * np.exp(at.log_weight)).astype(strength.dtype)
        total = scale @ strength + self.space.otherwise_weight
        rest = self.space.otherwise_weight * self.space.otherwise[:, None]
        summed = (at.values.T * scale).astype(strength.dtype) @ strength + rest.astype(
            strength.dtype
        )
        return summed / total, total

    def gradient(
        self, vector: Array, sample: Sample, pressure: Pressure
    ) -> tuple[float, float, Array]:
        """The mean squared error, the charges, and the gradient of their sum."""
        space, at, kind = self.space, self.unpack(vector), sample.y.dtype
        truth, distance = space.literals(at.centre, at.log_width, sample)
        options = truth[self.options]
        chances = self.chances(at.choice)
        narrow_chances = chances.astype(kind)
        factors = narrow_chances @ options + _FAINT
        strength = factors.prod(axis=0)
        gate = gates(at.switch + pressure.noise)
        output, total = self._blend(at, strength, gate)
        error = output - sample.y

        gradient = np.empty_like(vector)
        by = self.unpack(gradient)
        weight = np.exp(at.log_weight)
        by_sum = error * (2 / error.size) / total
        by.values[:] = (gate * weight)[:, None] * (strength @ by_sum.T)
        by_log_strength = (
            at.values.astype(kind) @ by_sum - (output * by_sum).sum(axis=0)
        ) * strength
        by_gate = by_log_strength.sum(axis=1) * weight
        by.log_weight[:] = by_gate * gate
        sigmoid = (gate + STRETCH) / (1 + 2 * STRETCH)
        by.switch[:] = (
            by_gate * (1 + 2 * STRETCH) * sigmoid * (1 - sigmoid) * (gate > 0) * (gate < 1)
        )

        by_factors = by_log_strength * (gate * weight).astype(kind)[:, None] / factors
        by_chances = (by_factors @ options.transpose(0, 2, 1)).astype(float)
        by_truth = np.zeros_like(truth)
        by_truth[self.options] = narrow_chances.transpose(0, 2, 1) @ by_factors
        terms = space.n_terms
        pull = (by_truth[:terms] - by_truth[space.n_atoms :][:terms]) * truth[:terms] * distance
        by.centre[:] = 2 * pull.sum(axis=1) * np.exp(-at.log_width)
        by.log_width[:] = 2 * (pull * distance).sum(axis=1)

        is_open = expit(at.switch + np.log((1 + STRETCH) / STRETCH))  # the chance that gate > 0
        price = pressure.rule + pressure.condition * (1 - chances[:, :, 0]).sum(axis=0)
        log_chances = np.log(chances)
        charges = is_open @ price - pressure.indecision * (chances * log_chances).sum()
        by.switch[:] += price * is_open * (1 - is_open)
        by_chances[:, :, 0] -= pressure.condition * is_open
        by_chances -= pressure.indecision * log_chances
        by.choice[:] = chances * (by_chances - (by_chances * chances).sum(axis=2, keepdims=True))
        return float(np.mean(np.square(error))), float(charges), gradient


def gates(switch: Array) -> Array:
    return np.clip(expit(switch) * (1 + 2 * STRETCH) - STRETCH, 0, 1)
