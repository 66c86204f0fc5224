"""The objective for a curve."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, norm, roughness
from helpers.numerics.profiling.objective import FENCES, ROUGH, Objective
from helpers.numerics.searching.handicaps import handicaps, too_steep
from helpers.numerics.squares.descent import UNDAMPED, Effort, descend
from helpers.numerics.squares.polish import Solution, polish
from helpers.numerics.squares.problem import Problem

NARROW = 1e-5  # a singular value too small for forward differences and normal equations to see
SAMPLE = 2000  # points that stand for more, where only the shape of a curve matters


class Curve(Objective):
    """A curve's deviance, refitted by Levenberg–Marquardt in batches."""

    TRUSTED = FENCES[0]

    def __init__(
        self, problem: Problem, solution: Solution, loglik: Callable[[Any], Any], sigma: float
    ) -> None:
        local, self.solution, self.of_deviance = solution.local, solution, loglik
        self._problem, self.low, self.high = problem, problem.low, problem.high
        self.point, self.value = local.params, float(loglik(local.deviance))
        self.jumps, self.active_bounds = local.jumps, ~(solution.directions.free | local.jumps)
        self.sigma = sigma  # the size of the noise, in units of 1 / weights
        self.may_solve = problem.integrates
        self.quick, self.is_easy = not problem.integrates, solution.directions.weakest > NARROW
        steps = np.maximum(local.steps, 1e-9 * problem.sizes(self.point)) if self.jumps.any() else 0
        scales = np.where(self.jumps, steps, sigma / local.lengths)
        self._set_axes(solution.directions.root() * sigma, scales)

    @cached_property
    def problem(self) -> Problem:
        """Only refits need to know whether the model takes columns, so that is found out late."""
        return self._problem.tried_near(self.point)

    @cached_property
    def effort(self) -> Effort:
        """Settings for descents that start near the estimate."""
        local = self.solution.local
        size = max(local.misfit, self.sigma)
        scales = np.where(self.jumps, self.widths, size / local.lengths)
        coarseness = max(1.0, 1e7 * (local.noise / size) ** 0.5)
        return Effort(12, 1e-6 * self.sigma**2, UNDAMPED, scales, coarseness)

    def loglik(self, points: FloatArray) -> FloatArray:
        rows = points.reshape(-1, len(self.point))
        deviances = self.problem.deviances(rows)
        return np.reshape(self.of_deviance(deviances), points.shape[:-1])

    def is_same_model(self, points: FloatArray, others: FloatArray) -> bool:
        pairs = zip(map(self.problem.curve, points), map(self.problem.curve, others), strict=True)
        return not any(norm(one - other) > 1e-12 * norm(one) for one, other in pairs)

    def overflows(self, point: FloatArray) -> bool:
        return self.problem.overflows(point)

    def resample(self, samples: Problem) -> FloatArray:
        """The estimates for each of several samples like the data; NaN where they are in doubt."""
        local, directions = self.solution.local, self.solution.directions
        starts = np.tile(self.point, (len(samples.y), 1))
        if samples.reweigh is None:  # every sample's first step can use the fit's own derivatives
            residuals, root = (samples.y - local.at.curve) * samples.weights, directions.root()
            starts = self.clip(starts + residuals @ (local.jacobian @ root) @ root.T)
        effort = self.effort._replace(iterations=30, tolerance=1e-4 * self.sigma**2)
        points, _, converged = descend(samples, starts, np.array(True), effort)
        # An estimate that has run far off may be on its way to infinity.
        converged &= (np.abs(points - self.point) < 10 * self.widths).all(axis=1)
        return np.where(converged[:, None] & self.is_easy, points, np.nan)

    def within(self, low: FloatArray, high: FloatArray) -> Self:
        other = super().within(low, high)
        other.problem = replace(self.problem, low=low, high=high)
        return other

    def _refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        points, deviances, converged = descend(
            self.problem, starts, free & ~self.jumps, self.effort
        )
        converged &= self.is_easy
        for i in np.flatnonzero(~converged & (deviances < np.inf)) if exact else ():
            low, high = np.where(free[i] & ~self.jumps, [self.low, self.high], points[i])
            local = polish(replace(self.problem, low=low, high=high), points[i]).local
            points[i], deviances[i] = local.params, local.misfit**2
        if not exact and self.quick:  # as in a search, what the data cannot show is no rival
            rows = slice(None, None, 1 + len(self.problem.y) // SAMPLE)
            sample = self.problem.elsewhere(self.problem.x[..., rows])
            wild = handicaps(sample, trials := np.r_[points, [self.point]], self.problem) > 1
            if self.problem.has_errors_in_x:
                wild |= too_steep(self.problem, trials)
            deviances[wild[:-1] & ~wild[-1]] = np.inf
        return points, self.of_deviance(deviances)

    def ladder(self, index: int, side: int) -> FloatArray:
        """A jump is usually at some x, so its scan also visits each gap between nearby points."""
        if not self.jumps[index]:
            return super().ladder(index, side)[: None if self.quick else 20]
        x = np.unique(self.problem.x)
        distances = np.sort(side * ((x[1:] + x[:-1]) / 2 - self.point[index]))
        return np.union1d(super().ladder(index, side), distances[distances > 0][:200])

    def known_rivals(self, cut: float) -> FloatArray:
        within = [
            r for r in self.solution.rivals if self.of_deviance(r.deviance) > self.value - cut
        ]
        return np.reshape([rival.params for rival in within], (-1, len(self.point)))

    @cached_property
    def is_cornered(self) -> bool:
        """Whether the curve has a corner or a jump nearby: then it is rough at any spacing."""
        return self.is_rough() and self.is_rough(points=129)

    def is_rough(self, points: int = 5) -> bool:
        line = self.point + np.arange(-4, 4.001, 8 / (points - 1))[:, None] * self.widths
        if self._problem.is_bounded:
            line = line[(line == self.clip(line)).all(axis=1)]
        if len(line) < 5:
            return points < 65 and self.is_rough(2 * points - 1)
        return bool(self.jumps.any()) or roughness(self._sharpest(line)) > ROUGH

    def _sharpest(self, line: FloatArray) -> FloatArray:
        """The curves along a line of parameters: to save memory, where they bend most sharply."""
        if len(line) == 5 or len(self._problem.y) <= SAMPLE:
            return self._problem.curves(line)
        five = self._problem.curves(line[:: (len(line) - 1) // 4][:5])
        rows = np.argsort(-np.abs(np.diff(five, 4, axis=0)[0]))[:SAMPLE]
        return np.array([self._problem.curve(point)[rows] for point in line])
