"""Maximize the reader's own log-likelihood."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.diagnoses import no_maximum, peak_notes
from helpers.functions import Pointwise, all_given, refuse_inner_truncation
from helpers.likelihoods import LogLikelihood
from helpers.messages import FitError, listing
from helpers.numerics.arrays import FloatArray
from helpers.numerics.climbing.ascent import NoMaximum, possible_start
from helpers.numerics.climbing.curvature import Surface, first_widths, uneven
from helpers.numerics.climbing.mistakes import is_a_hump, takes_a_log
from helpers.numerics.fitting.rounding import bridged_to_zero
from helpers.numerics.fitting.survey import find_round_turns
from helpers.numerics.profiling.function import Function
from helpers.numerics.squares.solvers import Limited, skips_nearby, solver_error
from helpers.parameters import Bounds, Parameters, Start, by_name, read_signature
from helpers.results import Fit


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FunctionFit(Fit):
    """A `Fit` of the reader's own log-likelihood."""

    _top: Function
    _fingerprint: FloatArray

    @property
    def _objective(self) -> Function:
        return self._top

    def _is_unchanged(self) -> bool:
        return np.allclose(_around(self._top), self._fingerprint, rtol=1e-12, atol=1e-9)


def _around(top: Function) -> FloatArray:
    """log L at the peak and beside it. A perfect fit has a peak of 0, however many data it has."""
    return top.loglik(top.clip(top.point + np.outer([0, -0.5, 0.5], top.axes.sum(axis=1))))


def maximize(loglik: Callable[..., Any], *, start: Start, bounds: Bounds | None = None) -> Fit:
    """Find the maximum of your own log-likelihood, climbing from `start`.

    `loglik` takes its parameters by name, and returns log L. Keep its constants if you will compare
    AICs. `start` is a dict or a sequence, and `bounds` a dict of (low, high), with None for no
    limit. A parameter is a number, or a vector if its start is one: `{"beta": np.zeros(5)}`.

    Where there are several maxima, `start` decides which is found. Where there is none, or the
    parameters cannot be told apart, `FitError` says so.

    >>> def loglik(p):
    ...     return np.log(10 * p**3 * (1 - p) ** 2)
    >>> maximize(loglik, start={"p": 0.5}, bounds={"p": (0, 1)})
    Maximum-likelihood fit
       estimate  std. error
    p     0.600       0.219
    log L = -1.062, AIC = 4.12
    """
    if (named := by_name(start)) is None:
        count = np.size(np.array(start, object))
        arguments = read_signature(loglik, count=count)[0]
        all_given(loglik, arguments[:count])
    else:
        arguments = all_given(loglik, named)
    vectors = {name: range(len(v)) for name, v in (named or {}).items() if np.ndim(v) == 1}
    parameters = Parameters(arguments, start, bounds, labels=vectors)
    names, low, high, first = parameters.names, parameters.low, parameters.high, parameters.start
    if np.isnan(first).any() or not names:
        raise FitError(f"start needs a value for each of {listing(arguments)}.")
    family = loglik.family if isinstance(loglik, LogLikelihood) else None
    if family:
        low = np.maximum(low, [family.ranges[name].low for name in names])
        high = np.minimum(high, [family.ranges[name].high for name in names])
    limited = Limited(loglik, math.inf)
    with np.errstate(all="ignore"):
        at_start = Pointwise(limited, parameters.arguments)(first)
        function = Pointwise(limited if limited.work else loglik, parameters.arguments)
        surface = Surface(function, low, high)
        point = possible_start(surface, first, np.ones(len(names), dtype=bool))
        if surface(point) == -math.inf:
            function.raise_if_always_failed()
            raise FitError(
                f"log L is {at_start} at the start ({parameters.describe(first)}), and no better "
                "nearby. Start where the data are possible, check them for missing values, and "
                "add up `logpdf` rather than taking the log of a product."
            )
        try:
            beside = uneven(surface, point, first_widths(point))  # where no constant is log 1
            is_logged = takes_a_log(Pointwise(loglik, parameters.arguments), beside)
            surface = surface if limited.work else bridged_to_zero(surface, point)
            top, estimate, turns = find_round_turns(
                surface, point, beside, is_logged, may_probe=not limited.work
            )
        except NoMaximum as failure:
            refuse_inner_truncation(function, beside)
            if failure.reason != "base" and is_a_hump(surface, point):
                failure.reason = "not logged"
            elif limited.work and (
                abs(solver_error(function, point)) > 1 or skips_nearby(surface, failure.point, 1)
            ):
                failure.reason = "solver"
            raise no_maximum(failure, parameters) from None
        refuse_inner_truncation(function, surface.clip(0.999 * estimate))
        value, fingerprint = max(top.value, top.surface(estimate)), _around(top)
    return FunctionFit(
        names=names,
        estimate=estimate,
        loglik=value,
        data=family.data if family else None,
        discrete=family.discrete if family else None,
        notes=tuple(peak_notes(top, names)),
        _parameters=parameters,
        _small_sample=getattr(loglik, "small_sample", None),
        _turns=turns,
        _top=top,
        _fingerprint=fingerprint,
    )
