"""A log-likelihood near its maximum: all that a profile needs to know of any fit."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask

ROUGH = 0.4  # a `roughness` above this, over ±4 standard errors, may hide other maxima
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
    base: "Objective | None" = None  # the one to which this adds a derived parameter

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
