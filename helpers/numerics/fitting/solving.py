"""The best fit of a curve: near a start, or the best that a search can find.

Starts are sought on a *stand-in*, a problem with fixed weights that resembles the real one. For
independent normal noise, the two are the same.
"""

from collections.abc import Sequence

import numpy as np

from helpers.numerics.arrays import CACHE, FloatArray
from helpers.numerics.fitting.dents import before_rounding
from helpers.numerics.fitting.minima import (
    Group,
    better,
    descend_from,
    if_as_good,
    lowest_nearby,
    projected,
)
from helpers.numerics.fitting.unstarted import from_groups, from_other_weights, from_searches
from helpers.numerics.searching.symmetries import (
    with_signs_of,
)
from helpers.numerics.squares.derivatives import in_small_steps
from helpers.numerics.squares.polish import Solution, is_spoilt_by_solver, polish
from helpers.numerics.squares.problem import Problem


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
    return before_rounding(problem, settled(problem, best, known, searched))


def settled(problem: Problem, best: Solution, known: bool, searched: bool) -> Solution:
    """What a descent cannot do: drop a term that exact data lack, or pass a corner or a jump."""
    local = best.local
    if local.deviance == 0 and not problem.integrates:
        # An amplitude of 1e-17 is really 0, and then the rest of its term is undetermined.
        negligible = np.abs(local.params) * local.lengths < 8 * local.noise
        exact = polish(problem, problem.clip(np.where(negligible, 0.0, local.params)), 1)
        is_settled = exact.converged or exact.directions.unidentified.any()
        return exact if is_settled and exact.local.misfit <= 100 * local.noise else best
    if in_small_steps(problem, local).any():
        return best
    # A loose root finder makes countless jumps, each of which a scan would visit.
    if problem.solves and not problem.integrates and is_spoilt_by_solver(problem, best, known):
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
