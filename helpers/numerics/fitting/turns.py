"""Bounds that span a whole turn of an angle exclude nothing, so nothing may stop at them."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.linalg import norm

from helpers.numerics.arrays import FloatArray, Mask, roughness
from helpers.numerics.climbing.curvature import Surface
from helpers.numerics.searching.symmetries import OFF_GRID
from helpers.numerics.squares.derivatives import Linearisation
from helpers.numerics.squares.polish import Solution
from helpers.numerics.squares.problem import Model, Problem

NEARLY = 0.01  # of a turn: 6.28 is meant as 2π, and 365 as a year


class Turns:
    """The parameters in which a function comes full circle between the bounds, seen near `point`.

    With those bounds `opened`, the function is given only values that are `wrapped` into them.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        low: FloatArray,
        high: FloatArray,
        point: FloatArray,
        is_sought: Mask | bool,
    ) -> None:
        """None `is_sought` in a function that runs a solver, and may stall far away."""
        self.low, self.high, spans = low, high, high - low
        self.sizes = np.zeros(len(low))  # of each parameter's turn, or 0
        # A shift of x repeats too, but not after the same turn when the period changes.
        beside = np.clip(point * (1 + 1e-3 * np.cos(np.arange(len(point)))), low, high)
        for j in np.flatnonzero(np.isfinite(low) & is_sought).tolist():
            guesses = [t for t in (2 * np.pi, 360, spans[j]) if (1 - NEARLY) * t <= spans[j]]
            for guess in filter(np.isfinite, guesses):
                turn = self._turn(function, point, j, guess)
                if turn and abs(self._turn(function, beside, j, guess) - turn) < 1e-7 * turn:
                    self.sizes[j] = turn
                    break
        self.opened = np.where(self.sizes, [[-np.inf], [np.inf]], [low, high])

    def _turn(self, function: Callable[[Any], Any], at: FloatArray, j: int, guess: float) -> float:
        """After how long, near `guess`, the function is the same and going the same way; or 0."""

        def value(distance: float) -> Any:
            try:
                return function(np.where(np.arange(len(at)) == j, self.low[j] + distance, at))
            except Exception:  # No fit need have come here, as to a width of 0.
                return np.nan

        turn, step = min(guess, self.high[j] - self.low[j]), 1e-5 * guess
        first = value(0)
        pace = value(step) - first
        for _ in range(8 if 0 < norm(pace) < np.inf else 0):
            last = value(turn)
            if not norm(last - first) < norm(pace) * NEARLY * guess / step:
                break
            slope = (last - value(turn - step)) / step
            if not norm(slope * step - pace) < norm(pace) / 2:
                break
            turn += np.vdot(first - last, slope) / np.vdot(slope, slope)
            if norm(last - first) < 1e-4 * norm(pace):
                # One number can agree at both ends by chance, but not smoothly across the seam.
                seam = np.array([value(share * turn % turn) for share in np.arange(-3, 4) / 1e3])
                return float(turn) if seam.ndim > 1 or roughness(seam) < 0.01 else 0.0
        return 0.0

    def wrapped(self, params: Any) -> list[Any]:
        values = list(params)
        for j in self.sizes.nonzero()[0]:
            turn = self.sizes[j]
            below, above = np.maximum([self.low[j] - values[j], values[j] - self.high[j]], 0)
            within = values[j] + turn * (np.ceil(below / turn) - np.ceil(above / turn))
            values[j] = np.clip(within, self.low[j], self.high[j])  # a huge value rounds coarsely
        return values

    def surface(self, function: Callable[[FloatArray], float]) -> Surface:
        """A log-likelihood without those bounds."""
        return Surface(
            partial(self._loglik, function) if self.sizes.any() else function, *self.opened
        )

    def problem(self, problem: Problem) -> Problem:
        """The same for a curve."""
        low, high = self.opened
        return replace(problem, model=partial(self._curve, problem.model), low=low, high=high)

    def solution(self, solution: Solution) -> Solution:
        """A solution of that problem, back within the bounds."""

        def within(local: Linearisation) -> Linearisation:
            local = copy(local)
            local.params = np.array(self.wrapped(local.params))
            return local

        rivals = tuple(map(within, solution.rivals))
        return solution._replace(local=within(solution.local), rivals=rivals)

    def _loglik(self, function: Callable[[FloatArray], float], point: FloatArray) -> float:
        return function(np.array(self.wrapped(point)))

    def _curve(self, model: Model, x: FloatArray, *params: Any) -> Any:
        return model(x, *self.wrapped(params))


def turns_of(problem: Problem, params: FloatArray) -> Turns:
    """A curve's turns. They are sought between the points, since a frequency may repeat on them."""
    between = problem.elsewhere(problem.x + OFF_GRID * problem.gaps)
    return Turns(between.curve, problem.low, problem.high, params, not problem.integrates)
