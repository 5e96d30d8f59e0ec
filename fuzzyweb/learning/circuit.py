"""The soft circuit that the search trains, and its gradient.

    factor[d, r] = Σ_k p[d, r, k] · literal[d, k]
    vote[r]      = gate[r] · weight[r] · Π_d factor[d, r]
    output       = (Σ_r vote[r] · value[r] + ε · otherwise) / (Σ_r vote[r] + ε)

p is a softmax over the literals of input d. The first is `anything`, which ignores the input.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fuzzyweb.learning.model import Indices, Sample
from fuzzyweb.learning.space import Space
from fuzzyweb.rules.arrays import Array

STRETCH = 0.1
"""A switch is a sigmoid stretched by this much at both ends and clipped, so it can be 0 or 1."""

_OPENING = math.log(
    (1 + STRETCH) / STRETCH
)  # a gate is above 0 where its logit is above minus this
_FAINT = 1e-6  # added to factors, so that the gradient can divide by them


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
    """The charges, added to the mean squared error, that push every gate to 0 or 1:

    Σ_r P(switch r is open) · (rule[r] + condition · expected conditions) + indecision · entropy(p)
    """

    rule: Array
    condition: float
    indecision: float


class Circuit:
    def __init__(self, space: Space, n_rules: int) -> None:
        self.space, self.n_rules = space, n_rules
        menus = [np.flatnonzero((space.owner == c) & space.offered) for c in space.columns]
        self.options: Indices = np.full((len(menus), 1 + max(map(len, menus))), space.anything)
        self._padding = np.zeros((len(menus), 1, self.options.shape[1]))
        for row, padding, menu in zip(self.options, self._padding, menus, strict=True):
            row[1 : 1 + len(menu)] = menu
            padding[0, 1 + len(menu) :] = -1e4
        rules, outputs = n_rules, len(space.otherwise)
        choices = (len(menus), rules, self.options.shape[1])
        shapes = [(space.n_terms,)] * 2 + [choices, (rules,), (rules,), (rules, outputs)]
        ends = np.cumsum([np.prod(shape) for shape in shapes]).tolist()
        self._parts = list(zip(map(slice, [0, *ends], ends), shapes, strict=True))
        self.size: int = ends[-1]

    def unpack(self, vector: Array) -> Parameters:
        return Parameters(*[vector[part].reshape(shape) for part, shape in self._parts])

    def chances(self, choice: Array) -> Array:
        odds = np.exp((choice + self._padding).clip(-20, 20))
        odds /= _summed(odds)
        return odds

    def outputs(self, vector: Array, sample: Sample) -> Array:
        """(outputs, rows), with no noise on the switches."""
        at = self.unpack(vector)
        truth, _ = self.space.literals(at.centre, at.log_width, sample)
        factors = self.chances(at.choice).astype(truth.dtype) @ (truth[self.options] + _FAINT)
        scale = (gates(at.switch) * np.exp(at.log_weight)).astype(truth.dtype)
        return self.space.blend(factors.prod(axis=0) * scale[:, None], at.values)[1]

    def gradient(
        self, vector: Array, sample: Sample, noise: Array, pressure: Pressure
    ) -> tuple[float, Array]:
        """The mean squared error, and the gradient of it plus the charges.

        Below, `by_x` is the derivative by x.
        """
        space, at, kind = self.space, self.unpack(vector), sample.y.dtype
        truth, distance = space.literals(at.centre, at.log_width, sample)
        options = (truth + _FAINT)[self.options]
        chances = self.chances(at.choice)
        short_chances = chances.astype(kind)
        factors = short_chances @ options
        strength = factors.prod(axis=0)
        gate, weight = gates(at.switch + noise), np.exp(at.log_weight)
        scale = (gate * weight).astype(kind)[:, None]
        votes = strength * scale
        total, output = space.blend(votes, at.values)
        error = output - sample.y

        by_sum = error / (total * (error.size / 2))
        by_values = votes @ by_sum.T
        by_log_strength = at.values.astype(kind) @ by_sum - (output * by_sum).sum(axis=0)
        by_log_strength *= strength
        by_gate = by_log_strength.sum(axis=1) * weight
        slope = (gate + STRETCH) * (1 + STRETCH - gate) / (1 + 2 * STRETCH)
        by_switch = by_gate * slope * ((gate > 0) & (gate < 1))

        by_factors = by_log_strength * scale / factors
        by_chances = (by_factors @ options.transpose(0, 2, 1)).astype(float)
        by_truth = np.zeros(truth.shape, kind)
        by_truth[self.options] = short_chances.transpose(0, 2, 1) @ by_factors
        terms = space.n_terms
        pull = (by_truth[:terms] - by_truth[space.n_atoms :][:terms]) * truth[:terms] * distance
        by_centre = 2 * pull.sum(axis=1) * np.exp(-at.log_width)
        by_log_width = 2 * np.vecdot(pull, distance)

        if pressure.condition:
            is_open = expit(at.switch + _OPENING)
            price = pressure.rule + pressure.condition * (1 - chances[:, :, 0]).sum(axis=0)
            by_switch += price * is_open * (1 - is_open)
            by_chances[:, :, 0] -= pressure.condition * is_open
            by_chances -= pressure.indecision * np.log(chances)
        by_choice = chances * (by_chances - _summed(by_chances * chances))
        parts = by_centre, by_log_width, by_choice, by_switch, by_gate * gate, by_values
        return float(np.vdot(error, error)) / error.size, np.concatenate(parts, axis=None)


def gates(switch: Array) -> Array:
    return (expit(switch) * (1 + 2 * STRETCH) - STRETCH).clip(0, 1)


def _summed(array: Array) -> Array:
    """The sum over a short last axis, which a matrix product does faster than `sum`."""
    return array @ np.ones((array.shape[-1], 1))
