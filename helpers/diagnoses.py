"""Put into words what the numerics found wrong with a fit, and what to try."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from helpers.messages import FitError, listing, say
from helpers.noise import Noise
from helpers.numerics.climbing.ascent import NoMaximum
from helpers.numerics.fitting.dents import CLEAN
from helpers.numerics.profiling.function import Function
from helpers.numerics.squares.derivatives import in_small_steps, is_broken
from helpers.numerics.squares.polish import Solution, is_spoilt_by_solver
from helpers.numerics.squares.problem import Problem
from helpers.parameters import Parameters

CUT = 1.92  # in log L: a fit that is this close to the best lies in every 95% interval
ROUNDING = (
    "A probability that rounds to 0 or 1 makes 0·log 0, which is NaN: write such terms with "
    "a `logpmf`, as in `stats.bernoulli.logpmf(y, p)`."
)
LOOSE_SOLVER = (
    "The solver's own error is large enough to spoil this fit. Tighten `rtol` and `atol`, as in "
    "`rtol=1e-8, atol=1e-10`. For small quantities, `atol` must be smaller still, and so must a "
    "root finder's `xtol`. If an input is brief, as a dose is, set `max_step` (`hmax` in `odeint`) "
    "below its length."
)


def curve_notes(solution: Solution, noise: Noise, parameters: Parameters) -> Iterator[str]:
    """What is unusual about a fit that is nevertheless right."""
    names = parameters.names
    if not noise.known and len(noise.y) == len(names):
        yield say("With as many parameters as points, the noise cannot be estimated.")
    elif not noise.known and not solution.local.deviance:
        yield say("The curve passes through every point, so the estimated noise is 0.")
    for name in compress(names, solution.local.jumps):
        yield say(f"The curve jumps as {name} changes, so it has no standard error. Use confint().")
    rival = min(solution.rivals, key=lambda other: other.deviance, default=None)
    if rival and noise.loglik(solution.local.deviance) - noise.loglik(rival.deviance) < CUT:
        yield say(
            f"Another fit, near {parameters.describe(rival.params)}, is almost as good. confint() "
            "spans both, but the standard errors, bands and bootstrap describe only this one."
        )


def peak_notes(top: Function, names: tuple[str, ...]) -> Iterator[str]:
    """The same for the maximum of a log-likelihood."""
    for name in compress(names, top.jumps):
        yield say(f"log L jumps as {name} changes, so it has no standard error. Use confint().")
    if not (top.smooth or top.jumps.any()):
        yield say(
            "log L has a corner at its maximum, so the standard errors are rough. Use confint() "
            "for intervals."
        )


def require_sound(
    solution: Solution, problem: Problem, noise: Noise, parameters: Parameters
) -> None:
    """Refuse anything but a minimum that determines every parameter, and say why."""
    local = solution.local
    if problem.solves and is_spoilt_by_solver(problem, solution, noise.known):
        raise FitError(LOOSE_SOLVER)
    if (coarse := in_small_steps(problem, local)).any():
        raise FitError(
            f"The model moves in small steps with {listing(compress(parameters.names, coarse))}, "
            "so it has no slope. Look for rounding, float32, a loose tolerance, or a table that "
            "needs interpolating."
        )
    if problem.has_errors_in_x and is_broken(problem, local):
        raise FitError(
            "xerr needs a curve with no jump, since a point's true x may lie on either side of "
            "it. Use a steep, smooth curve such as a logistic, or leave out xerr."
        )
    # A descent that an overflow has stopped looks like one that has settled on a corner.
    if solution.sound and max(local.errors) > CLEAN and not problem.integrates:
        beside = local.params * (1 + np.eye(len(local.params)) / 1000)
        if any(map(problem.overflows, beside[np.greater(local.errors, CLEAN)])):
            raise no_maximum(NoMaximum(local.params, "overflow"), parameters)
    possible = not noise.discrete or noise.is_possible(local.at.curve, problem.y)
    # Counts that are all 0 or all successes are matched only in a limit, unless a bound holds them.
    is_limit = noise.discrete and local.deviance < 1e-9 and np.isin(problem.y, noise.limits).all()
    if (
        solution.sound
        and possible
        and not (is_limit and (solution.directions.free | local.jumps).any())
    ):
        return
    names, where = np.array(parameters.names), parameters.describe(local.params)
    is_constant = np.ptp(problem.x, axis=-1).min() == 0
    advice = [
        "x has the same value at every point."
        if is_constant
        else "If x is far from 0, subtract its mean."
    ]
    is_searched = np.isnan(parameters.start).all()
    advice += ["`start` values may help." if is_searched else "Try other start values, or none."]
    advice += ["The solver may also need a tighter `rtol`."] if problem.integrates else []
    if not local.misfit < np.inf:
        edges = np.isfinite(problem.curve(local.params)) & np.isnan(local.at.residuals)
        if problem.has_errors_in_x and edges.any():
            raise FitError(
                f"The model is not defined on both sides of x = {problem.x[edges][0]:g}, so the "
                "true x cannot be fitted there. If that x is exact, give it an xerr of 0."
            )
        raise FitError(
            f"The model is not finite at every x, for any parameters tried (such as {where}). Look "
            "for a division by zero, an overflow, or the log or root of a negative number.",
            *advice,
        )
    if not possible:
        raise FitError(
            f"Near {where}, the best fit would take the mean count below 0, or a probability "
            "beyond 0 or 1. Keep it possible with `bounds`, as for a background, or with a model "
            "that cannot get there, such as an exponential or a logistic."
        )
    if (idle := local.lengths == 0).any():
        raise FitError(
            f"The data do not determine {listing(names[idle])}: near {where}, a small change has "
            "no effect on the curve. The best value may lie at infinity, or the model may have a "
            "term that the data do not need. Try a simpler model, or `bounds`.",
            *advice,
        )
    if (unidentified := solution.directions.unidentified).any():
        raise FitError(
            f"The parameters {listing(names[unidentified])} cannot be told apart: near {where}, a "
            "change in one can be undone by the others. Either the model has one too many (as in "
            "a·b·x), or the best fit lies at infinity because the data show only part of the "
            "curve. Remove, fix or bound a parameter.",
            *advice,
        )
    raise FitError(
        f"The fit found no minimum: it was still improving at {where}. The best fit may lie at "
        "infinity, as when the data show only part of the curve, or at the edge of where the model "
        "is defined. Try a simpler model, or `bounds`.",
        *advice,
    )


def no_maximum(failure: NoMaximum, parameters: Parameters) -> FitError:
    """Why a climb gave no fit."""
    where = parameters.describe(failure.point)
    which = listing([parameters.names[i] for i in failure.which] or [""])
    match failure.reason:
        case "level":
            return FitError(
                f"The log-likelihood has no maximum in {which}: it stays level over a wide range. "
                "Either a parameter has no effect or cannot be told apart from the others (as in "
                "a·b·x), or its best value is infinite (as when a predictor separates the 0s from "
                "the 1s). Check that the function returns log L, not L; then simplify the model, "
                "try another start, or keep a change point among the data with `bounds`."
            )
        case "arithmetic":
            return FitError(
                f"The climb found no maximum: log L rises until it cannot be computed, at {where}.",
                "A best value may be infinite, as when a predictor separates the 0s from the 1s, "
                f"or Student's t is fitted to light tails. If {which} has a limit there, give it "
                "in `bounds`. If probabilities add up to 1 there, leave out the outcome that was "
                "never seen.",
                ROUNDING,
            )
        case "rounding":
            return FitError(
                f"log L turns to NaN at {where}, before the interval has reached its end.", ROUNDING
            )
        case "overflow":
            return FitError(
                f"The model overflows near {where}, which the data still allow. Avoid dividing one "
                "huge number by another: write a logistic as `1 / (1 + np.exp(-z))`, and a Hill "
                "curve as `1 / (1 + (k / x)**n)`."
            )
        case "not logged":
            return FitError(
                "The function does not fall steadily through 0, so it seems to return L, not "
                "log L. Add up `logpdf` or `logpmf`, or take the log of each factor. If it is "
                "log L plus a constant, subtract enough to make it negative."
            )
        case "base":
            return FitError(
                "The function takes logs to base 10 or 2, but standard errors and intervals need "
                "the natural logarithm. Use `np.log`."
            )
        case "negated":
            return FitError(
                f"The function rises to its bounds from a minimum at {where}, so it seems to "
                "return −log L. Change its sign. If it is log L, it has several maxima: widen "
                "`bounds`, or move them to leave that minimum out."
            )
        case "whole numbers":
            return FitError(
                f"log L exists only at whole numbers of {which}, so it has no slope to climb. Try "
                f"each of them: `likelihood_grid(loglik, {which}=range(...))`."
            )
        case "teeth":
            return FitError(
                f"log L jumps as {which} changes and slopes in between, as for a change of rate "
                "among event times, so every jump is a maximum of its own. Hold it just before and "
                "just after each jump, maximize over the other parameters, and compare the results."
            )
        case "solver":
            return FitError(LOOSE_SOLVER)
        case "noisy":
            return FitError(
                f"log L is too noisy for its peak to be measured, at {where}. A parameter that is "
                "huge there may have no finite best value. Otherwise compute log L in float64, as "
                "a sum of logs, with no rounding and no random numbers. If it calls a solver, "
                "tighten `rtol` and `atol`. Counts of 100 million are too large for "
                "`logpmf`: use `fit_curve` with `noise`."
            )
    return FitError(
        f"The log-likelihood has no maximum: it is still rising at {where}. Look for a width that "
        "shrinks to 0 around a single value, a parameter that needs `bounds`, or a function that "
        "returns −log L instead of log L."
    )
