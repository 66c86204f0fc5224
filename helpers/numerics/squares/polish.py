"""From near a minimum of the deviance to the minimum itself, and whether it is one."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import scipy

from helpers.numerics.arrays import FloatArray, Mask, jitter, norm, roughness
from helpers.numerics.climbing.ascent import simplex
from helpers.numerics.squares.derivatives import ENOUGH, Linearisation
from helpers.numerics.squares.problem import Problem
from helpers.numerics.squares.solvers import (
    SOLVER_ERROR,
    SOLVER_NOISE,
    SOLVER_SLOPES,
    skips_nearby,
    solver_error,
    tightened,
)

# What a further step could still gain, in standard errors: to stop at, and to count as a minimum.
FINISHED, CONVERGED = 5e-7, 1e-3
WELL_CONDITIONED = 1e-3  # the least singular value at which quick derivatives are good enough


class Directions:
    """The singular value decomposition of the Jacobian's `free` columns, scaled to length 1."""

    def __init__(self, local: Linearisation, free: Mask) -> None:
        self.free, lengths = free, local.lengths[free]
        # LAPACK itself, as numpy's wrapper costs as much again. It refuses an empty matrix.
        svd: Any = scipy.linalg.lapack.dgesdd if len(lengths) else np.linalg.svd
        u, self.singular, vt, *_ = svd(
            (local.jacobian.T[free] / lengths[:, None]).T, full_matrices=0
        )
        self.axes = np.zeros((len(free), len(lengths)))
        self.axes[free] = (vt / lengths).T
        self.gradient: FloatArray = local.at.residuals @ u
        self.weakest = float(self.singular[-1]) if len(lengths) else 1.0
        self.unidentified = local.lengths == 0
        if self.weakest < WELL_CONDITIONED:
            # A direction is lost if the curve changes no more along it than the derivatives' error.
            lost = self.singular <= 4 * np.abs(vt) @ np.minimum(local.errors, 1e-6)[free]
            self.unidentified[free] = (np.abs(vt[lost]) > 0.01).any(axis=0)
            self.gradient[lost] = 0

    def step(self, damping: float, low: FloatArray, high: FloatArray) -> FloatArray:
        """The Gauss–Newton step between low and high, damped along the weak directions."""
        stiffness = self.singular**2 + damping + 1e-300
        amounts = self.gradient * self.singular / stiffness
        step: FloatArray = self.axes @ amounts
        if ((step < low) | (step > high)).any():
            # Merely clipping the step would ruin it when the parameters are correlated.
            free, weights = self.free, stiffness**0.5
            sizes, unit = np.linalg.norm(self.axes[free], axis=1), norm(weights * amounts)
            matrix, sizes = (self.axes[free] / sizes[:, None] * weights).T, sizes * unit
            limits = low[free] / sizes, high[free] / sizes
            step[free] = (
                sizes
                * scipy.optimize.lsq_linear(matrix, weights * amounts / unit, limits, "bvls").x
            )
        return step

    def root(self) -> FloatArray:
        """A matrix C with C·Cᵀ = (JᵀJ)⁻¹. Forming JᵀJ itself would lose twice as many digits."""
        root: FloatArray = self.axes / self.singular
        return root


class Solution(NamedTuple):
    """Where a descent ended."""

    local: Linearisation
    directions: Directions
    converged: bool
    rivals: tuple[Linearisation, ...] = ()  # other minima, nearly as low, that a search came upon

    @property
    def sound(self) -> bool:
        """Whether this is a minimum, and the data determine every parameter."""
        return self.converged and not self.directions.unidentified.any()


def polish(problem: Problem, params: FloatArray, iterations: int = 60) -> Solution:
    """Gauss–Newton with accurate derivatives, to the limit of the model's precision."""
    noise = solver_noise(problem, params) if problem.integrates else 0.0
    goal, damping, last_gain = ENOUGH, 0.0, np.inf
    local = Linearisation(problem, params, goal=goal, noise=noise)
    for remaining in reversed(range(iterations)):
        directions = free_directions(problem, local)
        if goal and directions.weakest < WELL_CONDITIONED:
            goal, local = 0.0, Linearisation(problem, local.params, local, at=local.at, noise=noise)
            directions = free_directions(problem, local)
        gain, sigma = norm(directions.gradient), local.misfit / len(problem.y) ** 0.5
        converged = gain <= CONVERGED * sigma + 4 * local.noise < np.inf
        if not (remaining and gain > FINISHED * sigma) or (converged and gain > 0.9 * last_gain):
            break
        # A hair beyond the bounds, so that a parameter that reaches one lands exactly on it.
        room = (np.array([problem.low, problem.high]) - local.params) * (1 + 1e-14)
        for _ in range(16):
            params = problem.clip(local.params + directions.step(damping, *room))
            at = problem.weigh(params, local.at if gain < 3 * sigma else None)
            if at.deviance**0.5 < local.misfit + 2 * local.noise:
                break
            damping = max(10 * damping, 0.1 * directions.weakest**2, 1e-20)
        else:
            break
        if gain > last_gain / 2:  # slow progress may be a zigzag, which half a step cuts short
            halfway = (params + local.params) / 2
            if (there := problem.weigh(halfway, at)).deviance < at.deviance:
                params, at = halfway, there
        local = Linearisation(problem, params, local, at=at, goal=goal, noise=noise)
        damping, last_gain = damping / 10, gain
    solution = Solution(local, directions, converged)
    return solution if converged else settle_on_kink(problem, solution)


def solver_noise(problem: Problem, params: FloatArray) -> float:
    """How far a solver's weighted curve wobbles as the parameters change by a few percent.

    Far from the origin that range holds real bends too, but no wobble exceeds the whole error.
    """
    line = 1 + 0.002 * np.outer(np.arange(-8, 9), np.cos(np.arange(len(params))))
    wobble = jitter(problem.weigh(params).weights * problem.curves(problem.clip(params * line)))
    return min(wobble, norm(_error(problem, params)))


def is_spoilt_by_solver(problem: Problem, solution: Solution, known: bool) -> bool:
    """Whether a solver's curve wobbles too much, or its error moves an estimate or its slopes."""
    local, free = solution.local, solution.directions.free
    sigma = 1.0 if known else local.misfit / len(problem.y) ** 0.5
    if problem.integrates and skips_nearby(
        lambda point: problem.weigh(problem.clip(point)).residuals, local.params, sigma
    ):
        return True
    # On exact data the misfit is the solver's own error, so that is judged against the curve.
    error = _error(problem, local.params)
    if not norm(error) > 1e-7 * np.abs(problem.y * problem.weights).max():
        return False
    tight = replace(problem, model=tightened(problem.model))
    there = Linearisation(tight, local.params, goal=ENOUGH, noise=norm(error) / 1000)
    true, root = free_directions(tight, there), solution.directions.root()
    if (true.free & ~free).any() or (not solution.converged and norm(true.gradient) < 3 * sigma):
        return True  # only the error hides a slope, or a minimum nearby
    sizes, true_sizes = np.linalg.norm([root[free], Directions(there, free).root()[free]], axis=2)
    shifts = np.abs(root @ root.T @ (error @ local.jacobian))[free] / sizes
    return bool(
        local.noise > SOLVER_NOISE * sigma
        or (shifts > SOLVER_ERROR * sigma).any()
        or (np.abs(sizes / true_sizes - 1) > SOLVER_SLOPES).any()
    )


def _error(problem: Problem, params: FloatArray) -> FloatArray:
    return solver_error(lambda point: problem.weigh(point).residuals, params)


def free_directions(problem: Problem, local: Linearisation) -> Directions:
    """The directions left open by the active bounds, and by parameters that have no slope."""
    free = ~local.jumps & (local.lengths > 0)
    if problem.is_bounded:
        downhill = local.at.residuals @ local.jacobian
        free &= np.where(downhill > 0, problem.high, problem.low) != local.params
    return Directions(local, free)


def settle_on_kink(problem: Problem, stalled: Solution) -> Solution:
    """With abs or clip in the model, a minimum can be a corner, where no derivative vanishes."""
    local, directions = stalled.local, stalled.directions
    # At a kink the parameter has a clear effect, and yet no step gives an accurate derivative.
    effects = np.maximum(local.steps, 1e-5 * problem.sizes(local.params)) * local.lengths
    kinks = (np.array(local.errors) > 1e-6) & (effects > 1e3 * local.noise)
    if local.at.x is not None:  # with errors in x, a point's true place may be the corner itself
        places = local.at.x + 1e-3 * problem.gaps * np.arange(-2, 3)[:, None]
        kinks |= roughness(np.array([problem.curve(local.params, x) for x in places])) > 0.5
    if not kinks.any() or directions.weakest < 1e-8 or problem.integrates:
        return stalled
    variance = local.misfit**2 / len(problem.y)

    def loglik(params: FloatArray) -> float:
        return -float(problem.weigh(problem.clip(params)).deviance / variance) / 2

    axes = directions.root() * variance**0.5
    params, _, converged = simplex(loglik, local.params, loglik(local.params), axes)
    local = Linearisation(problem, problem.clip(params))
    return Solution(local, free_directions(problem, local), converged)
