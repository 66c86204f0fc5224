"""Counts: noise whose weights depend on the curve."""

import numpy as np

from helpers.numerics.arrays import FloatArray
from helpers.numerics.squares.problem import Problem, Weighted

# A mean below 0 is impossible. Steep but finite walls lead a descent back, or along the edge.
WALL = 1e4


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
