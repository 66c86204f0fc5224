"""Answer key to the exercises of chapter 11, Least squares is maximum likelihood."""

from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from scipy import stats

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import Pair, if_distinct, normal_peak, origin_slope
from .tables import table

HALF_LOST = Slip(
    "½ lost from −χ²/2",
    "A factor of 2 has been lost. A change in χ² is not the same change in log L.",
)
WIDTH_FOR_FREE = Slip(
    "width term dropped",
    "The term in the logarithm of the width is missing. It holds a parameter, so it must stay.",
)
NORMAL_ESTIMATE = Slip(
    "normal noise assumed",
    "This is the result for normal noise. The question assumes another distribution.",
)
WRONG_BARS = Slip(
    "weights turned into the wrong error bars",
    "The weights were not turned into the right error bars. Solve w = 1/σ² for σ, and pass that.",
)
DENSITY_OF_LOGS = Slip(
    "density of log y for density of y",
    "This is the log-likelihood of the logarithms. The density of y itself has a factor 1/y.",
)
VARIANCE_AS_SCALE = Slip(
    "variance passed as scale",
    "This gives scipy the variance. Its scale is the standard deviation.",
)
RATIO_OF_CHI_SQUARED = Slip(
    "ratio of χ² values",
    "This divides one χ² by the other. It is their difference that enters log L.",
)
MEDIAN_DISTANCE = Slip(
    "median distance for mean distance",
    "This is the median of the distances. What did the likelihood equation for τ give?",
)
JACOBIAN_SIGN = Slip(
    "multiplied by y for divided",
    "The sum of log y has the wrong sign. Each density is divided by y.",
)
INTERCEPT_ADDED = Slip(
    "intercept added",
    "This line has an intercept. The model goes through the origin.",
)
FACTOR_ONCE = Slip(
    "factor taken once",
    "A factor that every observation contributes has been counted only once, not n times.",
)
SIGMA_NOT_SQUARED = Slip(
    "σ for σ² in the logarithm",
    "The logarithm has been given σ where the formula has σ².",
)
ABOUT_THE_MEAN = Slip(
    "distances from the mean",
    "This measures the distances from the sample mean. Measure them from your estimate of μ.",
)
RATIOS_AVERAGED = Slip(
    "ratios averaged",
    "This averages the ratios y/x. Under multiplying noise it is their logarithms that are normal.",
)
SLOPE_NOT_REFITTED = Slip(
    "slope of the other model",
    "This keeps the slope from part (a). Each noise model has a best slope of its own.",
)
DIFFERENCE_OF_CHI_SQUARED = Slip(
    "difference in χ² for ratio",
    "This is the difference in χ². Turn it into a difference in log L, and that into a ratio.",
)
JITTER_NOT_SQUARED = Slip(
    "jitter not squared",
    "The jitter is a standard deviation. Square it before you add it to a variance.",
)
SIGNS_KEPT = Slip(
    "absolute values left out",
    "The residuals have kept their signs, so they cancel. Take each one's absolute value first.",
)
SQUARES_FOR_DISTANCES = Slip(
    "squares for distances",
    "This squares the residuals, as for normal noise. The Laplace density has their sizes.",
)
RESIDUALS_NOT_SCALED = Slip(
    "residuals not divided by τ",
    "The weights were worked out from the plain residuals. Divide each residual by τ first.",
)
RATIO_OF_TOTALS = Slip(
    "ratio of the totals",
    "This divides the total timber by the total of the cylinders. Work with each tree's log(y/x).",
)
DIVIDED_BY_Y = Slip(
    "factor 1/y under added noise",
    "This divides the densities by y. Under added noise they are already densities of y.",
)
SLOPE_FOR_ADDED_NOISE = Slip(
    "added noise assumed",
    "This is the least-squares slope, which belongs to added noise. Here the noise multiplies.",
)
ONE_TERM_SHORT = Slip(
    "n − 1 for n",
    "This divides by n − 1. Which denominator does the likelihood equation for τ give?",
)


def report(random: RandomState) -> tuple[int, float]:
    n = random.randint(12, 30)
    return n, round(n * random.uniform(5, 30), 1)


def two_fits(random: RandomState) -> tuple[float, float]:
    better = round(random.uniform(14, 26), 1)
    return better, round(better + random.uniform(2.5, 9), 1)


def timings(random: RandomState) -> Values:
    times = random.laplace(random.uniform(20, 40), 0.4, size=15)
    times[random.randint(15)] += random.uniform(8, 15)
    return times.round(2)


def laplace(mu: float, tau: float, y: Values) -> float:
    return float(stats.laplace.logpdf(y, mu, tau).sum())


def normal(residuals: Values, sigma: Values | float) -> float:
    return float(np.sum(stats.norm.logpdf(residuals, scale=sigma)))


def glitches(random: RandomState) -> Pair:
    x = np.arange(30.0)
    y = random.normal(random.uniform(1, 3) * x + random.uniform(10, 20), 1)
    y[20 + random.permutation(10)[:3]] -= random.uniform(15, 25, size=3)
    return x, y.round(2)


class Reweighted(NamedTuple):
    """The data, their least-squares line, that line reweighted once, and the Student t maximum."""

    data: Pair
    plain: Values
    first: Values
    final: Values
    loglik: float


def reweight(data: Pair) -> Reweighted:
    """Iterate the likelihood equations of a line with t noise, ν = 4, from least squares."""
    x, y = data
    design = np.vander(x, 2)
    lines = [np.polyfit(x, y, 1)]
    residuals = y - design @ lines[0]
    variance = np.mean(residuals**2)
    for _ in range(100):
        weights = 5 / (4 + residuals**2 / variance)
        weighted = design.T * weights
        lines.append(np.linalg.solve(weighted @ design, weighted @ y))
        residuals = y - design @ lines[-1]
        variance = weights @ residuals**2 / len(y)
    scale = np.sqrt(variance)
    loglik = stats.t.logpdf(residuals, 4, scale=scale).sum()
    return Reweighted(data, lines[0], lines[1], np.append(lines[-1], scale), float(loglik))


def with_bars(fits: Reweighted, power: float) -> Values:
    """The first reweighted line, if the weights to this power are passed as error bars."""
    x, y = fits.data
    residuals = y - np.polyval(fits.plain, x)
    weights = 5 / (4 + residuals**2 / np.mean(residuals**2))
    return np.polyfit(x, y, 1, w=weights**-power)


def normal_fit(fits: Reweighted) -> Values:
    x, y = fits.data
    return np.append(fits.plain, np.std(y - np.polyval(fits.plain, x)))


def cylinders(random: RandomState) -> Pair:
    """For 25 trees, the volume of a cylinder of the same size and that of the timber, in ft³."""
    trees = table("trees.csv").iloc[np.sort(random.permutation(31)[:25])]
    cylinder = np.pi * (trees["diameter"] / 24) ** 2 * trees["height"]
    return cylinder.to_numpy().round(1), trees["volume"].to_numpy()


def added_noise(x: Values, y: Values) -> float:
    return normal_peak(len(y), np.sum((y - origin_slope(x, y) * x) ** 2))


def with_intercept(x: Values, y: Values) -> float | None:
    peak = normal_peak(len(y), np.sum((y - np.polyval(np.polyfit(x, y, 1), x)) ** 2))
    return if_distinct(peak, added_noise(x, y), 0.02)


def with_other_slope(x: Values, y: Values) -> float | None:
    """The peak for added noise at the slope of part (a), unless it is too near the right one."""
    peak = normal_peak(len(y), np.sum((y - stats.gmean(y / x) * x) ** 2))
    return if_distinct(peak, added_noise(x, y), 0.02)


def mean_ratio(x: Values, y: Values) -> float | None:
    """The mean of y / x, unless it is too near the least-squares slope to tell apart."""
    return if_distinct(float(np.mean(y / x)), origin_slope(x, y), 0.0003)


def noise_in_logs(x: Values, y: Values) -> float:
    return normal_peak(len(y), len(y) * np.var(np.log(y / x)))


def with_scale(fits: Reweighted, tau: float) -> Values | None:
    """The first reweighted line with another τ, unless it is too near the right one."""
    x, y = fits.data
    weights = 5 / (4 + ((y - np.polyval(fits.plain, x)) / tau) ** 2)
    line = np.polyfit(x, y, 1, w=np.sqrt(weights))
    return None if np.allclose(line, fits.first, rtol=0.01) else line


def peak_lost(n: int, used: int) -> float:
    """How much lower log L is when σ² is E divided by `used` and not by n."""
    return float(n / 2 * np.log(n / used) - (n - used) / 2)


EXERCISES = [
    Exercise(
        "11.1",
        reread="11.2",
        data=report,
        a=Number(
            lambda d: np.sqrt(d[1] / d[0]),
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.DF_FOR_N(lambda d: np.sqrt(d[1] / (d[0] - 3))),
                slips.N_MINUS_ONE(lambda d: np.sqrt(d[1] / (d[0] - 1))),
                slips.SUM_FOR_MEAN(lambda d: np.sqrt(d[1])),
            ],
        ),
        b=Number(
            lambda d: normal_peak(*d),
            decimals=2,
            slips=[
                slips.LOGLIK_SIGN,
                slips.FACTOR_TWO,
                slips.CONSTANT_DROPPED(lambda d: normal_peak(*d) + d[0] / 2),
                slips.CONSTANT_DROPPED(lambda d: normal_peak(*d) + d[0] / 2 * np.log(2 * np.pi)),
                SIGMA_NOT_SQUARED(lambda d: normal_peak(*d) + d[0] / 4 * np.log(d[1] / d[0])),
                slips.DF_FOR_N(lambda d: normal_peak(*d) - peak_lost(d[0], d[0] - 3)),
                slips.DF_FOR_N(lambda d: normal_peak(d[0], d[1] * d[0] / (d[0] - 3))),
                slips.LOG10(lambda d: -d[0] / 2 * (np.log10(2 * np.pi * d[1] / d[0]) + 1)),
            ],
            from_parts=[lambda d, a: normal_peak(d[0], d[0] * a**2)],
        ),
        c=Choice(
            "AC",
            several=True,
            why={
                "B": "Look at where the curve enters log L. Did its shape matter?",
                "D": "The values of x are taken as given. Which quantity has the distribution?",
            },
        ),
    ),
    Exercise(
        "11.2",
        reread="11.3",
        data=two_fits,
        a=Number(
            lambda d: np.exp((d[1] - d[0]) / 2),
            digits=3,
            slips=[
                HALF_LOST(lambda d: np.exp(d[1] - d[0])),
                slips.RECIPROCAL,
                slips.LOGGED,
                RATIO_OF_CHI_SQUARED(lambda d: d[0] / d[1]),
                RATIO_OF_CHI_SQUARED(lambda d: d[1] / d[0]),
                DIFFERENCE_OF_CHI_SQUARED(lambda d: d[1] - d[0]),
                HALF_LOST(lambda d: np.exp(d[0] - d[1])),
            ],
        ),
        b=Function(
            lambda jitter, e, yerr: normal(e, np.hypot(yerr, jitter)),
            probes=[(2.0, [1.0, -4.0, 2.5], [1.0, 2.0, 0.5]), (0.3, [0.2, -1.0], [0.4, 1.5])],
            added_probes=[(0.1, [0.05, -0.1, 0.02], [0.08, 0.12, 0.05])],
            slips=[
                slips.LOGLIK_SIGN,
                slips.FACTOR_TWO,
                slips.MEAN_FOR_SUM(lambda j, e, yerr: normal(e, np.hypot(yerr, j)) / len(e)),
                slips.SDS_ADDED(lambda jitter, e, yerr: normal(e, yerr + jitter)),
                VARIANCE_AS_SCALE(lambda jitter, e, yerr: normal(e, yerr**2 + jitter**2)),
                slips.CONSTANT_DROPPED(
                    lambda j, e, yerr: normal(e, np.hypot(yerr, j)) + len(e) / 2 * np.log(2 * np.pi)
                ),
                WIDTH_FOR_FREE(lambda j, e, yerr: -np.sum(e**2 / (yerr**2 + j**2)) / 2),
                JITTER_NOT_SQUARED(lambda j, e, yerr: normal(e, np.sqrt(yerr**2 + j))),
                SIGMA_NOT_SQUARED(
                    lambda j, e, yerr: (
                        normal(e, np.hypot(yerr, j)) + np.log(np.hypot(yerr, j)).sum() / 2
                    )
                ),
                HALF_LOST(
                    lambda j, e, yerr: (
                        normal(e, np.hypot(yerr, j)) - np.sum(e**2 / (yerr**2 + j**2)) / 2
                    )
                ),
            ],
        ),
    ),
    Exercise(
        "11.3",
        reread="11.4",
        data=timings,
        a=Function(
            laplace,
            probes=[(1.0, 2.0, [0.5, 3.0, -2.0]), (10.0, 0.3, [9.0, 10.4])],
            added_probes=[(-0.5, 0.1, [-0.45, -0.6, -0.52])],
            slips=[
                slips.LOGLIK_SIGN,
                slips.MEAN_FOR_SUM(lambda mu, tau, y: laplace(mu, tau, y) / len(y)),
                slips.FACTOR_TWO(lambda mu, tau, y: laplace(mu, tau, y) + len(y) * np.log(2)),
                WIDTH_FOR_FREE(lambda mu, tau, y: -np.sum(abs(y - mu)) / tau),
                FACTOR_ONCE(lambda mu, tau, y: -np.log(2 * tau) - np.sum(abs(y - mu)) / tau),
                SIGNS_KEPT(lambda mu, tau, y: -len(y) * np.log(2 * tau) - np.sum(y - mu) / tau),
                SIGNS_KEPT(
                    lambda mu, tau, y: -len(y) * np.log(2 * tau) - abs(np.sum(y - mu)) / tau
                ),
                SQUARES_FOR_DISTANCES(
                    lambda mu, tau, y: -len(y) * np.log(2 * tau) - np.sum((y - mu) ** 2) / tau
                ),
            ],
        ),
        b=Number(np.median, decimals=2, slips=[NORMAL_ESTIMATE(np.mean)]),
        c=Number(
            lambda y: np.mean(abs(y - np.median(y))),
            digits=3,
            slips=[
                NORMAL_ESTIMATE(np.std),
                ABOUT_THE_MEAN(lambda y: np.mean(abs(y - y.mean()))),
                MEDIAN_DISTANCE(lambda y: np.median(abs(y - np.median(y)))),
                slips.SUM_FOR_MEAN(lambda y: np.sum(abs(y - np.median(y)))),
                ONE_TERM_SHORT(lambda y: np.sum(abs(y - np.median(y))) / (len(y) - 1)),
                SQUARES_FOR_DISTANCES(lambda y: np.sqrt(np.mean((y - np.median(y)) ** 2))),
            ],
        ),
        d=Choice(
            "C",
            why={
                "A": "Look at your formula for the scale. Does the slow reading enter it?",
                "B": "The reading stays on the same side of the middle one. Does the median move?",
                "D": "One estimate depends on the order alone, and the other on the distances.",
            },
        ),
    ),
    Exercise(
        "11.4",
        reread="11.4, 11.5",
        data=glitches,
        work=reweight,
        a=Array(
            lambda fits: fits.first,
            digits=3,
            names=["a", "b"],
            slips=[
                slips.WRONG_ORDER,
                slips.UNWEIGHTED(lambda fits: fits.plain),
                WRONG_BARS(lambda fits: with_bars(fits, 1)),
                WRONG_BARS(lambda fits: with_bars(fits, 1 / 2)),
                WRONG_BARS(lambda fits: with_bars(fits, -1)),
                RESIDUALS_NOT_SCALED(lambda fits: with_scale(fits, 1)),
            ],
        ),
        b=Array(
            lambda fits: fits.final,
            digits=3,
            names=["a", "b", "scale"],
            slips=[
                NORMAL_ESTIMATE(normal_fit),
                slips.WRONG_ORDER(lambda fits: fits.final[[1, 0, 2]]),
            ],
        ),
        c=Number(
            lambda fits: fits.loglik,
            decimals=1,
            slips=[
                slips.LOGLIK_SIGN,
                slips.MEAN_FOR_SUM(lambda fits: fits.loglik / 30),
                slips.CONSTANT_DROPPED(lambda fits: fits.loglik - 30 * stats.t.logpdf(0, 4)),
                NORMAL_ESTIMATE(lambda fits: normal_peak(30, 30 * normal_fit(fits)[2] ** 2)),
            ],
            from_parts=[
                lambda fits, b: np.sum(
                    stats.t.logpdf(fits.data[1], 4, np.polyval(b[:2], fits.data[0]), b[2])
                )
            ],
        ),
    ),
    Exercise(
        "11.5",
        reread="11.2",
        data=cylinders,
        a=Number(
            lambda d: np.exp(np.mean(np.log(d[1] / d[0]))),
            digits=4,
            slips=[
                slips.LOGGED,
                slips.RECIPROCAL,
                SLOPE_FOR_ADDED_NOISE(lambda d: origin_slope(*d)),
                RATIOS_AVERAGED(lambda d: mean_ratio(*d)),
                slips.PERCENT,
                RATIO_OF_TOTALS(
                    lambda d: if_distinct(d[1].sum() / d[0].sum(), stats.gmean(d[1] / d[0]), 0.0002)
                ),
            ],
        ),
        b=Number(
            lambda d: noise_in_logs(*d) - np.sum(np.log(d[1])),
            decimals=2,
            slips=[
                slips.LOGLIK_SIGN,
                DENSITY_OF_LOGS(lambda d: noise_in_logs(*d)),
                JACOBIAN_SIGN(lambda d: noise_in_logs(*d) + np.sum(np.log(d[1]))),
                slips.N_MINUS_ONE(
                    lambda d: noise_in_logs(*d) - np.sum(np.log(d[1])) - peak_lost(25, 24)
                ),
            ],
            from_parts=[
                lambda d, a: (
                    normal_peak(len(d[1]), np.sum(np.log(d[1] / (a * d[0])) ** 2))
                    - np.log(d[1]).sum()
                )
            ],
        ),
        c=Number(
            lambda d: added_noise(*d),
            decimals=2,
            slips=[
                slips.LOGLIK_SIGN,
                INTERCEPT_ADDED(lambda d: with_intercept(*d)),
                SLOPE_NOT_REFITTED(lambda d: with_other_slope(*d)),
                DIVIDED_BY_Y(lambda d: added_noise(*d) - np.sum(np.log(d[1]))),
            ],
        ),
    ),
]
