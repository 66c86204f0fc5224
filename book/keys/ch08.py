"""Answer key to the exercises of chapter 8, One parameter: the Bernoulli distribution."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy import special, stats

from course.checking import Array, Count, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct
from .home_or_away import either_side
from .tables import table

ORDERINGS_COUNTED = Slip(
    "orderings counted",
    "This includes the number of orderings. The data are one particular sequence.",
)
NOT_NORMALISED = Slip(
    "total probability not 1",
    "The factor that makes the total probability 1 is missing. It depends on the parameter.",
)
FACTOR_ONCE = Slip(
    "factor taken once",
    "A factor that every observation contributes has been counted only once, not n times.",
)
SLOPE_OF_L = Slip(
    "slope of L for slope of log L",
    "This is the derivative of L. The score is the derivative of log L.",
)
INNER_SIGN = Slip(
    "sign of a derivative",
    "One term has the wrong sign. What is the derivative of −1/μ?",
)
SHARES_FOR_COUNTS = Slip(
    "shares for counts",
    "These are shares or probabilities. The question asks for numbers of matches.",
)
MINUTES_FOR_HOURS = Slip(
    "minutes for hours",
    "This is a rate per minute. The question asks for a rate per hour.",
)
SHARE_OBSERVED = Slip(
    "observed share for fitted probability",
    "This is the share in the sample. The question asks what the fitted distribution gives.",
)
COINS_IGNORED = Slip(
    "coins ignored",
    "This takes every answer as truthful. Some of the answers were decided by a coin.",
)
OUT_OF_RANGE = Slip(
    "estimate outside its range",
    "This solves the likelihood equation, but a share cannot be negative. "
    "Where is log L highest among the values allowed?",
)
FORMULA_FOR_GRID = Slip(
    "formula for grid search",
    "This is the estimate from the formula. A grid can only answer with one of its own points.",
)
BY_FREQUENCY = Slip(
    "counts sorted by size",
    "These counts run from the largest to the smallest. Put them in order of the number of goals.",
)
RATIO_OF_LOGS = Slip(
    "ratio of log-likelihoods",
    "This divides one log L by another. The log of a ratio is the difference of the logs.",
)
DENSITY_FOR_TAIL = Slip(
    "density for probability",
    "This is the density at 15 minutes. The question asks for the area beyond that point.",
)
MEAN_AS_SHIFT = Slip(
    "mean passed as loc",
    "scipy takes a second argument as a shift, loc. Pass the mean by name, as scale=mu.",
)
FACTORIAL_NOT_LOGGED = Slip(
    "factorials not logged",
    "The factorials have missed the logarithm. Take the log of every factor of L.",
)
SECOND_COIN = Slip(
    "second coin miscounted",
    "The chance of a yes that comes from the coins is wrong. Which two tosses must happen for it?",
)
BEST_OUT_OF_RANGE = Slip(
    "ratio to an impossible share",
    "This divides by L at a negative θ. Divide by L at the best value that a share can have.",
)
ZEROS_LEFT_OUT = Slip(
    "zeros left out",
    "This counts only the ones. Each zero contributes log(1 − p) as well.",
)
GRID_FOR_ESTIMATE = Slip(
    "grid point for estimate",
    "This uses the best point of the grid. Use the exact estimates, from the formulas.",
)
TIMES_THE_MEAN = Slip(
    "multiplied by μ for divided",
    "The factor in front is upside down. What makes the area under the density 1?",
)
POWER_LOST = Slip(
    "power of μ in a derivative",
    "One term has the wrong power of μ. What is the derivative of −1/μ?",
)
COUNT_AND_MEAN_SWAPPED = Slip(
    "count and mean swapped",
    "scipy takes the count first and the mean second, unlike your function.",
)
FACTORIAL_SIGN = Slip(
    "sign of the factorials",
    "The factorials have the wrong sign. In the probability they are in the denominator.",
)
ZERO_SKIPPED = Slip(
    "counts start at one goal",
    "These run from 1 to 5 goals. Start with the matches in which the side did not score.",
)
FOUR_OR_MORE = Slip(
    "four or more for four",
    "The last value is for 4 goals or more. The question asks for exactly 4.",
)
MEDIAN_FOR_MEAN = Slip(
    "median for mean",
    "This is the middle value. What did the likelihood equation give?",
)
UNITS_MIXED = Slip(
    "minutes and hours mixed",
    "This multiplies a rate per hour by a time in minutes. Put both in the same unit.",
)
TIME_LEFT_OUT = Slip(
    "rate for mean count",
    "This takes the rate as the mean count. Multiply it by the total time in hours.",
)
P_FOR_THETA = Slip(
    "chance of a yes for θ",
    "This is the probability of a yes at the maximum. Which θ gives that probability?",
)

PINS = np.linspace(0, 1, 51)
GOALS = np.arange(5)
WAITS = [(2.5, [1.0, 4.5, 0.5]), (0.8, [0.3, 1.6]), (4.0, [2.0, 7.0, 3.5, 0.5])]
SHORT_WAITS = (0.2, [0.1, 0.45, 0.2])  # Their densities can exceed 1.
COUNTS = [(2.5, [1, 4, 2]), (0.8, [0, 3]), (4.0, [2, 6, 3, 0])]


def drops(random: RandomState) -> Values:
    """The share of ones is kept well off the grid, so that it cannot pass for a grid's answer."""
    size = random.randint(1600, 2000)
    off_grid = random.choice([-1, 1]) * random.uniform(0.007, 0.009)
    ups: int = round(size * (random.choice(PINS[29:35]) + off_grid))
    return (random.permutation(size) < ups).astype(int)


def bernoulli(p: float | Values, x: Values) -> Values:
    loglik: Values = special.xlogy(x.sum(), p) + special.xlogy(len(x) - x.sum(), 1 - p)
    return loglik


def exponential(mu: float, x: Values) -> float:
    return float(stats.expon.logpdf(x, scale=mu).sum())


def exponential_score(mu: float, x: Values) -> float:
    return float(np.sum(x - mu) / mu**2)


def poisson(mu: float, x: Values) -> float:
    return float(stats.poisson.logpmf(x, mu).sum())


def poisson_kernel(mu: float, x: Values) -> float:
    """log L without the factorials."""
    return float(np.sum(x * np.log(mu) - mu))


def poisson_score(mu: float, x: Values) -> float:
    return float(np.sum(x / mu - 1))


@cache
def all_gaps() -> Values:
    times = pd.to_datetime(table("earthquakes.csv")["time"])
    minutes: Values = times.diff().dt.total_seconds().to_numpy()[1:] / 60
    return minutes


def gaps(random: RandomState) -> Values:
    return random.permutation(all_gaps())[:80]


def counted_long(x: Values) -> float | None:
    """The share of gaps above 15 minutes, unless it is too near the fitted one to tell apart."""
    return if_distinct(float(np.mean(x > 15)), np.exp(-15 / x.mean()), 0.002)


def rate_ratio(x: Values) -> float:
    return float(np.exp(exponential(60 / 8, x) - exponential(60 / 10, x)))


def upside_down(x: Values) -> float | None:
    """L(10) / L(8), unless it is too near 1 to tell apart from L(8) / L(10)."""
    ratio = rate_ratio(x)
    return None if abs(ratio - 1) < 0.02 else 1 / ratio


def logs_divided(x: Values) -> float | None:
    """log L(8) / log L(10) for the count, unless it is too near either way up of the ratio."""
    slow, fast = stats.poisson.logpmf(len(x), np.array([8, 10]) * x.sum() / 60)
    ratio = rate_ratio(x)
    others = np.array([ratio, 1 / ratio, np.log(ratio)])
    return float(slow / fast) if np.all(abs(others - slow / fast) > 0.03) else None


def answers(random: RandomState) -> tuple[Values, Values]:
    """A class whose share of "yes" is between 1/4 and 1/2, and one whose share is below 1/4."""
    large, small = random.randint(150, 250), random.randint(21, 40)
    many = random.randint(int(0.36 * large), int(0.47 * large))
    few = (small - 1) // 4 - random.randint(1, 3)
    return (
        (random.permutation(large) < many).astype(int),
        (random.permutation(small) < few).astype(int),
    )


def survey(theta: float, x: Values) -> float:
    return float(bernoulli(theta / 2 + 1 / 4, x))


def grid_odds(x: Values) -> float | None:
    """The odds at the grid's best point, unless rounding the estimate gives that point too."""
    p = PINS[bernoulli(PINS, x).argmax()]
    return None if np.isclose(p, x.mean().round(2)) else p / (1 - p)


def with_tail(counts: Values, total: int) -> Values:
    """The numbers of matches with 0 to 3 goals, and then all the rest."""
    return np.append(counts[:4], total - counts[:4].sum())


EXERCISES = [
    Exercise(
        "8.1",
        reread="8.4, 8.5, 8.7",
        data=drops,
        a=Number(
            np.mean, digits=3, slips=[slips.COMPLEMENT, slips.SUM_FOR_MEAN(np.sum), slips.PERCENT]
        ),
        b=Number(
            lambda x: bernoulli(x.mean(), x),
            decimals=1,
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.UNDERFLOW,
                ORDERINGS_COUNTED(lambda x: stats.binom.logpmf(x.sum(), len(x), x.mean())),
                slips.MEAN_FOR_SUM(lambda x: bernoulli(x.mean(), x) / len(x)),
                ZEROS_LEFT_OUT(lambda x: x.sum() * np.log(x.mean())),
            ],
            from_parts=[lambda x, a: bernoulli(a, x)],
        ),
        c=Number(
            lambda x: PINS[bernoulli(PINS, x).argmax()],
            decimals=2,
            slips=[
                slips.GRID_EDGE(lambda _: 0.5),
                FORMULA_FOR_GRID(np.mean),
                slips.UNDERFLOW(lambda x: PINS[np.exp(bernoulli(PINS, x)).argmax()]),
                slips.INDEX_FOR_VALUE(lambda x: bernoulli(PINS, x).argmax()),
                slips.MAXIMUM_FOR_MAXIMISER(lambda x: bernoulli(PINS, x).max()),
            ],
        ),
        d=Number(
            lambda x: x.mean() / (1 - x.mean()),
            digits=3,
            slips=[
                slips.RECIPROCAL,
                slips.LOGGED,
                GRID_FOR_ESTIMATE(grid_odds),
            ],
            from_parts=[lambda _, a: a / (1 - a)],
        ),
    ),
    Exercise(
        "8.2",
        reread="8.2",
        a=Function(
            lambda mu, x: stats.expon.pdf(x, scale=mu),
            probes=[(2.5, 1.0), (0.8, 1.6), (4.0, 0.0)],
            added_probes=[(0.25, 0.1)],
            slips=[
                slips.RATE_FOR_MEAN(lambda mu, x: mu * np.exp(-mu * x)),
                NOT_NORMALISED(lambda mu, x: np.exp(-x / mu)),
                MEAN_AS_SHIFT(lambda mu, x: stats.expon.pdf(x, mu)),
                TIMES_THE_MEAN(lambda mu, x: mu * np.exp(-x / mu)),
                slips.LOGGED,
            ],
        ),
        b=Function(
            lambda mu, x: np.exp(exponential(mu, x)),
            probes=WAITS,
            added_probes=[SHORT_WAITS],
            slips=[
                slips.LOGGED,
                slips.RATE_FOR_MEAN(lambda mu, x: np.exp(exponential(1 / mu, x))),
                slips.SUM_FOR_PRODUCT(lambda mu, x: np.sum(stats.expon.pdf(x, scale=mu))),
                FACTOR_ONCE(lambda mu, x: np.exp(-x.sum() / mu) / mu),
                NOT_NORMALISED(lambda mu, x: np.exp(-x.sum() / mu)),
                TIMES_THE_MEAN(lambda mu, x: mu ** len(x) * np.exp(-x.sum() / mu)),
                MEAN_AS_SHIFT(lambda mu, x: np.prod(stats.expon.pdf(x, mu))),
            ],
        ),
        c=Function(
            exponential,
            probes=WAITS,
            added_probes=[SHORT_WAITS],
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.NOT_LOGGED,
                slips.RATE_FOR_MEAN(lambda mu, x: exponential(1 / mu, x)),
                FACTOR_ONCE(lambda mu, x: -np.log(mu) - x.sum() / mu),
                NOT_NORMALISED(lambda mu, x: -x.sum() / mu),
                TIMES_THE_MEAN(lambda mu, x: len(x) * np.log(mu) - x.sum() / mu),
                MEAN_AS_SHIFT(lambda mu, x: np.sum(stats.expon.logpdf(x, mu))),
                slips.MEAN_FOR_SUM(lambda mu, x: exponential(mu, x) / len(x)),
            ],
        ),
        d=Function(
            exponential_score,
            probes=WAITS,
            added_probes=[SHORT_WAITS],
            slips=[
                slips.SIGN,
                slips.RATE_FOR_MEAN(lambda mu, x: len(x) / mu - x.sum()),
                INNER_SIGN(lambda mu, x: -len(x) / mu - x.sum() / mu**2),
                FACTOR_ONCE(lambda mu, x: -1 / mu + x.sum() / mu**2),
                SLOPE_OF_L(lambda mu, x: exponential_score(mu, x) * np.exp(exponential(mu, x))),
                POWER_LOST(lambda mu, x: (x.sum() - len(x)) / mu),
                slips.MEAN_FOR_SUM(lambda mu, x: exponential_score(mu, x) / len(x)),
            ],
        ),
        e=Function(
            lambda x: x.mean(),
            probes=[(x,) for _, x in WAITS],
            slips=[slips.RATE_FOR_MEAN, slips.SUM_FOR_MEAN(np.sum)],
        ),
    ),
    Exercise(
        "8.3",
        reread="8.2, 8.3",
        a=Function(
            lambda mu, x: stats.poisson.pmf(x, mu),
            probes=[(2.5, 4), (0.8, 0), (4.0, 3)],
            slips=[
                NOT_NORMALISED(lambda mu, x: mu**x / special.factorial(x)),
                slips.CONSTANT_DROPPED(lambda mu, x: mu**x * np.exp(-mu)),
                COUNT_AND_MEAN_SWAPPED(lambda mu, x: stats.poisson.pmf(mu, x)),
            ],
        ),
        b=Function(
            lambda mu, x: np.exp(poisson(mu, x)),
            probes=COUNTS,
            slips=[
                slips.LOGGED,
                slips.CONSTANT_DROPPED(lambda mu, x: np.exp(poisson_kernel(mu, x))),
                slips.SUM_FOR_PRODUCT(lambda mu, x: np.sum(stats.poisson.pmf(x, mu))),
                FACTOR_ONCE(lambda mu, x: np.exp(poisson(mu, x) + (len(x) - 1) * mu)),
                NOT_NORMALISED(lambda mu, x: np.exp(poisson(mu, x) + len(x) * mu)),
            ],
        ),
        c=Function(
            poisson,
            probes=COUNTS,
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.NOT_LOGGED,
                slips.CONSTANT_DROPPED(poisson_kernel),
                FACTORIAL_NOT_LOGGED(
                    lambda mu, x: poisson_kernel(mu, x) - special.factorial(x).sum()
                ),
                FACTOR_ONCE(lambda mu, x: poisson(mu, x) + (len(x) - 1) * mu),
                NOT_NORMALISED(lambda mu, x: poisson(mu, x) + len(x) * mu),
                FACTORIAL_SIGN(lambda mu, x: 2 * poisson_kernel(mu, x) - poisson(mu, x)),
                COUNT_AND_MEAN_SWAPPED(lambda mu, x: np.sum(stats.poisson.logpmf(mu, x))),
            ],
        ),
        d=Function(
            poisson_score,
            probes=COUNTS,
            slips=[
                slips.SIGN,
                FACTOR_ONCE(lambda mu, x: x.sum() / mu - 1),
                SLOPE_OF_L(lambda mu, x: poisson_score(mu, x) * np.exp(poisson(mu, x))),
                NOT_NORMALISED(lambda mu, x: x.sum() / mu),
                slips.MEAN_FOR_SUM(lambda mu, x: poisson_score(mu, x) / len(x)),
            ],
        ),
        e=Function(
            lambda x: x.mean(),
            probes=[(x,) for _, x in COUNTS],
            slips=[slips.RECIPROCAL, slips.SUM_FOR_MEAN(np.sum)],
        ),
    ),
    Exercise(
        "8.4",
        reread="8.2, 8.3",
        shared=lambda: table("score_germany.csv"),
        a=either_side(
            Number, np.mean, digits=5, slips=[slips.RECIPROCAL, slips.SUM_FOR_MEAN(np.sum)]
        ),
        b=either_side(
            Count,
            lambda x: np.bincount(x)[GOALS],
            slips=[
                SHARES_FOR_COUNTS(lambda x: np.bincount(x)[GOALS] / len(x)),
                BY_FREQUENCY(lambda x: np.sort(np.bincount(x)[GOALS])[::-1]),
                ZERO_SKIPPED(lambda x: np.bincount(x)[GOALS + 1]),
                FOUR_OR_MORE(lambda x: np.bincount(np.minimum(x, 4))),
            ],
        ),
        c=either_side(
            Array,
            lambda x: len(x) * stats.poisson.pmf(GOALS, x.mean()),
            decimals=1,
            slips=[
                SHARES_FOR_COUNTS(lambda x: stats.poisson.pmf(GOALS, x.mean())),
                ZERO_SKIPPED(lambda x: len(x) * stats.poisson.pmf(GOALS + 1, x.mean())),
                FOUR_OR_MORE(
                    lambda x: with_tail(len(x) * stats.poisson.pmf(GOALS, x.mean()), len(x))
                ),
            ],
            from_parts=[lambda matches, a: len(matches) * stats.poisson.pmf(GOALS, a)],
        ),
        d=either_side(
            Number,
            lambda x: poisson(x.mean(), x),
            decimals=1,
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.CONSTANT_DROPPED(lambda x: poisson_kernel(x.mean(), x)),
                slips.MEAN_FOR_SUM(lambda x: poisson(x.mean(), x) / len(x)),
                FACTORIAL_SIGN(lambda x: 2 * poisson_kernel(x.mean(), x) - poisson(x.mean(), x)),
            ],
        ),
    ),
    Exercise(
        "8.5",
        reread="8.2, 8.7",
        data=gaps,
        a=Number(
            np.mean,
            digits=3,
            slips=[
                slips.RATE_FOR_MEAN,
                slips.SUM_FOR_MEAN(np.sum),
                MEDIAN_FOR_MEAN(lambda x: if_distinct(float(np.median(x)), x.mean(), 0.02)),
            ],
        ),
        b=Number(
            lambda x: 60 / x.mean(),
            digits=3,
            slips=[
                slips.MEAN_FOR_RATE(lambda x: x.mean() / 60),
                MINUTES_FOR_HOURS(lambda x: 1 / x.mean()),
            ],
            from_parts=[lambda _, a: 60 / a],
        ),
        c=Number(
            lambda x: np.exp(-15 / x.mean()),
            digits=3,
            slips=[
                slips.COMPLEMENT,
                SHARE_OBSERVED(counted_long),
                DENSITY_FOR_TAIL(lambda x: np.exp(-15 / x.mean()) / x.mean()),
                slips.PERCENT,
                slips.RATE_FOR_MEAN(lambda x: np.exp(-15 * x.mean())),
                UNITS_MIXED(lambda x: np.exp(-15 * 60 / x.mean())),
                MEAN_AS_SHIFT(lambda x: stats.expon.sf(15, x.mean())),
            ],
            from_parts=[lambda _, a: np.exp(-15 / a), lambda _, b: np.exp(-b / 4)],
        ),
        d=Number(
            rate_ratio,
            digits=3,
            slips=[
                slips.LOGGED,
                slips.RECIPROCAL(upside_down),
                RATIO_OF_LOGS(logs_divided),
                TIME_LEFT_OUT(lambda x: np.exp(2) * 0.8 ** len(x)),
            ],
        ),
    ),
    Exercise(
        "8.6",
        reread="8.6",
        data=answers,
        a=Function(
            survey,
            probes=[(0.2, [1, 0, 0]), (0.7, [1, 1, 0, 1]), (0.05, [0, 1])],
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.NOT_LOGGED,
                COINS_IGNORED(bernoulli),
                SECOND_COIN(lambda theta, x: bernoulli(theta / 2, x)),
                SECOND_COIN(lambda theta, x: bernoulli(theta / 2 + 1 / 2, x)),
                ORDERINGS_COUNTED(
                    lambda theta, x: stats.binom.logpmf(x.sum(), len(x), theta / 2 + 1 / 4)
                ),
            ],
        ),
        b=Number(
            lambda d: 2 * d[0].mean() - 1 / 2,
            decimals=3,
            slips=[
                COINS_IGNORED(lambda d: d[0].mean()),
                slips.FACTOR_TWO,
                slips.PERCENT,
                SECOND_COIN(lambda d: 2 * d[0].mean()),
                SECOND_COIN(lambda d: 2 * d[0].mean() - 1),
            ],
        ),
        c=Number(
            lambda d: max(2 * d[1].mean() - 1 / 2, 0),
            decimals=3,
            slips=[
                OUT_OF_RANGE(lambda d: 2 * d[1].mean() - 1 / 2),
                COINS_IGNORED(lambda d: d[1].mean()),
                P_FOR_THETA(lambda _: 1 / 4),
            ],
        ),
        d=Number(
            lambda d: np.exp(survey(0.1, d[1]) - survey(0, d[1])),
            digits=3,
            slips=[
                slips.RECIPROCAL,
                slips.LOGGED,
                RATIO_OF_LOGS(lambda d: survey(0.1, d[1]) / survey(0, d[1])),
                BEST_OUT_OF_RANGE(
                    lambda d: np.exp(survey(0.1, d[1]) - bernoulli(d[1].mean(), d[1]))
                ),
            ],
        ),
    ),
]
