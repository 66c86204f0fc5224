"""Tell a curve's minimum from a dent that the rounding error of its formula has made."""

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, jitter, norm
from helpers.numerics.searching.search import LONG, closeness
from helpers.numerics.squares.derivatives import in_small_steps
from helpers.numerics.squares.descent import Effort, descend
from helpers.numerics.squares.polish import CONVERGED, WELL_CONDITIONED, Solution, polish
from helpers.numerics.squares.problem import Problem

REMOTE = 1e5  # times x, or times less than 1 / x: where a curve may begin to lose digits
CLEAN = 1e-6  # the most relative error in a derivative that meets neither a corner nor rounding
RAGGED = 1e-3  # of the usual change along a line: jitter that no cusp nearby can make
THIN = 0.1  # a singular value: below it, parameters make up for each other, even in rounding error


def before_rounding(problem: Problem, found: Solution) -> Solution:
    """For a curve's minimum that is only rounding error: a real one, or the way to a limit.

    In 1 − exp(−x / τ), a huge τ makes the curve ragged, and a far smaller one fits as well.
    """
    is_lost = _lost(problem, found)
    for factor in (0.01, 100) if is_lost.any() else ():
        if (clean := _with_digits(problem, found.local.params, is_lost, factor)) is None:
            continue
        nearer = polish(problem, descend(problem, clean[None], ~is_lost, Effort(LONG))[0][0], 1)
        limit = closeness(problem) ** 2 * found.local.deviance  # one of countless stairs fits well
        real = polish(problem, nearer.local.params)
        is_clean = max(real.local.errors) < CLEAN and real.directions.weakest > WELL_CONDITIONED
        if real.sound and is_clean and real.local.deviance < limit:
            return real
        if not nearer.sound and nearer.directions.weakest < THIN and nearer.local.deviance < limit:
            return nearer
        # So far beyond x, jumps that are gone nearer in are no part of the model.
        if (np.abs(found.local.params[found.local.jumps]) > REMOTE * np.abs(problem.x).max()).any():
            return found._replace(converged=False)
    return found._replace(converged=False) if _has_run_off(problem, found) else found


def _has_run_off(problem: Problem, found: Solution) -> bool:
    """Whether a parameter with next to no effect fits as well when it is far larger still.

    A logistic's slope does, once the rounding of its midpoint is all that makes it finite.
    """
    local, sigma = found.local, found.local.misfit / len(problem.y) ** 0.5
    is_faint = np.abs(local.params) * local.lengths < CONVERGED * sigma
    for j in np.flatnonzero(is_faint & found.directions.free & found.sound):
        far = local.params.copy()
        far[j] += np.sign(far[j]) * sigma / local.lengths[j]
        is_open = far[j] and problem.low[j] < far[j] < problem.high[j] and not problem.integrates
        if is_open and problem.weigh(far).deviance < local.deviance + CONVERGED * sigma**2:
            return True
    return False


def _lost(problem: Problem, found: Solution) -> Mask:
    """Which parameters are both extreme and without a clean slope."""
    local = found.local
    if (found.directions.weakest > THIN and max(local.errors) < CLEAN) or problem.integrates:
        return np.zeros_like(local.jumps)
    sizes, reach = np.abs(local.params), np.abs(problem.x).max()
    is_remote = (sizes > REMOTE * reach) | (sizes * REMOTE * reach < 1) & (sizes > 0)
    is_stairs = local.jumps | in_small_steps(problem, local)
    # Whatever its units, one that moves in stairs may be lost if an amplitude has had to grow so.
    is_lost = is_stairs & (is_remote | (sizes[~is_stairs] > REMOTE * np.abs(problem.y).max()).any())
    for j in np.flatnonzero(is_lost & local.jumps | is_remote & (local.lengths > 0)).tolist():
        share = np.clip(local.steps[j] / sizes[j], 1e-10, 0.005)
        line = local.at.weights * _along(problem, local.params, j, share)
        # Beside a real cusp or jump, the curve soon becomes smooth.
        pace = np.median(np.linalg.norm(np.diff(line, axis=0), axis=1))
        is_lost[j] = jitter(line) >= (RAGGED * pace if is_stairs[j] else 1e3 * local.noise)
    return np.asarray(is_lost)


def _with_digits(
    problem: Problem, params: FloatArray, which: Mask, factor: float
) -> FloatArray | None:
    """The parameters, with some multiplied again and again until the curve is smooth in them."""
    for _ in range(10):
        params = problem.clip(params * factor**which)
        lines = (_along(problem, params, j, 0.002) for j in np.flatnonzero(which).tolist())
        if all(jitter(line) < 1e-9 * norm(line[0] - line[-1]) for line in lines):
            return params
    return None


def _along(problem: Problem, params: FloatArray, j: int, share: float) -> FloatArray:
    """Curves as one parameter shrinks by this share at a time: enough to outvote one corner."""
    shares = np.outer(share * 0.87 * np.arange(1, 20), np.arange(len(params)) == j)
    return problem.curves(problem.clip(params * (1 - shares)))
