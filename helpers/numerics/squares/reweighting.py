"""Noise whose weights depend on the curve: counts, and errors in x."""

from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, sum_of_squares
from helpers.numerics.squares.problem import Problem, Weighted

# A mean below 0 is impossible. Steep but finite walls lead a descent back, or along the edge.
WALL = 1e4
STENCIL = 1e-3  # the step for the curve's slope and bend, in error bars of x


def poisson(problem: Problem, points: FloatArray, _: object) -> Weighted:
    curve = problem.curves(points)
    return _weighted(curve, *_count_terms(problem.y, curve))


def binomial(trials: FloatArray, problem: Problem, points: FloatArray, _: object) -> Weighted:
    """y is the share of successes. The deviance is that of two Poisson counts: hits and misses."""
    curve, successes = problem.curves(points), np.rint(trials * problem.y)
    hits = _count_terms(successes, trials * curve)
    misses = _count_terms(trials - successes, trials * (1 - curve))
    score, information = trials * (hits[1] - misses[1]), trials**2 * (hits[2] + misses[2])
    return _weighted(curve, hits[0] + misses[0], score, information)


def count_roots(trials: FloatArray | None, y: FloatArray, curve: FloatArray) -> FloatArray:
    """Signed roots of the terms of the Poisson deviance, or given `trials`, of the binomial one."""
    miss = y - curve
    rest = -miss if trials is None else _y_log_ratio(1 - y, 1 - curve)
    terms = 2 * np.abs(_y_log_ratio(y, curve) + rest)
    return np.asarray(np.copysign(np.sqrt(terms if trials is None else trials * terms), miss))


def _y_log_ratio(y: FloatArray, mean: FloatArray) -> FloatArray:
    """y·log(y / mean), in a quarter of the time of scipy's `rel_entr`."""
    mean = np.maximum(mean, 1e-290)
    return np.asarray(y * np.log1p((y - mean) / mean + (y == 0)))


def _count_terms(y: FloatArray, mean: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Each count's half deviance, and the slope and curvature of its log L in the mean.

    The curvature is half-way between the observed and the expected one, so that steps suit both a
    mean that is linear in the parameters and one whose log is. An empty bin's is kept finite.
    """
    floor = np.where(y == 0, min(0.05, 0.05 * y.sum() / y.size + 1e-6), 1e-150)
    size = np.maximum(mean, floor)
    # A stray count far out in a tail would otherwise stiffen every step.
    curvature = np.maximum(np.minimum(y, 9 * size) + size, 1e-8) / size**2 / 2
    terms = _y_log_ratio(y, mean) + (mean - y), y / size - 1, curvature
    if mean.min() > 0:
        return terms
    outside, miss = (mean < 0) | (mean == 0) & (y > 0), y - mean
    edge = np.where(y == 0, 0.0, WALL)
    return (
        np.where(outside, edge + mean + WALL * miss**2 / 2, terms[0]),
        np.where(outside, WALL * miss - 1, terms[1]),
        np.where(outside, WALL, terms[2]),
    )


def _weighted(
    curve: FloatArray, half_deviances: FloatArray, score: FloatArray, information: FloatArray
) -> Weighted:
    weights, deviance = np.sqrt(information), np.abs(2 * half_deviances.sum(axis=-1))
    return Weighted(curve, weights, score / weights, np.fmin(deviance, np.inf))


def errors_in_x(
    xerr: FloatArray, problem: Problem, points: FloatArray, near: Weighted | None
) -> Weighted:
    """Each point's distance, in error bars, to the nearest place on the curve, by Newton's method.

    Near that place the curve is a line, and the point's variance is yerr² + (slope · xerr)².
    """
    x = problem.x if problem.measured_x is None else problem.measured_x
    shape = *points.shape[:-1], len(xerr)
    trial = (
        np.zeros(shape) if near is None or near.x is None else (near.x - x) / (xerr + 1e-300)
    )  # in error bars
    stencil, step = np.array([[-STENCIL], [0], [STENCIL]]) * xerr, trial
    best: Any = [np.inf]
    for attempt in range(50):
        places = ((x + trial * xerr)[..., None, :] + stencil).reshape(*shape[:-1], -1)
        three = problem.curves(points, places).reshape(*shape[:-1], 3, -1).swapaxes(0, -2)
        left, miss, right = (three - problem.y) * problem.weights
        slope, bend = (right - left) / (2 * STENCIL), (right + left - 2 * miss) / STENCIL**2
        here = miss * miss + trial * trial, miss, slope, bend, trial, three[1]
        lost = ~(here[0] <= best[0] * (1 + 1e-13))
        best = np.where(lost, best, here) if (retreats := attempt and lost.any()) else here
        _, miss, slope, bend, shift, curve = best
        stiffness = 1 + slope * slope
        newton = (miss * slope + shift) / -np.maximum(stiffness + miss * bend, stiffness / 4)
        step = np.where(lost, step / 3, newton) if retreats else newton
        if not np.fmax.reduce(step * step * stiffness, axis=None) > 1e-11:
            break
        trial = shift + step
    # To first order, the last step changes neither the line nor the distance to it.
    slope = slope + bend * step
    sd = np.sqrt(1 + slope * slope)
    residuals = (slope * shift - miss) / sd
    if (at_corner := best[0] > residuals * residuals + 1e-6).any():  # where there is no such line
        residuals = np.where(at_corner, np.copysign(best[0] ** 0.5, residuals), residuals)
    return Weighted(
        curve, problem.weights / sd, residuals, sum_of_squares(residuals), x + shift * xerr
    )
