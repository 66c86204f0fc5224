"""A log-likelihood near its maximum: all that a profile needs to know of any fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, norm, roughness
from helpers.numerics.ascent import NoMaximum, climb, newton, possible_start
from helpers.numerics.curvature import Surface, measure_peak, stairs
from helpers.numerics.descent import UNDAMPED, Effort, descend
from helpers.numerics.polish import Solution, polish
from helpers.numerics.problem import Problem
from helpers.numerics.search import too_rapid

ROUGH = 0.4  # a `roughness` above this, over ±4 standard errors, may hide other maxima
NARROW = 1e-5  # a singular value too small for forward differences and normal equations to see
FENCES = (1e6, 1e3)  # in standard errors: tried in turn on a refit that ends in rounding error
# Distances in standard errors at which a profile is scanned: close at first, then ever wider.
LADDER = np.cumsum(0.5 * 1.3 ** (np.arange(100) // 10))


class Objective(ABC):
    """A log-likelihood, its maximum, and how to find the maximum again with a parameter held."""

    point: FloatArray
    value: float
    low: FloatArray
    high: FloatArray
    axes: FloatArray  # columns that are uncorrelated, and about one standard error long
    active_bounds: Mask  # parameters that a bound holds back
    jumps: Mask  # parameters at which log L is not continuous
    BEND = 0.5  # how far below a refit its guess may be: that of one standard error
    has_one_peak = False  # whether that is known, so that no other need be sought
    quick = False  # whether hundreds of refits cost little

    @abstractmethod
    def loglik(self, points: FloatArray) -> FloatArray:
        """log L for each row of parameters; −∞ where they are impossible."""

    @abstractmethod
    def refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        """The maximum over each row's `free` parameters, and log L there. A scan is not `exact`."""

    @abstractmethod
    def is_rough(self) -> bool:
        """Whether log L is so far from a smooth parabola that other maxima may lie near."""

    def natural(self, points: FloatArray) -> FloatArray:
        """The parameters at these points, if the objective has coordinates of its own."""
        return points

    def own(self, values: FloatArray) -> FloatArray:
        """The reverse of `natural`."""
        return values

    def known_rivals(self, cut: float) -> FloatArray:
        """Other maxima within the cut that were seen in the fit. No ridge need lead to them."""
        return np.empty((0, len(self.point)))

    def _set_axes(self, axes: FloatArray, scales: FloatArray) -> None:
        """Add an axis for each parameter with no standard error. A jump's reaches the next one."""
        for j in self.jumps.nonzero()[0]:
            steps = np.outer(scales[j] * 2.0 ** np.arange(-40, 60), np.arange(len(scales)) == j)
            heights = self.loglik(self.clip(self.point + np.array([steps, -steps])))
            changes = ~(np.abs(np.diff(heights, prepend=self.value)) < 0.01)
            both_sides = np.argmax(changes.cumsum(axis=1).clip(0, 1).sum(axis=0))
            third = np.argmax(changes.sum(axis=0).cumsum().clip(0, 3))  # two may enclose a sliver
            scales[j] = steps[max(both_sides, third - 1), j]
        alone = self.active_bounds | self.jumps
        self.axes = np.c_[axes, np.diag(scales)[:, alone]] if alone.any() else axes

    @cached_property
    def widths(self) -> FloatArray:
        """The standard errors, or for a parameter that has none, a distance that matters."""
        return np.asarray(np.sqrt(np.vecdot(self.axes, self.axes)))

    def covariance(self) -> FloatArray:
        """NaN for a parameter that a bound holds back. One at a jump has infinite variance."""
        covariance = self.axes @ self.axes.T
        covariance[self.jumps, self.jumps] = np.inf
        covariance[self.active_bounds] = covariance[:, self.active_bounds] = np.nan
        return covariance

    @cached_property
    def ridges(self) -> FloatArray:
        """Row i: how the best values of all the parameters move, for each unit of parameter i."""
        return np.asarray(self.axes @ self.axes.T / self.widths[:, None] ** 2)

    def clip(self, points: FloatArray) -> FloatArray:
        return np.minimum(np.maximum(points, self.low), self.high)

    def ladder(self, index: int, side: int) -> FloatArray:
        """The distances at which to scan one side of a parameter's profile."""
        return np.asarray(self.widths[index] * LADDER)

    def is_rounding(self, point: FloatArray) -> bool:
        """Whether log L has lost its digits at a point, as it may far from the estimate."""
        return False

    def require_computable(self, points: FloatArray) -> None:  # noqa: B027
        """Refuse the ends of intervals that only failing arithmetic has stopped."""

    def refit_best(
        self, guesses: FloatArray, held: Any, exact: bool = True
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """`refit` from the best of each row's guesses. Also gives that guess's own log L."""
        guesses = self.clip(guesses)
        heights = self.loglik(guesses)
        best = np.arange(len(guesses)), heights.argmax(axis=1)
        free = np.arange(len(self.point)) != np.array(held)[:, None]
        return *self.refit(guesses[best], free, exact), heights[best]


class Function(Objective):
    """Any function of the parameters, refitted by Newton's method."""

    LAST_GAIN = 0.03  # in a scan, a step that gains less than this is the last

    def __init__(
        self,
        surface: Surface,
        point: FloatArray,
        active_bounds: Mask,
        widths: FloatArray,
        known_jumps: Mask | bool = False,
    ) -> None:
        """`point` is the maximum. `widths` stand in for the standard errors on a bound."""
        self.surface, self.low, self.high = surface, surface.low, surface.high
        free = ~(active_bounds | known_jumps)
        self.point, axes, self.smooth = measure_peak(surface, point, free)
        self.jumps = known_jumps | stairs(surface, point, widths * (~free | (not self.smooth)))
        self.active_bounds = active_bounds & ~self.jumps
        if (free & self.jumps).any():
            self.point, axes, self.smooth = measure_peak(surface, point, free & ~self.jumps)
        self.value, self.held = surface(self.point), self.jumps
        self._set_axes(axes, widths)
        if self._is_at_an_edge:
            self.BEND = np.inf  # a guess along an edge is often impossible, however short the step

    @cached_property
    def _is_at_an_edge(self) -> bool:
        """Whether impossible values, other than those past a bound, lie next to the maximum."""
        beside = self.clip(self.point + np.r_[self.axes.T, -self.axes.T] / 1000)
        return -np.inf in map(self.surface, beside)

    def loglik(self, points: FloatArray) -> FloatArray:
        return np.apply_along_axis(self.surface, -1, points)

    def refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        found = [self._fenced(start, row, exact) for start, row in zip(starts, free, strict=True)]
        return np.array([point for point, _ in found]), np.array([value for _, value in found])

    def _fenced(self, start: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, float]:
        """A climb towards a limit may run on into rounding error. Then it is held back."""
        point, value = self._refit(self.clip(start), free, exact)
        reaches = iter(FENCES)
        while value != -np.inf and self.is_rounding(point):
            if (reach := next(reaches, None)) is None:
                return point, -np.inf
            room, fenced = np.where(free, reach * self.widths, np.inf), copy(self)
            low, high = self.clip(self.point - room), self.clip(self.point + room)
            fenced.surface = replace(self.surface, low=low, high=high)
            point, value = fenced._refit(fenced.surface.clip(start), free, exact)
        return point, value

    def _refit(self, start: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, float]:
        free = free & ~self.held
        point = possible_start(self.surface, start, free)
        value = self.surface(point)
        if value == -np.inf or not free.any():
            return point, value
        basis = self.axes
        if not free.all():  # keep the directions that leave the held parameters alone
            kept = np.linalg.svd(basis[~free] / self.widths[~free, None])[2][np.sum(~free) :]
            basis = basis @ kept.T * free[:, None]
        # Newton's method jams against an edge as if it had converged, which only a scan can bear.
        last = 0.0 if exact else self.LAST_GAIN
        may_jam = (self._is_at_an_edge and not last) or self.surface.on_bound(point)[free].any()
        try:
            if self.smooth and not may_jam:
                point, value, converged = newton(self.surface, point, value, basis, 15, last)
                if converged or not (exact or self.jumps.any()):  # a new step may be far from here
                    return point, value
            return climb(self.surface, point, free)[:2]
        except NoMaximum as failure:  # as at a jump, or on the way to a limit
            value = self.surface(failure.point)
            return failure.point, value if exact or value < self.value else -np.inf

    def is_rough(self) -> bool:
        if self.has_one_peak or self.jumps.any():
            return not self.has_one_peak
        line = np.linspace(-4, 4, 33)[:, None, None] * self.widths[:, None] * self.ridges
        heights = self.loglik(self.point + line)
        heights[heights < self.value - 30] = np.nan  # a plunge towards a bound hides nothing
        return any(roughness(h) > ROUGH / 2 or roughness(h[::4]) > ROUGH for h in heights.T)


class Curve(Objective):
    """A curve's deviance, refitted by Levenberg–Marquardt in batches."""

    def __init__(
        self, problem: Problem, solution: Solution, loglik: Callable[[Any], Any], sigma: float
    ) -> None:
        local, self.solution, self.of_deviance = solution.local, solution, loglik
        self._problem, self.low, self.high = problem, problem.low, problem.high
        self.point, self.value = local.params, float(loglik(local.deviance))
        self.jumps, self.active_bounds = local.jumps, ~(solution.directions.free | local.jumps)
        self.sigma = sigma  # the size of the noise, in units of 1 / weights
        self.quick = not problem.integrates
        scales = np.where(self.jumps, local.steps, sigma / local.lengths)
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
        return np.where(converged[:, None] & (directions.weakest > NARROW), points, np.nan)

    def refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        points, deviances, converged = descend(
            self.problem, starts, free & ~self.jumps, self.effort
        )
        converged &= self.solution.directions.weakest > NARROW
        for i in np.flatnonzero(~converged & (deviances < np.inf)) if exact else ():
            low, high = np.where(free[i] & ~self.jumps, [self.low, self.high], points[i])
            local = polish(replace(self.problem, low=low, high=high), points[i]).local
            points[i], deviances[i] = local.params, local.misfit**2
        local = self.solution.local
        # A phase of 1e14 is so coarsely rounded that it may fit better by chance.
        effects = np.abs(points - self.point) * local.lengths * ~self.jumps
        is_coarse = (effects > 1e12 * self.sigma).any(axis=1)
        deviances = np.maximum(deviances, is_coarse * local.deviance)
        if not exact and self.quick:  # as in a search, what the data cannot show is no rival
            rows = slice(None, None, 1 + len(self.problem.y) // 2000)
            sample = self.problem.elsewhere(self.problem.x[..., rows])
            wild = too_rapid(sample, np.r_[points, [self.point]], self.problem.gaps)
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

    def is_rough(self, points: int = 5) -> bool:
        """With many `points`, only a corner or a jump counts."""
        line = self.point + np.arange(-4, 4.001, 8 / (points - 1))[:, None] * self.widths
        if self._problem.is_bounded:
            line = line[(line == self.clip(line)).all(axis=1)]
        if len(line) < 5:
            return points < 65 and self.is_rough(2 * points - 1)
        return roughness(self._problem.curves(line)) > ROUGH or bool(self.jumps.any())


class Derived(Function):
    """An objective with one more parameter, which a stiff spring ties to a function of the others.

    Holding it pulls the function's value along. However far the spring stretches, the point
    reached is the best for the value that the function has there, so it lies on its profile.
    """

    SLACK = 0.05  # the spring's standard deviation, in standard errors of the function
    BEND = np.inf  # the spring's own stretch puts any guess far below
    LAST_GAIN = 0.0  # log L without the spring is not at a maximum, so a miss would show in full

    def __init__(
        self, base: Objective, function: Callable[[FloatArray], float], origin: FloatArray
    ) -> None:
        """The spring suits the function's slope at the `origin`, which is usually the estimate."""
        self.base, self.function = base, function
        # Far out on a ridge, a parameter's uncertainty has grown with its size.
        growth = np.maximum(1, np.abs(origin) / (np.abs(base.point) + 10 * base.widths))
        axes = base.axes * growth[:, None]
        ends = base.clip(origin + 1e-4 * np.array([axes.T, -axes.T]))
        up, down = np.apply_along_axis(function, -1, ends)
        self.slopes: FloatArray = (up - down) / 2e-4
        far = [abs(function(base.clip(origin + a)) - function(origin)) for a in axes.T]
        self.slack = self.SLACK * (norm(self.slopes) or max(far))
        self.axes = np.block([[axes, 0 * axes[:, :1]], [self.slopes, self.slack]])
        self.low, self.high = np.r_[base.low, -np.inf], np.r_[base.high, np.inf]
        self.surface, self.smooth = Surface(self._tied, self.low, self.high), True
        self.point, self.value = np.r_[origin, function(origin)], base.value
        self.active_bounds = np.r_[base.active_bounds, False]
        self.jumps, self.held = np.r_[base.jumps, False], np.zeros(len(self.point), dtype=bool)

    def at(self, origin: FloatArray, held: Mask) -> "Derived":
        """The same from another origin, with a spring that does not pull on the `held` jumps."""
        other = Derived(self.base, self.function, origin)
        other.held = held
        other.axes[-1, self.axes[held].any(axis=0)] = 0
        return other

    def is_rough(self) -> bool:
        return self.base.is_rough()

    def known_rivals(self, cut: float) -> FloatArray:
        return self.extended(self.base.known_rivals(cut))

    def is_rounding(self, point: FloatArray) -> bool:
        return self.base.is_rounding(point[:-1])

    def require_computable(self, points: FloatArray) -> None:
        self.base.require_computable(points[..., :-1])

    def extended(self, points: FloatArray) -> FloatArray:
        """Points of the base, each with the function's value there."""
        return np.column_stack([points, [*map(self.function, points)]])

    def _tied(self, point: FloatArray) -> float:
        stretch = (self.function(point[:-1]) - point[-1]) / (self.slack or 1)
        return float(self.base.loglik(point[None, :-1])[0] - stretch**2 / 2)

    def refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        points, tied = super().refit(starts, free, exact)
        return points, np.where(tied > -np.inf, self.base.loglik(points[:, :-1]), tied)
