"""Levenberg–Marquardt: MINPACK's for one start, and ours for many at once."""

import warnings
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import leastsq

from helpers.numerics.arrays import CACHE, FloatArray, Mask, norm, sum_of_squares
from helpers.numerics.squares.problem import Problem, Weighted

OUT_OF_BUDGET = 5  # MINPACK's status
MANY = 400  # points, beyond which LAPACK triangulates faster than MINPACK does
UNDAMPED = 1e-12  # only keeps a singular matrix solvable


def minpack(problem: Problem, start: FloatArray, **options: Any) -> tuple[FloatArray, bool]:
    """Where a descent ends, and whether it did so within its budget."""
    y, weights, size = problem.y, problem.weights, len(start)
    roots = problem.roots or (lambda y, curve: weights * (y - curve))
    nudges, impossible = np.eye(size + 1, size), 1e150  # MINPACK cannot back away from NaN

    def residuals(point: FloatArray) -> FloatArray:
        found = roots(y, problem.curve(problem.clip(point)))
        return found if found.dot(found) < np.inf else np.full(len(y), impossible)

    @lru_cache(maxsize=1)
    def linearised(key: bytes) -> Any:
        """The slopes, and last the residuals. Most steps succeed, so one batch gives both."""
        point = np.frombuffer(key)
        steps = np.array([[1.5e-8 * (abs(value) or 1)] for value in [*point.tolist(), 1]])
        rows = roots(y, problem.curves(problem.clip(point + nudges * steps)))
        rows[:-1] = (rows[:-1] - rows[-1]) / steps[:-1]
        if not np.vdot(rows, rows) < np.inf:
            rows[sum_of_squares(rows) == np.inf] = 0 if norm(rows[-1]) < np.inf else impossible
        if len(y) > MANY:  # a rotation leaves the problem as it is, and all but a few columns 0
            return np.tril(lapack.dgeqrf(rows.T, overwrite_a=True)[0][: size + 1].T)
        return rows

    options = {"maxfev": 300 * (size + 1), "ftol": 1e-12, "xtol": 1e-9} | options
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if problem.broadcasts or (len(y) > MANY and not problem.integrates):
            options |= {"maxfev": options["maxfev"] // (size + 1), "col_deriv": True}
            options["Dfun"] = lambda point: linearised(point.tobytes())[:-1]
            end, status = leastsq(
                lambda p, *_: linearised(p.tobytes())[-1].copy(), start, **options
            )
        else:
            end, status = leastsq(residuals, start, **options)
    return problem.clip(end if end.dot(end) < np.inf else start), status != OUT_OF_BUDGET


class Effort(NamedTuple):
    """How `descend` works. The defaults suit starts that may be far from any minimum."""

    iterations: int
    tolerance: float = 0.0  # a fall in the deviance that is not worth checking
    damping: float = 0.01
    scales: FloatArray | float = 0.0  # changes of the parameters that are known to matter
    coarseness: float = 1.0  # lengthens the finite differences of a noisy model


def descend(
    problem: Problem, starts: FloatArray, free: Mask, effort: Effort
) -> tuple[FloatArray, FloatArray, Mask]:
    """Descend from each row of `starts`, moving the parameters that are `free` in that row.

    Gives the points reached, their deviances, and which have converged.
    """
    free = free & np.ones(starts.shape, dtype=bool)
    size = max(1, 2 * CACHE // (problem.y.shape[-1] * (starts.shape[1] + 1)))
    batches = [slice(i, i + size) for i in range(0, len(starts), size)]
    ends = [_descend(problem.samples(rows), starts[rows], free[rows], effort) for rows in batches]
    points, deviances, converged = map(np.concatenate, zip(*ends, strict=True))
    return points, deviances, converged


def _descend(
    problem: Problem, points: FloatArray, free: Mask, effort: Effort
) -> tuple[FloatArray, FloatArray, Mask]:
    at = problem.weigh(points)
    ends, deviances, converged = points.copy(), at.deviance.copy(), np.zeros(len(points), bool)
    rows, damping = np.arange(len(points)), np.full(len(points), effort.damping)
    reach = np.full(points.shape, np.where(effort.scales, effort.scales, np.inf))
    for _ in range(effort.iterations if free.any() else 0):
        step, promised, reach = _step(problem, points, free, at, reach, damping, effort)
        trials = problem.clip(points + step)
        small = effort.tolerance or 1e-7 * at.deviance
        done = (promised < small) & (damping < 1e3 * max(effort.damping, UNDAMPED))
        going = ~done & (promised > 1e-3 * small)
        if not going.all():
            # So short a step gains what it promises, and need not be tried.
            sure = done & (effort.tolerance > 0)
            ends[rows[sure]], converged[rows[sure]] = trials[sure], True
            deviances[rows[sure]] -= promised[sure]
            if not going.any():
                break
            problem, at = problem.samples(going), _rows(at, going)
            rows, points, trials = rows[going], points[going], trials[going]
            free, reach, damping = free[going], reach[going], damping[going]
        tried = problem.weigh(trials)
        lost = ~(tried.deviance < at.deviance)
        if lost.any():
            trials[lost] = points[lost]
            for new, old in zip(tried, at, strict=True):
                if new is not old:
                    new[lost] = old[lost]  # type: ignore[index]
        damping = np.where(lost, np.maximum(30 * damping, 1e-4), damping / 30 + UNDAMPED)
        points, at = trials, tried
        ends[rows], deviances[rows] = points, at.deviance
    return ends, deviances, converged | (not free.any())


def _rows(at: Weighted, rows: Mask) -> Weighted:
    weights = at.weights[rows] if at.weights.ndim > 1 else at.weights
    x = None if at.x is None else at.x[rows]
    return Weighted(at.curve[rows], weights, at.residuals[rows], at.deviance[rows], x)


def _step(
    problem: Problem,
    points: FloatArray,
    free: Mask,
    at: Weighted,
    reach: FloatArray,
    damping: FloatArray,
    effort: Effort,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Each row's step, the fall in deviance that it promises, and each parameter's new `reach`.

    A parameter's reach is how far it can move before the fit changes wholly, or else its own size.
    """
    size = np.maximum(np.abs(points), effort.scales)
    size[size == 0] = 1
    h = np.maximum(effort.coarseness * np.minimum(1e-5 * reach, 1e-7 * size), 1e-14 * size)
    h = (points + np.where(points + h > problem.high, -h, h)) - points
    moving = np.flatnonzero(free.any(axis=0))
    nudged = points + np.eye(points.shape[1])[moving, None] * h
    slopes = ((problem.curves(nudged, at.x) - at.curve) * at.weights).swapaxes(0, 1)
    normal, downhill = slopes @ slopes.mT, np.zeros(points.shape)
    normal[~np.isfinite(normal)] = 0
    squares = np.zeros(points.shape)
    squares[:, moving] = normal.diagonal(axis1=1, axis2=2)
    downhill[:, moving] = np.vecdot(slopes, at.residuals[:, None])
    total = at.deviance[:, None] + effort.tolerance
    reach = (squares / (h * h * total) + 0.3 / size**2) ** -0.5
    active_bounds = np.where(downhill * h > 0, problem.high, problem.low) == points
    usable = free & ~active_bounds & (squares > 0) & (total > 0) & (total < np.inf)
    scale = np.where(usable, reach / h / total**0.5, 0)[:, moving]
    gradient = np.where(usable, downhill / total**0.5, 0)[:, moving] * scale
    matrix = normal * scale[:, None] * scale[..., None]
    matrix += damping[:, None, None] * np.eye(scale.shape[1])
    solved, step = np.linalg.solve(matrix, gradient[..., None])[..., 0], np.zeros(points.shape)
    step[:, moving] = solved * reach[:, moving]
    return step, np.vecdot(solved, gradient) * total[:, 0], reach
