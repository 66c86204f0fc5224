"""Functions that solve a differential equation. At wrong parameters, a call may never end."""

import sys
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, distinct
from helpers.numerics.descent import minpack
from helpers.numerics.problem import Problem

BUDGET = 30_000  # calls inside scipy.integrate: about 1,500 steps of `solve_ivp`
DRAWS, DESCENTS = 12, 6  # starts screened for each unknown parameter, and the most descents
SOLVER_ERROR = 0.075  # in standard errors: the furthest that a solver's error may move an estimate
SOLVER_NOISE = 0.02  # and the most that its curve may wobble
SOLVERS = ("odeint", "quad", "solve_bvp", "__init__")  # `solve_ivp` and `ode` construct a method
LEAST_TOLERANCES = {"rtol": 1e-12, "epsrel": 1e-12, "tol": 1e-12, "atol": 0.0, "epsabs": 0.0}
ODEINT_TOLERANCE = 1.5e-8  # what its default of None stands for
_is_tight = ContextVar("is_tight", default=False)


class Abandoned(ArithmeticError):
    """A solver failed or ran over its budget, so the point counts as impossible."""


class Limited:
    """A function whose work inside scipy.integrate is counted and limited.

    Counting calls, unlike a timer, gives the same result on every machine.
    """

    def __init__(self, function: Callable[..., Any], budget: float) -> None:
        self.function, self.budget, self.work, self.has_returned = function, budget, 0, False

    def __call__(self, *args: Any, **named: Any) -> Any:
        self.work, tracer = 0, sys.gettrace()
        with warnings.catch_warnings():
            # odeint and ode only warn when they give up, and then return whatever was in memory.
            if integrate := sys.modules.get("scipy.integrate"):
                warnings.simplefilter("error", integrate.ODEintWarning)
                warnings.filterwarnings("error", module=r"scipy\.integrate\._ode$")
            sys.settrace(self._count)
            try:
                result = self.function(*args, **named)
            except Exception as error:
                # A solver that gave up returns too few values, which can raise almost anything.
                if self.work and (self.has_returned or isinstance(error, Warning)):
                    raise Abandoned(str(error)) from error
                raise
            finally:
                sys.settrace(tracer)
        if not self.has_returned:
            self.budget, self.has_returned = max(BUDGET, 20 * self.work), True
        return result

    def _count(self, frame: FrameType, *_: Any) -> None:
        module = frame.f_globals.get("__name__", "")
        # `trapezoid` and its kind only add up the values that they are given.
        if not module.startswith("scipy.integrate") or module.endswith("_quadrature"):
            return
        self.work += 1
        if not _is_tight.get():
            if self.work > self.budget:
                raise Abandoned("The solver takes too many steps.")
        elif frame.f_code.co_name in SOLVERS:
            arguments = frame.f_locals
            for name in LEAST_TOLERANCES.keys() & arguments.keys():
                tolerance = ODEINT_TOLERANCE if arguments[name] is None else arguments[name]
                arguments[name] = np.maximum(np.divide(tolerance, 1000), LEAST_TOLERANCES[name])


def solver_error(function: Callable[[FloatArray], FloatArray], points: FloatArray) -> FloatArray:
    """How far values change when a `Limited` solver's tolerances are cut a thousandfold."""
    loose, token = function(points), _is_tight.set(True)
    try:
        return np.nan_to_num(function(points) - loose, posinf=0, neginf=0)
    finally:
        _is_tight.reset(token)


def gentle_search(problem: Problem, start: FloatArray, rng: np.random.Generator) -> FloatArray:
    """A start for a slow model, from a few descents in the logs of the parameters.

    Each is drawn as a rate, a rate for each unit of y, a time or an amount, on the data's scales.
    """
    span, size = np.ptp(np.atleast_2d(problem.x), axis=1).max() or 1, np.abs(problem.y).max() or 1
    shape = (DRAWS * np.isnan(start).sum(), len(start))
    scales = rng.choice(
        [3 / span, 3 / span / size, span / 10, size / 3], shape, p=[0.5, 0.3, 0.1, 0.1]
    )
    draws = np.where(problem.high > 0, 1, -1) * scales * 10 ** rng.uniform(-0.8, 0.8, shape)
    draws = problem.clip(np.where(np.isnan(start), draws, start))

    def from_logs(origin: FloatArray, logs: Any) -> FloatArray:
        return problem.clip(origin * np.exp(np.clip(np.subtract(logs, 1), -12, 12)))

    def model(origin: FloatArray, x: FloatArray, *logs: float) -> FloatArray:
        return problem.curve(from_logs(origin, logs))

    ends: list[FloatArray] = []
    scores, ones = np.empty(0), np.ones(len(start))
    draws = draws[distinct(problem.deviances(draws))]
    while len(draws) and len(ends) < DESCENTS:
        draw, draws = draws[0], draws[1:]
        in_logs = replace(
            problem, model=partial(model, draw), low=-np.inf * ones, high=np.inf * ones
        )
        # The first step changes each parameter by a factor of e at most.
        logs = minpack(
            in_logs, ones, diag=ones, factor=1, ftol=1e-4, epsfcn=1e-8, maxfev=25 * len(start)
        )[0]
        ends.append(from_logs(draw, logs))
        scores = np.r_[scores, problem.weigh(ends[-1]).deviance]
        # A parameter that ends where it has no effect is next tried well away from there.
        doubled = problem.deviances(problem.clip(ends[-1] * (1 + np.diag(ones))))
        if (idle := np.isnan(start) & np.isclose(doubled, scores[-1], 1e-3, 0)).any():
            away = np.fmin(*(np.abs(np.log(draws / tried)) for tried in (draw, ends[-1])))
            draws = draws[(away[:, idle] > 2).any(axis=1)]
        elif np.sum(scores < 1.01 * scores.min()) > 1:
            break
    return ends[scores.argmin()]
