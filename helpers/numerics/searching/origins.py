"""Move the origin of an x that is far from 0, such as a Julian date, to the data and back.

Far from the origin, the least change of a period spins the phase, and no rough descent converges.
"""

from dataclasses import replace
from itertools import islice, product

import numpy as np

from helpers.numerics.arrays import FloatArray
from helpers.numerics.searching.projection import Projection
from helpers.numerics.searching.starts import dimensions
from helpers.numerics.squares.derivatives import Linearisation
from helpers.numerics.squares.problem import Problem


def is_far(x: FloatArray) -> bool:
    """Whether x lies further from 0 than its own range."""
    return bool(np.abs(x).min() > np.ptp(x) > 0)


class Origin:
    """The first x as an origin, for a model whose parameters can make up for the move."""

    def __init__(self, projection: Projection) -> None:
        self.projection, problem = projection, projection.problem
        self.x, self.drifts = problem.x.min(), np.zeros(len(problem.low))
        if problem.x.ndim == 1 and is_far(problem.x):
            drifts = dimensions(problem)[:, 2]
            self.drifts = _positions(projection) if np.isnan(drifts).all() else drifts
        # A position drifts by 1 for each unit of x, and a phase by an amount that varies (NaN).
        self.drifting = [j for j in projection.nonlinear if self.drifts[j] != 0]
        self.helps = bool(self.drifting)
        # A bound may mean something else from there, and a drift that varies may not lead back.
        is_steady = np.isfinite(self.drifts[self.drifting]).all()
        self.is_enough = self.helps and is_steady and not problem.is_bounded

    def moved(self, problem: Problem) -> Problem:
        return replace(problem.elsewhere(problem.x - self.x), y=problem.y, weights=problem.weights)

    def there(self, start: FloatArray) -> FloatArray:
        """The start for the moved problem."""
        return self.projection.problem.clip(start - self.x * self.drifts)

    def back(self, minima: FloatArray) -> FloatArray:
        """The parameters that give the same curves from the true origin."""
        drifts = self.drifts
        if (varies := np.isnan(drifts)).any():
            drifts = np.where(varies, [*map(self._drifts_at, minima)], drifts)
        return self.projection.descend(minima + self.x * drifts, 30, self.drifting)[0]

    def _drifts_at(self, params: FloatArray) -> FloatArray:
        problem = self.moved(self.projection.problem)
        step = 1e-4 * problem.gaps
        left, right = (problem.elsewhere(problem.x + s).curve(params) for s in (-step, step))
        local = Linearisation(problem, params)
        terms, side = local.jacobian / local.lengths, problem.weights * (left - right) / (2 * step)
        scaled = np.linalg.lstsq(np.nan_to_num(terms), np.nan_to_num(side))[0]
        return np.asarray(np.nan_to_num(scaled / local.lengths))


def _positions(projection: Projection) -> FloatArray:
    """1 for each parameter that moves with x, in a model with jumps, whose slopes show nothing."""
    problem, rng = projection.problem, np.random.default_rng(0)
    x, probes = rng.uniform(0.05, 2.5, 200), rng.uniform(0.4, 1.6, (3, len(problem.low)))
    choices = [(0, 1) if j in projection.nonlinear else (0,) for j in range(len(problem.low))]
    before, after = problem.elsewhere(x).curves(problem.clip(probes)), problem.elsewhere(x + 0.3)
    for moves in np.array([*islice(product(*choices), 256)], dtype=float):
        if np.allclose(after.curves(problem.clip(probes + 0.3 * moves)), before, 1e-9, 0):
            return np.asarray(moves)
    return np.zeros(len(problem.low))
