"""Functions that call a solver: they are only approximate, and a call may never end."""

import sys
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from types import FrameType
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, roughness

BUDGET = 30_000  # calls inside scipy.integrate: about 1,500 steps of `solve_ivp`
SOLVER_ERROR = 0.075  # in standard errors: the furthest that a solver's error may move an estimate
SOLVER_NOISE = 0.02  # and the most that its curve may wobble
SOLVER_SLOPES = 0.05  # and the largest share by which it may change a standard error
ROOT_FINDERS = ("bisect", "brenth", "brentq", "newton", "ridder", "toms748")
SOLVERS = ("odeint", "quad", "solve_bvp", "__init__")  # `solve_ivp` and `ode` construct a method
FEWEST_STEPS = 300  # of a tightened solver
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
        self.size = 1.0  # the peak of the smallest variable in its latest solution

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
            self.has_returned = True
            self.budget = max(BUDGET, (20 if self.budget == np.inf else 2) * self.work)
        return result

    def _count(self, frame: FrameType, *_: Any) -> Any:
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        # `trapezoid` and its kind only add up the values that they are given.
        integrates = module.startswith("scipy.integrate") and not module.endswith("_quadrature")
        self.work += integrates
        if name in (SOLVERS if integrates else ROOT_FINDERS) and module.startswith("scipy."):
            self.solves = True
            if _is_tight.get():
                _tighten(frame.f_locals, self.size)
        if self.work > self.budget * (100 if _is_tight.get() else 1):
            raise Abandoned("The solver takes too many steps.")
        return self._measure if integrates and name in ("odeint", "solve_ivp") else None

    def _measure(self, _: FrameType, event: str, result: Any) -> Any:
        if event == "return" and result is not None:
            states = result[0] if isinstance(result, tuple) else result
            peaks = np.abs(states.T if isinstance(states, np.ndarray) else states.y)
            peaks = np.atleast_2d(peaks).max(axis=1, initial=0)
            self.size = min(peaks[peaks > 0], default=self.size)
        return self._measure


def _tighten(arguments: Any, size: float) -> None:
    """Cut a solver's tolerances a thousandfold, and absolute ones to suit a tiny solution.

    No tolerance shows a pulse that the solver steps over, so its steps are shortened too.
    """
    if "hmax" in arguments:
        longest = np.ptp(arguments["t"]) / FEWEST_STEPS
        arguments["hmax"] = min(arguments["hmax"] or np.inf, longest)
        arguments["mxstep"] = max(arguments["mxstep"], 100 * FEWEST_STEPS)
    elif {"max_step", "t_bound"} <= arguments.keys():
        longest = abs(arguments["t_bound"] - arguments["t0"]) / FEWEST_STEPS or np.inf
        arguments["max_step"] = min(arguments["max_step"], longest)
    absolute = {"atol": min(1e-3, size), "epsabs": 1e-9, "xtol": 1e-9}
    for name in {"rtol", "epsrel", "tol", *absolute} & arguments.keys():
        old = ODEINT_TOLERANCE if arguments[name] is None else np.asarray(arguments[name])
        arguments[name] = old * absolute[name] if name in absolute else np.fmax(old / 1000, 1e-12)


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


def solver_error(function: Callable[[FloatArray], Any], points: FloatArray) -> FloatArray:
    """How far values change when the tolerances are `tightened`."""
    loose = function(points)  # first, to show the size of the solution
    error: FloatArray = tightened(function)(points) - loose
    return np.nan_to_num(error, posinf=0, neginf=0)


def skips_nearby(function: Callable[[FloatArray], Any], point: FloatArray, least: float) -> bool:
    """Whether values jump within 10% of a point, because a solver steps over a pulse there."""
    line = point * (1 + np.outer(np.linspace(-0.1, 0.1, 11), np.cos(np.arange(len(point)))))
    values = np.reshape([*map(function, line)], (len(line), -1))
    if not roughness(values) > 0.5:
        return False
    bends = np.nan_to_num(np.linalg.norm(np.diff(values, 2, axis=0), axis=1), posinf=0)
    errors = (np.linalg.norm(solver_error(function, at)) for at in line[bends.argmax() :][:3])
    return any(error > max(least, bends.max() / 4) for error in errors)
