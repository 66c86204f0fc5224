"""Noise models: how observations scatter about a curve, and so what the curve's likelihood is.

Each turns a curve into a deviance, which is −2 log L plus a constant. The search, the descent and
the profiles minimise that, and need not know which noise it came from.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import scipy

from helpers.inputs import option, rows
from helpers.messages import FitError
from helpers.numerics.arrays import FloatArray
from helpers.numerics.profiling.curve import Curve
from helpers.numerics.special import poisson_peak
from helpers.numerics.squares.counts import binomial, count_roots, poisson
from helpers.numerics.squares.distances import errors_in_x
from helpers.numerics.squares.problem import Model, Problem, Weighted

LOG_TWO_PI = float(np.log(2 * np.pi))


class Noise:
    """Independent normal noise, which the others refine. The deviance is χ², or else the RSS."""

    discrete = False
    limits = -np.inf, np.inf  # of the curve
    scale: Any = 1.0  # the mean of y for each unit of the curve

    def __init__(self, y: FloatArray, yerr: FloatArray | None = None) -> None:
        self.y, self.yerr, self.known = y, yerr, yerr is not None
        self.weights = np.ones(len(y)) if yerr is None else 1 / yerr
        self.perfect = 0.0 if yerr is None else -len(y) * LOG_TWO_PI / 2 - np.log(yerr).sum()

    def loglik(self, deviance: Any) -> Any:
        """An unknown σ² takes its best value, RSS / n."""
        if self.known:
            return self.perfect - deviance / 2
        return -len(self.y) / 2 * (np.log(deviance / len(self.y)) + LOG_TWO_PI + 1)

    def is_possible(self, curves: FloatArray, y: FloatArray) -> Any:
        """A curve may reach a limit only where the observation does."""
        return (((self.limits[0] < curves) & (curves < self.limits[1])) | (curves == y)).all(
            axis=-1
        )

    def confidence(self, curve: FloatArray, half: FloatArray, beside: FloatArray) -> FloatArray:
        """The edges of curve ± half. For counts they are taken in log-odds, or in the log.

        `beside` holds the curves a short way up and down each axis of the parameters.
        """
        sides = np.array([-half, half])
        if not self.discrete:
            return curve + sides
        top = self.limits[1]
        odds = curve / (1 - curve / top) * np.exp(sides / (curve * (1 - curve / top)))

        def bend(scale: Callable[[FloatArray], FloatArray]) -> Any:
            up, down = scale(beside) - scale(curve)
            return np.abs(up + down).sum(axis=0) / np.abs(up - down).sum(axis=0)

        # Close to a limit the scale matters. The log suits a logistic curve, but not a background.
        close = ~(half < 2 * np.minimum(curve, top - curve))
        plain = close & ~(bend(lambda c: np.log(c / (1 - c / top))) < bend(np.asarray)) | (
            half == 0
        )
        return np.where(plain, np.clip(curve + sides, 0, top), 1 / (1 / odds + 1 / top))

    def problem(self, stand_in: Problem) -> Problem:
        """The real problem, given the one with this noise's fixed `weights`."""
        return stand_in

    def sd(self, at: Weighted) -> FloatArray:
        """The standard deviation of each y, divided by `scale`; or 1 if it is unknown."""
        return 1 / at.weights

    def simulate(self, fit: Curve, rng: np.random.Generator, count: int) -> Problem:
        """The problem for `count` new samples from the fit."""
        local = fit.solution.local
        sd = fit.sigma / fit.problem.weights if self.known or local.deviance else 0
        return replace(
            fit.problem, y=local.at.curve + rng.standard_normal((count, len(self.y))) * sd
        )


class Correlated(Noise):
    """Normal noise with covariance C = L·Lᵀ. Multiplying y and the curve by L⁻¹ whitens it."""

    def __init__(self, y: FloatArray, ycov: FloatArray) -> None:
        if (variances := ycov.diagonal()).min() <= 0:
            raise FitError(
                "ycov is no covariance matrix: a variance on its diagonal is not positive."
            )
        super().__init__(y, sd := np.sqrt(variances))
        if (
            not scipy.linalg.issymmetric(ycov)
            and (abs(ycov - ycov.T) / sd > 1e-6 * sd[:, None]).any()
        ):
            raise FitError("ycov is no covariance matrix: it is not symmetric.")
        self.root, failed = scipy.linalg.lapack.dpotrf(ycov.T, lower=True, clean=False)
        if failed or (shares := self.root.diagonal() / sd).min() < 1e-6:
            raise FitError(
                "ycov is no covariance matrix: it gives some combination of the points a variance "
                "of 0 or less. If it holds only a shared error, add the independent variances to "
                "its diagonal."
            )
        self.perfect -= np.log(shares).sum()

    def problem(self, stand_in: Problem) -> Problem:
        model, y = partial(self._whitened, stand_in.model), self._whiten(self.y)
        return replace(stand_in, model=model, y=y, weights=np.ones(len(y)))

    def _whiten(self, rows: FloatArray) -> Any:
        """One at a time: in a batch, equal rows round differently, which gives a jump a slope."""
        solve = partial(scipy.linalg.blas.dtrsv, self.root, lower=True)
        return np.reshape([*map(solve, rows.reshape(-1, len(self.y)))], rows.shape)

    def _whitened(self, model: Model, x: FloatArray, *params: Any) -> Any:
        return self._whiten(model(x, *params) + np.zeros(len(self.y)))  # it may be a constant

    def sd(self, at: Weighted) -> FloatArray:
        return 1 / self.weights


class ErrorsInX(Noise):
    """Normal noise in x and in y. Each true x is fitted too, and χ² counts both misses."""

    def __init__(self, y: FloatArray, yerr: FloatArray, xerr: FloatArray) -> None:
        super().__init__(y, yerr)
        self.xerr = xerr
        self.perfect -= np.sum(np.log(xerr[xerr > 0]) + LOG_TWO_PI / 2)

    def problem(self, stand_in: Problem) -> Problem:
        return replace(stand_in, reweigh=partial(errors_in_x, self.xerr))

    def simulate(self, fit: Curve, rng: np.random.Generator, count: int) -> Problem:
        x = rng.normal(np.asarray(fit.solution.local.at.x), self.xerr, (count, len(self.y)))
        return replace(super().simulate(fit, rng, count), measured_x=x)


class Poisson(Noise):
    """Counts whose mean is the curve. The deviance is 2·Σ [y·log(y/μ) − (y − μ)]."""

    discrete, limits = True, (0, np.inf)

    def __init__(self, y: FloatArray, x: FloatArray) -> None:
        _require_counts("y", y, 0)
        self.y, self.yerr, self.known = y, None, True
        self.perfect = poisson_peak(y).sum()
        self.weights = (_of_neighbours(y, x) + 0.5) ** -0.5

    def problem(self, stand_in: Problem) -> Problem:
        roots = partial(count_roots, None)
        return replace(stand_in, reweigh=poisson, roots=roots)

    def distribution(self, curve: FloatArray, scale: Any) -> Any:
        return scipy.stats.poisson(curve)

    def tails(self, curve: FloatArray, scale: Any, level: float) -> Any:
        """The range of the central `level` of the counts, on the curve's own scale."""
        return np.array(self.distribution(curve, scale).interval(level)) / scale

    def sd(self, at: Weighted) -> FloatArray:
        return np.sqrt(np.maximum(at.curve, 1e-300))

    def simulate(self, fit: Curve, rng: np.random.Generator, count: int) -> Problem:
        counts = self.distribution(fit.solution.local.at.curve, self.scale)
        return replace(
            fit.problem, y=counts.rvs((count, len(self.y)), random_state=rng) / self.scale
        )


class Binomial(Poisson):
    """Successes in `trials`, with the curve as their probability."""

    limits = 0, 1

    def __init__(self, y: FloatArray, x: FloatArray, trials: FloatArray) -> None:
        _require_counts("y", y, 0)
        _require_counts("trials", trials, 1)
        if (y > trials).any():
            raise FitError(
                f"y has more successes than trials in {rows(np.flatnonzero(y > trials))}."
            )
        self.y, self.yerr, self.known, self.scale = y, None, True, trials
        self.perfect = np.sum([1, 1, -1] @ poisson_peak(np.array([y, trials - y, trials])))
        p = (_of_neighbours(y, x) + 0.5) / (_of_neighbours(trials, x) + 1)
        self.weights = np.sqrt(trials / (p * (1 - p)))

    def problem(self, stand_in: Problem) -> Problem:
        roots = partial(count_roots, self.scale)
        return replace(stand_in, reweigh=partial(binomial, self.scale), roots=roots)

    def distribution(self, curve: FloatArray, scale: Any) -> Any:
        return scipy.stats.binom(np.rint(scale).astype(int), curve)

    def sd(self, at: Weighted) -> FloatArray:
        return np.asarray(super().sd(at) * np.sqrt(np.maximum(1 - at.curve, 1e-12) / self.scale))


def choose_noise(kind: Any, x: FloatArray, y: FloatArray, given: dict[str, FloatArray]) -> Noise:
    """The noise of this `kind`, with what is `given` of yerr, ycov, xerr and trials."""
    kind = option("noise", kind, ["normal", "poisson", "binomial"])
    allowed = {"normal": ["yerr", "ycov", "xerr"], "poisson": [], "binomial": ["trials"]}[kind]
    if extra := [name for name in given if name not in allowed]:
        raise FitError(
            f'{extra[0]} has no meaning with noise="{kind}". Leave out one or the other.'
        )
    if kind == "binomial" and "trials" not in given:
        raise FitError("Binomial noise needs `trials`: one number, or one for each point.")
    if kind != "normal":
        return Poisson(y, x) if kind == "poisson" else Binomial(y, x, given["trials"])
    if "ycov" in given:
        if len(given) > 1:
            raise FitError("ycov holds all the noise, so it cannot be combined with yerr or xerr.")
        return Correlated(y, given["ycov"])
    if "yerr" in given and given["yerr"].min() <= 0:
        raise FitError(
            f"yerr contains {given['yerr'].min():g}, but a standard deviation must be positive. "
            "A point with no error would have infinite weight: give it a realistic one."
        )
    if "xerr" not in given:
        return Noise(y, given.get("yerr"))
    if "yerr" not in given or x.ndim > 1:
        raise FitError("xerr needs a single predictor, and yerr to weigh its errors against.")
    if given["xerr"].min() < 0:
        raise FitError(
            f"xerr contains {given['xerr'].min():g}, but an error bar cannot be negative."
        )
    return ErrorsInX(y, given["yerr"], given["xerr"])


def _require_counts(name: str, values: FloatArray, least: int) -> None:
    if (wrong := (values < least) | (values != np.floor(values))).any():
        raise FitError(
            f"{name} has the value {values[wrong][0]:.15g}, but must be whole numbers from {least} "
            "up. Give the counts themselves, not rates or shares, with no background subtracted."
        )


def _of_neighbours(values: FloatArray, x: FloatArray) -> FloatArray:
    """A running mean. Weights taken from each count alone would favour those that fell short."""
    order, means = np.argsort(x if x.ndim == 1 else x[0]), np.empty(len(values))
    padded = values[order].take(np.arange(-2, len(values) + 2), mode="clip")
    means[order] = np.convolve(padded, [0.2] * 5, "valid")
    return means
