"""Fit a curve to data, with or without start values."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from helpers.curve_fits import CurveFit
from helpers.diagnoses import curve_notes, require_sound
from helpers.functions import in_floats, on_arrays, refuse_inner_truncation, with_values
from helpers.groups import Groups
from helpers.inputs import column, group_numbers, number, paired_columns, predictors, stacked
from helpers.messages import FitError, check_names
from helpers.noise import choose_noise
from helpers.numerics.arrays import FloatArray
from helpers.numerics.fitting.solving import solve
from helpers.numerics.fitting.turns import turns_of
from helpers.numerics.fitting.unstarted import Unconfirmed
from helpers.numerics.squares.problem import Model, Problem
from helpers.parameters import Bounds, Parameters, Start, by_name, read_signature
from helpers.predicting import FittedModel

MOST_PARAMETERS = 500  # the work grows as the square of the number of groups


def fit_curve(
    model: Model,
    x: Any,
    y: Any,
    *,
    start: Start | None = None,
    bounds: Bounds | None = None,
    fixed: Mapping[str, Any] | None = None,
    yerr: Any = None,
    ycov: Any = None,
    xerr: Any = None,
    noise: str = "normal",
    trials: Any = None,
    groups: Any = None,
    separate: Sequence[str] = (),
) -> CurveFit:
    """Find the curve with the highest likelihood. For normal noise, that is least squares.

    Args:
        model: A function `model(x, a, b, ...)`, as for scipy's `curve_fit`.
        x: One predictor, or several as a DataFrame or a (k, n) array. The model reads them as
            `x[0]`, `x[1]`, ..., or by a DataFrame's column names.
        y: The response.
        start: Start values in order, or a dict that may name only some. With a start the result is
            the minimum near it; without one, the lowest minimum that a seeded search finds.
        bounds: A dict of (low, high) by parameter name; None means no limit.
        fixed: A dict of parameters to hold at known values. They are not among the estimates.
        yerr: Known standard deviations of y: one for each point, or one for all. Without it, normal
            noise is estimated from the residuals with n − k degrees of freedom.
        ycov: The known covariance matrix of y, for correlated noise.
        xerr: Known standard deviations of x. It needs `yerr` too.
        noise: "normal"; "poisson" for counts whose mean the model gives; or "binomial" for numbers
            of successes whose probability it gives.
        trials: For binomial noise, the number of trials: one for each point, or one for all.
        groups: A label for each point, to fit several data sets at once.
        separate: The parameters of which each group has its own, named as in `V[treated]`. The
            others are shared.

    Raises:
        FitError: If the input is bad, no minimum is found, or a parameter is undetermined.

    >>> def decay(t, amount, rate):
    ...     return amount * np.exp(-rate * t)
    >>> fit = fit_curve(decay, [0, 100, 200, 300], [80.2, 39.7, 20.3, 9.9])
    >>> print(f"{fit.params['rate']:.5f} ± {fit.stderr['rate']:.5f}")
    0.00695 ± 0.00006
    >>> counts = fit_curve(decay, [0, 100, 200, 300], [80, 43, 17, 11], noise="poisson")
    >>> counts.derived(half_life=lambda rate: np.log(2) / rate).to_frame().round(1)
               estimate  stderr  lower  upper
    half_life      99.2    12.5   79.1  130.5
    """
    separate = [separate] if isinstance(separate, str) else list(separate)
    if (groups is None) != (not separate):
        raise FitError(
            "groups and separate go together: a label for each point, and the parameters that "
            'differ between groups, as in `separate=["a"]`. To share them all, leave out both.'
        )
    numbers, labels = (None, []) if groups is None else group_numbers(groups)
    xs, ys, given = _observations(x, y, yerr=yerr, xerr=xerr, trials=trials, groups=numbers)
    if ycov is not None:
        given["ycov"] = _matrix(ycov, x, y, len(ys))
    numbers = given.pop("groups", None)

    named, held = by_name(start), by_name(fixed) or {}
    count = (
        0 if start is None or named is not None else np.size(np.array(start, object)) + len(held)
    )
    arguments, positional = read_signature(model, [*(named or ()), *held], count, curve=True)
    check_names(separate, arguments)
    parameters = Parameters(arguments, start, bounds, fixed, dict.fromkeys(separate, labels))
    if not parameters.names:
        raise FitError("Every parameter is fixed, so there is nothing to fit.")
    if len(parameters.names) > MOST_PARAMETERS:
        raise FitError(
            f"There are {len(parameters.names):,} parameters, and the limit is {MOST_PARAMETERS}. "
            "Check that `groups` holds labels, not measurements."
        )
    if len(ys) < len(parameters.names):
        raise FitError(
            f"There are fewer points ({len(ys)}) than parameters ({len(parameters.names)}). "
            "Use more data or a simpler model."
        )
    if isinstance(model, np.vectorize):
        model = partial(in_floats, model)
    if positional < len(arguments) or held.keys() - separate:
        values = {
            name: None if name in separate else parameters.fixed.get(name) for name in arguments
        }
        model = partial(with_values, model, values, positional)
    columns = list(x.columns) if isinstance(x, pd.DataFrame) else []

    with np.errstate(all="ignore"):
        scatter = choose_noise(noise, xs, ys, given)
        low, high, first = parameters.low, parameters.high, parameters.start
        stand_in = Problem(model, xs, ys / scatter.scale, scatter.weights, low, high)
        if numbers is None:
            split, stand_in = None, on_arrays(stand_in, columns, first)
        else:
            split = Groups(stand_in, parameters, labels, numbers, columns)
            stand_in = split.whole
        problem, parts = scatter.problem(stand_in), split.parts if split else ()
        try:
            solution = solve(problem, stand_in, first, scatter.known, parts)
            turns = turns_of(stand_in, solution.local.params) if problem.is_bounded else None
            if turns and turns.sizes.any():
                problem = scatter.problem(stand_in := turns.problem(stand_in))
                solution = turns.solution(solve(problem, stand_in, first, scatter.known, parts))
        except Unconfirmed as doubt:
            raise FitError(
                "The search is not sure of the minimum: repeats of it disagree, and the residuals "
                f"show a pattern. The best was {parameters.describe(doubt.params)}. Give `start` "
                "values: these, or better ones read from a plot."
            ) from None
        estimate = solution.local.params
        fitted = FittedModel(stand_in, estimate, split, columns)
        if not fitted.is_unchanged():
            raise FitError(
                "The model gives other values at each call. Leave out its random numbers."
            )
        refuse_inner_truncation(stand_in.curve, stand_in.clip(0.999 * estimate))
        if xerr is not None and not fitted.is_pointwise:
            raise FitError("xerr needs a model whose value at each x depends on that x alone.")
        require_sound(solution, problem, scatter, parameters)
        loglik = float(scatter.loglik(solution.local.deviance))
        notes = tuple(curve_notes(solution, scatter, parameters))
    return CurveFit(
        names=parameters.names,
        estimate=estimate,
        loglik=loglik,
        data=ys if xerr is None else np.r_[ys, xs[given["xerr"] > 0]],
        discrete=scatter.discrete,
        notes=notes,
        x=xs,
        y=ys,
        yerr=scatter.yerr,
        xerr=given.get("xerr"),
        trials=given.get("trials"),
        x_name=_name(columns[0] if len(columns) == 1 else getattr(x, "name", None)),
        y_name=_name(y.name if isinstance(y, pd.Series) else None),
        _parameters=parameters,
        _turns=turns.sizes if turns else 0.0,
        _small_sample=None if scatter.known else (len(ys), len(ys) - len(estimate)),
        _model=fitted,
        _noise=scatter,
        _problem=problem,
        _solution=solution,
    )


def _observations(
    x: Any, y: Any, **others: Any
) -> tuple[FloatArray, FloatArray, dict[str, FloatArray]]:
    """x, y and the `others` that are given, as arrays whose rows line up."""
    if isinstance(x, np.ndarray) and x.ndim == 2 and 1 < x.shape[1] != len(x) == np.size(y):
        raise FitError(f"x has shape {x.shape}, but each predictor must be a row. Pass `x.T`.")
    others = {name: values for name, values in others.items() if values is not None}
    each = {name: v for name, v in others.items() if np.iterable(v) and not isinstance(v, str)}
    columns = paired_columns({**predictors(x), "y": y, **each})
    for name in others.keys() - each:
        columns[name] = column(name, np.full(len(columns["y"]), number(name, others[name])))
    for name, values in columns.items():
        if not 1e-200 < values.dot(values) < 1e200 and values.any():
            raise FitError(f"{name} is too large or too small to be squared. Change its units.")
    ys, given = columns.pop("y"), {name: columns.pop(name) for name in others}
    return stacked(list(columns.values())), ys, given


def _matrix(ycov: Any, x: Any, y: Any, size: int) -> FloatArray:
    """ycov as an array. A table is put in the order of the points, by its labels."""
    indexes = [v.index for v in (x, y) if isinstance(v, pd.Series | pd.DataFrame)]
    if np.shape(ycov) != (size, size):
        raise FitError(
            f"ycov has shape {np.shape(ycov)}, but needs a row and a column for each of the {size} "
            "points. For independent errors, give their standard deviations as `yerr`."
        )
    if not all(index.equals(indexes[0]) for index in indexes):
        raise FitError("x and y have their rows in different orders, so that of ycov is unclear.")
    if (
        indexes
        and isinstance(ycov, pd.DataFrame)
        and set(ycov.index) == set(ycov) == set(indexes[0])
    ):
        ycov = ycov.loc[indexes[0], indexes[0]]
    return column("ycov", np.ravel(ycov)).reshape(size, size)


def _name(label: object) -> str | None:
    return None if label is None else str(label)
