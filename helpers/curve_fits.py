"""A fitted curve: its predictions, residuals and bands."""

import math
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np

from helpers.inputs import option
from helpers.messages import FitError, say
from helpers.noise import Noise, Poisson
from helpers.numerics.arrays import FloatArray, Mask
from helpers.numerics.fitting.solving import solve
from helpers.numerics.profiling.curve import Curve
from helpers.numerics.profiling.intervals import interval_ends
from helpers.numerics.profiling.jumps import explore
from helpers.numerics.squares.derivatives import Linearisation
from helpers.numerics.squares.polish import Directions, Solution
from helpers.numerics.squares.problem import Problem
from helpers.predicting import FittedModel
from helpers.results import Fit, confidence_level, critical_value

SAMPLES_AT_ONCE = 500_000  # simulated observations, to keep a bootstrap's memory small


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CurveFit(Fit):
    """A fitted curve.

    The covariance is the inverse of the Fisher information, (JᵀJ)⁻¹. J holds the derivatives of the
    curve by the parameters, divided by the noise. Unknown normal noise is √(RSS / (n − k)).

    Attributes:
        x: The predictors, as an array. `y`, `yerr`, `xerr` and `trials` are kept likewise.
    """

    x: FloatArray
    y: FloatArray
    yerr: FloatArray | None
    xerr: FloatArray | None
    trials: FloatArray | None
    x_name: str | None
    y_name: str | None
    _model: FittedModel
    _noise: Noise
    _problem: Problem
    _solution: Solution

    @property
    def groups(self) -> dict[Any, Any] | None:
        """The positions of each group's points, by label; or None."""
        groups = self._model.groups
        return dict(zip(groups.labels, groups.rows, strict=True)) if groups else None

    def predict(self, x: Any, group: Any = None) -> Any:
        """The fitted curve at x, or that of one `group`: an array, or a float for one number."""
        with self._refitting():
            values = self._model.at(x, group).curve(self.estimate)
        return float(values[0]) if np.isscalar(x) else np.array(values)

    @property
    def residuals(self) -> FloatArray:
        """Observed minus predicted, in the units of y."""
        return np.asarray(self.y - self._noise.scale * self._model.values)

    @property
    def scaled_residuals(self) -> FloatArray:
        """Each residual divided by its standard deviation, if that is known."""
        at = self._solution.local.at
        if self.xerr is not None:
            return at.residuals.copy()
        return np.asarray(self.residuals / self._noise.scale / self._noise.sd(at))

    @property
    def rss(self) -> float:
        """The residual sum of squares, unweighted."""
        return float(np.sum(self.residuals**2))

    @property
    def r_squared(self) -> float:
        """1 − RSS / Σ(y − ȳ)², unweighted. Negative if the mean does better; NaN for flat y."""
        return 1 - self.rss / float(len(self.y) * np.var(self.y)) if np.ptp(self.y) else math.nan

    @property
    def deviance(self) -> float:
        """What was minimised: the RSS, χ², or for counts, 2·(log L of a perfect fit − log L)."""
        return self._solution.local.deviance

    @property
    def chi_squared(self) -> float | None:
        """The χ² of the residuals: for counts, Pearson's. None if the noise is not known."""
        if self.discrete:
            return float(np.sum(self.scaled_residuals**2))
        return self.deviance if self._noise.known else None

    @property
    def dof(self) -> int:
        """Degrees of freedom: points minus parameters of the curve."""
        return len(self.y) - len(self.names)

    @property
    def n_params(self) -> int:
        """How many quantities were estimated. Noise that was not known is one of them."""
        return len(self.names) + (not self._noise.known)

    def band(
        self, x: Any, kind: str = "confidence", level: float = 0.95, group: Any = None
    ) -> tuple[FloatArray, FloatArray]:
        """The lower and upper edges of a pointwise band at x, by the delta method.

        A "confidence" band is for the true curve, a "prediction" band for one new, independent
        observation. Its error bars, or its number of trials, are interpolated from its neighbours'.
        """
        kind, level = option("band", kind, ["confidence", "prediction"]), confidence_level(level)
        with self._refitting():
            curve, objective, bands = self._model.at(x, group), self._objective, []
            is_bent = objective.is_cornered and not objective.jumps.any()
            bounded = self._extremes(objective.active_bounds | is_bent, level)
            jumped = self._extremes(objective.jumps, level)
            for params in [self.estimate, *jumped]:
                centre = curve.curve(params)
                edges = self._confidence(curve, params, centre, level)
                edges = _spanning([*edges, *map(curve.curve, bounded)])
                if kind == "prediction":
                    own = self._scatter(curve.x, group, centre, level)
                    edges = centre + [[-1], [1]] * np.hypot(edges - centre, own)
                bands += [*np.clip(edges, *self._noise.limits)]
        lower, upper = _spanning(bands)
        return lower, upper

    def _extremes(self, which: Mask, level: float) -> list[FloatArray]:
        """A parameter on a bound or at a jump has no standard error, so its interval stands in."""
        if not (which.any() and 0 < self._variance < math.inf):
            return []
        objective, cut = self._objective, self._cut(level)
        ends = [end.point for end in interval_ends(objective, [*np.flatnonzero(which)], cut)]
        # An end that is infinite has no point of its own, and its last may have failed.
        within = objective.loglik(np.array(ends)) > objective.value - 1.1 * cut
        return [*compress(ends, within), *explore(objective, cut)[0]]

    def _confidence(
        self, curve: Problem, params: FloatArray, centre: FloatArray, level: float
    ) -> FloatArray:
        """The edges round the curve at `params`, from the parameters that have standard errors."""
        # Where the curve is not defined, it must not spoil the derivatives elsewhere.
        defined = replace(
            curve, model=lambda *args: np.where(np.isfinite(centre), curve.model(*args), 0)
        )
        wobble = self._solution.local.noise / self._problem.weights.max() if curve.integrates else 0
        axes = self._objective.axes[:, : self._solution.directions.free.sum()]
        spread = Linearisation(defined, params, noise=wobble).jacobian @ axes
        half = self._critical(level) * self._inflated(np.vecdot(spread, spread)) ** 0.5
        nearby = self._objective.clip(params + 0.01 * np.array([axes.T, -axes.T]))
        return self._noise.confidence(centre, half, curve.curves(nearby) if self.discrete else half)

    def _scatter(self, x: FloatArray, group: Any, centre: FloatArray, level: float) -> Any:
        """How far a new observation may lie from the true curve."""
        noise, usual = self._noise, partial(self._model.interpolated, x=x, group=group)
        if isinstance(noise, Poisson):
            return noise.tails(centre, np.rint(usual(noise.scale)), level) - centre
        sd = self._variance**0.5 * usual(noise.sd(self._solution.local.at))
        return self._critical(level) * sd

    @property
    def _variance(self) -> float:
        return 1.0 if self._noise.known else self.deviance / self.dof if self.dof else math.inf

    @cached_property
    def _objective(self) -> Curve:
        solution = self._solution
        if self.discrete:  # the descent's weights were chosen for speed; these give the information
            local = copy(solution.local)
            local.jacobian = local.jacobian / (local.at.weights * self._noise.sd(local.at))[:, None]
            solution = solution._replace(directions=Directions(local, solution.directions.free))
        # With no noise, or none known, any small scale serves: `_inflated` puts the result right.
        is_usual = 0 < self._variance < math.inf
        sigma = self._variance**0.5 if is_usual else 1e8 * solution.local.noise or 1.0
        with np.errstate(all="ignore"):
            return Curve(self._problem, solution, self._noise.loglik, sigma)

    def _inflated(self, covariance: FloatArray) -> FloatArray:
        if 0 < self._variance < math.inf:
            return covariance
        scalable = np.isfinite(covariance) & (covariance != 0)
        return np.where(scalable, np.copysign(self._variance, covariance), covariance)

    def _is_unchanged(self) -> bool:
        return self._model.is_unchanged()

    def _resampled(self, count: int, rng: np.random.Generator) -> FloatArray:
        if self._variance == math.inf:
            raise FitError("With as many parameters as points, the noise cannot be estimated.")
        objective, size, batches = self._objective, max(1, SAMPLES_AT_ONCE // len(self.y)), []
        for done in range(0, count, size):
            samples = self._noise.simulate(objective, rng, min(size, count - done))
            points = objective.resample(samples)
            # What the quick descent leaves in doubt is fitted as the data themselves were.
            for i in np.flatnonzero(np.isnan(points[:, 0]) | objective.is_cornered):
                sample = samples.samples(i)
                stand_in = replace(sample, reweigh=None, roots=None)
                found = solve(sample, stand_in, self.estimate, self._noise.known)
                points[i] = found.local.params if found.sound else np.nan
            if self.discrete:
                points[~self._noise.is_possible(objective.problem.curves(points), samples.y)] = (
                    np.nan
                )
            batches.append(points)
        return np.concatenate(batches)

    def _critical(self, level: float) -> float:
        return critical_value(level, math.inf if self._noise.known else self.dof)

    def _title(self) -> str:
        size = f"{len(self.y):,}"
        if self.trials is not None:
            return say(f"Binomial fit to {size} counts")
        if self.discrete:
            return say(f"Poisson fit to {size} counts")
        return say(f"Least-squares fit to {size} points")

    def _summary(self) -> list[str]:
        if self.discrete:
            quality = say(f"deviance = {self.deviance:.5g} on {self.dof} degrees of freedom")
        elif self._noise.known:
            quality = say(f"χ² = {self.deviance:.5g} on {self.dof} degrees of freedom")
        else:
            quality = f"RSS = {self.deviance:.5g}, R² = {self.r_squared:z.4f}"
        held = ", ".join(f"{name} = {value:g}" for name, value in self._parameters.fixed.items())
        return [quality, *super()._summary(), *([say(f"fixed: {held}")] if held else [])]


def _spanning(curves: list[FloatArray]) -> FloatArray:
    """The lowest and the highest at each x."""
    return np.array([np.fmin.reduce(curves), np.fmax.reduce(curves)])
