"""Rough least squares for many trial parameter sets at once, one to a row.

Most models are linear in some parameters (amplitudes, offsets). Those have a closed form once
the others are chosen, so only the others need searching: this is variable projection.
"""

from copy import copy
from dataclasses import replace

import numpy as np

from helpers.numerics.arrays import FloatArray, sum_of_squares
from helpers.numerics.searching.starts import probe_sets
from helpers.numerics.squares.descent import Effort, descend
from helpers.numerics.squares.problem import Problem

HUGE = 2.0**500  # a linear term this large shows in full, however large the other terms are


class Projection:
    """A problem with its linear parameters, which are found by experiment unless they are given."""

    def __init__(
        self, problem: Problem, start: FloatArray, linear: list[int] | None = None
    ) -> None:
        self.linear, is_known = linear or [], linear is not None
        probes = np.array([*probe_sets(problem, start)])
        probes = probes[problem.deviances(probes) < np.inf]
        self.problem = problem.tried_on_columns(probes)
        # A linear parameter's column is the difference between the curves at these two values.
        self.near = problem.clip(np.zeros_like(problem.low))
        self.far = problem.clip(np.where(problem.high >= -problem.low, HUGE, -HUGE))
        # No model is called at a huge value until modest ones have shown that it is linear.
        modest = problem.clip(self.near + 3 * np.sign(self.far - self.near))
        for j in range(len(start) if len(probes) and not is_known else 0):
            linear = [*self.linear, j]
            if self._is_linear(linear, probes[:3], modest, 1e-6):
                self.linear += [j] if self._is_linear(linear, probes, self.far, 1e-11) else []
        self.nonlinear = [j for j in range(len(start)) if j not in self.linear]

    def on(self, problem: Problem) -> "Projection":
        """The same model on other points."""
        other = copy(self)
        other.problem = replace(problem, broadcasts=self.problem.broadcasts)
        return other

    def _is_linear(
        self, linear: list[int], probes: FloatArray, far: FloatArray, rtol: float
    ) -> bool:
        base, columns = self._basis(linear, probes, far)
        terms = (probes - self.near)[:, linear, None] * columns
        error = np.abs(
            base + terms.sum(axis=1) - self.problem.weights * self.problem.curves(probes)
        )
        size = (np.abs(base) + np.abs(terms).sum(axis=1)).max(axis=1)
        # No effect is no evidence: the centre of a peak that no probe brings into view has none.
        seen = far is not self.far or np.nan_to_num(columns).any(axis=(0, 2)).all()
        fits = not (error.max(axis=1) > rtol * size * (1 + np.abs(probes[:, linear]).max(1))).any()
        return bool(seen and fits and np.isfinite(size).mean() > 0.6)

    def _basis(
        self, linear: list[int], trials: FloatArray, far: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """The weighted curve of each trial as base + Σ (parameter − near) · column."""
        problem, trials = self.problem, trials.copy()
        trials[:, linear] = self.near[linear]
        base = problem.weights * problem.curves(trials)
        columns = np.empty((len(trials), len(linear), base.shape[1]))
        for i, j in enumerate(linear):
            trials[:, j] = far[j]
            columns[:, i] = (problem.weights * problem.curves(trials) - base) / (far - self.near)[j]
            trials[:, j] = self.near[j]
        return base, columns

    def solve(self, trials: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The trials with the best values of their linear parameters, and their curves."""
        problem, linear = self.problem, self.linear
        trials = problem.clip(trials).copy()
        curves, columns = self._basis(linear, trials, self.far)
        if linear:
            low, high = (problem.low - self.near)[linear], (problem.high - self.near)[linear]
            residuals = problem.weights * problem.y - curves
            amounts = regress(columns, residuals)
            outside = (amounts < low) | (amounts > high)
            if outside.any():
                held = np.where(outside, np.clip(amounts, low, high), 0.0)
                rest = residuals - (held[:, None] @ columns)[:, 0]
                amounts = np.clip(held + regress(columns * ~outside[..., None], rest), low, high)
            trials[:, linear] = self.near[linear] + amounts
            curves += (amounts[:, None] @ columns)[:, 0]
        return trials, curves / problem.weights

    def reduced(self) -> Problem:
        """The problem of the nonlinear parameters alone: its model solves for the others."""

        def model(_: FloatArray, *columns: FloatArray) -> FloatArray:
            return self.solve(np.concatenate(columns, axis=1))[1]

        return replace(self.problem, model=model, broadcasts=True)

    def descend(
        self, trials: FloatArray, iterations: int, only: list[int] | None = None
    ) -> tuple[FloatArray, FloatArray]:
        """Where a descent on the nonlinear parameters takes each trial, and its RSS there."""
        free = np.isin(range(trials.shape[1]), only or self.nonlinear)
        ends, rss, _ = descend(self.reduced(), self.problem.clip(trials), free, Effort(iterations))
        return self.solve(ends)[0], rss


def regress(columns: FloatArray, targets: FloatArray) -> FloatArray:
    """Linear least squares for each row, by Gram–Schmidt. A redundant column gets 0."""
    count = columns.shape[1]
    rest = np.concatenate([columns, targets[:, None]], axis=1)
    floor = 1e-26 * sum_of_squares(columns) + 1e-290
    overlap = np.zeros((len(rest), count, count + 1))
    for j in range(count):
        products = (rest[:, j:] @ rest[:, j, :, None])[..., 0]
        square = products[:, :1]
        overlap[:, j, j:] = np.where(square > floor[:, j, None], products / square, 0.0)
        if j + 1 < count:
            rest[:, j + 1 :] -= overlap[:, j, j + 1 :, None] * rest[:, j, None]
    amounts = overlap[:, :, count]
    for j in reversed(range(1, count)):
        amounts[:, :j] -= overlap[:, :j, j] * amounts[:, j, None]
    return amounts
