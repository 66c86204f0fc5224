"""A fitted model at other values of x, even if it was written to use all of x at once."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from helpers.groups import Groups
from helpers.inputs import paired_columns, predictors, stacked
from helpers.messages import FitError, check_names
from helpers.numerics.arrays import FloatArray
from helpers.numerics.squares.problem import Problem

MOST_STEPS = 20_000  # beyond the data, for a model that steps from one x to the next


class OnlyAtData(FitError):
    """The model's value at one x depends on the others, so it has none at a new x."""


class FittedModel:
    """The reader's model with its estimate, and the `values` that it had at the data."""

    def __init__(
        self, problem: Problem, estimate: FloatArray, groups: Groups | None, columns: list[Any]
    ) -> None:
        self.problem, self.estimate, self.groups, self.columns = problem, estimate, groups, columns
        self.parts: list[tuple[Problem, Any]] = [*groups.parts] if groups else [(problem, ...)]
        self.values = problem.curve(estimate).copy()
        # An amplitude that is held at 0 hides its term, so the model is also recorded beside it.
        nudge = 1e-3 * np.where(estimate == 0, 1, abs(estimate))
        inwards = (estimate == problem.low) * nudge - (estimate == problem.high) * nudge
        self._probe = problem.clip(estimate + inwards)
        self._record = problem.curve(self._probe).copy() if inwards.any() else self.values

    def is_unchanged(self) -> bool:
        now = self.problem.curve(self._probe)
        return now.tobytes() == self._record.tobytes() or bool(
            np.abs(now - self._record).max() <= 1e-12 * np.abs(self._record).max()
        )

    @cached_property
    def is_pointwise(self) -> bool:
        return all(part.is_pointwise(self._probe[positions]) for part, positions in self.parts)

    def at(self, x: Any, group: Any) -> Problem:
        """One group's curve at x, unweighted, as a function of all the parameters."""
        new, (part, positions) = self._read(x), self.parts[self._number(group)]
        called, rows = (
            (new, ...) if self.is_pointwise else _among(part, self._probe[positions], new)
        )

        def model(_: FloatArray, *params: float) -> Any:
            return part.curve(np.array(params)[positions], called)[rows]

        size = new.shape[-1]
        return replace(self.problem, model=model, x=new, y=np.zeros(size), weights=np.ones(size))

    def interpolated(self, known: Any, x: FloatArray, group: Any) -> FloatArray:
        """Something that is `known` for each point, such as its error bar, at other x."""
        rows = self.groups.rows[self._number(group)] if self.groups else slice(None)
        places, values = self.problem.x[..., rows], np.broadcast_to(known, self.values.shape)[rows]
        if np.ptp(values) == 0:
            return values[:1]
        if x.ndim > 1:
            raise FitError(
                "With several predictors and unequal noise, that of a new observation is unknown. "
                "Ask for the confidence band."
            )
        order = np.argsort(places)
        return np.asarray(np.interp(x, places[order], values[order]))

    def _number(self, group: Any) -> int:
        if group is not None and not self.groups:
            raise FitError("This fit has no groups. Leave out `group`.")
        return self.groups.number(group) if self.groups else 0

    def _read(self, x: Any) -> FloatArray:
        if isinstance(x, pd.DataFrame) and self.columns:
            check_names(self.columns, list(x.columns), "column")
            x = x[self.columns]
        count = len(np.atleast_2d(self.problem.x))
        columns = list(paired_columns(predictors(x)).values())
        if count > 1 and len(columns) == 1 and len(columns[0]) == count:
            columns = list(columns[0][:, None])  # a single point
        if len(columns) != count:
            raise FitError(f"x has {len(columns)} predictors, but the fit was made with {count}.")
        return stacked(columns)


def _among(problem: Problem, params: FloatArray, new: FloatArray) -> tuple[FloatArray, Any]:
    """For a model that uses all of x: where to call it, and which of its values are those at `new`.

    New x are put in among the data's, which is sound if that leaves the fitted values as they were.
    A solver passes that test. A running sum fails it, at the latest when midpoints are put in too.
    A model that steps from one x to the next is led beyond the data in steps like their own.
    """
    x, fitted = problem.x, problem.curve(params)
    if np.array_equal(new, x):
        return x, ...

    def matches(values: FloatArray) -> bool:
        scatter = np.inf if problem.integrates else np.std(problem.y - fitted)
        tolerance = np.clip(scatter / 20, *np.ptp(fitted) * np.array([1e-9, 1e-4]))
        return bool(np.abs(values - fitted).max() <= tolerance)

    places, rows = np.unique(np.concatenate([x, new], -1), axis=-1, return_inverse=True)
    old, asked = np.split(rows.ravel(), [len(fitted)])
    first = np.unique(old, return_index=True)[1]  # a data point at each of the data's places
    if len(first) == places.shape[-1] and matches(fitted[first[old]]):
        return x, first[asked]
    gaps = np.abs(np.atleast_2d(np.diff(places) / problem.gaps)).max(axis=0)
    beyond = gaps * (np.arange(len(gaps)) >= old.max()) * (x.ndim == 1 and not problem.integrates)
    steps = np.maximum(np.rint(beyond / max(1, beyond.sum() / MOST_STEPS)), 1).astype(int)
    both = _divided(places, steps), _divided(places, steps * (1 + (gaps > 1e-3)))
    coarse, fine = (problem.elsewhere(at).curve(params)[rows] for at, rows in both)
    if matches(coarse[old]) and matches(fine[old]):
        misses = np.nan_to_num(fine - coarse)
        if np.abs(misses).max() <= 1e-3 * np.ptp(coarse[np.isfinite(coarse)]):
            return both[0][0], both[0][1][asked]
    raise OnlyAtData(
        "The model's value at one x depends on the other x, as with a running sum, a "
        "convolution or a solver's first time. So it can be given only at the x of the fit."
    )


def _divided(places: FloatArray, steps: Any) -> tuple[FloatArray, Any]:
    """The places with each gap cut into so many steps, and where they are among the new ones."""
    rows = np.r_[0, np.cumsum(steps)]
    between = partial(np.interp, np.arange(rows[-1] + 1), rows)
    return np.apply_along_axis(between, -1, places), rows
