"""The lowest minimum that can be found when some start values are missing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice

import numpy as np

from helpers.numerics.arrays import FloatArray, distinct, sum_of_squares
from helpers.numerics.fitting.minima import (
    Group,
    better,
    descend_from,
    finish,
    if_as_good,
    lowest_nearby,
    projected,
    with_rivals,
)
from helpers.numerics.searching.gentle import gentle_search
from helpers.numerics.searching.handicaps import handicaps, too_steep
from helpers.numerics.searching.origins import Origin
from helpers.numerics.searching.projection import Projection
from helpers.numerics.searching.search import (
    LONG,
    RIVALS,
    STRONG_PATTERN,
    Search,
    pattern,
)
from helpers.numerics.searching.starts import oscillates, probe_sets
from helpers.numerics.searching.symmetries import (
    plainest,
    term_orders,
)
from helpers.numerics.searching.thinning import smoothed, thinned
from helpers.numerics.searching.zooming import sharpened, zoomed
from helpers.numerics.squares.descent import Effort, descend, minpack
from helpers.numerics.squares.polish import Solution, polish
from helpers.numerics.squares.problem import Problem

SEARCH_POINTS, REFINE_POINTS = 160, 2000  # the sizes of the samples that stand in for large data
SEARCHES = 5  # of which two must agree, if the residuals show a pattern


class Unconfirmed(Exception):
    """Searches disagree about the minimum, and the best leaves a pattern in the residuals."""

    def __init__(self, params: FloatArray) -> None:
        self.params = params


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
    deviances[too_steep(problem, np.r_[ends, [params]])[:-1]] = np.inf
    if deviances.min() == np.inf:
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
        smooth = rough = stand_in
        if large:
            smooth = smoothed(stand_in, oscillates(projection.problem, start))
            rough = thinned(smooth := thinned(smooth, REFINE_POINTS, rng), SEARCH_POINTS, rng)
        search = Search(projection.on(rough), stand_in, start, rng)
        leaders = np.r_[projection.on(smooth).descend(search.leaders(), 45)[0], leaders]
        if large:
            first = stand_in.deviances(leaders).argmin()
            sharp = sharpened(projection, stand_in, leaders[first], leaders)
            leaders[first] = zoomed(projection, stand_in, sharp, start, rng)
    if problem.has_errors_in_x:  # its minima lie too close together to be told apart afterwards
        leaders = np.array([plainest(projection, leader, start) for leader in leaders])
    leaders, scores = led_down(problem, stand_in, leaders)
    scores *= (factors := handicaps(projection.problem, leaders, stand_in))
    scores[factors > factors[scores.argmin()]] = np.inf  # polishing knows nothing of handicaps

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
    ends = np.nan_to_num(start)[None]
    if is_shared[projection.nonlinear].all():  # then the few largest groups say enough
        groups = sorted(groups, key=lambda group: -len(group.problem.y))[:5]
    if projection.nonlinear:
        trials, alike = suggestions(groups, start), pooled(groups, start)
        count = 5 + min(len(trials) - len(groups), RIVALS)
        ends = np.r_[trials[distinct(projection.reduced().deviances(trials))[:count]], [alike]]
    leaders = projection.descend(ends, LONG + 45)[0]
    if problem is not stand_in:  # whose own minimum may lie at infinity
        leaders = np.r_[leaders, projection.solve(ends[-1:])[0]]
    best, *others = finish(problem, *led_down(problem, stand_in, leaders))
    return with_rivals(problem, best, others, projection, groups)


def led_down(
    problem: Problem, stand_in: Problem, leaders: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """From minima of the stand-in to those of the problem itself, and their deviances."""
    if problem is not stand_in:
        leaders = descend(problem, leaders, np.array(True), Effort(LONG))[0]
    deviances = problem.deviances(leaders)
    if problem.has_errors_in_x:
        deviances[too_steep(problem, leaders)] = np.inf
    return leaders, deviances


def pooled(groups: Sequence[Group], start: FloatArray) -> FloatArray:
    """One curve for all the groups. It has a finite minimum even if each group alone has none."""
    part, at = max(groups, key=lambda group: len(group.positions))
    alike, trial = [g for g in groups if len(g.positions) == len(at)], np.nan_to_num(start)
    x, y, weights = map(np.hstack, zip(*((p.x, p.y, p.weights) for p, _ in alike), strict=True))
    whole = replace(part.elsewhere(x), y=y, weights=weights)
    found = from_search(whole, whole, start[at], np.random.default_rng(0))
    trial[np.array([group.positions for group in alike])] = found.local.params
    return np.where(np.isnan(start), trial, start)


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
