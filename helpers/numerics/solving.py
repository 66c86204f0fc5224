"""The best fit of a curve: near a start, or the best that a search can find.

Starts are sought on a *stand-in*, a problem with fixed weights that resembles the real one. For
independent normal noise, the two are the same.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from helpers.numerics.arrays import CACHE, FloatArray, distinct, sum_of_squares
from helpers.numerics.branches import scan
from helpers.numerics.curve import Curve
from helpers.numerics.derivatives import in_small_steps
from helpers.numerics.descent import Effort, descend, minpack
from helpers.numerics.jumps import explore
from helpers.numerics.origins import Origin
from helpers.numerics.polish import Solution, is_spoilt_by_solver, polish
from helpers.numerics.problem import Problem
from helpers.numerics.projection import Projection
from helpers.numerics.search import (
    LONG,
    RIVALS,
    STRONG_PATTERN,
    Search,
    closeness,
    pattern,
    scored,
    too_steep,
)
from helpers.numerics.solvers import gentle_search
from helpers.numerics.starts import probe_sets
from helpers.numerics.symmetries import labelled_like, plainest, term_orders, with_signs_of
from helpers.numerics.thinning import smoothed, thinned

SEARCH_POINTS, REFINE_POINTS = 160, 2000  # the sizes of the samples that stand in for large data
SEARCHES = 5  # of which two must agree, if the residuals show a pattern


class Unconfirmed(Exception):
    """Searches disagree about the minimum, and the best leaves a pattern in the residuals."""

    def __init__(self, params: FloatArray) -> None:
        self.params = params


class Group(NamedTuple):
    """The stand-in for one data set of several, and where its parameters are in the whole."""

    problem: Problem
    positions: Any


def solve(
    problem: Problem,
    stand_in: Problem,
    start: FloatArray,
    known: bool,
    groups: Sequence[Group] = (),
) -> Solution:
    """The minimum near `start`, searching over those parameters whose start is NaN.

    The size of the noise is `known`, or else is judged from the residuals.
    """
    searched = bool(np.isnan(start).any())
    if not searched:
        # Columns of parameters save time where each call has work to do beside a small model's.
        if (groups or problem is not stand_in) and len(start) * len(problem.y) < CACHE // 8:
            problem = problem.tried_near(start)
        best = from_start(problem, stand_in, start, groups)
    elif groups and not problem.integrates:
        best = from_groups(problem, stand_in, start, groups)
    else:
        best = from_searches(problem, stand_in, start)
    if searched and problem.has_errors_in_x:
        best = from_other_weights(problem, best)
    local = best.local
    if local.deviance == 0 and not problem.integrates:
        # An amplitude of 1e-17 is really 0, and then the rest of its term is undetermined.
        negligible = np.abs(local.params) * local.lengths < 8 * local.noise
        exact = polish(problem, problem.clip(np.where(negligible, 0.0, local.params)), 1)
        return exact if exact.local.deviance == 0 or exact.directions.unidentified.any() else best
    if problem.integrates or in_small_steps(problem, local).any():
        return best
    if problem.solves and is_spoilt_by_solver(problem, best, known):
        return best
    best = lowest_nearby(problem, best, known, searched)
    if best.sound and best.local.jumps.any():
        # On the edge of a jump, its parameter hides any smooth effect that another could undo.
        moves = 0.01 * problem.gaps.min() * best.local.jumps
        beside = problem.clip(best.local.params + np.array([moves, -moves]))
        inside = polish(problem, beside[problem.deviances(beside).argmin()], 1)
        if inside.directions.unidentified.any() and inside.local.misfit < 1.01 * best.local.misfit:
            return inside
    return best


def lowest_nearby(problem: Problem, best: Solution, known: bool, searched: bool) -> Solution:
    """A corner or a jump makes a shallow minimum between every pair of points near it."""
    for _ in range(20 if best.sound and not problem.integrates else 0):
        variance = 1.0 if known else best.local.deviance / len(problem.y)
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


def projected(stand_in: Problem, start: FloatArray, groups: Sequence[Group]) -> Projection:
    """Every group has the same model, so its linear parameters are found once, on the fullest."""
    if not groups:
        return Projection(stand_in, start)
    part, positions = max(groups, key=lambda group: (len(group.positions), len(group.problem.y)))
    linear = Projection(part, start[positions]).linear
    alike = [group.positions for group in groups if len(group.positions) == len(positions)]
    return Projection(stand_in, start, sorted({at[j] for at in alike for j in linear}))


def from_start(
    problem: Problem, stand_in: Problem, start: FloatArray, groups: Sequence[Group]
) -> Solution:
    """Descend directly; if that fails, once more with the linear parameters projected out."""
    best = descend_from(problem, start)
    if not best.sound and not problem.integrates:
        projection = projected(stand_in, start, groups)
        for origin in (best.local.params, start):
            if not best.sound:
                end = projection.descend(origin[None], 100)[0][0]
                best = better(best, descend_from(problem, end))
    plain = with_signs_of(start, problem.clip, problem.deviances, best.local.params[None])[0]
    return if_as_good(problem, plain, best)


def descend_from(problem: Problem, start: FloatArray) -> Solution:
    """MINPACK covers the distance quickly, and `polish` finishes."""
    if problem.has_errors_in_x:  # MINPACK has no use for weights that change
        return polish(problem, start, 200)
    end, finished = minpack(problem, start, factor=1 if problem.integrates else 100)
    return polish(problem, end, 200 if problem.reweigh else 60 if finished else 1)


def from_other_weights(problem: Problem, best: Solution) -> Solution:
    """Long, unequal errors in x give χ² several minima, each led by a few precise points.

    Fits that favour points at random lead into the different basins.
    """
    rng, params = np.random.default_rng(0), best.local.params
    spreads = np.repeat([0, 1, 3], [1, 5, 10])[:, None]
    starts = [
        minpack(replace(problem, weights=weights), params, ftol=1e-4, maxfev=30 * len(params))[0]
        for weights in np.exp(spreads * rng.normal(size=(len(spreads), len(problem.y))))
    ]
    ends, deviances, _ = descend(problem, np.array(starts), np.array(True), Effort(LONG))
    if best.sound and not deviances.min() < best.local.deviance - 1e-3:
        return best
    return better(best, polish(problem, ends[deviances.argmin()], 200))


def from_searches(problem: Problem, stand_in: Problem, start: FloatArray) -> Solution:
    """One search, or if its residuals show a pattern, more until two agree on the best."""
    found: list[Solution] = []
    for seed in range(SEARCHES):
        one = from_search(problem, stand_in, start, np.random.default_rng(seed))
        # A search on a sample may leave a jump a few points out, which would pass for a pattern.
        found.append(
            lowest_nearby(problem, one, False, True) if seed and one.local.jumps.any() else one
        )
        best = reduce(better, found)
        local = best.local
        agreed = sum(other.local.misfit < 1.0001 * local.misfit for other in found) > 1
        # A solver's few descents often agree on a plateau, such as an epidemic that never starts.
        agreed &= not problem.integrates or explains_most(stand_in, local.params)
        residuals = np.nan_to_num(stand_in.weigh(local.params).residuals)
        doubtful = STRONG_PATTERN / 2 if problem.integrates else STRONG_PATTERN
        if agreed or not local.deviance or not pattern(residuals, problem.x) > doubtful:
            return best
    if best.sound or problem.integrates:
        raise Unconfirmed(local.params)
    return best


def explains_most(stand_in: Problem, params: FloatArray) -> bool:
    """Whether a curve leaves under half of the sum of squares that a constant leaves."""
    spread = stand_in.y - np.average(stand_in.y, weights=stand_in.weights**2)
    return bool(stand_in.weigh(params).deviance < sum_of_squares(stand_in.weights * spread) / 2)


def from_search(
    problem: Problem, stand_in: Problem, start: FloatArray, rng: np.random.Generator
) -> Solution:
    """Search on a small sample, refine on a larger one, and finish on all the data."""
    if problem.integrates:
        return descend_from(problem, gentle_search(stand_in, start, rng))
    probes = islice(probe_sets(stand_in, start), 6)
    large = len(problem.y) > 1.5 * SEARCH_POINTS and all(map(stand_in.is_pointwise, probes))
    projection = Projection(thinned(stand_in, REFINE_POINTS, rng) if large else stand_in, start)
    if not projection.nonlinear:
        return polish(problem, projection.solve(np.nan_to_num(start)[None])[0][0])
    origin, leaders = Origin(projection), np.empty((0, len(start)))
    if origin.helps:
        moved = origin.moved(stand_in)
        whole = moved if problem is stand_in else origin.moved(problem)
        found = from_search(whole, moved, origin.there(start), rng)
        leaders = origin.back(np.array([local.params for local in (found.local, *found.rivals)]))
    if not origin.is_enough:
        smooth = thinned(smoothed(stand_in), REFINE_POINTS, rng) if large else stand_in
        rough = thinned(smooth, SEARCH_POINTS, rng) if large else stand_in
        search = Search(projection.on(rough), stand_in, start, rng)
        leaders = np.r_[projection.on(smooth).descend(search.leaders(), 45)[0], leaders]
    if problem.has_errors_in_x:  # its minima lie too close together to be told apart afterwards
        leaders = np.array([plainest(projection, leader, start) for leader in leaders])
    if problem is not stand_in:
        leaders = descend(problem, leaders, np.array(True), Effort(LONG))[0]
    scores = scored(projection.problem, leaders, problem.deviances(leaders), stand_in.gaps)
    if problem.has_errors_in_x:
        scores[too_steep(problem, leaders)] = np.inf

    best, *others = finish(problem, leaders, scores)
    # Twins are told by a tie on the stand-in, whose minimum lies a little way off.
    near = best.local.params
    near = near if problem is stand_in else projection.descend(near[None], LONG)[0][0]
    if (twin := plainest(projection, near, start)) is not near:
        best = if_as_good(problem, twin, best)
    return with_rivals(problem, best, others, projection, [Group(projection.problem, ...)])


def from_groups(
    problem: Problem, stand_in: Problem, start: FloatArray, groups: Sequence[Group]
) -> Solution:
    """Search each group alone, and try every minimum that it suggests on the whole."""
    projection = projected(stand_in, start, groups)
    is_shared = np.isin(range(len(start)), reduce(np.intersect1d, [g.positions for g in groups]))
    ends, begin = np.empty((0, len(start))), start
    if is_shared[projection.nonlinear].all():  # then the few largest groups say enough
        groups = sorted(groups, key=lambda group: -len(group.problem.y))[:5]
    # Once the shared values are known, a group with little signal finds its own more surely.
    for _ in range(2 if projection.nonlinear else 0):
        trials = suggestions(groups, begin)
        count = 5 + min(len(trials) - len(groups), RIVALS)
        trials = trials[distinct(projection.reduced().deviances(trials))[:count]]
        ends, scores = projection.descend(np.r_[trials, ends], LONG)
        begin = np.where(is_shared, ends[scores.argmin()], start)
        if is_shared[projection.nonlinear].all() or not is_shared[projection.nonlinear].any():
            break
    ends = ends if len(ends) else np.nan_to_num(start)[None]
    best, *others = finish(problem, *projection.descend(ends, 45))
    return with_rivals(problem, best, others, projection, groups)


def suggestions(groups: Sequence[Group], start: FloatArray) -> FloatArray:
    """Each group's own minima, completed from those of the others that best suit its shared values.

    Like terms count in every order, since a group alone cannot tell which of two peaks is shared.
    """
    minima, blocks = [], []
    for part, at in groups:
        alone = from_search(part, part, start[at], np.random.default_rng(0))
        orders = term_orders(part, alone.local.params)
        orders = orders[(np.isnan(start[at]) | (orders == orders[0])).all(axis=1)]
        minima.append(np.vstack([local.params[orders] for local in (alone.local, *alone.rivals)]))
        blocks.append(np.full((len(minima[-1]), len(start)), np.nan))
        blocks[-1][:, at] = minima[-1]
    trials = np.vstack(blocks)
    for (part, at), own in zip(groups, minima, strict=True):
        choices = np.where(np.isnan(trials[:, None, at]), own, trials[:, None, at])
        scores = Projection(part, start[at]).reduced().deviances(np.concatenate(choices))
        trials[:, at] = choices[range(len(trials)), scores.reshape(-1, len(own)).argmin(axis=1)]
    return np.where(np.isnan(trials), 0.0, trials)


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
            found.append(polish(problem, leaders[row]))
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
