"""A curve, its data and its noise, in the one form that every descent works with.

Near any curve, each kind of noise is weighted least squares. A problem gives those weights and
residuals, and the deviance: −2 log L plus a constant, or for normal noise, their sum of squares.
"""

import re
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from functools import cached_property, partial
from io import StringIO
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from helpers.numerics.arrays import CACHE, FloatArray, is_domain_error, sum_of_squares

Model = Callable[..., Any]


class Weighted(NamedTuple):
    """A problem at one set of parameters, or at one for each row."""

    curve: FloatArray
    weights: FloatArray
    residuals: FloatArray  # already weighted
    deviance: FloatArray
    x: FloatArray | None = None  # where the curve was taken, if x has errors too


@dataclass(frozen=True)
class Problem:
    """Minimise the deviance of y about model(x, *params), for low ≤ params ≤ high."""

    model: Model
    x: FloatArray
    y: FloatArray  # several rows are several samples, one for each row of parameters
    weights: FloatArray
    low: FloatArray
    high: FloatArray
    reweigh: Callable[..., Weighted] | None = None  # takes the place of `weigh`, if weights vary
    # Given y and the curve: signed roots of the deviance, if those are not the weighted residuals.
    roots: Callable[[FloatArray, FloatArray], FloatArray] | None = None
    measured_x: FloatArray | None = None  # each sample's own x
    broadcasts: bool = False  # whether the model takes columns of parameters
    integrates: bool = False  # whether it runs a solver: slow, noisy, and not to be probed far away
    solves: bool = False  # whether its values rest on a tolerance: a solver's, or a root finder's

    @property
    def has_errors_in_x(self) -> bool:
        return self.reweigh is not None and self.roots is None

    def curve(self, params: FloatArray, x: FloatArray | None = None) -> FloatArray:
        """The model; NaN where its arithmetic fails, which marks params as impossible."""
        x = self.x if x is None else x
        try:
            values: FloatArray = np.asarray(self.model(x, *params), dtype=float)
        except Exception as error:
            if not is_domain_error(error):
                raise
            values = np.array(np.nan)
        return values if values.ndim else np.full(x.shape[-1], values)

    def curves(self, points: FloatArray, x: FloatArray | None = None) -> FloatArray:
        """The curve for each row of parameters. An `x` holds one predictor, with a row for each."""
        if points.ndim == 1:
            return self.curve(points, x)
        rows, shared = points.reshape(-1, points.shape[-1]), x is None or x.ndim == 1
        x = self.x if x is None else x
        shape = (*points.shape[:-1], x.shape[-1])
        x = x if shared else np.broadcast_to(x, shape).reshape(len(rows), -1)
        if self.broadcasts:
            try:
                return np.asarray(self.model(x, *rows.T[:, :, None])).reshape(shape)
            except Exception as error:
                if not is_domain_error(error):  # or else one impossible row has spoilt them all
                    raise
        return np.array(list(map(self.curve, rows, repeat(x) if shared else x))).reshape(shape)

    def overflows(self, params: FloatArray) -> bool:
        """Whether the curve fails only because a number has grown too large or too small."""
        with np.errstate(all="log", call=(log := StringIO())):
            if np.isfinite(self.curve(self.clip(params))).all():
                return False
        is_undefined = re.search(r"invalid value .* in .*(sqrt|power|log|arc)", log.getvalue())
        return "flow" in log.getvalue() and not is_undefined

    def weigh(self, points: FloatArray, near: Weighted | None = None) -> Weighted:
        """If x has errors, the result at a point very `near` saves seeking the true x afresh."""
        if self.reweigh:
            return self.reweigh(self, points, near)
        curve = self.curves(points)
        residuals = self.weights * (self.y - curve)
        return Weighted(curve, self.weights, residuals, sum_of_squares(residuals))

    def deviances(self, points: FloatArray) -> FloatArray:
        """The deviance for each row of parameters, in batches that keep the memory small."""
        size = max(1, CACHE // 3 // len(self.y))
        batches = (points[i : i + size] for i in range(0, len(points), size))
        return np.concatenate([self.weigh(batch).deviance for batch in batches])

    @cached_property
    def levels(self) -> list[FloatArray]:
        """Each predictor's distinct values, in order."""
        return [*map(np.unique, np.atleast_2d(self.x))]

    def gaps_after(self, x: FloatArray) -> FloatArray:
        """How far each of some of the points lies from the next, in each predictor."""
        pairs = zip(self.levels, np.atleast_2d(x), strict=True)
        following = [
            all_.take(all_.searchsorted(some, "right"), mode="clip") for all_, some in pairs
        ]
        return np.reshape(following, x.shape) - x

    @cached_property
    def gaps(self) -> FloatArray:
        """Each predictor's gap between close neighbours: no faster change can be seen."""
        steps = [np.sort(np.diff(x)) for x in self.levels]
        return np.reshape(
            [s[len(s) // 4] if len(s) else 1.0 for s in steps], (*self.x.shape[:-1], 1)
        )

    def sizes(self, params: FloatArray) -> FloatArray:
        """The parameters' sizes. A corner or a jump on a point at 0 takes that of a gap."""
        gap = self.gaps.min()
        return np.where(np.abs(params) < 1e-9 * min(gap, 1 / gap), gap, np.abs(params))

    @cached_property
    def is_bounded(self) -> bool:
        return bool(min(np.minimum(self.high, -self.low).tolist()) < np.inf)

    def clip(self, params: FloatArray) -> FloatArray:
        return np.minimum(np.maximum(params, self.low), self.high) if self.is_bounded else params

    def samples(self, rows: Any) -> "Problem":
        """The problem for some of its samples."""
        if self.y.ndim == 1:
            return self
        measured_x = None if self.measured_x is None else self.measured_x[rows]
        return replace(self, y=self.y[rows], measured_x=measured_x)

    def elsewhere(self, x: FloatArray) -> "Problem":
        """The model alone, at an x of our own choosing, where it has every right to fail."""
        size = x.shape[-1]
        model = partial(_or_nan, self.model)
        return replace(self, model=model, x=x, y=np.zeros(size), weights=np.ones(size))

    def tried_on_columns(self, probes: FloatArray) -> "Problem":
        """The problem, knowing whether columns of parameters give the curves of separate calls."""
        if self.broadcasts or self.integrates or len(probes) < 2:
            return self
        batched = replace(self, broadcasts=True)
        try:  # The model never promised to take arrays. `fsolve` even prints its complaint.
            with redirect_stderr(None):
                together = batched.curves(probes)
        except Exception:
            return self
        apart = self.curves(probes)
        return batched if (np.abs(together - apart) <= 1e-9 * np.abs(apart)).all() else self

    def tried_near(self, params: FloatArray) -> "Problem":
        """The same, on `params` and their neighbours to each side."""
        probes = [[p + share * (p or 1) for p in params.tolist()] for share in (0, -1e-4, 1e-4)]
        return self.tried_on_columns(self.clip(np.array(probes)))

    def is_pointwise(self, params: FloatArray) -> bool:
        """Whether each value needs only its own x. A running sum needs them all."""
        whole, size = self.curve(params), self.x.shape[-1]
        close = partial(
            np.allclose, rtol=1e-15, atol=1e-7 * np.ptp(np.nan_to_num(whole)), equal_nan=True
        )
        bulge = np.nan_to_num(whole - np.linspace(whole[0], whole[-1], size))
        alone = (slice(i, i + 1) for i in (0, size - 1, bulge.argmin(), bulge.argmax()))
        # The samples differ in their mean, ends, spacing and order, and no point is in them all.
        return all(
            close(self.elsewhere(self.x[..., rows]).curve(params), whole[rows])
            for rows in (slice(1, None, 3), slice(None, None, -2), *alone)
            if size > 1
        )


def _or_nan(model: Model, x: FloatArray, *params: Any) -> Any:
    blank = np.zeros(np.broadcast_shapes(np.shape(params[0]), x.shape[-1:]))
    try:
        return np.add(blank, model(x, *params), out=blank)
    except Exception:
        return blank * np.nan
