"""Bounds that span a whole turn of a phase exclude no curve, so nothing may stop at them."""

from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, norm
from helpers.numerics.derivatives import Linearisation
from helpers.numerics.polish import Solution
from helpers.numerics.problem import Model, Problem

NEARLY = 0.999  # of a turn: 6.28 is meant as 2π


class Turns:
    """The parameters of a problem that come full circle within their bounds, seen near `params`."""

    def __init__(self, problem: Problem, params: FloatArray) -> None:
        self.problem, self.sizes = problem, {}
        spans = problem.high - problem.low
        for j in np.flatnonzero(spans < np.inf).tolist() if not problem.integrates else ():
            # Off the data's x and off the estimate, where a frequency or a shift may repeat too.
            between = problem.elsewhere(problem.x + 0.381966 * problem.gaps)
            beside = problem.clip(params * (1 + 1e-3 * np.cos(np.arange(len(params)))))
            turns = [turn for turn in (2 * np.pi, 360, spans[j]) if NEARLY * turn <= spans[j]]
            if turn := next((t for t in turns if _repeats(between, beside, j, t)), 0):
                self.sizes[j] = turn

    def opened(self) -> Problem:
        """The problem without those bounds. The model still sees only values within them."""
        problem, is_open = self.problem, np.isin(range(len(self.problem.low)), [*self.sizes])
        low, high = np.where(is_open, [[-np.inf], [np.inf]], [problem.low, problem.high])
        return replace(problem, model=partial(self._model, problem.model), low=low, high=high)

    def closed(self, solution: Solution) -> Solution:
        """The same solution, within the bounds."""

        def within(local: Linearisation) -> Linearisation:
            local = copy(local)
            local.params = np.array(self._wrapped(local.params))
            return local

        rivals = tuple(map(within, solution.rivals))
        return solution._replace(local=within(solution.local), rivals=rivals)

    def _model(self, model: Model, x: FloatArray, *params: Any) -> Any:
        return model(x, *self._wrapped(params))

    def _wrapped(self, params: Any) -> list[Any]:
        values = list(params)
        for j, turn in self.sizes.items():
            low, high = self.problem.low[j], self.problem.high[j]
            below, above = np.maximum(low - values[j], 0), np.maximum(values[j] - high, 0)
            values[j] = values[j] + turn * (np.ceil(below / turn) - np.ceil(above / turn))
        return values


def _repeats(problem: Problem, params: FloatArray, j: int, turn: float) -> bool:
    """Whether the curve, a `turn` above the lower bound, is the same and moving the same way."""
    low, step = problem.low[j], turn / 100
    top = min(low + turn, problem.high[j])
    first, second, before, last = (
        problem.curve(np.where(np.arange(len(params)) == j, value, params))
        for value in (low, low + step, top - step, top)
    )
    pace = norm(second - first)
    is_same = norm(last - first) < pace * (1e-7 + 2 * (low + turn - top) / step)
    return is_same and norm((last - before) - (second - first)) < pace / 2
