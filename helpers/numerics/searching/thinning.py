"""Stand-ins for a large data set, on which a search is quick."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from helpers.numerics.arrays import FloatArray, Mask, norm
from helpers.numerics.searching.starts import spectrum
from helpers.numerics.squares.problem import Problem

NOISE_FLOOR = 1 / 6  # the median amplitude of mere noise is more than this share of its highest


def thinned(
    problem: Problem, size: int, rng: np.random.Generator, kept: Mask | bool = False
) -> Problem:
    """A random sample of about `size` points, weighted to have the same sum of squares on average.

    Unusual values of y are likelier to be drawn, so that a narrow peak is not lost. Points that are
    `kept` are sure to be.
    """
    if len(problem.y) <= 1.5 * size:
        return problem
    unusual = (problem.weights * (problem.y - np.median(problem.y))) ** 2 + 1e-300
    chance = np.clip(size * (0.6 / len(unusual) + 0.4 * unusual / unusual.sum()), kept, 1)
    rows = rng.random(len(chance)) < chance
    weights = problem.weights[rows] / chance[rows] ** 0.5
    return replace(problem, x=problem.x[..., rows], y=problem.y[rows], weights=weights)


def smoothed(problem: Problem, may_be_a_wave: bool) -> Problem:
    """y as a running mean, so that a sample of it still shows a signal fainter than the noise.

    The window is the one in which each point is best predicted by its neighbours. It is too short
    to erase a wave that stands out, if the model `may_be_a_wave`.
    """
    if problem.x.ndim > 1:
        return problem
    cycles = _clear_cycles(problem) if may_be_a_wave else 0
    windows = [3**i for i in range(1, 12) if 3**i < len(problem.y) / max(100, 2 * cycles)]
    if not windows:
        return problem
    order = np.argsort(problem.x)
    x, y, weights = problem.x[order], problem.y[order], problem.weights[order]
    shares = (weights / weights.max()) ** 2

    def mean(values: FloatArray, window: int, leave_out: bool = False) -> FloatArray:
        total, count = (
            window * uniform_filter1d(v, window) - leave_out * v for v in (shares * values, shares)
        )
        return np.asarray(total / count)

    best = min(windows, key=lambda window: norm(weights * (y - mean(y, window, leave_out=True))))
    # Among clumps of x a mean belongs a little way off, and that error would pass for a fast wave.
    places, means = x[0] + mean(x - x[0], best), mean(y, best)
    is_centred = np.abs(places - x) < problem.gaps / 100
    y = np.where(is_centred, means, np.interp(x, places, means))
    return replace(problem, x=x, y=y, weights=weights)


def _clear_cycles(problem: Problem) -> float:
    """About how many cycles the strongest wave makes over x, or 0 if none stands out."""
    amplitudes = spectrum(problem.x, problem.gaps.item(), problem.y)
    return float(amplitudes.argmax() / 4) if np.median(amplitudes) < NOISE_FLOOR else 0
