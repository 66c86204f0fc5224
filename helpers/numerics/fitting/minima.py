"""Finish descents on all the data, and choose among the minima that they reach."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from helpers.numerics.arrays import FloatArray, distinct
from helpers.numerics.fitting.dents import before_rounding
from helpers.numerics.profiling.branches import scan
from helpers.numerics.profiling.curve import Curve
from helpers.numerics.profiling.jumps import explore
from helpers.numerics.searching.projection import Projection
from helpers.numerics.searching.search import (
    closeness,
)
from helpers.numerics.searching.symmetries import (
    labelled_like,
    plainest,
    term_orders,
)
from helpers.numerics.squares.descent import minpack
from helpers.numerics.squares.polish import Solution, polish
from helpers.numerics.squares.problem import Problem


class Group(NamedTuple):
    """The stand-in for one data set of several, and where its parameters are in the whole."""

    problem: Problem
    positions: Any


def projected(stand_in: Problem, start: FloatArray, groups: Sequence[Group]) -> Projection:
    """Every group has the same model, so its linear parameters are found once, on the fullest."""
    if not groups:
        return Projection(stand_in, start)
    part, positions = max(groups, key=lambda group: (len(group.positions), len(group.problem.y)))
    linear = Projection(part, start[positions]).linear
    alike = [group.positions for group in groups if len(group.positions) == len(positions)]
    return Projection(stand_in, start, sorted({at[j] for at in alike for j in linear}))


def descend_from(problem: Problem, start: FloatArray) -> Solution:
    """MINPACK covers the distance quickly, and `polish` finishes."""
    if problem.has_errors_in_x:  # MINPACK has no use for weights that change
        return polish(problem, start, 200)
    end, finished = minpack(problem, start, factor=1 if problem.integrates else 100)
    return polish(problem, end, 200 if problem.reweigh else 60 if finished else 1)


def lowest_nearby(problem: Problem, best: Solution, known: bool, searched: bool) -> Solution:
    """A corner or a jump makes a shallow minimum between every pair of points near it."""
    for _ in range(20 if best.sound and not problem.integrates else 0):
        variance = 1.0 if known else best.local.deviance / len(problem.y)
        if not variance:
            break
        curve = Curve(problem, best, partial(np.multiply, -0.5 / variance), variance**0.5)
        if not (curve.is_rough() if searched else curve.is_cornered):
            break
        points, heights, is_top, _ = scan(curve)
        points = np.r_[points[is_top | (heights > curve.value - 1)], explore(curve, 0.0)[0]]
        if not len(points):
            break
        points, heights = curve.refit(points, np.ones(points.shape, dtype=bool), exact=False)
        if not heights.max() > curve.value + 1e-5:
            break
        found = polish(problem, points[heights.argmax()])
        if not (found.sound and found.local.misfit < (1 - 1e-9) * best.local.misfit):
            break
        best = found
    return best


def with_rivals(
    problem: Problem,
    best: Solution,
    others: list[Solution],
    whole: Projection,
    groups: Sequence[Group],
) -> Solution:
    """The best, and the other minima with its order of terms, its signs and its turn of phase."""
    if not (others and best.sound):
        return best
    home, points = best.local.params, np.array([other.local.params for other in others])
    named = points.copy()
    for part, at in groups:
        projection, orders = Projection(part, home[at]), term_orders(part, home[at])
        for row, params in zip(named, points, strict=True):
            ordered = labelled_like(home[at], params[at], orders)
            row[at] = plainest(projection, projection.solve(ordered[None])[0][0], home[at])
    # New names make another curve if only one of two terms is shared. Else they may free a rival
    # from a bound, and show it to be the best fit over again.
    named = whole.solve(named)[0]
    after, before = map(whole.problem.deviances, (named, whole.solve(points)[0]))
    is_same = np.isclose(after, before, 1e-3, 0) | (len(groups) == 1)
    twins = [
        polish(problem, p) if same else o for o, p, same in zip(others, named, is_same, strict=True)
    ]
    return best._replace(rivals=tuple(twin.local for twin in above(best, twins)))


def finish(problem: Problem, leaders: FloatArray, scores: FloatArray) -> list[Solution]:
    """The best leader, polished on all the data, and then the other minima that come close.

    If the best proves unsound, the runners-up are polished whatever their scores.
    """
    scores[0] *= 1 - 1e-5  # The search's own choice wins a tie.
    found: list[Solution] = []
    for rank, row in enumerate(distinct(scores)):
        is_needed = not found or (rank < 3 and not reduce(better, found).sound)
        if is_needed or scores[row] < closeness(problem) * scores.min():
            found.append(before_rounding(problem, polish(problem, leaders[row])))
    best = reduce(better, found)
    # A long, bent valley may lie between the stand-in's minimum and the real one.
    if not best.converged and (further := descend_from(problem, best.local.params)).sound:
        best = better(best, further)
    return [best, *above(best, found)]


def above(best: Solution, found: list[Solution]) -> list[Solution]:
    """The sound minima that are not the best over again."""
    level = (1 + 1e-6) * best.local.misfit + 8 * best.local.noise
    return [other for other in found if other.sound and other.local.misfit > level]


def if_as_good(problem: Problem, plain: FloatArray, best: Solution) -> Solution:
    """The solution at the plainer parameters, unless all the data show it to be worse."""
    if plain.tolist() == best.local.params.tolist():
        return best
    return better(polish(problem, plain), best, best.local.noise)


def better(first: Solution, second: Solution, noise: float = 0.0) -> Solution:
    """The closer fit. In a tie the sound one wins, and then the first."""
    margin = 1e-7 * first.local.misfit + 8 * max(noise, min(first.local.noise, second.local.noise))
    if abs(first.local.misfit - second.local.misfit) <= margin < np.inf:
        return second if second.sound and not first.sound else first
    return min(first, second, key=lambda solution: np.fmin(solution.local.misfit, np.inf))
