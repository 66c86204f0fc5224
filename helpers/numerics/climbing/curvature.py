"""Slopes and curvatures of a log-likelihood, by finite differences.

Differences are taken along a *basis*: a matrix whose columns are each about one standard error
long, and uncorrelated. Steps along it suit the surface, whatever the parameters' units.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, jump

WIDE_STEP = 1.5  # in standard errors: long enough to see past corners


@dataclass(frozen=True)
class Surface:
    """A log-likelihood of a vector of parameters. It is −∞ wherever it is not a finite number."""

    function: Callable[[FloatArray], float]
    low: FloatArray
    high: FloatArray
    floor: float = -math.inf  # a value below this is a penalty that stands for −∞

    def __call__(self, point: FloatArray) -> float:
        if not ((self.low <= point) & (point <= self.high)).all():
            return -math.inf
        value = self.function(point)
        return value if self.floor < value < math.inf else -math.inf

    def clip(self, point: FloatArray) -> FloatArray:
        return np.minimum(np.maximum(point, self.low), self.high)

    def on_bound(self, point: FloatArray) -> Mask:
        return np.asarray((point == self.low) | (point == self.high))


class Quadratic(NamedTuple):
    """A surface near a point: its slope along a basis in which each curvature is `signs`."""

    basis: FloatArray
    slope: FloatArray
    signs: FloatArray  # +1 where the surface curves down, as at a maximum


class Shape(NamedTuple):
    """A peak: its position, a basis whose product with itself is the covariance, and its kind."""

    point: FloatArray
    basis: FloatArray
    smooth: bool


def small_step(value: float) -> float:
    """A step, in standard errors, whose effect on log L stands well clear of rounding error."""
    return max(0.01, math.sqrt(1e-9 * abs(value)))


def _suit_step(
    surface: Surface, point: FloatArray, value: float, step: FloatArray, bend: float
) -> tuple[FloatArray, float, float]:
    """Stretch a step until its second difference is about `bend`; also give log L at ±step."""
    was_shortened = False
    for attempt in range(40):
        tried, up, down = step, surface(point + step), surface(point - step)
        ratio = abs(2 * value - up - down) / bend
        # On level ground, or just short of a cliff, no longer step would do better.
        may_lengthen = not was_shortened and attempt <= 10
        if ratio < 4 and (ratio > 0.25 or not may_lengthen):
            break
        was_shortened = ratio > 1
        step = step * min(max(ratio, 0.01), 100) ** -0.5
    return tried, up, down


def _differences(
    surface: Surface,
    point: FloatArray,
    value: float,
    steps: FloatArray,
    sides: FloatArray | None = None,
) -> tuple[FloatArray, FloatArray]:
    """The slope, and minus the second derivatives, in units of the rows of `steps`."""
    if sides is None:
        sides = np.array([(surface(point + s), surface(point - s)) for s in steps])
    bends = (value - sides).sum(axis=1)
    curvature = np.diag(bends)
    for i, j in itertools.combinations(range(len(steps)), 2):
        # Half of the diagonal step is possible whenever the two whole steps are.
        step = (steps[i] + steps[j]) / 2
        both = 4 * ((value - surface(point + step)) + (value - surface(point - step)))
        curvature[i, j] = curvature[j, i] = (both - bends[i] - bends[j]) / 2
    return (sides[:, 0] - sides[:, 1]) / 2, curvature


def fit_quadratic(
    surface: Surface, point: FloatArray, value: float, basis: FloatArray, size: float
) -> Quadratic | None:
    """The quadratic seen with steps of `size` standard errors, or None if there is no room."""
    suited = [_suit_step(surface, point, value, size * column, size**2) for column in basis.T]
    steps, sides = np.array([s[0] for s in suited]), np.array([s[1:] for s in suited])
    slope, curvature = _differences(surface, point, value, steps, sides)
    if not np.isfinite(curvature).all():
        return None
    strengths, directions = np.linalg.eigh(curvature)
    weakest = max(1e-6 * np.abs(strengths).max(), 1e-15 * (1 + abs(value)))
    change = directions / np.sqrt(np.maximum(np.abs(strengths), weakest))
    return Quadratic(steps.T @ change, slope @ change, np.where(strengths < -weakest, -1.0, 1.0))


def first_widths(point: FloatArray) -> FloatArray:
    """A guess at each standard error, for want of a better one."""
    return np.where(point == 0, 1.0, np.abs(point)) / 10


def uneven(surface: Surface, point: FloatArray, widths: FloatArray) -> FloatArray:
    """A point nearby at which jumps show: no two levels are equal, and none is 0 on a bound.

    Each parameter moves by its own share of its width, unless that makes no difference.
    """
    for step in np.diag(widths / np.sqrt(2 + np.arange(len(point)))):
        moved = max(point + step, point - step, key=surface)
        is_level = surface(point) in (surface(point - step / 1e6), surface(point + step / 1e6))
        point = point if is_level or surface(moved) == -math.inf else moved
    return point


def stairs(surface: Surface, point: FloatArray, widths: FloatArray) -> Mask:
    """Along which axes log L is exactly level, until it jumps. A width of 0 skips an axis."""

    def is_a_stair(step: FloatArray) -> bool:
        def height(share: float) -> float:
            return surface(surface.clip(point + share * step))

        is_level = surface(point) in (surface(point - 1e-4 * step), surface(point + 1e-4 * step))
        shares = np.outer(4.0 ** np.arange(10), [-1, 1]).ravel()
        # Far down a slope, single precision makes jumps too, but they are a tiny part of the fall.
        least = (max(0.01, 1e-5 * np.nan_to_num(-height(s), posinf=0)) for s in shares)
        return is_level and any(map(partial(jump, height, 0), shares, least))

    return np.array([step.any() and is_a_stair(step) for step in np.diag(widths)], bool)


def refine_basis(
    surface: Surface, point: FloatArray, value: float, basis: FloatArray, size: float
) -> FloatArray:
    """Measure the curvature along the basis, and take the new basis, until that changes little."""
    for _ in range(6):
        quadratic = fit_quadratic(surface, point, value, basis, size)
        if quadratic is None:
            break
        before, basis = np.linalg.norm(basis, axis=1), quadratic.basis
        if np.allclose(np.linalg.norm(basis, axis=1), before, rtol=0.2, atol=0):
            break
    return basis


def measure_peak(surface: Surface, point: FloatArray, free: Mask) -> Shape:
    """The covariance of the `free` parameters at a maximum: the inverse of the curvature.

    A peak with a corner has no curvature, so its width is measured with long steps instead.
    """
    basis = np.diag(first_widths(point))[:, free]
    if not free.any():
        return Shape(point, basis, smooth=True)
    if shape := _smooth_peak(surface, point, basis) or _smooth_in_logs(surface, point, free):
        return shape
    return Shape(point, refine_basis(surface, point, surface(point), basis, WIDE_STEP), False)


def _smooth_peak(surface: Surface, point: FloatArray, basis: FloatArray) -> Shape | None:
    """Shorter steps suit a peak that is lopsided, or close to a bound."""
    value = surface(point)
    for size in small_step(value) * np.array([1, 0.1, 0.01]):
        fine = refine_basis(surface, point, value, basis, size)
        if polished := _polish(surface, point, fine, 2 * size):
            return _polish(surface, polished.point, fine, 2 * size) or polished
    return None


def _smooth_in_logs(surface: Surface, point: FloatArray, free: Mask) -> Shape | None:
    """A thin ridge that bends, as where only a product is well known, is straight in the logs."""
    limit = np.full(len(point), np.inf)
    logged = Surface(lambda logs: surface(point * np.exp(logs)), -limit, limit)
    shape = _smooth_peak(logged, 0 * point, np.eye(len(point))[:, free] / 10)
    return shape and Shape(point * np.exp(shape.point), point[:, None] * shape.basis, True)


def _polish(surface: Surface, point: FloatArray, basis: FloatArray, step: float) -> Shape | None:
    """One accurate Newton step, or None if the surface is not smooth.

    Two step sizes are combined to cancel their errors (Richardson's extrapolation).
    """
    value = surface(point)
    slope, curvature = _differences(surface, point, value, step * basis.T)
    half_slope, half_curvature = _differences(surface, point, value, step / 2 * basis.T)
    if not np.abs(4 * half_curvature - curvature).max() < 0.02 * step**2:
        return None
    curvature = (16 * half_curvature - curvature) / (3 * step**2)
    if np.linalg.eigvalsh(curvature).min() < 0.2:  # it should be near 1, along such a basis
        return None
    inverse = np.linalg.inv(curvature)
    moved = point + basis @ inverse @ (8 * half_slope - slope) / (3 * step)
    if surface(moved) >= value - 1e-13 * (1 + abs(value)):
        point = moved
    return Shape(point, basis @ np.linalg.cholesky(inverse), smooth=True)
