"""Answer key to the exercises of chapter 7, Likelihood."""

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy import stats

from course.checking import Array, Choice, Count, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct
from .tables import table

TRIALS_FOR_FAILURES = Slip(
    "attempts counted as failures",
    "This counts every attempt as a failure. The last attempt of each person was a success.",
)
CHAIN_RULE = Slip(
    "chain rule",
    "One term has the wrong sign. The derivative of log(1 − p) needs the chain rule.",
)
SIGMA_NOT_CONVERTED = Slip(
    "standard deviation left in centimetres",
    "σ is still in centimetres. It has the units of the heights, so convert it too.",
)
MEAN_OF_SHARES = Slip(
    "mean of separate estimates",
    "This averages each person's own estimate. Set the score of the whole class to zero.",
)
POSITION_FOR_SIZE = Slip(
    "position for number of fish",
    "This is L at position 600 of your array. Which N stands at that position?",
)
ONE_WAIT = Slip(
    "one observation for all",
    "This is the probability for a single wait. The estimate depends on all of them.",
)
SUPPORT_IGNORED = Slip(
    "impossible values allowed",
    "This uses the density 1/θ for every observation. What is the density of a value above θ?",
)
EDGE_EXCLUDED = Slip(
    "edge of the support left out",
    "This treats an observation equal to θ as impossible. The density includes that end.",
)
TWICE_THE_MEAN = Slip(
    "moment estimate for maximum likelihood",
    "Twice the mean is a sensible estimate, but it does not maximise L. Plot your log L.",
)
VARIANCE_AS_SCALE = Slip(
    "variance passed as scale",
    "This gives scipy the variance. Its scale is the standard deviation.",
)
RATIO_OF_PARAMETERS = Slip(
    "ratio of the parameters",
    "This divides one value of p by the other. Divide the probabilities of your count.",
)
POSITIONS_FOR_SIZES = Slip(
    "positions for numbers of fish",
    "These are positions in your array. Which values of N stand at those positions?",
)
FACTOR_ONCE = Slip(
    "factor taken once",
    "A factor that every observation contributes has been counted only once, not n times.",
)
ORDERS_OF_THE_COIN = Slip(
    "the chapter's number of orders",
    "The 10 counted the orders of three heads in five tosses. How many orders has your count?",
)
DENSITIES_ADDED = Slip(
    "densities added",
    "This adds the densities themselves. It is their logarithms that add up to log L.",
)
ONE_SUCCESS = Slip(
    "one success for the class",
    "This takes 1 from the total of the attempts. Every person had one success.",
)
TAIL_FOR_COUNT = Slip(
    "cdf for pmf",
    "This is the probability of your count or fewer. The likelihood needs exactly your count.",
)
OTHER_CLAIM = Slip(
    "likelihood at the other p",
    "This is the likelihood of the packet's claim. The question asks for the neighbour's.",
)
RATIO_OF_LOGS = Slip(
    "ratio of log-likelihoods",
    "This divides one log L by another. The log of a ratio is the difference of the logs.",
)
SIGMA_NOT_SQUARED = Slip(
    "σ for σ² in the logarithm",
    "The logarithm has been given σ where the formula has σ².",
)
WIDTH_FOR_FREE = Slip(
    "width term dropped",
    "The term in the logarithm of the width is missing. It holds a parameter, so it must stay.",
)
NOT_ALL_CONVERTED = Slip(
    "heights or mean left in centimetres",
    "Something is still in centimetres. Convert the heights, μ and σ, all three.",
)
LOGLIK_CONVERTED = Slip(
    "log L converted like a length",
    "This divides log L by 100. Convert the heights and the parameters, and work it out again.",
)
OUTCOMES_SWAPPED = Slip(
    "successes and failures swapped",
    "Successes and failures have changed places. Which of them has probability p?",
)
SCALED_TO_PEAK = Slip(
    "L divided by its maximum",
    "This has been divided by the maximum of L. The question is about L itself.",
)
JUST_OUTSIDE = Slip(
    "first values outside the range",
    "An end is one fish too far out. Both ends must themselves reach 1/8 of the maximum.",
)
PLAUSIBLE_ONLY = Slip(
    "sum over the plausible range",
    "This adds up only the range of part (c). Add up all your values of N.",
)
ZERO_FOR_IMPOSSIBLE = Slip(
    "0 for the log of 0",
    "Where the data are impossible, it is L that is 0. What is its logarithm?",
)
MEAN_WAIT = Slip(
    "mean wait for interval",
    "This is the mean wait. Could the longest wait have happened with this interval?",
)
ALL_LONG = Slip(
    "chance that every wait is long",
    "This is the chance that every wait is above 90% of θ. When is the longest one below it?",
)


def seeds(random: RandomState) -> tuple[int, int]:
    sown = random.randint(21, 60)
    return sown, random.randint(int(0.6 * sown) + 1, int(0.75 * sown))


def tray(counts: tuple[int, int], p: float) -> float:
    sown, sprouted = counts
    return float(stats.binom.pmf(sprouted, sown, p))


def tray_ratio(counts: tuple[int, int]) -> float:
    return tray(counts, 0.7) / tray(counts, 0.5)


def heights(random: RandomState) -> Values:
    inches: Values = table("galton.csv")["height"].to_numpy(dtype=float)
    return 2.54 * inches[random.permutation(len(inches))[:500]]


def normal(mu: float, sigma: float, x: Values) -> float:
    return float(stats.norm.logpdf(x, mu, sigma).sum())


def attempts(random: RandomState) -> Values:
    return random.geometric(random.uniform(0.15, 0.3), size=random.randint(25, 40)).astype(int)


def hauls(random: RandomState) -> tuple[int, int, int]:
    marked, caught = random.randint(80, 140), random.randint(50, 80)
    # Where the ratio is a whole number, two sizes of pond tie for the maximum.
    untied = [again for again in range(11, 24) if marked * caught % again]
    return marked, caught, int(random.choice(untied))


def pond(counts: tuple[int, int, int]) -> "pd.Series[float]":
    """L for each number of fish, from the fewest possible to 3,000."""
    marked, caught, again = counts
    fish = np.arange(marked + caught - again, 3001)
    loglik = stats.hypergeom.logpmf(again, fish, marked, caught)
    return pd.Series(np.exp(loglik), index=fish)


def waits(random: RandomState) -> Values:
    return random.uniform(0, random.uniform(8, 20), size=random.randint(6, 16)).round(2)


def uniform(theta: float, x: Values) -> float:
    return float(stats.uniform.logpdf(x, 0, theta).sum())


def logs_divided(counts: tuple[int, int]) -> float | None:
    """log L(0.7) / log L(0.5), unless it is too near the ratio to tell apart."""
    slipped = np.log(tray(counts, 0.7)) / np.log(tray(counts, 0.5))
    return if_distinct(slipped, tray_ratio(counts), 0.02)


def plausible(likelihood: "pd.Series[float]") -> "pd.Series[float]":
    return likelihood[likelihood.ge(likelihood.max() / 8)]


GUESSES = [(170, 9), (170, 12), (165, 9)]
ATTEMPTS = [(0.2, [3, 1, 7]), (0.55, [1, 2, 1, 4]), (0.9, [5, 2])]

EXERCISES = [
    Exercise(
        "7.1",
        reread="7.4, 7.8",
        data=seeds,
        a=Number(
            lambda d: tray(d, 0.5),
            digits=3,
            slips=[
                slips.CONSTANT_DROPPED(lambda d: 0.5 ** d[0]),
                slips.LOGGED,
                ORDERS_OF_THE_COIN(lambda d: 10 * 0.5 ** d[0]),
                TAIL_FOR_COUNT(lambda d: stats.binom.cdf(d[1], d[0], 0.5)),
                OTHER_CLAIM(lambda d: tray(d, 0.7)),
                slips.PERCENT,
            ],
        ),
        b=Number(
            tray_ratio,
            digits=3,
            slips=[
                slips.RECIPROCAL,
                slips.LOGGED,
                RATIO_OF_PARAMETERS(lambda d: if_distinct(0.7 / 0.5, tray_ratio(d), 0.05)),
                RATIO_OF_LOGS(logs_divided),
            ],
            from_parts=[lambda d, a: tray(d, 0.7) / a],
        ),
        c=Choice(
            "C",
            why={
                "A": "The likelihood is a probability of the data. It gives no probability to p.",
                "B": "The ratio compares two values of p. Could a third one do better than both?",
                "D": "The two numbers are probabilities of this tray's count, not of one seed.",
            },
        ),
    ),
    Exercise(
        "7.2",
        reread="0.5, 7.5",
        data=heights,
        a=Function(
            normal,
            probes=[(0.0, 1.0, [0.3, -1.2]), (170.0, 8.0, [165.0, 181.0]), (3.0, 0.1, [2.0] * 20)],
            added_probes=[(-0.5, 0.05, [-0.48, -0.53, -0.5, -0.45])],
            slips=[
                slips.LOGLIK_SIGN,
                slips.LOG10,
                slips.NOT_LOGGED,
                slips.MEAN_FOR_SUM(lambda mu, sigma, x: normal(mu, sigma, x) / len(x)),
                slips.CONSTANT_DROPPED(
                    lambda mu, sigma, x: normal(mu, sigma, x) + len(x) / 2 * np.log(2 * np.pi)
                ),
                VARIANCE_AS_SCALE(lambda mu, sigma, x: normal(mu, sigma**2, x)),
                DENSITIES_ADDED(lambda mu, sigma, x: np.sum(stats.norm.pdf(x, mu, sigma))),
                slips.UNDERFLOW(lambda mu, sigma, x: np.log(np.exp(normal(mu, sigma, x)))),
                slips.FACTOR_TWO(
                    lambda mu, sigma, x: (
                        normal(mu, sigma, x) - np.sum((x - mu) ** 2) / (2 * sigma**2)
                    )
                ),
                SIGMA_NOT_SQUARED(
                    lambda mu, sigma, x: normal(mu, sigma, x) + len(x) / 2 * np.log(sigma)
                ),
                FACTOR_ONCE(
                    lambda mu, sigma, x: (
                        normal(mu, sigma, x) + (len(x) - 1) / 2 * np.log(2 * np.pi * sigma**2)
                    )
                ),
                WIDTH_FOR_FREE(lambda mu, sigma, x: -np.sum((x - mu) ** 2) / (2 * sigma**2)),
            ],
        ),
        b=Array(
            lambda x: [normal(*guess, x) for guess in GUESSES],
            decimals=1,
            slips=[
                slips.LOGLIK_SIGN,
                slips.LOG10,
                slips.UNDERFLOW,
                slips.MEAN_FOR_SUM(lambda x: [normal(*guess, x) / len(x) for guess in GUESSES]),
                VARIANCE_AS_SCALE(lambda x: [normal(mu, sigma**2, x) for mu, sigma in GUESSES]),
                slips.CONSTANT_DROPPED(
                    lambda x: [
                        normal(*guess, x) + len(x) / 2 * np.log(2 * np.pi) for guess in GUESSES
                    ]
                ),
            ],
        ),
        c=Number(
            lambda x: normal(1.70, 0.09, x / 100),
            decimals=1,
            slips=[
                slips.LOGLIK_SIGN,
                slips.LOG10,
                SIGMA_NOT_CONVERTED(lambda x: normal(1.70, 9, x / 100)),
                NOT_ALL_CONVERTED(lambda x: normal(1.70, 0.09, x)),
                NOT_ALL_CONVERTED(lambda x: normal(170, 9, x / 100)),
                NOT_ALL_CONVERTED(lambda x: normal(170, 9, x)),
                LOGLIK_CONVERTED(lambda x: normal(170, 9, x) / 100),
            ],
        ),
        d=Choice(
            "B",
            why={
                "A": "The people and the model are the same. Can a change of unit improve a fit?",
                "C": "A probability cannot exceed 1, but a density can. Which of them is f here?",
                "D": "Work out the three values of (b) in metres too, and compare the gaps.",
            },
        ),
    ),
    Exercise(
        "7.3",
        reread="7.4, 7.6",
        data=attempts,
        a=Function(
            lambda p, x: len(x) * np.log(p) + (x - 1).sum() * np.log(1 - p),
            probes=ATTEMPTS,
            slips=[
                slips.LOGLIK_SIGN,
                slips.LOG10,
                slips.NOT_LOGGED,
                TRIALS_FOR_FAILURES(lambda p, x: len(x) * np.log(p) + x.sum() * np.log(1 - p)),
                FACTOR_ONCE(lambda p, x: np.log(p) + (x - 1).sum() * np.log(1 - p)),
                ONE_SUCCESS(lambda p, x: len(x) * np.log(p) + (x.sum() - 1) * np.log(1 - p)),
                OUTCOMES_SWAPPED(lambda p, x: len(x) * np.log(1 - p) + (x - 1).sum() * np.log(p)),
            ],
        ),
        b=Function(
            lambda p, x: len(x) / p - (x - 1).sum() / (1 - p),
            probes=ATTEMPTS,
            slips=[
                slips.SIGN,
                CHAIN_RULE(lambda p, x: len(x) / p + (x - 1).sum() / (1 - p)),
                TRIALS_FOR_FAILURES(lambda p, x: len(x) / p - x.sum() / (1 - p)),
                FACTOR_ONCE(lambda p, x: 1 / p - (x - 1).sum() / (1 - p)),
                ONE_SUCCESS(lambda p, x: len(x) / p - (x.sum() - 1) / (1 - p)),
                OUTCOMES_SWAPPED(lambda p, x: (x - 1).sum() / p - len(x) / (1 - p)),
            ],
        ),
        c=Number(
            lambda x: 1 / x.mean(),
            digits=3,
            slips=[
                slips.RECIPROCAL,
                slips.COMPLEMENT,
                TRIALS_FOR_FAILURES(lambda x: 1 / (x.mean() + 1)),
                MEAN_OF_SHARES(lambda x: np.mean(1 / x)),
                slips.PERCENT,
                FACTOR_ONCE(lambda x: 1 / x.sum()),
                FACTOR_ONCE(lambda x: 1 / (1 + (x - 1).sum())),
            ],
        ),
    ),
    Exercise(
        "7.4",
        reread="7.4, 7.8",
        data=hauls,
        work=pond,
        a=Number(
            lambda L: L[600],
            digits=3,
            slips=[
                slips.LOGGED,
                POSITION_FOR_SIZE(lambda L: L.iloc[600]),
                SCALED_TO_PEAK(lambda L: L[600] / L.max()),
            ],
        ),
        b=Count(
            lambda L: L.idxmax(),
            slips=[
                slips.INDEX_FOR_VALUE(lambda L: L.argmax()),
                slips.MAXIMUM_FOR_MAXIMISER(lambda L: L.max()),
                slips.OFF_BY_ONE,
            ],
        ),
        c=Count(
            lambda L: plausible(L).index[[0, -1]],
            slips=[
                slips.WRONG_ORDER,
                POSITIONS_FOR_SIZES(lambda L: np.flatnonzero(L.ge(L.max() / 8))[[0, -1]]),
                JUST_OUTSIDE(lambda L: plausible(L).index[[0, -1]] + np.array([-1, 1])),
                JUST_OUTSIDE(lambda L: plausible(L).index[[0, -1]] + np.array([0, 1])),
            ],
        ),
        d=Number(
            lambda L: L.sum(),
            digits=3,
            slips=[
                slips.MEAN_FOR_SUM(lambda L: L.mean()),
                SCALED_TO_PEAK(lambda L: L.sum() / L.max()),
                PLAUSIBLE_ONLY(lambda L: plausible(L).sum()),
            ],
        ),
    ),
    Exercise(
        "7.5",
        reread="7.2, 7.6",
        data=waits,
        a=Function(
            uniform,
            probes=[(6.0, [1.0, 4.5, 2.0]), (4.5, [1.0, 4.5, 2.0]), (3.0, [0.5, 3.5])],
            added_probes=[(0.8, [0.1, 0.7, 0.3, 0.5]), (2.0, [2.5, 0.5, 1.5])],
            slips=[
                slips.LOGLIK_SIGN,
                slips.NOT_LOGGED,
                SUPPORT_IGNORED(lambda theta, x: -len(x) * np.log(theta)),
                FACTOR_ONCE(lambda theta, x: uniform(theta, x) / len(x)),
                EDGE_EXCLUDED(lambda theta, x: uniform(theta, x) if theta > x.max() else -np.inf),
                slips.LOG10,
                ZERO_FOR_IMPOSSIBLE(lambda theta, x: uniform(theta, x) if theta >= x.max() else 0),
            ],
        ),
        b=Number(
            np.max,
            decimals=2,
            slips=[
                TWICE_THE_MEAN(lambda x: 2 * x.mean()),
                MEAN_WAIT(np.mean),
                slips.MAXIMUM_FOR_MAXIMISER(lambda x: uniform(x.max(), x)),
            ],
        ),
        c=Number(
            lambda x: 0.9 ** len(x),
            digits=3,
            slips=[
                slips.COMPLEMENT,
                ONE_WAIT(lambda _: 0.9),
                slips.PERCENT,
                ALL_LONG(lambda x: 0.1 ** len(x)),
            ],
        ),
        d=Choice(
            "BD",
            several=True,
            why={
                "A": "Differentiate log L for θ above the longest wait. Can the result be zero?",
                "C": "Can the longest wait ever be longer than the true interval?",
            },
        ),
    ),
]
