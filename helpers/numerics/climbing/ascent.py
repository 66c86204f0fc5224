"""Climb to a maximum of a log-likelihood, in any units and within bounds.

Three methods take turns. A walk along each axis finds the scale of each parameter, and which of
them have reached a bound. Newton's method converges quickly on the rest. Where it stalls, as at a
corner or an edge, the Nelder–Mead simplex takes over.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy

from helpers.numerics.arrays import FloatArray, Mask, jump
from helpers.numerics.climbing.curvature import (
    WIDE_STEP,
    Surface,
    first_widths,
    fit_quadratic,
    refine_basis,
    small_step,
)

CLIFF = 12.0  # a jump down in log L that no interval crosses, so that it may as well be to −∞
LONGEST = 1e12  # the most by which a parameter grows in one walk


class NoMaximum(Exception):
    """A climb found no maximum, for the `reason` given. It concerns the parameters in `which`."""

    def __init__(self, point: FloatArray, reason: str = "rising", which: Any = ()) -> None:
        self.point, self.reason, self.which = point, reason, which


class Peak(NamedTuple):
    """Where a climb ended."""

    point: FloatArray
    value: float
    widths: FloatArray  # steps along each axis that lower log L by roughly ½
    active_bounds: Mask  # which parameters are stopped by a bound or an impossible region
    surface: Surface  # with a floor, if the climb came to a cliff


def negligible(value: float) -> float:
    """A gain in log L that is not worth another step."""
    return 1e-10 + 1e-14 * abs(value)


def climb(surface: Surface, point: FloatArray, free: Mask) -> Peak:
    """The maximum reached from a possible `point` by moving the `free` parameters."""
    value, settled = surface(point), False
    widths, active_bounds = first_widths(point), np.zeros_like(free)
    rng = np.random.default_rng(0)
    for _ in range(40):
        before, were_active = value, active_bounds.copy()
        for i in np.flatnonzero(free):
            surface, point, value, widths[i], active_bounds[i] = _walk(
                surface, point, value, int(i), widths[i]
            )
        # Newton's method would fling such a parameter away, as it would the phase of no wave.
        idle = widths == math.inf
        widths[idle] = first_widths(point)[idle]
        if idle.any() and active_bounds.any():
            point = max(point, _woken(surface, point, widths, active_bounds, idle), key=surface)
            if (height := surface(point)) > value + negligible(value):
                value = height
                continue
        inside, inner = free & ~surface.on_bound(point), point
        if (active_bounds & inside).any() and inside.sum() > 1:
            inner, widths = _room(surface, point, widths, inside)
            for i, step in zip(np.flatnonzero(inside), np.diag(widths)[inside], strict=True):
                active_bounds[i] |= surface(point + step) == surface(point - step) == -math.inf
        moving = free & ~active_bounds & ~idle
        if (widths < 1e-14 * np.abs(point))[moving | inside].any():
            break  # the peak has become too sharp for floating-point numbers
        if (
            settled
            and value - before < 100 * negligible(value)
            and (active_bounds == were_active).all()
        ):
            # Silenced by another's bound, a parameter with two of its own may as well lie on one.
            spans = surface.high - surface.low
            silent = idle & (spans < math.inf) & (active_bounds & ~idle).any()
            silent &= silent.any() and surface(np.where(silent, surface.high, point)) >= value
            point, widths[silent] = np.where(silent, surface.high, point), 2 * spans[silent]
            return Peak(point, value, widths, active_bounds | silent, surface)
        basis, settled = np.diag(widths)[:, moving], True
        if moving.any():
            point, value, settled = newton(surface, point, value, basis)
        on_bound = surface.on_bound(point)
        before = value
        if (active_bounds & ~on_bound).any() and free.sum() > 1:
            # The edge of an impossible region may run at a slant, which no axis follows.
            # A simplex jams against it, so each starts from well inside, turned another way.
            basis, inwards = np.diag(widths)[:, free & ~on_bound], inner - point
            for share in 0.1 ** np.arange(max(1, (k := basis.shape[1]) - 1)):
                turned = share * basis @ np.linalg.qr(rng.normal(size=(k, k)))[0]
                found, height, _ = simplex(surface, point + share * inwards, value, turned)
                if height > value:
                    point, value = found, height
        elif not settled and not on_bound[moving].any():
            wide = refine_basis(surface, point, value, basis, WIDE_STEP)
            point, value, _ = simplex(surface, point, value, wide)
            # Caught in a corner, the simplex stops short along the axes that have none.
            for axis in basis.T:
                point, value, _ = newton(surface, point, value, axis[:, None], steps=3)
        else:
            continue
        settled = value - before < 100 * negligible(value)
    raise NoMaximum(point)


def _walk(
    surface: Surface, point: FloatArray, value: float, index: int, step: float
) -> tuple[Surface, FloatArray, float, float, bool]:
    """Walk uphill along one axis, lengthening the step after a gain and shortening it otherwise.

    Gives the point, its value, the width of the peak, and whether the way on is barred. A slope
    that ends in a cliff counts as barred: the surface comes back with a floor half-way down.
    """
    axis, width, shrunk, stretches = np.eye(len(point))[index], 0.0, False, 0
    longest = LONGEST * max(step, abs(point[index]))
    for _ in range(1500):
        trials = [surface.clip(point + side * step * axis) for side in (1, -1)]
        values = [-math.inf if t[index] == point[index] else surface(t) for t in trials]
        best, barred = int(values[1] > values[0]), min(values) == -math.inf
        fall = value - (values[best] if barred else values[1 - best])
        onto_bound = trials[best][index] in (surface.low[index], surface.high[index])
        if values[best] > value + (0 if onto_bound else negligible(value) / 100):
            point, value, step, width = trials[best], values[best], 2 * step, 0.0
            if step > longest:  # the others may need to move before this one goes any further
                return surface, point, value, step, False
        elif (
            CLIFF < fall < math.inf
            and 0 < value - values[best] < 1e4 * negligible(value)
            and jump(partial(_between, surface, point, trials[1 - best]), 0, 1, CLIFF)
        ):
            surface, shrunk, stretches = replace(surface, floor=value - fall / 2), False, 0
        elif fall < 0.02 + 100 * negligible(value) and not (shrunk or stretches > 30):
            step, stretches = 4 * step, stretches + 1
        elif fall > (negligible(value) if barred else 1 + 1e4 * negligible(value)):
            if step < 1e-16 * abs(point[index]):
                return surface, point, value, width or step, True
            if values[best] == value:  # level ground beside a jump: stand back from its edge
                point = trials[best]
            width = width or (step if fall < 1 else 0.0)
            step, shrunk = step / 4, True
        elif stretches > 30 and fall < 100 * negligible(value) and not (shrunk and barred):
            return surface, point, value, math.inf, barred  # level ground has no scale
        else:
            return surface, point, value, width or step, barred
        if not 1e-150 < step < 1e150:
            break
    raise NoMaximum(point)


def _woken(
    surface: Surface, point: FloatArray, widths: FloatArray, active_bounds: Mask, idle: Mask
) -> FloatArray:
    """Step off the bounds, as from an amplitude of 0, and walk the `idle` parameters there."""
    for step in np.diag(widths)[active_bounds]:
        point = max(point + step, point - step, key=surface)
    with suppress(NoMaximum):
        for i in np.flatnonzero(idle).tolist() if surface(point) > -math.inf else ():
            point = _walk(surface, point, surface(point), i, widths[i])[1]
    return point


def _between(surface: Surface, start: FloatArray, end: FloatArray, share: float) -> float:
    return surface(start + share * (end - start))


def _room(
    surface: Surface, point: FloatArray, widths: FloatArray, inside: Mask
) -> tuple[FloatArray, FloatArray]:
    """The middle of the ground that is within 1 of a point's log L, and the widths from there.

    Where edges meet, an axis has no room until the point has backed away along the others.
    """
    floor, widths = surface(point) - 1, widths.copy()

    def reach(step: FloatArray) -> float:
        is_short = surface(point + step) > floor
        for factor in 2.0 ** (np.arange(1, 60) if is_short else -np.arange(1, 12)):
            if (surface(point + factor * step) > floor) != is_short:
                return float(factor / 2 if is_short else factor)
        return float(is_short)

    for i in np.tile(np.flatnonzero(inside), 3):
        step = np.diag(widths)[i]
        ahead, behind = reach(step), reach(-step)
        if surface(middle := point + (ahead - behind) / 2 * step) > floor:
            point, widths[i] = middle, widths[i] * ((ahead + behind) / 2 or 1)
    return point, widths


def newton(
    surface: Surface,
    point: FloatArray,
    value: float,
    basis: FloatArray,
    steps: int = 60,
    last: float = 0.0,
) -> tuple[FloatArray, float, bool]:
    """Newton's method along a basis. Gives the point, its value, and whether it converged.

    A step that gains what it promised, and under `last`, ends it: about its square is left.
    """
    moving = basis.any(axis=1)
    for _ in range(steps):
        quadratic = fit_quadratic(surface, point, value, basis, small_step(value))
        if quadratic is None:
            break
        basis, slope, signs = quadratic
        # Where the surface curves upwards, as on a saddle, move even if there is no slope.
        move = np.where(signs > 0, slope, np.copysign(np.maximum(np.abs(slope), 0.1), slope))
        promised = move @ move / 2
        trial, reached = _line_search(surface, point, value, basis @ move, promised)
        gain = reached - value
        point, value = trial, reached
        if surface.on_bound(point)[moving].any():
            break
        if promised < 100 * negligible(value) or 0.9 * promised < gain < min(1.1 * promised, last):
            return point, value, True
        if gain < max(1e-3 * min(promised, 1), negligible(value)):
            break
    return point, value, False


def _line_search(
    surface: Surface, point: FloatArray, value: float, step: FloatArray, promised: float
) -> tuple[FloatArray, float]:
    """Shorten a step until it gains, or lengthen it while it gains more than was promised."""
    for _ in range(1 if promised < 100 * negligible(value) else 25):
        reached = surface(trial := surface.clip(point + step))
        if reached > value:
            break
        step = step / 3
    else:
        return point, value
    while reached - value > 1.1 * promised + negligible(value):
        step = 2 * step
        further = surface(beyond := surface.clip(point + step))
        if further <= reached + negligible(value):
            break
        trial, reached = beyond, further
    return trial, reached


def simplex(
    surface: Callable[[FloatArray], float], point: FloatArray, value: float, basis: FloatArray
) -> tuple[FloatArray, float, bool]:
    """As `newton`, by the Nelder–Mead method, which needs no derivatives."""
    k = basis.shape[1]
    # A simplex whose first corners are all impossible would shrink to nothing.
    sides = [1 if surface(point + step) >= surface(point - step) else -1 for step in basis.T / 2]
    options: Any = {
        "initial_simplex": np.vstack([np.zeros(k), np.diag(sides) / 2]),
        "xatol": 1e-5,
        "fatol": 10 * negligible(value),
        "maxfev": 600 * k,
        "adaptive": k > 2,
    }

    def cost(move: FloatArray) -> float:
        return -surface(point + basis @ move)

    result = scipy.optimize.minimize(cost, np.zeros(k), method="Nelder-Mead", options=options)
    return point + basis @ result.x, -float(result.fun), bool(result.success)


def possible_start(surface: Surface, point: FloatArray, free: Mask) -> FloatArray:
    """The point itself if it is possible; otherwise one that is, sought along each axis."""
    if surface(point) > -math.inf:
        return point
    axes = np.diag(np.where(point == 0, 1.0, point))[free]
    for power in range(1, 41 if len(axes) else 0):
        factors = (2.0**power - 1, 2.0**-power - 1, 2.0**-power, -(2.0**power))
        best = max((point + factor * axis for axis in axes for factor in factors), key=surface)
        if surface(best) > -math.inf:
            return np.asarray(best)
    return point
