"""Call the reader's own functions: a curve's model, or a log-likelihood."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from helpers.messages import FitError, check_names, listing
from helpers.numerics.arrays import FloatArray, is_domain_error
from helpers.numerics.climbing.tracing import is_truncated
from helpers.numerics.searching.starts import probe_sets
from helpers.numerics.squares.problem import Model, Problem
from helpers.numerics.squares.solvers import BUDGET, Limited
from helpers.parameters import read_signature

MOST_LEVELS = 5  # of a step function whose values are written as integers
TRUNCATED = (
    "The model's decimals have been cut off, to make integers. Write `0.0` for `0`, as in "
    "`return 0.0` or `np.full(n, 0.0)`. If whole numbers are meant, return them `.astype(float)`."
)
COMPLEX = (
    "The function returns complex numbers. For a squared modulus, write `np.abs(z) ** 2`. "
    "Otherwise look for a fractional power of a negative number."
)


def all_given(function: Callable[..., Any], given: Collection[str]) -> list[str]:
    """The parameters of a log-likelihood, each of which must be `given`."""
    names = read_signature(function, given)[0]
    check_names(given, names)
    if missing := [name for name in names if name not in given]:
        raise FitError(
            f"No values were given for {listing(missing)}. Every parameter needs them.",
            "If some are data, hold them with a lambda: `lambda a, b: loglik(a, b, x, y)`.",
        )
    return names


class Pointwise:
    """A function that returns one number, called with one value for each parameter.

    Arrays of values would be quicker, but silently wrong whenever one is as long as the data.
    """

    def __init__(self, function: Callable[..., Any], arguments: Callable[[Any], Mapping[str, Any]]):
        self.function, self.arguments = function, arguments
        self.first_error: Exception | None = None
        self.ever_returned = False

    def __call__(self, point: Any) -> float:
        """The value, or NaN where the function meets an arithmetic error."""
        try:
            value = self.function(**self.arguments(point))
        except Exception as error:
            if not is_domain_error(error):
                raise
            self.first_error = self.first_error or error
            return math.nan
        if isinstance(value, complex):  # Python's answer to a fractional power of a negative number
            self.first_error = self.first_error or FitError(COMPLEX)
            return math.nan
        self.ever_returned = True
        if isinstance(value, float):
            return float(value)
        if value is None:
            raise FitError("The function returned None. Is its `return` missing?")
        if np.size(value) != 1:
            raise FitError(
                f"The function returned {np.size(value)} values, not one. For a log-likelihood, "
                "add up the terms for the observations with `np.sum`."
            )
        return float(np.asarray(value).item())

    def raise_if_always_failed(self) -> None:
        """An error at every point is a fault in the function, so the reader should see it."""
        if self.first_error and not self.ever_returned:
            raise self.first_error


def with_values(model: Model, values: dict[str, Any], positional: int, x: Any, *free: Any) -> Any:
    """The model, with the `free` parameters in the places where `values` has None."""
    rest = iter(free)
    filled = [(name, next(rest) if value is None else value) for name, value in values.items()]
    return model(x, *(value for _, value in filled[:positional]), **dict(filled[positional:]))


def on_arrays(problem: Problem, labels: list[Any], start: FloatArray) -> Problem:
    """The problem, with its model as a function of an array x. Calling the model shows how.

    It may have been written for one x at a time (`math.exp`, `if x < 0`), or for a table's column
    labels, or it may change x. An error that no way of calling avoids reaches the reader unchanged.
    """
    model, errors = problem.model, []
    forms: list[Model] = [model, partial(_on_a_copy, model), partial(_by_point, model)]
    if labels:
        forms.insert(2, partial(_by_label, model, labels))
    for form in forms:
        # The reader vouches for a start of their own, however long it takes.
        limited = Limited(form, BUDGET if np.isnan(start).any() else math.inf)
        for probe in probe_sets(problem, start):
            try:
                values = np.asarray(limited(problem.x, *probe))
            except Exception as error:
                errors.append(error)
                if is_domain_error(error):
                    continue
                break
            if limited.work and values.ndim == 1 and len(values) < len(problem.y):
                errors.append(FitError("The solver gave up before the last x. Give other starts."))
                continue
            _check_values(values, form, problem.x, probe)
            if values.dtype.kind in "iu" and not limited.work:
                _refuse_truncation(replace(problem, model=form), start)
            if form is model and not (limited.solves or limited.work):
                return problem
            form = partial(_complete, limited) if limited.work else form
            return replace(
                problem, model=form, integrates=bool(limited.work), solves=limited.solves
            )
    if len(start) == 1 and re.search(r"index.*scalar|unpack.*non-iterable", str(errors[0])):
        raise FitError(
            "The model reads its one parameter as a list. Give each its own name, as in "
            "`def model(x, a, b)`, or write `*p` and pass `start` as a list."
        ) from errors[0]
    # If the first error only says that the model takes no arrays, the last is the real one.
    raise errors[-1] if "array" in str(errors[0]) and not labels else errors[0]


def _on_a_copy(model: Model, x: FloatArray, *params: Any) -> Any:
    return model(x.copy(), *params)


def _by_label(model: Model, labels: list[Any], x: FloatArray, *params: Any) -> Any:
    return model(dict(zip(labels, np.atleast_2d(x.copy()), strict=True)), *params)


def _by_point(model: Model, x: FloatArray, *params: Any) -> Any:
    return np.array([model(point, *params) for point in x.T])


def _complete(model: Model, x: FloatArray, *params: Any) -> Any:
    """A solver's curve, or NaN if it gave up part of the way."""
    values = model(x, *params)
    return values if np.shape(values) == x.shape[-1:] else np.nan


def _refuse_truncation(problem: Problem, start: FloatArray) -> None:
    """A step may be between two integers, but a model that gives many has lost its decimals."""
    curves = problem.elsewhere(problem.x).curves(np.array([*probe_sets(problem, start)]))
    if len(np.unique(curves)) > MOST_LEVELS and (curves % 1 == 0).all(where=np.isfinite(curves)):
        raise FitError(TRUNCATED)


def refuse_inner_truncation(function: Callable[[FloatArray], Any], point: FloatArray) -> None:
    """Refuse a function within which np.vectorize cuts off decimals."""
    if is_truncated(function, point):
        raise FitError(TRUNCATED)


def in_floats(model: np.vectorize, *args: Any, **named: Any) -> Any:
    """A vectorized model, where a first value of 0 does not make integers of them all."""
    options: Any = {"excluded": model.excluded, "signature": model.signature}
    return np.vectorize(model.pyfunc, [float], **options)(*args, **named)


def _check_values(values: Any, model: Model, x: FloatArray, params: FloatArray) -> None:
    """Refuse anything but one real number for each point, or a constant."""
    if values.dtype.kind not in "biuf":
        found = "None" if values.ndim == 0 and values.item() is None else values.dtype
        raise FitError(f"The model returns {found}. It must `return` real numbers.")
    if values.dtype.kind == "f" and values.itemsize < 8:
        raise FitError(
            f"The model returns {values.dtype}, which is too coarse to fit. Use float64."
        )
    constant = values.ndim == 0 and np.array_equal(values, model(2 * x + 1, *params), True)
    if values.shape != x.shape[-1:] and not constant:
        raise FitError(
            f"The model returns shape {values.shape} for x of shape {x.shape}, but must return one "
            f"value for each of the {x.shape[-1]} points. Several predictors are x[0], x[1]..."
        )
