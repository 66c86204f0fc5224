"""Of parameter sets that fit equally well, the one that a person would write down."""

from collections.abc import Callable
from itertools import combinations, islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.numerics.arrays import FloatArray, Mask, norm, sum_of_squares
from helpers.numerics.searching.origins import is_far
from helpers.numerics.searching.projection import Projection
from helpers.numerics.searching.starts import dimensions
from helpers.numerics.squares.problem import Problem

MOST_SWAPS = 5000  # enough for six peaks of three parameters each
OFF_GRID = 0.381966  # of a gap: the golden section, which no wave keeps in step with


def plainest(projection: Projection, params: FloatArray, start: FloatArray) -> FloatArray:
    """The lowest frequency, then positive widths and amplitudes, and the phase nearest to 0.

    A shift along an x that is far from 0 goes to the middle of the data instead.
    A parameter with a start keeps that start's sign, and its phase stays near the start.
    Every change is tried on the model, and kept only if the fit is as good.
    """
    if not projection.nonlinear or not np.isfinite(params).all():
        return params
    plain = without_aliases(projection, params, np.isnan(start))
    problem, home = projection.problem, np.nan_to_num(start)
    periods = np.zeros_like(plain)
    for j in projection.nonlinear:
        periods[j] = period(projection, plain, j)

    x = np.atleast_2d(problem.x)[0]
    if periods.any() and is_far(x):
        home = np.where(np.isnan(start) & (dimensions(problem)[:, 2] == 1), x.mean(), home)

    def unwound(trials: FloatArray) -> FloatArray:
        return trials - np.where(periods > 0, periods * np.round((trials - home) / periods), 0)

    if (np.abs(plain - home) > 100 * periods)[periods > 0].any():
        plain = projection.descend(unwound(plain)[None], 10)[0][0]
    # Changing a sign may need half a period of phase to make up for it.
    signs = np.array(
        [
            np.where(np.isin(np.arange(len(plain)), flipped), -1, 1)
            for count in range(4)
            for flipped in combinations(projection.nonlinear, count)
        ]
    )
    shifts = np.r_[[0 * periods], np.diag(periods / 2)[periods > 0]]
    trials = ((plain * signs)[:, None] + shifts).reshape(-1, len(plain))
    trials = projection.solve(unwound(trials))[0]
    trials = trials[problem.deviances(trials) <= as_good(problem, plain)]

    def oddness(trial: FloatArray) -> tuple[int, int, float]:
        wrong = (trial * np.where(home < 0, -1, 1) < 0) & (periods == 0)
        turns = np.abs((trial - home) / periods)[periods > 0].sum()
        return wrong[projection.nonlinear].sum(), wrong.sum(), round(turns, 6)

    best = min(trials, key=oddness, default=plain)
    return params if (best == params)[projection.nonlinear].all() else best


def with_signs_of(
    home: FloatArray, clip: Callable[[Any], Any], score: Callable[[Any], Any], points: FloatArray
) -> FloatArray:
    """The points, with the signs of `home` wherever that leaves their `score` as it is."""
    crossed, points = np.flatnonzero((points * home < 0).any(axis=0)).tolist(), points.copy()
    if not crossed:
        return points
    scores = score(points)
    for chosen in [crossed, *(c for count in (3, 2, 1) for c in combinations(crossed[:8], count))]:
        flips = np.isin(range(len(home)), chosen) & (points * home < 0)
        if len(rows := np.flatnonzero(flips.any(axis=1))):
            flipped = clip(np.where(flips, -points, points)[rows])
            same = np.isclose(score(flipped), scores[rows], rtol=1e-9, atol=0)
            points[rows[same]] = flipped[same]
    return points


def term_orders(problem: Problem, params: FloatArray) -> NDArray[np.intp]:
    """Orders of the parameters that give the same curve, beginning with the one they have.

    Like terms, such as two peaks, trade names by at most one swap among parameters of each unit.
    """
    kinds = dimensions(problem)
    kind = np.unique(np.nan_to_num(kinds, nan=np.inf), axis=0, return_inverse=True)[1].ravel()
    choices = [[(), *combinations(np.flatnonzero(kind == k), 2)] for k in np.unique(kind)]
    swaps = list(islice(product(*choices), MOST_SWAPS))
    orders = np.tile(np.arange(len(params)), (len(swaps), 1))
    for order, pairs in zip(orders, swaps, strict=True):
        for pair in pairs:
            order[[*pair]] = pair[::-1]
    is_same = problem.deviances(problem.clip(params[orders])) <= as_good(problem, params)
    return np.asarray(orders[is_same | (np.arange(len(orders)) == 0)])


def labelled_like(home: FloatArray, params: FloatArray, orders: NDArray[np.intp]) -> FloatArray:
    """The same curve, with its like terms named so as to lie nearest to `home`."""
    for _ in params:  # A close match of one value counts for more than a rough match of all.
        misses = np.abs(np.abs(params[orders]) - np.abs(home)) / (np.abs(home) + 1e-300)
        params = params[orders[np.log(misses + 0.01).sum(axis=1).argmin()]]
    return params


def as_good(problem: Problem, params: FloatArray) -> float:
    """The largest sum of squares that counts as a tie with that of `params`."""
    misfit = problem.weigh(params).deviance ** 0.5
    return float((1 + 1e-6) * misfit + 1e-11 * norm(problem.weights * problem.y)) ** 2


def period(projection: Projection, params: FloatArray, j: int) -> float:
    """The shift of parameter j that leaves the curve as it is, or 0.

    An angle repeats after a turn; a shift of x repeats after a time set by another parameter.
    """
    others = np.abs(params[[i for i in projection.nonlinear if i != j]])
    turns = np.r_[2 * np.pi, 360, 1, others, 2 * np.pi * others, 1 / others, 2 * np.pi / others]
    turns = np.sort(np.r_[turns, turns / 2, turns * 2])
    shifts = np.outer(np.r_[0, turns, turns / 2.7], np.eye(len(params))[j])
    # Between the data, where an aliased frequency does not repeat.
    between = projection.problem.elsewhere(off_grid(projection.problem.x))
    curves = between.curves(projection.problem.clip(params + shifts))
    whole, part = sum_of_squares(curves[1:] - curves[0]).reshape(2, -1)
    mismatch = np.fmin(whole / np.fmin(part, sum_of_squares(curves[0])), np.inf)
    # A huge phase rounds coarsely, so the standard is set by the best match.
    return float(next(iter(turns[mismatch < np.clip(1e3 * mismatch.min(), 1e-12, 1e-5)]), 0.0))


def off_grid(x: FloatArray) -> FloatArray:
    """Points part of the way from each x to the next."""
    x = x[..., np.argsort(np.atleast_2d(x)[0])]
    return x[..., :-1] + OFF_GRID * np.diff(x)


def without_aliases(projection: Projection, params: FloatArray, movable: Mask) -> FloatArray:
    """On evenly spaced x, frequencies f and 1/spacing ± f pass through the same points."""
    problem, rng = projection.problem, np.random.default_rng(0)
    if problem.x.ndim > 1 or np.ptp(problem.x) == 0:
        return params
    x = np.unique(problem.x)
    on, off = problem.elsewhere(x), problem.elsewhere(off_grid(x))
    gap = np.ptp(x) / np.round(np.ptp(x) / np.diff(x).min())

    def steepness(trial: FloatArray) -> float:
        return norm(problem.elsewhere(off.x + 1e-6 * gap).curve(trial) - off.curve(trial))

    for j in [j for j in projection.nonlinear if movable[j]]:
        strays = off.curve(params) - np.interp(off.x, x, on.curve(params))
        if not norm(strays) > 0.02 * np.std(on.curve(params)) * len(x) ** 0.5:
            break  # the curve keeps close to the straight lines that join the points
        turns = np.array([2 * np.pi, np.pi, 1]) / gap
        values = np.array([[params[j]], [1 / params[j]]])
        folded = values - turns * np.round(values / turns)
        folded = np.r_[folded[0], 1 / folded[1]][(folded != values).ravel()]
        folded = np.r_[folded, params[j]]
        trials = np.tile(params, (6 * len(folded), 1))
        # Folding can shift a phase, and a descent from exactly opposite would not move.
        trials *= 1 + rng.normal(size=trials.shape) * (rng.random(trials.shape) < 0.2)
        trials[:, j] = np.repeat(folded, 6)
        trials, rss = projection.descend(trials, 15)
        smoothest = min([params, *trials[rss <= as_good(problem, params)]], key=steepness)
        if steepness(smoothest) < 0.98 * steepness(params):
            params = smoothest
    return params
