"""Functions that have a highest point, but would give a wrong fit if taken for log L."""

import math
import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from helpers.numerics.arrays import FloatArray, jump
from helpers.numerics.climbing.ascent import NoMaximum, Peak, climb
from helpers.numerics.climbing.curvature import Surface, first_widths
from helpers.numerics.climbing.tracing import names_used, with_stand_ins

LOGARITHM = re.compile(r"ln|nnlf|x?log(?!istic|it|_?lik).*|.*(gamma|beta)ln|lgamma|slogdet")
BASES = {"log10": 10, "log2": 2}
FADED = 0.01  # a share of the peak's height that is next to 0


def refuse_mistakes(surface: Surface, start: FloatArray, peak: Peak, is_logged: bool) -> None:
    """Refuse L, −log L, and a parameter that takes only whole numbers."""
    if surface.on_bound(peak.point).all() and (bottom := _valley(surface, start)) is not None:
        raise NoMaximum(bottom, "negated")
    if _is_a_likelihood(surface, peak, is_logged):
        raise NoMaximum(peak.point, "not logged")
    for i, axis in enumerate(np.eye(len(start))):
        if peak.point[i].is_integer() and (
            _highest_beside(surface, peak.point, axis / 1000) == -math.inf
            and _highest_beside(surface, peak.point, axis) > -math.inf
        ):
            raise NoMaximum(peak.point, "whole numbers", [i])


def refuse_teeth(surface: Surface, point: FloatArray) -> None:
    """Refuse the tip of a sawtooth, whose teeth are too sharp for any scan to find them all."""
    for i, step in enumerate(np.diag(1e-6 * first_widths(point))):

        def height(share: float, step: FloatArray = step) -> float:
            return surface(point + share * step)

        for side in (-1, 1):
            is_slope = 0 < abs(height(-side) - height(0)) < 0.01
            if is_slope and jump(height, 0, side, 0.01) and not jump(height, 0, -side, 1e-9):
                raise NoMaximum(point, "teeth", [i])


def _highest_beside(surface: Surface, point: FloatArray, step: FloatArray) -> float:
    return max(surface(point + step), surface(point - step))


class Descent(NamedTuple):
    """What a positive function does along one side of an axis, whatever the bounds."""

    falls: bool  # through 0 and on
    falls_within_bounds: bool
    fades: bool  # to 0, and no further
    eases: bool  # to under half of its steepest slope so far


def _is_a_likelihood(surface: Surface, peak: Peak, is_logged: bool) -> bool:
    """Going outwards, log L falls through 0 and on, but L fades away.

    Values alone cannot always tell: Σ log(1 + a·c) looks like Π (1 + a·c). So a function that
    takes no logarithm must fall without easing off. One that takes a logarithm need only fall, and
    only if it fades elsewhere or could be a probability.
    """
    if peak.value <= 0:
        return False
    ways = product(range(len(peak.point)), (-1, 1))
    sides = [_descent(surface, peak.point, i, side * peak.widths[i]) for i, side in ways]
    seen = Descent(*np.any(sides, axis=0))
    # A product of a few factors is low, and falls through 0 where one of them turns negative.
    is_low = peak.value <= (1 if is_logged else 4)
    if is_low and (not seen.falls_within_bounds or is_a_hump(surface, peak.point)):
        return True
    return seen.fades and not seen.falls if is_logged else seen.eases or not seen.falls


def is_a_hump(surface: Surface, point: FloatArray) -> bool:
    """Whether, on both sides along some axis, a function fades or has a factor like p or 1 − p."""

    def vanishes(i: int, width: float, root: float) -> bool:
        is_root = surface(np.where(np.arange(len(point)) == i, root, point)) == 0
        is_ahead = bool((root - point[i]) * width > 0)
        return (is_root and is_ahead) or _descent(surface, point, i, width).fades

    return surface(point) > 0 and any(
        vanishes(i, -width, 0) and vanishes(i, width, 1)
        for i, width in enumerate(first_widths(point))
    )


def _descent(surface: Surface, point: FloatArray, i: int, width: float) -> Descent:
    """No step may lose more than half of the height, so that none jumps past a zero or an edge."""
    top, axis = surface(point), np.eye(len(point))[i] * np.sign(width)

    def share(distance: float) -> float:
        try:
            value = surface.function(point + distance * axis)
        except Exception:  # Beyond its bounds, a function has every right to fail.
            return math.nan
        return value / top if value > min(surface.floor, -top) else math.nan

    step = first = min(abs(width), abs(point[i]) or math.inf) / 100
    reach = 1e4 * max(abs(width) * max(top, 1) ** 0.5, abs(point[i]))
    distance, height, slopes = 0.0, 1.0, [0.0]
    while height > FADED and distance < reach and step > 1e-9 * (distance or first):
        if height / 2 < (ahead := share(distance + step)) < math.inf:
            slopes.append((height - ahead) / step)
            distance, height, step = distance + step, ahead, 1.15 * step
        else:
            step /= 2
    # Follow the tangent as far below 0 as it began above; or else step over the edge.
    beyond = distance + 2 * (height / slopes[-1] if height <= FADED else step)
    plunges = height > FADED and slopes[-1] * distance > 1e4  # as a logarithm does, to log 0
    falls = plunges or share(beyond) < -height / 2
    steepest = np.maximum.accumulate(slopes)
    is_wave = min(slopes) < -max(slopes) / 2  # as along a phase, which must ease to turn round
    return Descent(
        falls,
        falls and surface.low[i] < point[i] + beyond * axis[i] < surface.high[i],
        not falls and (height <= FADED or share(beyond) == 0),
        bool(((slopes < steepest / 2) & (steepest > 0)).any()) and not is_wave,
    )


def takes_a_log(function: Callable[[FloatArray], float], point: FloatArray) -> bool:
    """Whether the code that a call runs names a logarithm. scipy's `pdf` undoes its own.

    One to another base is refused if it scales the whole function, and not just a predictor.
    """
    logs = set(filter(LOGARITHM.fullmatch, names_used(function, point)))
    for name in logs & BASES.keys() if "log" not in logs else ():
        natural = [(getattr(module, name), module.log) for module in (np, math)]
        scaled = math.log(BASES[name]) * function(point)
        if scaled and math.isclose(with_stand_ins(function, point, natural), scaled):
            raise NoMaximum(point, "base")
    return bool(logs)


def _valley(surface: Surface, start: FloatArray) -> FloatArray | None:
    """The minimum below `start`, if there is one that is clear of every bound."""
    upside_down = Surface(lambda point: -surface(point), surface.low, surface.high)
    try:
        bottom = climb(upside_down, start, np.ones(len(start), dtype=bool))
    except NoMaximum:
        return None
    beside = [_highest_beside(upside_down, bottom.point, step) for step in np.diag(bottom.widths)]
    # Level ground, as where a parameter has no effect, is no valley.
    return None if bottom.active_bounds.any() or max(beside) > bottom.value - 1e-4 else bottom.point
