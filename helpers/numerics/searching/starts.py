"""Random start values on the data's own scales."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from helpers.numerics.arrays import FloatArray, turns
from helpers.numerics.squares.derivatives import Linearisation
from helpers.numerics.squares.problem import Problem

MOST_TURNS = 20  # of a curve that is no wave
MOST_CELLS = 2**15  # of a spectrum of uneven x: enough for 8,000 cycles


def probe_sets(problem: Problem, start: FloatArray) -> Iterator[FloatArray]:
    """Varied parameter sets on which to see how a model behaves, beginning with the start."""
    yield problem.clip(np.where(np.isnan(start), 1.0, start))
    rng = np.random.default_rng(0)
    yield from problem.clip(rng.uniform(0.2, 2, (8, len(start))))
    draws = draw_starts(problem, np.full((len(start), 3), np.nan), problem.y, 30, rng)
    # Far from a start that the reader gave, a call may never end, or fill the memory.
    near = problem.clip(start * rng.uniform(0.5, 1.5, draws.shape))
    yield from np.where(np.abs(start) > 0, near, draws)


def oscillates(problem: Problem, start: FloatArray) -> bool:
    """Whether a model's curve can turn again and again."""
    curves = problem.curves(np.array([*probe_sets(problem, start)]))
    return bool(turns(curves.T[np.argsort(np.atleast_2d(problem.x)[0])]).max() > MOST_TURNS)


def dimensions(problem: Problem) -> FloatArray:
    """A row (d, e, t) for each parameter, with NaN where it is unclear.

    Its unit is that of xᵈ·yᵉ. It is a position if t is 1, and a width or a rate if t is 0.

    A change of units leaves a sensible model as it is. Differentiating that statement gives
    Σ d·p·∂f/∂p = −x·∂f/∂x and Σ e·p·∂f/∂p = f. A change of origin gives Σ t·∂f/∂p = −∂f/∂x.
    """
    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(0.05, 2.5, (*problem.x.shape[:-1], 100 + 2 * len(problem.low))))
    here = problem.elsewhere(x)
    answers: list[FloatArray] = []
    for params in problem.clip(rng.uniform(0.4, 1.6, (10, len(problem.low)))):
        local = Linearisation(here, params)
        terms = local.jacobian * params
        stretch, shift = (
            problem.elsewhere(x - step).curve(params) - problem.elsewhere(x + step).curve(params)
            for step in (1e-5 * x, 1e-5)
        )
        sides = np.c_[stretch / 2e-5, here.curve(params), shift / 2e-5]
        # A parameter may be idle here, as is the width of a ramp that lies beyond every x.
        if np.isfinite(sides).all() and local.lengths.all():
            powers = np.linalg.lstsq(terms, sides)[0]
            exact = np.abs(terms @ powers - sides).max(axis=0) < 1e-6 * np.abs(sides).max(axis=0)
            powers[:, 2] *= params
            answers.append(np.where(exact, powers, np.nan))
        if len(answers) == 3:
            return np.where(np.ptp(answers, axis=0) < 0.01, np.round(answers[0], 1), np.nan)
    return np.full((len(problem.low), 3), np.nan)


def draw_starts(
    problem: Problem, powers: FloatArray, signal: FloatArray, count: int, rng: np.random.Generator
) -> FloatArray:
    """`count` rows of parameters, each (a length in x)ᵈ · (the size of y)ᵉ for its `powers`.

    The length is a position, a width or a period. Positions and periods favour those that stand
    out in `signal`, which is y or what is left of it after a fit. Unknown powers are guessed.
    """
    shape = (count, len(problem.low))
    guessed = np.isnan(powers) | (rng.random((*shape, 1)) < 0.1)
    d = np.where(
        guessed[..., 0], rng.choice([1, 1, 1, 0, 0, -1, -1, -1, 2, -2, -3], shape), powers[:, 0]
    )
    e = np.where(guessed[..., 1], rng.choice([0, 0, 0, 0, 0, 0, 1, -1], shape), powers[:, 1])
    predictors = np.atleast_2d(problem.x)
    which = rng.integers(len(predictors), size=shape)
    low, span = predictors.min(axis=1)[which], np.ptp(predictors, axis=1)[which]
    u, sign = rng.random(shape), rng.choice([1, 1, 1, -1], shape)

    def favouring(strength: FloatArray, bonus: float = 0.0) -> NDArray[np.intp]:
        odds = (strength / (np.abs(strength).max() + 1e-300)) ** 2
        odds[odds.argmax()] += bonus * odds.sum()
        cumulative = np.cumsum(odds)
        return np.asarray(np.searchsorted(cumulative, u * cumulative[-1]))

    spectra = map(spectrum, predictors, problem.gaps.ravel(), repeat(signal))
    # The strongest wave may have dozens of aliases, which are not to crowd it out.
    cycles = np.array([favouring(amplitudes**3, 0.3) / 4 + 0.5 for amplitudes in spectra])
    beside = problem.gaps.ravel()[which] * (1000 * u % 1 - 0.5)  # a pole cannot be on a point
    lengths = [
        low + span * u,
        predictors[which, favouring(signal - np.median(signal))] + beside,
        span * 10 ** (0.3 - 2.3 * u),
        sign * np.abs(predictors).max(axis=1)[which] * 10 ** (1.3 - 2.6 * u),
        span / np.take_along_axis(cycles, which[None], 0)[0] / rng.choice([1, 2 * np.pi], shape),
    ]
    t = np.where(guessed[..., 2], np.nan, powers[:, 2])
    kind = rng.integers(np.where(t == 0, 2, 0), np.where(t == 1, 2, len(lengths)))
    length = np.choose(kind, lengths)
    # Lengths and rates are taken as they are; anything else may be some way off, in either sign.
    # A model that shows no units may hold constants of nature, and do nothing at ordinary values.
    decades = rng.choice([1, 1, 1, 3, 30 if np.isnan(powers).all() else 10], shape) * rng.uniform(
        -1, 1, shape
    )
    as_drawn = (np.abs(d) == 1) & (e == 0) & (rng.random(shape) < 0.85)
    size = np.sign(length) ** (d != 0) * np.abs(length) ** d * np.abs(problem.y).max() ** e
    starts = np.nan_to_num(size * np.where(as_drawn, 1, sign * 10**decades), posinf=1, neginf=1)
    lower, upper = problem.low, problem.high
    inside = np.where(np.isfinite(lower), lower + np.abs(starts), upper - np.abs(starts))
    inside = np.where(np.isfinite(upper - lower), lower + (upper - lower) * u, inside)
    return np.where((lower < starts) & (starts < upper), starts, inside)


def spectrum(x: FloatArray, gap: float, signal: FloatArray) -> FloatArray:
    """Fourier amplitudes at 0.5, 0.75, 1, ... cycles across the range of x.

    Evenly spaced x show no wave shorter than two gaps. Uneven x, such as the nights on which a
    star was observed, show far shorter ones, but those are scaled down, being so many.
    """
    usual = int(np.clip(2 * np.ptp(x) / gap, 2 * len(x), 50_000))
    unevenness = gap / np.diff(np.unique(x)).min(initial=gap)
    cells = max(usual, int(min(usual * unevenness**2, MOST_CELLS))) if unevenness > 1.5 else usual
    shares = (x - x.min()) / (np.ptp(x) or 1)
    totals, _ = np.histogram(shares, cells, weights=signal - signal.mean())
    amplitudes = np.abs(np.fft.rfft(totals, 4 * cells))[2 : cells + 2]
    amplitudes[usual:] *= (usual / np.arange(usual, cells)) ** (1 / 6)
    return np.asarray(amplitudes / (amplitudes.max() or 1))
