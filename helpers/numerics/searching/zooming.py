"""Look again at a large data set: its smoothed sample can blur or hide a narrow feature."""

from dataclasses import replace

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, sum_of_squares
from helpers.numerics.searching.projection import Projection
from helpers.numerics.searching.search import FIRST_DRAW, LEADERS, LONG, SHORT, Search
from helpers.numerics.searching.starts import draw_starts
from helpers.numerics.searching.thinning import thinned
from helpers.numerics.squares.problem import Problem

NEAR, OTHERS = 60, 400  # the points round the miss, and the sample that stands for the rest
CLEAR = 3.5  # standard deviations: noise takes two neighbours so far out once in ten million pairs


def sharpened(
    projection: Projection, data: Problem, best: FloatArray, leaders: FloatArray
) -> FloatArray:
    """`best`, or a better fit that one of the `leaders` reaches once the data are not smoothed."""
    ends, scores = projection.descend(leaders[:LEADERS], SHORT)
    end = ends[scores.argmin()]
    return end if _gains(data, best, end) else best


def zoomed(
    projection: Projection,
    data: Problem,
    best: FloatArray,
    start: FloatArray,
    rng: np.random.Generator,
) -> FloatArray:
    """`best`, or a better fit with some parameters drawn on the scales of the points it misses."""
    for _ in range(np.isnan(start[projection.nonlinear]).sum()):
        at = data.weigh(best)
        if not (near := _round_largest_miss(data, at.residuals)).any():
            break
        close = replace(data, x=data.x[..., near], y=data.y[near], weights=data.weights[near])
        # Elsewhere the fit takes the place of the data, whose noise a sample would magnify.
        calm = replace(data, y=np.where(near, data.y, at.curve))
        search = Search(projection.on(thinned(calm, OTHERS, rng, near)), data, start, rng)
        signal, count = (data.y - at.curve)[near], FIRST_DRAW * len(search.unknown)
        fresh = draw_starts(close, search.powers, signal, count, rng)
        search.explore(np.where(rng.random(fresh.shape) < rng.random((count, 1)), fresh, best))
        end = projection.on(data).descend(search.found[[search.scores.argmin()]], LONG)[0][0]
        if not _gains(data, best, end):
            break
        best = end
    return best


def _gains(data: Problem, old: FloatArray, new: FloatArray) -> bool:
    """Whether a fit is better even without its two best points, which may be a mere glitch."""
    gains = data.weigh(old).residuals ** 2 - data.weigh(new).residuals ** 2
    return bool(np.partition(gains, -2)[:-2].sum() > 0)


def _round_largest_miss(data: Problem, residuals: FloatArray) -> Mask:
    """The points nearest to two neighbours that are clearly missed. One alone is an outlier."""
    places = np.atleast_2d(data.x / data.gaps).T
    order = np.lexsort(places.T)
    pairs = np.array([residuals[order[:-1]], residuals[order[1:]]]) / np.std(residuals)
    misses = np.nan_to_num(np.abs(pairs).min(axis=0) * (pairs.prod(axis=0) > 0))
    distances = sum_of_squares(places - places[order[misses.argmax()]])
    return np.asarray((distances <= np.partition(distances, NEAR)[NEAR]) & (misses.max() > CLEAR))
