"""Functions that call a solver: they are only approximate, and a call may never end."""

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
DRAWS, DESCENTS = 20, 6  # starts screened for each unknown parameter, and the most descents
SOLVER_ERROR = 0.075  # in standard errors: the furthest that a solver's error may move an estimate
SOLVER_NOISE = 0.02  # and the most that its curve may wobble
SOLVER_SLOPES = 0.05  # and the largest share by which it may change a standard error
ROOT_FINDERS = ("bisect", "brenth", "brentq", "newton", "ridder", "toms748")
SOLVERS = ("odeint", "quad", "solve_bvp", "__init__")  # `solve_ivp` and `ode` construct a method
RELATIVE, ABSOLUTE = {"rtol", "epsrel", "tol"}, {"atol", "epsabs", "xtol"}  # names of tolerances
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
        self.solves = False  # whether it has called a solver or a root finder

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
                gave_up = self.work and (self.has_returned or isinstance(error, Warning))
                if gave_up or (_is_tight.get() and isinstance(error, RuntimeError)):
                    raise Abandoned(str(error)) from error
                raise
            finally:
                sys.settrace(tracer)
        if not self.has_returned:
            self.has_returned = True
            self.budget = max(BUDGET, (20 if self.budget == np.inf else 2) * self.work)
        return result

    def _count(self, frame: FrameType, *_: Any) -> None:
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        # `trapezoid` and its kind only add up the values that they are given.
        integrates = module.startswith("scipy.integrate") and not module.endswith("_quadrature")
        self.work += integrates
        if name in (SOLVERS if integrates else ROOT_FINDERS) and module.startswith("scipy."):
            self.solves = True
            if _is_tight.get():
                _tighten(frame.f_locals)
        if self.work > self.budget * (100 if _is_tight.get() else 1):
            raise Abandoned("The solver takes too many steps.")


def _tighten(arguments: Any) -> None:
    """Cut a solver's tolerances a thousandfold, and absolute ones to suit a tiny first state."""
    states = np.abs(np.ravel(arguments.get("y0", 0)))
    scale = min(1e-3, min(states[states > 0], default=1e-9))
    for name in (RELATIVE | ABSOLUTE) & arguments.keys():
        old = ODEINT_TOLERANCE if arguments[name] is None else np.asarray(arguments[name])
        arguments[name] = np.maximum(old / 1000, 1e-12) if name in RELATIVE else old * scale


def tightened(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, with much tighter tolerances in any solver that it calls."""
    limited = Limited(function, np.inf)

    def tight(*args: Any) -> Any:
        token = _is_tight.set(True)
        try:
            return limited(*args)
        finally:
            _is_tight.reset(token)

    return tight


def solver_error(function: Callable[[FloatArray], FloatArray], points: FloatArray) -> FloatArray:
    """How far values change when the tolerances are `tightened`."""
    error: FloatArray = tightened(function)(points) - function(points)
    return np.nan_to_num(error, posinf=0, neginf=0)


def gentle_search(problem: Problem, start: FloatArray, rng: np.random.Generator) -> FloatArray:
    """A start for a slow model, from a few descents in the logs of the parameters.

    Each is drawn on the data's scales: as a slow or a fast rate, one for a power of y, a time or
    an amount.
    """
    span, size = np.ptp(np.atleast_2d(problem.x), axis=1).max() or 1, np.abs(problem.y).max() or 1
    shape = (DRAWS * np.isnan(start).sum(), len(start))
    rates = np.array([3, 30, 3 / size, 3 / size**2, 3 / size**3]) / span
    scales = rng.choice(
        [*rates, span / 10, size / 3], shape, p=np.array([8, 5, 5, 1, 1, 2, 2]) / 24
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
