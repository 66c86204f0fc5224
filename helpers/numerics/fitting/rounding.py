"""Keep a climb from limits at which the reader's formula loses its digits: at ∞, and at 0."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, jitter
from helpers.numerics.climbing.ascent import NoMaximum, Peak, climb
from helpers.numerics.climbing.curvature import Surface, first_widths
from helpers.numerics.profiling.objective import FENCES, is_on_stairs

HUGE = 1e10  # in first widths: nearer than this, rounding makes no maxima
NEAR_ZERO = 1e-5  # of its start: where a parameter is at its limit, and a formula still has digits


def is_in_rounding(surface: Surface, point: FloatArray, start: FloatArray) -> bool:
    """Whether a climb has run so far from its start that log L is mere rounding error."""
    return is_on_stairs(
        partial(np.apply_along_axis, surface, -1), point, HUGE * first_widths(start)
    )


def out_of_rounding(peak: Peak, start: FloatArray) -> Peak:
    """A climb that ran on into rounding error is made again within a fence.

    If it leapt a pole, as a time constant may, the maximum lies back from the other side.
    """
    room, surface = FENCES[0] * first_widths(start), peak.surface
    if not is_in_rounding(surface, peak.point, start):
        return peak
    is_huge = np.abs(peak.point) > HUGE * first_widths(start)
    fenced = replace(surface, low=surface.clip(start - room), high=surface.clip(start + room))
    way = (peak.point - start) / np.abs((peak.point - start) / room).max()
    origins = [np.where(is_huge, start + share * way, peak.point) for share in (-1e-3, 1e-3)]
    ends = [climb(fenced, p, room > 0) for p in origins if fenced(p) > -math.inf]
    best = max(ends, key=lambda end: end.value, default=peak)
    if (np.abs(best.point - start) > room / 2).any():
        raise NoMaximum(best.point, "level", np.flatnonzero(is_huge))
    return best._replace(surface=surface)


def bridged_to_zero(surface: Surface, start: FloatArray) -> Surface:
    """The surface, with a straight last step to a bound at 0 where rounding hides log L's limit.

    That of log(1 + θ·x) / θ is one. A climb would find maxima in its noise.
    """
    shares = np.c_[[NEAR_ZERO, NEAR_ZERO / 100, *np.arange(12, 25) / 1e13]]
    for own in np.eye(len(start), dtype=bool)[(surface.low == 0) & (start > 0)]:
        heights = map(surface, start * np.where(own, shares, 1))
        has_a_limit = abs(next(heights) - next(heights)) < 0.1
        if has_a_limit and 1e-6 < jitter(np.array([*heights])) < math.inf:
            bridged = partial(_bridged, surface.function, own, NEAR_ZERO * start[own].item())
            surface = replace(surface, function=bridged)
    return surface


def _bridged(
    function: Callable[[FloatArray], float], own: Mask, edge: float, point: FloatArray
) -> float:
    if not 0 <= (share := point[own].item() / edge) < 1:
        return function(point)
    near, far = (function(np.where(own, value, point)) for value in (edge, 2 * edge))
    return float(near + (share - 1) * (far - near))
