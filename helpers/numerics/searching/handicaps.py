"""A curve that does wild things between the points must fit much better to count."""

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, turns
from helpers.numerics.squares.problem import Problem

# How much better, in −2 log L: for a spike, and for what is only surprising. Unevenly spaced points
# do test a fast wave, and in a wide gap a peak may simply not have been measured.
IMPLAUSIBLE, SURPRISING = 50.0, 15.0
TALL, TOWERING = 2.5, 10.0  # times the range at the points: a spike in a usual gap, and in any
MOST = 20.0  # a spike that fits this many times better than any other curve is real, as a pole is


def handicaps(sample: Problem, trials: FloatArray, data: Problem) -> FloatArray:
    """A factor on each sum of squares, judged just after each point in a `sample` of the `data`."""
    size, gaps = len(sample.y), data.gaps_after(sample.x)
    # Too fast a wave turns even between close neighbours.
    is_wave = turns(_across(sample, trials, data.gaps, 4)).sum(axis=1) > size
    curves = _across(sample, trials, gaps, 8)
    heights = np.ptp(curves, axis=0) / np.ptp(curves[[0, -1]], axis=(0, 2))[:, None]
    is_usual = np.atleast_2d(gaps <= 2 * np.median(gaps, axis=-1, keepdims=True)).all(axis=0)
    # A wave or a spike can pass through a few more points than it has parameters.
    spare = max(size - trials.shape[1] - 3, 1)
    spike, tower = min(np.exp(IMPLAUSIBLE / spare), MOST), np.exp(SURPRISING / size)
    in_gaps = np.where(is_usual, spike ** (heights > TALL), tower ** (heights > TOWERING))
    return np.asarray(np.exp(SURPRISING * is_wave / spare) * in_gaps.max(axis=1))


def too_steep(problem: Problem, trials: FloatArray) -> Mask:
    """With errors in x, which waves owe their χ² to slopes that widen every point's variance.

    A wave that is fast enough passes beside any points at all. Adding Σ log variance shows it up.
    """
    at = problem.weigh(trials)
    costs = np.fmin(at.deviance - 2 * np.log(at.weights).sum(axis=1), np.inf)
    waves = turns(_across(problem, trials, problem.gaps_after(problem.x), 8)).sum(axis=1)
    return np.asarray((costs > costs.min() + SURPRISING) & (waves > waves[costs.argmin()]))


def _across(sample: Problem, trials: FloatArray, gaps: FloatArray, steps: int) -> FloatArray:
    """Each curve at each point and on across its gap, in steps too uneven for a wave to follow."""
    shares = np.linspace(np.zeros(len(sample.y)), steps, steps + 1)
    shares[1:-1] += np.random.default_rng(0).uniform(-0.3, 0.3, shares[1:-1].shape)
    places = (sample.x + share / steps * gaps for share in shares)
    return np.array([sample.elsewhere(x).curves(trials) for x in places])
