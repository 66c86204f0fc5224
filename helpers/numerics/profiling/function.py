"""The objective for any function of the parameters."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, roughness
from helpers.numerics.climbing.ascent import NoMaximum, climb, newton, possible_start
from helpers.numerics.climbing.curvature import Surface, measure_peak, stairs
from helpers.numerics.profiling.objective import ROUGH, Objective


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

    def within(self, low: FloatArray, high: FloatArray) -> Self:
        other = super().within(low, high)
        other.surface = replace(self.surface, low=low, high=high)
        return other

    def _refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        rows = zip(self.clip(starts), free, strict=True)
        found = [self._climb(start, moving, exact) for start, moving in rows]
        return np.array([point for point, _ in found]), np.array([value for _, value in found])

    def _climb(self, start: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, float]:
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
