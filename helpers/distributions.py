"""Fit a named family of distributions by maximum likelihood."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from helpers.families.base import POSITIVE
from helpers.likelihoods import LogLikelihood
from helpers.messages import FitError, say
from helpers.numerics.arrays import FloatArray
from helpers.numerics.climbing.curvature import Surface
from helpers.numerics.profiling.function import Function
from helpers.parameters import Parameters
from helpers.results import Fit


class FamilyObjective(Function):
    """A family's log-likelihood, which the family refits by its own equations.

    A parameter that may be infinite is replaced by its reciprocal, for which that is a bound at 0.
    If all are positive, their logs straighten a ridge such as shape · scale = mean.
    """

    has_one_peak = True

    def __init__(self, likelihood: LogLikelihood, estimate: FloatArray) -> None:
        self.likelihood, self.estimate = likelihood, estimate
        ranges = [likelihood.family.ranges[name] for name in likelihood.names]
        self.inverted = np.array([np.inf in each.ends for each in ranges], bool)
        self.logged = np.full(len(ranges), set(ranges) == {POSITIVE})
        limits = [likelihood.family.search_range(name)[:2] for name in likelihood.names]
        low, high = np.sort(self.own(np.reshape(limits, (-1, 2)).T), axis=0)
        surface, point = Surface(self._loglik, low, high), self.own(estimate)
        super().__init__(surface, point, surface.on_bound(point), np.full(len(point), 0.1))

    def natural(self, points: FloatArray) -> FloatArray:
        plain = np.where(self.logged, self.estimate * np.exp(points), points)
        return np.where(self.inverted, 1 / points, plain)

    def own(self, values: FloatArray) -> FloatArray:
        plain = np.where(self.logged, np.log(values / self.estimate), values)
        return np.where(self.inverted, 1 / values, plain)

    def _loglik(self, point: FloatArray) -> float:
        values = dict(zip(self.likelihood.names, self.natural(point), strict=True))
        return float(self.likelihood.family.loglik(**self.likelihood.known, **values))

    def refit_best(
        self, guesses: FloatArray, held: Any, exact: bool = True
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        likelihood, points = self.likelihood, guesses[:, -1].copy()
        heights = np.full(len(points), self.value)
        for row, i in enumerate(held):
            name, value = likelihood.names[i], self.natural(points[row])[i]
            # Student t's spikes are no better fit, but a value that leads to one is not ruled out.
            with suppress(FitError):
                if likelihood.family.ranges[name].holds(value):
                    points[row] = self.own(likelihood.best({name: value}))
                heights[row] = min(likelihood(*self.natural(points[row])), self.value)
        return points, heights, heights


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DistributionFit(Fit):
    """A `Fit` of a named family.

    Attributes:
        data_name: The name of the column that the data came from, if they had one.
    """

    likelihood: LogLikelihood
    data_name: str | None

    @property
    def family(self) -> str:
        """The name of the family."""
        return self.likelihood.family.name

    @property
    def distribution(self) -> Any:
        """The fitted scipy.stats distribution, with its `pdf` or `pmf`, `cdf`, `ppf` and `rvs`."""
        estimates = dict(zip(self.names, self.estimate.tolist(), strict=True))
        return self.likelihood.family.frozen(**self.likelihood.known, **estimates)

    @cached_property
    def _objective(self) -> FamilyObjective:
        with np.errstate(all="ignore"):
            return FamilyObjective(self.likelihood, self.estimate)

    @property
    def covariance(self) -> FloatArray:
        inverted, logged = self._objective.inverted, self._objective.logged
        slopes = np.select([inverted, logged], [-(self.estimate**2), self.estimate], 1)
        return np.asarray(super().covariance * np.outer(slopes, slopes))

    def _intervals(self, level: float) -> FloatArray:
        family, known = self.likelihood.family, self.likelihood.known
        exact = [family.exact_interval(name, known, level) for name in self.names]
        if all(exact):
            return np.array(exact)
        ends = super()._intervals(level)
        # A profile that is still high where the search stops sets no limit.
        for end, name in zip(ends, self.names, strict=True):
            if np.isclose(end[0], family.search_range(name).low, rtol=1e-12, atol=0):
                end[0] = family.ranges[name].low
        return ends

    def _resampled(self, count: int, rng: np.random.Generator) -> FloatArray:
        estimates, distribution = np.full((count, len(self.names)), np.nan), self.distribution
        for row in estimates:
            sample = distribution.rvs(self.likelihood.family.n, random_state=rng)
            with suppress(FitError):
                row[:] = fit_distribution(self.family, sample, **self.likelihood.given).estimate
        return estimates

    def _title(self) -> str:
        known = "".join(f", {name} = {value:g}" for name, value in self.likelihood.known.items())
        return say(f"{say(self.family)} fit, n = {self.likelihood.family.n}") + known


def fit_distribution(family: str, data: Any, **known: Any) -> DistributionFit:
    """Fit a family of distributions to `data` by maximum likelihood.

    The families are `bernoulli(p)`, `binomial(p)`, `poisson(mu)`, `negative_binomial(mu, size)`,
    `exponential(mean)`, `normal(mu, sigma)`, `lognormal(mu, sigma)`, `gamma(shape, scale)`,
    `weibull(shape, scale)` and `student_t(df, loc, scale)`. None has a hidden location parameter.

    A keyword holds a parameter at a known value, as in `sigma=2`. The binomial needs `trials`: one
    number, or one for each observation.

    >>> fit_distribution("poisson", [2, 0, 3, 1, 4, 2, 2, 5, 1, 3])
    poisson fit, n = 10
        estimate  std. error
    mu     2.300       0.480
    log L = -17.472, AIC = 36.94
    """
    likelihood = LogLikelihood(family, data, known)
    sample, names = likelihood.family, likelihood.names
    if sample.n < len(names):
        raise FitError(
            f"There are fewer values ({sample.n}) than parameters ({len(names)}). "
            f"Add data, or fix a parameter, as in `{names[-1]}=1`."
        )
    with np.errstate(all="ignore"):
        estimate = likelihood.best({})
    if (loglik := likelihood(*estimate)) == -np.inf:
        raise _no_fit(likelihood)
    label = data.columns[0] if isinstance(data, pd.DataFrame) else getattr(data, "name", None)
    return DistributionFit(
        names=names,
        estimate=estimate,
        loglik=loglik,
        data=sample.data,
        discrete=sample.discrete,
        notes=(say(sample.limit_note),) if np.isinf(estimate).any() else (),
        _parameters=Parameters(list(sample.ranges), fixed=likelihood.known),
        _small_sample=likelihood.small_sample,
        likelihood=likelihood,
        data_name=None if label is None else str(label),
    )


def _no_fit(likelihood: LogLikelihood) -> FitError:
    sample = likelihood.family
    if likelihood.names and np.ptp(sample.data) == 0 and not sample.discrete:
        return FitError(
            f"Every value is {sample.data[0]:g}, so the {say(sample.name)} likelihood has no "
            "maximum: it rises without limit as the spread shrinks to 0. Is this the right "
            "column?"
        )
    return FitError(
        f"The data are impossible for a {say(sample.name)} with {likelihood.known}: log L is −∞. "
        "Check the known values and their units."
    )
