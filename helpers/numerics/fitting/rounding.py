"""Keep a fit from limits at which the reader's formula loses its digits: at ∞, and at 0."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, jitter, norm
from helpers.numerics.climbing.ascent import NoMaximum, Peak, climb
from helpers.numerics.climbing.curvature import Surface, first_widths
from helpers.numerics.profiling.objective import FENCES, is_on_stairs
from helpers.numerics.searching.search import LONG, closeness
from helpers.numerics.squares.descent import Effort, descend
from helpers.numerics.squares.polish import Solution, polish
from helpers.numerics.squares.problem import Problem

HUGE = 1e10  # in first widths: nearer than this, rounding makes no maxima
NEAR_ZERO = 1e-5  # of its start: where a parameter is at its limit, and a formula still has digits
REMOTE = 1e5  # times x, or times less than 1 / x: where a curve may begin to lose digits
THIN = 0.1  # a singular value: below it, parameters make up for each other, even in rounding error


def before_rounding(problem: Problem, found: Solution) -> Solution:
    """A curve's minimum that is only rounding error becomes a descent on its way to a limit.

    In 1 − exp(−x / τ), a huge τ makes the curve ragged, and a far smaller one fits as well.
    """
    local, directions = found.local, found.directions
    if (directions.weakest > THIN and directions.free.all()) or problem.integrates:
        return found
    sizes, reach = np.abs(local.params), np.abs(problem.x).max()
    is_lost = (sizes > REMOTE * reach) | (sizes * REMOTE * reach < 1) & (sizes > 0)
    for j in np.flatnonzero(is_lost & (np.array(local.errors) < 1e-6)).tolist():
        is_lost[j] = jitter(local.at.weights * _along(problem, local.params, j)) > 1e3 * local.noise
    # Whatever its units, one that moves in stairs may be lost if an amplitude has had to grow so.
    is_stairs = local.jumps | (local.lengths == 0)
    is_lost |= is_stairs & (sizes[~is_stairs] > REMOTE * np.abs(problem.y).max()).any()
    for factor in (0.01, 100) if is_lost.any() else ():
        if (clean := _with_digits(problem, local.params, is_lost, factor)) is not None:
            nearer = polish(problem, descend(problem, clean[None], ~is_lost, Effort(LONG))[0][0], 1)
            is_on_a_ridge = nearer.directions.weakest < THIN and not nearer.sound
            # Among countless stairs, one will fit the noise well.
            if is_on_a_ridge and nearer.local.deviance < closeness(problem) ** 2 * local.deviance:
                return nearer
    return found


def _with_digits(
    problem: Problem, params: FloatArray, which: Mask, factor: float
) -> FloatArray | None:
    """The parameters, with some multiplied again and again until the curve is smooth in them."""
    for _ in range(10):
        params = problem.clip(params * factor**which)
        lines = (_along(problem, params, j) for j in np.flatnonzero(which).tolist())
        if all(jitter(line) < 1e-9 * norm(line[0] - line[-1]) for line in lines):
            return params
    return None


def _along(problem: Problem, params: FloatArray, j: int) -> FloatArray:
    """Seven curves, as one parameter shrinks by 1%."""
    shares = np.outer(np.linspace(0, 0.01, 7), np.arange(len(params)) == j)
    return problem.curves(problem.clip(params * (1 - shares)))


def out_of_rounding(peak: Peak, start: FloatArray) -> Peak:
    """A climb that ran on into rounding error is made again within a fence.

    If it leapt a pole, as a time constant may, the maximum lies back from the other side.
    """
    room, surface = FENCES[0] * first_widths(start), peak.surface
    is_huge = np.abs(peak.point) > (fence := HUGE * first_widths(start))
    if not is_on_stairs(partial(np.apply_along_axis, surface, -1), peak.point, fence):
        return peak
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
