"""A log-likelihood near its maximum: all that a profile needs to know of any fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, jitter
from helpers.numerics.climbing.ascent import NoMaximum
from helpers.numerics.squares.solvers import solver_error

ROUGH = 0.4  # a `roughness` above this, over ±4 standard errors, may hide other maxima
# Distances in standard errors at which a profile is scanned: close at first, then ever wider.
LADDER = np.cumsum(0.5 * 1.3 ** (np.arange(100) // 10))
FENCES = (1e6, 1e3)  # in standard errors: tried in turn on a refit that ends in rounding error


def is_on_stairs(loglik: Callable[[FloatArray], Any], point: FloatArray, fence: FloatArray) -> bool:
    """Whether rounding rules log L, as the parameters that are larger than a fence change together.

    It makes 1 − exp(−x / τ) ragged, and no lower far nearer 0: a real peak may be ragged too.
    In k·log(1 + x / k) it makes a last stair, which is level, and higher than at the fence.
    """
    if not (is_huge := np.abs(point) > fence).any():
        return False
    shares = np.c_[[(fence / np.abs(point)).min(), 1e3, 1e6, 1e-3, *np.arange(26, 39) / 50]]
    fenced, far, further, nearer, *line = loglik(point * np.where(is_huge, shares, 1))
    is_ragged = nearer > np.median(line) - 1 and 3e-3 < jitter(np.array(line)) < np.inf
    return bool(is_ragged or far == further > fenced + 1)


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
    TRUSTED = np.inf  # in standard errors: how far out log L is sure to keep its digits
    has_one_peak = False  # whether that is known, so that no other need be sought
    may_solve = False  # whether it may call a solver
    quick = False  # whether hundreds of refits cost little
    base: "Objective | None" = None  # the one to which this adds a derived parameter

    @abstractmethod
    def loglik(self, points: FloatArray) -> FloatArray:
        """log L for each row of parameters; −∞ where they are impossible."""

    @abstractmethod
    def _refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        """`refit`, with no heed of rounding error."""

    @abstractmethod
    def is_rough(self) -> bool:
        """Whether log L is so far from a smooth parabola that other maxima may lie near."""

    def is_same_model(self, points: FloatArray, others: FloatArray) -> bool:
        """Whether rows that fit equally well say the same. Only then do all the bits agree."""
        return bool((self.loglik(points) == self.loglik(others)).all())

    def natural(self, points: FloatArray) -> FloatArray:
        """The parameters at these points, if the objective has coordinates of its own."""
        return points

    def own(self, values: FloatArray) -> FloatArray:
        """The reverse of `natural`."""
        return values

    def extended(self, points: FloatArray) -> FloatArray:
        """Points of the `base` as points of this objective."""
        return points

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

    @cached_property
    def signs(self) -> FloatArray:
        """Those of the estimates. One that is all but 0 has none: about 0, any peak is even."""
        return np.asarray(np.sign(self.point) * (np.abs(self.point) > self.widths / 100))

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

    def within(self, low: FloatArray, high: FloatArray) -> Self:
        """The same objective with narrower bounds."""
        other = copy(self)
        other.low, other.high = low, high
        return other

    def has_lost_digits(self, points: FloatArray) -> Mask:
        """At which points log L is mere rounding error, as it may be far from the estimate."""
        moves = np.abs(points - self.point) * ~self.jumps
        is_lost = np.asarray((moves > self.TRUSTED * self.widths).any(axis=1))
        fence = np.where(self.jumps, np.inf, np.abs(self.point) + FENCES[0] * self.widths)
        for row in np.flatnonzero(is_lost):
            point = points[row]
            step = (self.widths * ~self.jumps + 1e-9 * moves[row]) * np.cos(np.arange(len(point)))
            step *= (point != self.low) & (point != self.high)
            # Short steps show terms that cancel. Longer ones show stairs, as of 1 − cdf in a tail.
            lines = ((size, point + np.outer(range(3, 16), size * step)) for size in (1e-4, 1e-2))
            is_lost[row] = any(
                3 * size < jitter(self.loglik(line)) < np.inf for size, line in lines
            ) or is_on_stairs(self.loglik, point, fence)
        return is_lost

    def overflows(self, point: FloatArray) -> bool:
        """Whether a point is impossible only because a number has grown too large or too small."""
        return False

    def require_computable(self, points: FloatArray) -> None:
        """Refuse the ends of intervals that only failing arithmetic has stopped."""
        for point in points if self.may_solve else ():
            beyond = self.clip(point + (point - self.point) / 1000)[None]
            if abs(solver_error(self.loglik, beyond)[0]) > 1:
                raise NoMaximum(point, "solver")

    def refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        """The maximum over each row's `free` parameters, and log L there. A scan is not `exact`.

        A refit may run on towards a limit and into rounding error. Then it is held back.
        """
        points, values = self._refit(starts, free, exact)
        for row in np.flatnonzero((values > -np.inf) & self.has_lost_digits(points)):
            for reach in FENCES:
                room, one = np.where(free[row], reach * self.widths, np.inf), slice(row, row + 1)
                fenced = self.within(self.clip(self.point - room), self.clip(self.point + room))
                points[one], values[one] = fenced._refit(fenced.clip(starts[one]), free[one], exact)
                if not self.has_lost_digits(points[one]).any():
                    break
            else:
                values[row] = -np.inf
        return points, values

    def refit_best(
        self, guesses: FloatArray, held: Any, exact: bool = True
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """`refit` from the best of each row's guesses. Also gives that guess's own log L."""
        guesses = self.clip(guesses)
        heights = self.loglik(guesses)
        best = np.arange(len(guesses)), heights.argmax(axis=1)
        free = np.arange(len(self.point)) != np.array(held)[:, None]
        return *self.refit(guesses[best], free, exact), heights[best]
