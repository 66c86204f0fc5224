"""What every fit returns: estimates, their uncertainty and the log-likelihood."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from helpers.diagnoses import no_maximum
from helpers.functions import Pointwise
from helpers.grids import Grid
from helpers.inputs import column, number, option
from helpers.messages import FitError, check_names, say
from helpers.numerics.arrays import FloatArray
from helpers.numerics.climbing.ascent import NoMaximum
from helpers.numerics.profiling.derived import derived_falls, derived_interval
from helpers.numerics.profiling.intervals import interval_ends, profile_falls, require_no_overflow
from helpers.numerics.profiling.objective import Objective
from helpers.numerics.profiling.profiles import BetterMaximum
from helpers.numerics.profiling.spring import Derived
from helpers.parameters import Parameters, read_signature
from helpers.tables import Printed, Rows, with_error

MOST_SAMPLES = 1_000_000
ENDS = pd.Index(["lower", "upper"])


def confidence_level(level: Any) -> float:
    """The level of an interval or a band, as a share."""
    share = number("level", level)
    if not 0 < share < 1:
        raise FitError(f"level is {share:g}, but must lie between 0 and 1: level=0.95 means 95%.")
    return share


def critical_value(level: float, dof: float) -> float:
    """How many standard errors hold this share of Student's t, or of the normal if dof is ∞."""
    return float(special.stdtrit(dof, (1 + level) / 2)) if dof else math.inf


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fit(Printed):
    """A maximum-likelihood fit. It cannot be changed, and prints as a small table.

    Attributes:
        loglik: The log-likelihood at the estimate, constants included.
        data: The observations, or None if they are hidden inside the reader's own function.
        discrete: Whether the likelihood is a probability (True) or a density (False), if known.
        notes: Anything unusual about the fit, in words.
    """

    names: tuple[str, ...]
    estimate: FloatArray
    loglik: float
    data: FloatArray | None = None
    discrete: bool | None = None
    notes: tuple[str, ...] = ()
    _parameters: Parameters
    # If the spread was estimated too, the observations and the degrees of freedom left for it.
    _small_sample: tuple[int, int] | None = None
    _turns: FloatArray | float = 0.0  # for each angle whose bounds span a whole turn, its size

    def __post_init__(self) -> None:
        self.estimate.flags.writeable = False

    @property
    def params(self) -> "pd.Series[float]":
        """The estimates, by name."""
        return pd.Series(self.estimate, index=list(self.names), copy=True)

    @property
    def stderr(self) -> "pd.Series[float]":
        """The standard errors, by name. An estimate on a boundary has none, and gets NaN."""
        return pd.Series(np.sqrt(np.diag(self.covariance)), index=list(self.names))

    @property
    def cov(self) -> pd.DataFrame:
        """The covariance matrix of the estimates."""
        names = list(self.names)
        return pd.DataFrame(self.covariance, index=names, columns=names, copy=True)

    @property
    def covariance(self) -> FloatArray:
        """The same matrix, as an array."""
        return self._inflated(self._objective.covariance())

    @property
    def n_params(self) -> int:
        """How many quantities were estimated."""
        return len(self.names)

    @property
    def aic(self) -> float:
        """Akaike's information criterion, 2·n_params − 2·log L. Lower is better."""
        return 2 * self.n_params - 2 * self.loglik

    def confint(self, level: float = 0.95, method: str = "profile") -> pd.DataFrame:
        """Confidence intervals, in the columns `lower` and `upper`.

        A "profile" interval spans the values whose profile log-likelihood is close to the maximum.
        Where the data set no limit, it runs to the parameter's bound, which may be infinite.
        A "wald" interval is the estimate ± a multiple of its standard error.
        """
        level = confidence_level(level)
        if option("method", method, ["profile", "wald"]) == "wald":
            half = self._critical(level) * np.sqrt(np.diag(self.covariance))
            ends = np.column_stack([self.estimate - half, self.estimate + half])
        else:
            with self._refitting():
                ends = self._intervals(level) if self.names else np.empty((0, 2))
        return pd.DataFrame(ends, index=list(self.names), columns=ENDS)

    def to_frame(self, level: float = 0.95) -> pd.DataFrame:
        """The columns `estimate`, `stderr`, `lower` and `upper`, for pandas to write out."""
        return pd.DataFrame({"estimate": self.params, "stderr": self.stderr}).join(
            self.confint(level)
        )

    def profile(self, name: str, values: Any = None) -> Grid:
        """The highest log-likelihood at each of `values` of one parameter, refitting the others.

        By default the values span the 99.5% interval.
        """
        check_names([name], self.names)
        if self.loglik == math.inf:
            raise FitError(
                "The fit is exact, so log L is infinite and has no profile. Give `yerr`."
            )
        i = self.names.index(name)
        with self._refitting():
            axis = self._profile_axis(i) if values is None else column("values", values)
            return Grid({name: axis}, self.loglik - self._falls(i, axis))

    def derived(self, **functions: Callable[..., Any]) -> "Fit":
        """Functions of the parameters, as a fit of their own, with errors and profile intervals.

        Each function names the parameters that it needs, as in `half_life=lambda rate: np.log(2) /
        rate`. A separate parameter arrives as a dict by group, and a vector as an array.
        """
        if not functions:
            raise FitError("Name each quantity, as in `derived(doubled=lambda a: 2 * a)`.")
        with self._refitting():
            tied = [self._tied(name, function) for name, function in functions.items()]
        shared = {name: getattr(self, name) for name in Fit.__dataclass_fields__ if name != "notes"}
        own: dict[str, Any] = {
            "names": tuple(functions),
            "_turns": 0.0,
            "estimate": np.array([t.point[-1] for t in tied]),
        }
        return DerivedFit(**shared | own, _source=self, _tied_objectives=tied)

    def bootstrap(self, samples: int = 2000, seed: int = 0) -> pd.DataFrame:
        """The estimates from new samples that are simulated from this fit, one to a row.

        A sample that cannot be fitted keeps its row, filled with NaN, and a warning counts them.
        """
        if not (1 <= (count := number("samples", samples)) <= MOST_SAMPLES and count.is_integer()):
            raise FitError(f"samples must be a whole number from 1 to {MOST_SAMPLES:,}.")
        with self._refitting():
            estimates = self._resampled(int(count), np.random.default_rng(seed))
        if failed := np.isnan(estimates).any(axis=1).sum():
            message = say(
                f"{failed} of {len(estimates)} samples could not be fitted, and their rows are "
                "NaN. They are the most extreme ones, so the rest understate the uncertainty."
            )
            warnings.warn(message, stacklevel=2)
        return pd.DataFrame(estimates, columns=list(self.names))

    # Each kind of fit supplies the next three, and may refine the rest.

    @property
    def _objective(self) -> Objective:
        raise NotImplementedError

    def _is_unchanged(self) -> bool:
        """Whether the reader's function still gives what it gave at the time of the fit."""
        return True

    def _resampled(self, count: int, rng: np.random.Generator) -> FloatArray:
        raise FitError(
            "A log-likelihood does not say how to simulate data, so this fit has no bootstrap. "
            "Draw the samples yourself, and call `maximize` on each."
        )

    def _inflated(self, covariance: FloatArray) -> FloatArray:
        """A covariance in the objective's terms, corrected for what that leaves out."""
        return covariance

    @contextmanager
    def _refitting(self) -> Iterator[None]:
        """Guard any work that calls the reader's function again, and word what goes wrong."""
        try:
            with np.errstate(all="ignore"):
                if not self._is_unchanged():
                    raise FitError(
                        "The function no longer gives the values that were fitted. A variable that "
                        "it uses has changed since the fit. Put it back, or fit again."
                    )
                yield
        except BetterMaximum as found:
            rounding = (
                "If that point is absurd, log L may have lost its digits there, as `1 - cdf` does "
                "far out in a tail: use `logsf`."
            )
            raise FitError(
                f"A profile found a better fit, near {self._parameters.describe(found.point)}, so "
                "this one is only a local optimum. Fit again from there, or exclude it with "
                "`bounds`.",
                *([rounding] if self.data is None else []),
            ) from None
        except NoMaximum as failure:
            raise no_maximum(failure, self._parameters) from None

    def _critical(self, level: float) -> float:
        """How many standard errors a Wald interval reaches to each side."""
        return critical_value(level, math.inf)

    def _cut(self, level: float) -> float:
        """How far the profile has fallen at the ends of an interval: half a χ² quantile.

        With an estimated spread it is n/2·log(1 + t²/df), which is exact for a line.
        """
        if self._small_sample is None:
            return critical_value(level, math.inf) ** 2 / 2
        n, dof = self._small_sample
        return n / 2 * math.log1p(critical_value(level, dof) ** 2 / dof) if dof else math.inf

    def _intervals(self, level: float) -> FloatArray:
        objective, cut = self._objective, self._cut(level)
        if cut == math.inf:
            return np.column_stack([objective.low, objective.high])
        if self.loglik == math.inf:
            return np.column_stack([self.estimate, self.estimate])
        ends = interval_ends(objective, [*range(len(self.names))], cut)
        require_no_overflow(objective, ends)
        values = np.sort(objective.natural(np.reshape([end.value for end in ends], (-1, 2)).T).T)
        # An angle that passes one of its bounds comes back in at the other, and so spans both.
        low, high = self._parameters.low, self._parameters.high
        wraps = np.greater(self._turns, 0) & ((values[:, 0] < low) | (values[:, 1] > high))
        top = np.where(high < math.inf, high, np.maximum(low + self._turns, values[:, 1]))
        return np.where(wraps[:, None], np.c_[low, np.maximum(top, self.estimate)], values)

    def _falls(self, index: int, values: FloatArray) -> FloatArray:
        places = self._objective.own(values[:, None] * np.ones(len(self.names)))[:, index]
        return profile_falls(self._objective, index, places, self._cut(0.995))

    def _profile_axis(self, index: int) -> FloatArray:
        estimate, (lower, upper) = self.estimate[index], self._intervals(0.995)[index]
        if math.isinf(estimate):
            return np.linspace(1, 20, 61) * (lower or 1.0)
        widths = [w for w in (estimate - lower, upper - estimate) if 0 < w < math.inf]
        reach = 10 * max(widths, default=abs(estimate) or 1.0)
        lower, upper = max(lower, estimate - reach), min(upper, estimate + reach)
        return np.union1d(np.linspace(lower, estimate, 31), np.linspace(estimate, upper, 31))

    def _tied(self, name: str, function: Callable[..., Any]) -> Derived:
        needed = read_signature(function)[0]
        check_names(needed, self._parameters.arguments(self.estimate))
        pointwise = Pointwise(function, partial(self._arguments, needed))
        tied = Derived(self._objective, pointwise, self._objective.point)
        if not np.isfinite([tied.point[-1], *tied.slopes]).all():
            raise FitError(f"{name} is not a finite number at the estimate, or just beside it.")
        return tied

    def _arguments(self, needed: list[str], point: FloatArray) -> dict[str, Any]:
        values = self._parameters.arguments(self._objective.natural(point))
        return {argument: values[argument] for argument in needed}

    def _title(self) -> str:
        return say("Maximum-likelihood fit")

    def _summary(self) -> list[str]:
        return [f"log L = {self.loglik:z.3f}, AIC = {self.aic:z.2f}"]

    def _table(self) -> tuple[str, Rows, list[str]]:
        rows: Rows = [("", say("estimate"), say("std. error"))]
        remarks = [*self._summary(), *self.notes]
        for name, value, error in zip(self.names, self.estimate, self.stderr, strict=True):
            rows.append((name, *with_error(float(value), error)))
            if math.isnan(error):
                remark = say(
                    f"{name} is on the boundary of its range, where a standard error does not "
                    "apply. confint() gives a one-sided interval."
                )
                remarks.append(remark)
        for i in np.flatnonzero(self._turns):
            name, limits = self.names[i], (self._parameters.low[i], self._parameters.high[i])
            if not np.abs(self.estimate[i] - limits).min() < 2 * self.stderr[name]:
                continue
            remark = say(
                f"{name} is an angle near the place where its bounds meet, so confint() may span "
                "the whole turn. Without those bounds, its interval is in one piece."
            )
            remarks.append(remark)
        return self._title(), rows, remarks


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DerivedFit(Fit):
    """Functions of another fit's parameters. Their standard errors come from the delta method."""

    _source: Fit
    _tied_objectives: list[Derived]

    @property
    def covariance(self) -> FloatArray:
        slopes = np.array([tied.slopes for tied in self._tied_objectives])
        # The last axes belong to parameters that have no standard error, and pass that on.
        own, objective = np.diag(self._source.covariance), self._source._objective
        missing = own[objective.active_bounds | objective.jumps]
        inherited = np.where(slopes[:, len(own) - len(missing) :] != 0, missing, 0).sum(axis=1)
        return np.asarray(self._source._inflated(slopes @ slopes.T) + np.diag(inherited))

    @property
    def n_params(self) -> int:
        return self._source.n_params

    def derived(self, **functions: Callable[..., Any]) -> Fit:
        raise FitError("Derive each quantity from the original fit, in terms of its parameters.")

    def _is_unchanged(self) -> bool:
        tied = self._tied_objectives
        return self._source._is_unchanged() and all(
            t.function(t.base.point) == t.point[-1] for t in tied
        )

    def _resampled(self, count: int, rng: np.random.Generator) -> FloatArray:
        points = self._source._objective.own(self._source._resampled(count, rng))
        return np.array([[tied.function(p) for tied in self._tied_objectives] for p in points])

    def _critical(self, level: float) -> float:
        return self._source._critical(level)

    def _intervals(self, level: float) -> FloatArray:
        if (cut := self._source._cut(level)) == math.inf or self.loglik == math.inf:
            return self.estimate[:, None] + ([-cut, cut] if cut == math.inf else [0, 0])
        return np.array([derived_interval(tied, cut)[0] for tied in self._tied_objectives])

    def _falls(self, index: int, values: FloatArray) -> FloatArray:
        return derived_falls(self._tied_objectives[index], values, self._source._cut(0.995))

    def _title(self) -> str:
        return say("Derived quantities")

    def _summary(self) -> list[str]:
        return []
