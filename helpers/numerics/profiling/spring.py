"""A function of the parameters as one more parameter, so that it has a profile too."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, norm
from helpers.numerics.climbing.curvature import Surface
from helpers.numerics.profiling.curve import Curve
from helpers.numerics.profiling.function import Function
from helpers.numerics.profiling.objective import Objective
from helpers.numerics.squares.descent import descend
from helpers.numerics.squares.problem import Problem, Weighted

TINY = 1e-150  # a spring with less slack than this cannot be squared
STEEP = 10.0  # a function that changes this many times more than its slope says is far from linear
ITERATIONS = 60  # of a descent with the spring: enough for a long ridge that bends


@dataclass(frozen=True, kw_only=True)
class Sprung(Problem):
    """A curve's problem with one more parameter, and one more residual: a spring's `stretch`."""

    inner: Problem
    stretch: Callable[[FloatArray], float]

    def curves(self, points: FloatArray, x: FloatArray | None = None) -> FloatArray:
        stretches = np.apply_along_axis(self.stretch, -1, points)[..., None]
        return np.concatenate([self.inner.curves(points[..., :-1], x), stretches], axis=-1)

    def weigh(self, points: FloatArray, near: Weighted | None = None) -> Weighted:
        at, stretches = self.inner.weigh(points[:, :-1]), np.array([*map(self.stretch, points)])
        weights = np.c_[np.broadcast_to(at.weights, at.curve.shape), np.ones(len(points))]
        curves, residuals = np.c_[at.curve, stretches], np.c_[at.residuals, -stretches]
        return Weighted(
            curves, weights, residuals, np.fmin(at.deviance + stretches**2, np.inf), at.x
        )


class Derived(Function):
    """An objective with one more parameter, which a stiff spring ties to a function of the others.

    Holding it pulls the function's value along. However far the spring stretches, the point
    reached is the best for the value that the function has there, so it lies on its profile.
    """

    base: Objective
    SLACK = 0.05  # the spring's standard deviation, in standard errors of the function
    BEND = np.inf  # the spring's own stretch puts any guess far below
    LAST_GAIN = 0.0  # log L without the spring is not at a maximum, so a miss would show in full

    def __init__(
        self, base: Objective, function: Callable[[FloatArray], float], origin: FloatArray
    ) -> None:
        """The spring suits the function's slope at the `origin`, which is usually the estimate."""
        self.base, self.function = base, function
        self._curve = base if isinstance(base, Curve) and base.quick and base.is_easy else None
        self.point, self.value = np.r_[origin, function(origin)], base.value
        # Far out on a ridge, a parameter's uncertainty has grown with its size.
        growth = np.maximum(1, np.abs(origin) / (np.abs(base.point) + 10 * base.widths))
        axes = base.axes * growth[:, None]
        ends = base.clip(origin + np.multiply.outer([1e-4, -1e-4, 1, -1], axes.T))
        up, down, far_up, far_down = np.apply_along_axis(function, -1, ends)
        # A value that is read off a grid has no slope until it is seen from further away.
        wide = np.nan_to_num((far_up - far_down) / 2, posinf=0, neginf=0)
        is_smooth = ~axes[base.jumps | base.active_bounds].any(axis=0)
        self.slopes: FloatArray = np.where((up == down) & is_smooth, wide, (up - down) / 2e-4)
        far = np.fmax(*np.abs(np.array([far_up, far_down]) - self.point[-1]))
        self.slack = self.SLACK * (norm(self.slopes) or max(far))
        # Otherwise, as for a tail's probability, a walk would take many slow steps and end short.
        self.is_suited = self.slack > TINY and not max(far) * self.SLACK > STEEP * self.slack
        self.axes = np.block([[axes, 0 * axes[:, :1]], [self.slopes, self.slack]])
        self.low, self.high = np.r_[base.low, -np.inf], np.r_[base.high, np.inf]
        self.surface, self.smooth = Surface(self._tied, self.low, self.high), True
        self.active_bounds = np.r_[base.active_bounds, False]
        self.jumps, self.held = np.r_[base.jumps, False], np.zeros(len(self.point), dtype=bool)

    @cached_property
    def quick(self) -> bool:  # type: ignore[override]
        """Only refits need to know whether the curve has a corner, so that is found out late."""
        return self._curve is not None and not self._curve.is_cornered

    def at(self, origin: FloatArray, held: Mask) -> "Derived":
        """The same from another origin, with a spring that does not pull on the `held` jumps."""
        other = Derived(self.base, self.function, origin)
        other.held = held
        other.axes[-1, self.axes[held].any(axis=0)] = 0
        return other

    def stiffen(self, width: float) -> None:
        """Before any walk, shrink the slack and the steps so that the function has this width."""
        if TINY / self.slack < (share := width / norm(self.axes[-1])) < 1:
            self.slack, self.axes = share * self.slack, share * self.axes

    def holding(self, index: int) -> "Derived":
        """The same with one more parameter held. If that places a corner, the rest are smooth."""
        other = copy(self)
        other.held = self.held | (np.arange(len(self.point)) == index)
        across = self.axes - np.outer(self.ridges[index], self.axes[index])  # these leave it alone
        other.ridges = np.r_[self.ridges[:-1], [across @ across[-1] / norm(across[-1]) ** 2]]
        other.quick = self._curve is not None and not self.jumps.any()
        return other

    def is_rough(self) -> bool:
        return self.base.is_rough()

    def known_rivals(self, cut: float) -> FloatArray:
        return self.extended(self.base.known_rivals(cut))

    def has_lost_digits(self, points: FloatArray) -> Mask:
        return self.base.has_lost_digits(points[:, :-1])

    def require_computable(self, points: FloatArray) -> None:
        self.base.require_computable(points[..., :-1])

    def extended(self, points: FloatArray) -> FloatArray:
        """Points of the base, each with the function's value there."""
        return np.column_stack([points, [*map(self.function, points)]])

    def _stretch(self, point: FloatArray) -> float:
        return float((self.function(point[:-1]) - point[-1]) / (self.slack or 1))

    def _tied(self, point: FloatArray) -> float:
        return float(self.base.loglik(point[None, :-1])[0] - np.square(self._stretch(point)) / 2)

    def _refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        if self._curve and self.quick:
            points, is_found = self._descend(self._curve, starts, free, exact)
        else:
            points, tied = super()._refit(starts, free, exact)
            is_found = tied > -np.inf
        return points, np.where(is_found, self.base.loglik(points[:, :-1]), -np.inf)

    def _descend(
        self, base: Curve, starts: FloatArray, free: Mask, exact: bool
    ) -> tuple[FloatArray, Mask]:
        """Levenberg–Marquardt is quicker than Newton's method, and keeps to a ridge that bends."""
        inner, scales = base.problem, np.r_[base.effort.scales, self.slack]
        shared = inner.model, inner.x, inner.y, inner.weights, self.low, self.high
        sprung = Sprung(*shared, inner=inner, stretch=lambda p: base.sigma * self._stretch(p))
        effort = base.effort._replace(iterations=ITERATIONS, scales=scales)
        points, deviances, converged = descend(sprung, starts, free & ~self.held, effort)
        # A spring that is still pulling has left log L too high, which would mislead a scan.
        return points, deviances < np.inf if exact else converged
