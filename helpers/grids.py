"""The log-likelihood on a grid of parameter values."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter

from helpers.functions import Pointwise, all_given
from helpers.inputs import column
from helpers.likelihoods import LogLikelihood
from helpers.messages import FitError, listing, say
from helpers.numerics.arrays import FloatArray
from helpers.tables import Printed, Rows

MOST_POINTS = 10_000_000  # 80 MB of results
SLAB = 500_000  # points computed at a time


@dataclass(frozen=True, eq=False, repr=False)
class Grid(Printed):
    """The log-likelihood at every combination of some parameter values.

    Attributes:
        axes: The values of each parameter, by name.
        loglik: An array with one dimension for each axis, in order. Impossible points hold −∞.
    """

    axes: Mapping[str, FloatArray]
    loglik: FloatArray

    def __post_init__(self) -> None:
        for array in (self.loglik, *self.axes.values()):
            array.flags.writeable = False

    @property
    def best(self) -> "pd.Series[float]":
        """The grid point with the highest log-likelihood."""
        where = np.unravel_index(np.argmax(self.loglik), self.loglik.shape)
        return pd.Series(
            {n: axis[i] for (n, axis), i in zip(self.axes.items(), where, strict=True)}
        )

    @property
    def on_edge(self) -> bool:
        """Whether the best point is at the end of an axis, so that the maximum may lie beyond."""
        return bool(self._edges())

    def to_frame(self) -> pd.DataFrame:
        """One row for each grid point: its parameters, `likelihood` and `loglik`."""
        points = np.meshgrid(*self.axes.values(), indexing="ij")
        frame = pd.DataFrame({n: p.ravel() for n, p in zip(self.axes, points, strict=True)})
        with np.errstate(over="ignore"):
            return frame.assign(likelihood=np.exp(self.loglik.ravel()), loglik=self.loglik.ravel())

    def _edges(self) -> list[str]:
        best = self.best
        return [
            name
            for name, axis in self.axes.items()
            if len(axis) > 1 and best[name] in (axis.min(), axis.max())
        ]

    def _table(self) -> tuple[str, Rows, list[str]]:
        rows: Rows = [("", say("best"), say("from"), say("to"))]
        for (name, axis), best in zip(self.axes.items(), self.best, strict=True):
            # linspace can leave 1e-17 where it means zero: far nearer to 0 than any other value.
            zero = 1e-10 * np.sort(np.abs(axis))[:2].max()
            values = [v if abs(v) > zero else 0 for v in (best, axis[0], axis[-1])]
            rows.append((name, *(f"{value:.6g}" for value in values)))
        remarks = [say(f"highest log L = {self.loglik.max():z.3f}")]
        if edges := self._edges():
            remark = say(
                f"The best point is on the edge of the grid in {listing(edges)}. The maximum may "
                "lie beyond it: widen the grid, unless the parameter can go no further."
            )
            remarks.append(remark)
        return say(f"Grid of {' × '.join(map(str, self.loglik.shape))} points"), rows, remarks


def likelihood_grid(loglik: Callable[..., Any], /, **axes: Any) -> Grid:
    """Evaluate a log-likelihood at every combination of the values given for its parameters.

    `loglik` comes from `log_likelihood`, or is your own function, which is called with one number
    for each parameter. A single number holds a parameter fixed, and adds no axis. A grid may have
    up to ten million points.

    >>> from helpers import log_likelihood
    >>> likelihood_grid(log_likelihood("binomial", [3], trials=5), p=np.linspace(0, 1, 21))
    Grid of 21 points
       best  from  to
    p   0.6     0   1
    highest log L = -1.062
    """
    all_given(loglik, axes)
    values = {name: column(name, axis) for name, axis in axes.items()}
    shape = tuple(len(axis) for axis in values.values())
    if (size := math.prod(shape)) > MOST_POINTS:
        raise FitError(
            f"The grid is too large: it has {size:,} points, and the limit is {MOST_POINTS:,}. "
            "Use fewer values on each axis, or let `maximize` find the maximum."
        )
    with np.errstate(all="ignore"):
        if isinstance(loglik, LogLikelihood):
            heights = _in_slabs(loglik, values, shape)
        else:
            function = Pointwise(loglik, lambda point: dict(zip(values, point, strict=True)))
            # Whole numbers stay whole, for functions such as math.comb.
            lists = [
                axis.astype(int).tolist() if np.asarray(axes[name]).dtype.kind in "iu" else axis
                for name, axis in values.items()
            ]
            heights = np.fromiter(map(function, itertools.product(*lists)), float, size)
            function.raise_if_always_failed()
            _fill_limits(function, lists, heights.reshape(shape))
            heights[~np.isfinite(heights)] = -np.inf
    if heights.max() == -np.inf:
        raise FitError(
            "Every point of the grid is impossible: log L is −∞ or NaN. Check the ranges, check "
            "the data for missing values, and add up `logpdf` instead of logging a product."
        )
    kept = {name: axis for name, axis in values.items() if np.iterable(axes[name])} or values
    return Grid(kept, heights.reshape([len(axis) for axis in kept.values()]))


def _fill_limits(function: Pointwise, axes: list[Any], heights: FloatArray) -> None:
    """Where log L is NaN, as 0·log 0 is at p = 0, put its limit from the best point's side."""
    possible = np.isfinite(heights)
    best = np.unravel_index(np.where(possible, heights, -np.inf).argmax(), heights.shape)
    # Where a slanted edge meets another, the nearest possible point is two steps away.
    for index in np.argwhere(np.isnan(heights) & maximum_filter(possible, 5)):
        pairs = [(axis[i], axis[j]) for axis, i, j in zip(axes, index, best, strict=True)]
        near, nearer = (
            function([a if isinstance(a, int) else a + share * (b - a) for a, b in pairs])
            for share in (1e-11, 1e-13)
        )
        if abs(near - nearer) < 1e-6:
            heights[tuple(index)] = nearer


def _in_slabs(
    loglik: LogLikelihood, axes: Mapping[str, FloatArray], shape: tuple[int, ...]
) -> FloatArray:
    """Broadcast over slices of the longest axis, so that temporary arrays stay small."""
    heights, longest = np.empty(shape), int(np.argmax(shape))
    thickness = max(SLAB * shape[longest] // heights.size, 1)
    for first in range(0, shape[longest], thickness):
        slab = [slice(None)] * len(shape)
        slab[longest] = slice(first, first + thickness)
        mesh = np.ix_(*(axis[part] for axis, part in zip(axes.values(), slab, strict=True)))
        heights[tuple(slab)] = loglik(**dict(zip(axes, mesh, strict=True)))
    return heights
