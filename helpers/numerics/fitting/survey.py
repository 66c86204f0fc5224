"""Make sure that where a climb ends is a maximum."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, jitter, on_side_of
from helpers.numerics.climbing.ascent import (
    CLIFF,
    NoMaximum,
    Peak,
    climb,
    negligible,
    possible_start,
)
from helpers.numerics.climbing.curvature import Surface, first_widths, stairs, uneven
from helpers.numerics.climbing.mistakes import refuse_mistakes, refuse_teeth
from helpers.numerics.climbing.tracing import is_lost
from helpers.numerics.fitting.rounding import is_in_rounding, out_of_rounding
from helpers.numerics.fitting.turns import Turns
from helpers.numerics.profiling.branches import find_branches
from helpers.numerics.profiling.function import Function
from helpers.numerics.profiling.handwritten import Handwritten
from helpers.numerics.profiling.profiles import BetterMaximum, Profile, together
from helpers.numerics.squares.solvers import SOLVER_ERROR, solver_error

LEVEL = 1e-4  # log-likelihoods this close count as equal
MOST_JITTER = 1e-7  # in log L: this much moves a standard error by up to 1%


def find_round_turns(
    surface: Surface, start: FloatArray, beside: FloatArray, is_logged: bool, may_probe: bool
) -> tuple[Function, FloatArray, FloatArray]:
    """`find_maximum`, through any bounds that span a turn of an angle; and those turns.

    A frequency repeats too, on evenly spaced data, and is often just kept positive. So a single
    bound is passed only if it has stopped the climb.
    """
    turns_in = partial(Turns, surface.function, surface.low, surface.high, beside)
    turns = turns_in(may_probe & (surface.high < math.inf))
    top, estimate = find_maximum(turns.surface(surface.function), start, is_logged)
    if may_probe and (is_stopped := estimate == top.low).any():
        turns = turns_in((turns.sizes > 0) | is_stopped)
    for _ in range(2):  # once through a new turn, and once more from within its bounds
        within = np.array(turns.wrapped(estimate))
        if (within != estimate).any() or np.isfinite(top.low[turns.sizes > 0]).any():
            top, estimate = find_maximum(turns.surface(surface.function), within, is_logged)
    return top, np.array(turns.wrapped(estimate)), turns.sizes


def find_maximum(
    surface: Surface, start: FloatArray, is_logged: bool
) -> tuple[Function, FloatArray]:
    """Climb, and then look around: a climb also ends on a ridge, a plateau or a shoulder.

    Gives the objective and the estimate. They differ if log L cannot be computed on a bound itself.
    """
    point, everything = start, np.ones(len(start), dtype=bool)
    # Until the levels on its two sides are right, a change point is best off beyond the data.
    short = first_widths(start) / 1000
    if (held := _stairs_near(surface, start, first_widths(start), short)).any():
        with suppress(NoMaximum):
            point = climb(surface, start, ~held).point
    for _ in range(10):
        peak = out_of_rounding(_climb_from(surface, point), start)
        # Far from the peak, a penalty or rounding error can also make level ground and jumps.
        jumps = _stairs_near(peak.surface, peak.point, peak.widths * ~held, short * held)
        peak = peak._replace(widths=np.where(jumps, short, peak.widths))  # a walk finds no width
        peak = _onto_bounds(peak, ~jumps)
        if peak.surface.floor > surface.floor:
            # A penalty for each impossible observation makes terraces, and this may be a low one.
            above = replace(surface, floor=peak.value + CLIFF)
            if above(point := possible_start(above, peak.point, everything)) > -math.inf:
                continue
        if not (level := _level_ray(peak)).any():
            refuse_mistakes(peak.surface, start, peak, is_logged)
            top = Handwritten(
                peak.surface, peak.point, peak.active_bounds, peak.widths.copy(), jumps
            )
            _refuse_noise(top, peak)
            refuse_teeth(peak.surface, peak.point)
            walls = _walls(peak.surface, peak, top.smooth)
            try:
                level = _level_profiles(top, peak)
                if top.jumps.any() and not level.any():  # each step between jumps may be a maximum
                    find_branches(top, 0.0)
            except BetterMaximum as better:
                point = better.point
                continue
            if not level.any():
                return top, np.where(peak.active_bounds, walls, top.point)
        # A parameter may have run off while the others were far from right. Bring it back.
        point = np.where(level, start, peak.point)
        if surface(point) > -math.inf:
            point = climb(surface, point, everything).point
        if surface(point) < peak.value + LEVEL:
            raise NoMaximum(peak.point, "level", np.flatnonzero(level))
    raise NoMaximum(point)


def _climb_from(surface: Surface, start: FloatArray) -> Peak:
    """A climb, with 0 as a bound where log L plunges there and then rises for ever beyond.

    That is no likelihood, as for a gamma's negative shapes. A plunge alone proves nothing, since
    a ridge may pass it, as that of a / b does.
    """
    everything = np.ones(len(start), dtype=bool)
    try:
        peak = climb(surface, start, everything)
    except NoMaximum as failure:
        leapt = (failure.point * start < 0) & _plunges(surface, start)
        if not leapt.any():
            if not is_in_rounding(surface, failure.point, start):
                refuse_teeth(surface, failure.point)
            raise
        peak = climb(_on_side_of(start, surface, leapt), start, everything)
        if not surface(failure.point) > peak.value + CLIFF:  # the far side only levels off
            peak = peak._replace(surface=replace(peak.surface, low=surface.low, high=surface.high))
    for own in np.diag(everything)[_plunges(peak.surface, peak.point)]:
        beyond = max(np.where(own, -peak.point, peak.point), -peak.point, key=peak.surface)
        try:
            if peak.surface(beyond) > -math.inf:
                climb(_on_side_of(beyond, peak.surface, own), beyond, everything)
        except NoMaximum as failure:
            is_higher = peak.surface(failure.point) > peak.value + CLIFF
            if is_higher and not is_in_rounding(peak.surface, failure.point, start):
                peak = peak._replace(surface=_on_side_of(peak.point, peak.surface, own))
    return peak


def _plunges(surface: Surface, point: FloatArray) -> Mask:
    """In which parameters log L falls like a logarithm towards 0, where there is no bound."""
    plunges = (surface.low < 0) & (surface.high > 0)
    for i in np.flatnonzero(plunges):
        shares = np.where(np.arange(len(point)) == i, [[1e-6], [1e-9], [1e-12]], 1)
        first, second = -np.diff([*map(surface, point * shares)])
        plunges[i] = 1 < first < math.inf and math.isclose(first, second, rel_tol=0.1)
    return plunges


def _on_side_of(point: FloatArray, surface: Surface, which: Mask) -> Surface:
    low, high = on_side_of(point, which, surface.low, surface.high)
    return replace(surface, low=low, high=high)


def _onto_bounds(peak: Peak, may_move: Mask) -> Peak:
    """If the slope is 0 on a bound, a climb stops a hair short, with no room to measure a peak."""
    surface, reach = peak.surface, 1e-3 * peak.widths * may_move
    point = np.where(peak.point - reach < surface.low, surface.low, peak.point)
    point = np.where(point + reach > surface.high, surface.high, point)
    moved = point != peak.point
    if moved.any() and (value := surface(point)) > peak.value - LEVEL / 10:
        return peak._replace(point=point, value=value, active_bounds=peak.active_bounds | moved)
    return peak


def _stairs_near(surface: Surface, point: FloatArray, moves: FloatArray, steps: FloatArray) -> Mask:
    """The stairs along `steps`, seen from off the bounds and with the levels moved apart."""
    inside = surface.clip(np.clip(point, surface.low + steps, surface.high - steps))
    return stairs(surface, uneven(surface, inside, moves) if steps.any() else inside, steps)


def _refuse_noise(top: Function, peak: Peak) -> None:
    """Rounding shows within a tiny range, and a solver's error in the slope of log L."""
    moving = ~(peak.active_bounds | top.jumps)
    widths = np.minimum(peak.widths, 10 * top.widths)  # a walk overshoots where one side is level
    step = 1e-4 * widths * np.cos(np.arange(len(peak.point))) * moving
    values = top.loglik(peak.point + np.outer(range(3, 24), step))  # enough to outvote one jump
    # Parameters far from 0 are themselves rounded, which no function can help.
    rounding = 1e-12 * abs(peak.value) + 1e-15 * np.abs(peak.point / peak.widths).max()
    is_single = 1e-9 < np.abs(values).max() < math.inf and all(np.float32(values) == values)
    # The log of a product that has all but underflowed takes only the logs of a few numbers.
    is_coarse = is_single or (peak.value < -726 and all(np.log(np.exp(values)) == values))
    near = top.clip(top.point + np.r_[[0 * step], top.axes.T, -top.axes.T])
    if np.ptp(solver_error(top.loglik, near)) > 2 * SOLVER_ERROR:
        raise NoMaximum(peak.point, "solver")
    if MOST_JITTER + rounding < jitter(values) < math.inf or is_coarse:
        raise NoMaximum(peak.point, "noisy")


def _walls(surface: Surface, peak: Peak, smooth: bool) -> FloatArray:
    """Where exactly the active bounds are. Failing arithmetic is no reason to stop."""
    walls = peak.point.copy()
    for i in np.flatnonzero(peak.active_bounds | (not smooth)):
        # 0·log 0 is NaN, so a climb can stop just short of a limit that is really allowed.
        limit = min((surface.low[i], surface.high[i], 0.0, 1.0), key=lambda x: abs(x - walls[i]))
        if peak.active_bounds[i] and abs(limit - walls[i]) < 1e-6 * peak.widths[i]:
            walls[i] = limit
            continue
        for side in (-1, 1):
            nudges = side * np.outer(4.0 ** np.arange(-10, 2), np.diag(peak.widths)[i])
            values = (surface.function(surface.clip(peak.point + nudge)) for nudge in nudges)
            # The first value that is not level tells a fall from a failure.
            if math.isnan(next((v for v in values if not abs(v - peak.value) < LEVEL), 0)):
                raise NoMaximum(peak.point, "arithmetic", [i])
    return walls


def _level_ray(peak: Peak) -> Mask:
    """Which parameters can grow together for ever, as where a clipped logistic separates data."""
    is_level = all(
        abs(peak.surface(factor * peak.point) - peak.value) < LEVEL for factor in (2, 16)
    )
    return np.asarray(is_level & (np.abs(peak.point) > peak.widths))


def _level_profiles(top: Function, peak: Peak) -> Mask:
    """Follow each profile to both sides, and say which of them stay level."""
    point, level = top.point, np.zeros_like(peak.active_bounds)
    tolerance = LEVEL + 100 * negligible(peak.value)
    for i, width in enumerate(peak.widths):
        if top.smooth and not peak.active_bounds[i]:
            falls = peak.value - top.loglik(
                point + np.outer([-0.5, 0.5], top.widths[i] * top.ridges[i])
            )
            if ((falls > 1 / 16) & (falls < 1 / 4)).all():
                continue  # close to the parabola's fall of 1/8, so no refits are needed
        for side, room in ((-1, point[i] - top.low[i]), (1, top.high[i] - point[i])):
            if room < width or level[i] or (top.jumps[i] and room < math.inf):
                continue
            profile, reach = Profile(top, i), min(100 * max(width, abs(point[i])), 0.99 * room)
            rungs = math.ceil(math.log(reach / width, 4)) + 1
            for rung, distance in enumerate(np.geomspace(0.99 * width, reach, rungs)):
                there = point + side * distance * (np.arange(len(point)) == i)
                # Level ground that ends only where the arithmetic fails is still level.
                # A change point, though, may step onto ground that is truly impossible.
                fails = rung and not peak.active_bounds[i] and top.surface(there) == -math.inf
                if fails and (not top.jumps[i] or is_lost(top.surface.function, there)):
                    continue
                if together(top, [profile.fall(there[i], halvings=0)])[0] > tolerance:
                    break
            else:
                level[i] = True
    return level
