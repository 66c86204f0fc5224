"""Answer key to the exercises of chapter 17, Counts and spectra."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.random import RandomState
from scipy import stats
from scipy.optimize import brentq, curve_fit, leastsq, newton
from scipy.special import kl_div, xlogy

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.precision import TOLERANCE, Precision
from course.checking.slips import Values

from .calculations import Pair, if_distinct
from .tables import table

NO_TOTALS = Slip(
    "deviance without y − μ",
    "The term y − μ is missing. It adds up to zero for some fits, but not for every curve.",
)
PEARSON = Slip(
    "Pearson's statistic for the deviance",
    "This is Σ (y − μ)²/μ, which is close to the deviance only when the counts are large.",
)
EMPTY_DROPPED = Slip(
    "empty bins left out",
    "The empty bins were left out. A count of 0 is a measurement too.",
)
ROWS_AVERAGED = Slip(
    "rows counted once each",
    "This counts each row of the table once. A row stands for many intervals.",
)
PLAIN_MEAN = Slip(
    "plain mean",
    "This is the plain mean, which maximises the likelihood. Minimise the sum that is given.",
)
FIXED_DENOMINATOR = Slip(
    "denominator held fixed",
    "This treats the denominator as a constant. It holds μ too, and must be differentiated.",
)
ROOT_Y_BARS = Slip(
    "√y error bars",
    "This is least squares with √y error bars. Maximise the Poisson likelihood.",
)
EQUAL_WEIGHTS = Slip(
    "ordinary least squares",
    "This is ordinary least squares, which treats all counts as equally noisy. Use the error bars.",
)
HEIGHT = Slip("height for area", "This is the height of the peak. The question asks for its area.")
WALD = Slip(
    "Wald interval",
    "This is the estimate ± 1.96 standard errors. The question asks for the profile interval.",
)
MEAN_LIFE = Slip(
    "mean life for half-life",
    "This is the time in which the rate falls by a factor of e, not by half.",
    lambda right: [right / np.log(2)],
)
MORE_THAN = Slip(
    "more than for at least",
    "This is the chance of more than the count. `sf(n)` leaves out n itself.",
)
CHANCES_ADDED = Slip(
    "chances added",
    "This adds the bins' chances, and so counts a spectrum with two high bins twice.",
)
WITH_BACKGROUND = Slip(
    "limit on signal plus background",
    "This is the limit on the whole mean. Part of that is background.",
)
ONE_SIDED = Slip("fall of 1.35", "This is where log L has fallen by 1.35. Use a fall of 1.92.")
BAR_HEIGHTS = Slip(
    "mean height of the bars",
    "This is the mean number of intervals in a bin. The question counts particles in an interval.",
)
NOT_POISSON = Slip(
    "Poisson noise left out",
    "This is ordinary least squares. Tell the fit that the noise is Poisson.",
)
NO_BACKGROUND = Slip(
    "background left out",
    "This curve decays to zero, so it takes the background for part of the source.",
)
EXACTLY = Slip(
    "exactly for at least",
    "This is the chance of exactly that count. Higher counts must be included too.",
)
EVERY_BIN = Slip(
    "every bin for any bin",
    "This is the chance that every bin is so high. One such bin is enough.",
)
HALF_FALL = Slip(
    "fall of 0.96",
    "This is where the deviance has risen by 1.92. It changes twice as fast as log L.",
)
NEGATIVE_SIGNAL = Slip(
    "maximum at a negative signal",
    "This measures the fall from a maximum at a negative A. Which allowed A has the highest log L?",
)

Curve = Callable[..., Values]
RISE = stats.chi2.ppf(0.95, 1)
BINS, BACKGROUND = 200, 6.0


def deviance(y: Values, mu: Values | float) -> float:
    return float(2 * np.sum(kl_div(y, mu)))


def poisson_fit(curve: Curve, y: Values, start: Values) -> tuple[Values, Values, float]:
    """Estimates, approximate standard errors and deviance, from the deviance's signed roots."""

    def roots(params: Values) -> Values:
        mu = np.maximum(curve(*params), 1e-9)
        return np.asarray(np.sign(y - mu) * np.sqrt(2 * np.abs(kl_div(y, mu))))

    params, cov, *_ = leastsq(roots, start, full_output=True, ftol=1e-10)
    return params, np.sqrt(np.diag(cov)), deviance(y, curve(*params))


@dataclass(frozen=True)
class Counted:
    """A Poisson fit, whose first parameter is the one of interest."""

    model: Curve
    x: Values
    y: Values
    params: Values
    error: float
    deviance: float

    @cached_property
    def interval(self) -> Values:
        return np.array([self.end(-1), self.end(1)])

    def end(self, side: int) -> float:
        """The root of the deviance's rise is nearly straight, so secants need few refits."""
        best, rest = self.params[0], self.params[1:]

        def excess(value: float) -> float:
            nonlocal rest
            if value == best:
                return float(-np.sqrt(RISE))
            rest, _, least = poisson_fit(partial(self.model, self.x, value), self.y, rest)
            return float(np.sqrt(least - self.deviance) - np.sqrt(RISE))

        wald = best + side * np.sqrt(RISE) * self.error
        return float(newton(excess, best, x1=wald, tol=1e-3 * self.error))

    def wald(self) -> Values:
        """With the Fisher information, as the helpers have it."""
        mu, steps = self.model(self.x, *self.params), 1e-6 * np.eye(len(self.params))
        slopes = np.array([self.model(self.x, *(self.params + h)) - mu for h in steps]) / 1e-6
        error = np.sqrt(np.linalg.inv(slopes / mu @ slopes.T)[0, 0])
        return np.asarray(self.params[0] + np.sqrt(RISE) * error * np.array([-1, 1]))

    def squares(self, bars: Values | None = None) -> Values:
        return np.asarray(curve_fit(self.model, self.x, self.y, self.params, sigma=bars)[0])

    def with_root_bars(self) -> Values:
        return self.squares(np.sqrt(np.maximum(self.y, 1)))

    def without_empty_bins(self) -> Values:
        return counted(self.model, (self.x[self.y > 0], self.y[self.y > 0]), self.params).params

    def without_background(self) -> Values:
        return poisson_fit(lambda *rest: self.model(self.x, *rest, 0), self.y, self.params[:-1])[0]

    def pearson(self) -> float:
        mu = self.model(self.x, *self.params)
        return float(np.sum((self.y - mu) ** 2 / mu))

    def apart(self, slipped: Values) -> Values | None:
        return apart_or_none(slipped[:1], self.params[:1])


def counted(model: Curve, data: Pair, start: Values) -> Counted:
    x, y = data
    params, errors, least = poisson_fit(lambda *params: model(x, *params), y, start)
    return Counted(model, x, y, params, errors[0], least)


def flashes() -> Pair:
    rows = table("alpha_counts.csv")
    return rows["particles"].to_numpy(), rows["intervals"].to_numpy()


def expected_flashes(data: Pair) -> tuple[float, Values, Values]:
    """The mean, and the observed and expected numbers of intervals."""
    particles, intervals = data
    mean = float(np.average(particles, weights=intervals))
    return mean, intervals, intervals.sum() * stats.poisson.pmf(particles, mean)


def background(random: RandomState) -> Values:
    return np.maximum(random.poisson(random.uniform(6, 9), size=20), 1)


def titanium(random: RandomState) -> Pair:
    rows = table("xrf_spectrum.csv").iloc[940:1041]
    counts = random.binomial(rows["counts"].to_numpy(), 0.02)
    return rows["channel"].to_numpy(), np.asarray(counts)


def peak(x: Values, area: float, centre: float, width: float, level: float) -> Values:
    bell = np.exp(-(((x - centre) / width) ** 2) / 2) / (np.sqrt(2 * np.pi) * width)
    return np.asarray(area * bell + level)


def decay(t: Values, half_life: float, first: float, level: float) -> Values:
    return np.asarray(first * 2 ** (-t / half_life) + level)


def decays(random: RandomState) -> Pair:
    t = np.arange(5.0, 600, 10)
    return t, np.asarray(random.poisson(decay(t, random.uniform(45, 75), 40, 1.5)))


def search(random: RandomState) -> Values:
    return np.asarray(random.poisson(BACKGROUND, size=BINS))


def local_chance(counts: Values) -> float:
    return float(stats.poisson.sf(counts.max() - 1, BACKGROUND))


def limit(counts: Values, rise: float = RISE, lowest: float = BACKGROUND) -> float:
    """The upper limit on a signal in the first bin, whose best mean is at least `lowest`."""
    best = max(counts[0], lowest)
    top = brentq(lambda mu: deviance(counts[0], mu) - deviance(counts[0], best) - rise, best, 100)
    return float(top - BACKGROUND)


def apart_or_none(slipped: Values, right: Values) -> Values | None:
    """A slip's values, unless an answer to 3 digits could be taken for either."""
    apart = Precision(digits=3).error(slipped, right).max() > 2 * TOLERANCE
    return slipped if apart else None


EXERCISES = [
    Exercise(
        "17.1",
        reread="17.3",
        shared=flashes,
        work=expected_flashes,
        a=Function(
            deviance,
            probes=[([3, 0, 8], [2.5, 1.5, 5.0]), ([0, 12], [0.4, 15.0])],
            slips=[
                slips.FACTOR_TWO,
                slips.SIGN,
                NO_TOTALS(lambda y, mu: 2 * np.sum(xlogy(y, y / mu))),
                PEARSON(lambda y, mu: np.sum((y - mu) ** 2 / mu)),
                EMPTY_DROPPED(lambda y, mu: deviance(y[y > 0], mu[y > 0])),
            ],
        ),
        b=Number(
            lambda d: d[0],
            digits=4,
            slips=[
                ROWS_AVERAGED(lambda d: np.arange(len(d[1])).mean()),
                BAR_HEIGHTS(lambda d: d[1].mean()),
            ],
        ),
        c=Number(
            lambda d: deviance(d[1], d[2]),
            digits=3,
            slips=[
                slips.FACTOR_TWO,
                PEARSON(lambda d: np.sum((d[1] - d[2]) ** 2 / d[2])),
                EMPTY_DROPPED(lambda d: deviance(d[1][d[1] > 0], d[2][d[1] > 0])),
            ],
            from_parts=[
                lambda d, b: deviance(d[1], d[1].sum() * stats.poisson.pmf(np.arange(len(d[1])), b))
            ],
        ),
    ),
    Exercise(
        "17.2",
        reread="17.4",
        data=background,
        a=Number(stats.hmean, digits=4, slips=[PLAIN_MEAN(np.mean), slips.RECIPROCAL]),
        b=Number(
            lambda y: np.sqrt(np.mean(y**2)),
            digits=4,
            slips=[FIXED_DENOMINATOR(np.mean), slips.SQUARED],
        ),
        c=Choice(
            "B",
            why={
                "A": "More bins make an average steadier. Do they change what it is an average of?",
                "C": "Compare your two estimates with the plain mean. Are they on the same side?",
                "D": "Work out the mean of y² for a Poisson count, and take its square root.",
            },
        ),
    ),
    Exercise(
        "17.3",
        reread="17.1, 17.2, 17.4",
        data=titanium,
        work=lambda d: counted(peak, d, np.array([250, 995, 11, 2.6])),
        a=Number(
            lambda fit: fit.params[0],
            digits=3,
            slips=[
                HEIGHT(lambda fit: fit.params[0] / (np.sqrt(2 * np.pi) * fit.params[2])),
                ROOT_Y_BARS(lambda fit: fit.apart(fit.with_root_bars())),
                NOT_POISSON(lambda fit: fit.apart(fit.squares())),
            ],
        ),
        b=Array(
            lambda fit: fit.interval,
            digits=3,
            names=["lower", "upper"],
            slips=[slips.WRONG_ORDER, WALD(lambda f: apart_or_none(f.wald(), f.interval))],
        ),
        c=Array(
            lambda fit: [fit.params[3], fit.with_root_bars()[3]],
            digits=3,
            slips=[slips.WRONG_ORDER, EQUAL_WEIGHTS(lambda f: [f.params[3], f.squares()[3]])],
        ),
    ),
    Exercise(
        "17.4",
        reread="17.2, 17.3, 17.4",
        data=decays,
        work=lambda d: counted(decay, d, np.array([60, 40, 1.5])),
        a=Number(
            lambda fit: fit.params[0],
            digits=3,
            slips=[
                MEAN_LIFE,
                EMPTY_DROPPED(lambda fit: fit.apart(fit.without_empty_bins())),
                NOT_POISSON(lambda fit: fit.apart(fit.squares())),
                ROOT_Y_BARS(lambda fit: fit.apart(fit.with_root_bars())),
                NO_BACKGROUND(lambda fit: fit.apart(fit.without_background())),
            ],
        ),
        b=Array(
            lambda fit: fit.interval,
            digits=3,
            names=["lower", "upper"],
            slips=[slips.WRONG_ORDER, WALD(lambda f: apart_or_none(f.wald(), f.interval))],
        ),
        c=Number(
            lambda fit: fit.deviance,
            decimals=1,
            slips=[
                slips.FACTOR_TWO,
                PEARSON(lambda fit: if_distinct(fit.pearson(), fit.deviance, 0.13)),
            ],
        ),
    ),
    Exercise(
        "17.5",
        reread="17.5",
        data=search,
        a=Number(
            local_chance,
            digits=3,
            slips=[
                MORE_THAN(lambda y: stats.poisson.sf(y.max(), BACKGROUND)),
                EXACTLY(lambda y: stats.poisson.pmf(y.max(), BACKGROUND)),
            ],
        ),
        b=Number(
            lambda y: 1 - (1 - local_chance(y)) ** BINS,
            digits=3,
            slips=[
                slips.COMPLEMENT,
                CHANCES_ADDED(lambda y: BINS * local_chance(y) if y.max() < 17 else None),
                EVERY_BIN(lambda y: local_chance(y) ** BINS),
            ],
            from_parts=[lambda _, a: 1 - (1 - a) ** BINS],
        ),
        c=Number(
            limit,
            digits=3,
            slips=[
                WITH_BACKGROUND(lambda y: limit(y) + BACKGROUND),
                ONE_SIDED(lambda y: limit(y, stats.chi2.ppf(0.9, 1))),
                HALF_FALL(lambda y: limit(y, RISE / 2)),
                NEGATIVE_SIGNAL(lambda y: limit(y, lowest=0) if y[0] < BACKGROUND else None),
            ],
        ),
    ),
]
