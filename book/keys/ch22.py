"""Answer key to the exercises of chapter 22, From likelihood to posterior."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy import special, stats

from course.checking import Array, Choice, Count, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct
from .tables import table

PRIOR_LEFT_OUT = Slip(
    "prior left out",
    "This comes from the likelihood alone. The posterior also has the prior in it.",
)
NOT_NORMALISED = Slip(
    "not divided by the total",
    "These are the products of prior and likelihood. What must probabilities add up to?",
)
PLUGGED_IN = Slip(
    "one value for the whole posterior",
    "This predicts from a single value of the parameter. Let every value make its prediction, "
    "and average those over the posterior.",
)
DATA_LEFT_OUT = Slip(
    "prior for posterior",
    "This averages over the prior. Which distribution describes what you know after the data?",
)
PRIOR_NOT_LOGGED = Slip(
    "prior added to log L",
    "This adds the prior's density to log L. Add its logarithm.",
)
CONSTANT_KEPT = Slip(
    "constant kept",
    "This is a valid log-posterior, but it still has the terms log x!. Leave them out, as asked.",
)
PEAK = Slip(
    "peak of the posterior",
    "This is where the posterior is highest. Its peak, median and mean all differ.",
)
MEAN_FOR_MEDIAN = Slip(
    "mean for median",
    "This is the posterior mean. The median has half of the probability on each side.",
)
FLAT_IN_MEAN = Slip(
    "flat on the wrong scale",
    "This is still the prior that is flat in μ. Space the grid evenly in the rate.",
)
RATE_REPORTED = Slip(
    "median of the rate",
    "This is the median of the rate, per week. The question asks for μ, in weeks.",
)
ABOVE_ONE = Slip(
    "probability above 1",
    "This is the ratio of the heights, which can exceed 1. What happens when a step goes uphill?",
)
RATIO_OF_LOGS = Slip(
    "ratio of logarithms",
    "This divides the two logarithms. The ratio of the heights comes from their difference.",
)
REFUSALS_DROPPED = Slip(
    "refusals not recorded",
    "This records a point only after a move. When a proposal is refused, record the old one again.",
)
START_RECORDED = Slip(
    "start recorded",
    "This counts the start as a point of the chain. Record one point after each proposal only.",
)
ONLY_UPHILL = Slip(
    "never goes down",
    "This walk only ever moves uphill. Compare the uniform number with the probability of moving.",
)
REFUSALS_COUNTED = Slip(
    "refusals for moves",
    "This is the number of proposals that were refused. Count the ones that were accepted.",
)
SLICE = Slip(
    "slice for marginal",
    "This holds a at one value. Sum over a, which is unknown too.",
)
NOISE_LEFT_OUT = Slip(
    "noise left out of a prediction",
    "This is the probability that the line is below 80. A single year also scatters about it.",
)
PRIOR_SIGN = Slip(
    "sign of the log-prior",
    "The logarithm of the prior has the wrong sign. Does this prior favour large or small λ?",
)
FLAT_PRIOR = Slip(
    "flat prior",
    "This is the posterior mean under a flat prior. Put in the exponential one.",
)
FLAT_IN_LOG = Slip(
    "flat in the logarithm",
    "This prior is flat in log μ, as a geometric grid makes it. Space the grid evenly.",
)
PEAK_OR_MEAN = Slip(
    "peak or mean for median",
    "This is the posterior mean of μ, and also one over the most probable rate. The question asks "
    "for the median.",
)

FAULT_RATES = np.array([0.02, 0.05, 0.12])
OUTPUT_SHARES = np.array([0.6, 0.3, 0.1])
SCATTER = 3.7


def box(random: RandomState) -> tuple[int, int]:
    return random.randint(30, 61), random.randint(2, 6)


def products(counts: tuple[int, int], prior: Values = OUTPUT_SHARES) -> Values:
    tested, faulty = counts
    return prior * stats.binom.pmf(faulty, tested, FAULT_RATES)


def machines(counts: tuple[int, int], prior: Values = OUTPUT_SHARES) -> Values:
    product = products(counts, prior)
    return product / float(product.sum())


def next_faulty(counts: tuple[int, int]) -> float:
    return float(machines(counts) @ FAULT_RATES)


def kicks(random: RandomState) -> Values:
    deaths: Values = table("horse_kicks.csv")["deaths"].to_numpy()
    # At a mean of 0 or 1, two of the estimates that the exercise tells apart coincide.
    while True:
        sample = deaths[random.permutation(len(deaths))[: random.randint(5, 11)]]
        if sample.mean() not in (0, 1):
            return sample


def kicks_log_posterior(lam: float, x: Values) -> float:
    return float(x.sum() * np.log(lam) - (len(x) + 1) * lam)


def kicks_mean(x: Values) -> float:
    """The posterior is a gamma distribution with shape Σx + 1 and rate n + 1."""
    return float((x.sum() + 1) / (len(x) + 1))


def quiet_year(x: Values) -> float:
    return float(((len(x) + 1) / (len(x) + 2)) ** (x.sum() + 1))


def remissions(random: RandomState) -> Values:
    trial = table("leukaemia.csv")
    weeks: Values = trial["weeks"].to_numpy()[trial["treatment"] == "control"]
    return weeks[random.permutation(len(weeks))[:6]]


def median_mean(x: Values, power: int) -> float:
    """The median of μ under a prior ∝ 1/μ^power, which gives Σx/μ a gamma distribution."""
    return float(x.sum() / special.gammaincinv(len(x) - 1 + power, 0.5))


Dice = tuple[int, Values, Values]


def dice(random: RandomState) -> Dice:
    return random.randint(3, 7), random.normal(0, 0.2, size=200), random.uniform(size=200)


def walk(data: Dice, downhill: bool = True) -> Values:
    """The start, and then the point after each proposal."""
    heads, jumps, uniforms = data
    path = [0.5]
    for jump, uniform in zip(jumps.tolist(), uniforms.tolist(), strict=True):
        old, new = path[-1], path[-1] + jump
        ratio = (new / old) ** heads * ((1 - new) / (1 - old)) ** (20 - heads) * (0 < new < 1)
        path.append(new if ratio > (uniform if downhill else 1) else old)
    return np.array(path)


def moves(path: Values) -> Values:
    """The points that were reached by moving."""
    return path[np.flatnonzero(np.diff(path)) + 1]


def springs(random: RandomState) -> pd.DataFrame:
    years = table("kyoto_blossom.csv")[["year", "march_temperature", "day"]]
    return years.iloc[np.sort(random.permutation(len(years))[:8])].reset_index(drop=True)


class Line(NamedTuple):
    """The normal posterior of (a, b)."""

    mean: Values
    covariance: Values

    @property
    def slope_sd(self) -> float:
        return math.sqrt(self.covariance[1, 1])

    def early(self, scatter: float = SCATTER, uncertain: bool = True) -> float:
        """The probability of flowering before day 80 after a March of 12 °C."""
        warm = np.array([1, 12 - 9])
        variance = scatter**2 + uncertain * warm @ self.covariance @ warm
        return float(special.ndtr((80 - warm @ self.mean) / np.sqrt(variance)))


def line(years: pd.DataFrame, prior_weight: float = 1) -> Line:
    """Normal priors and normal noise give a normal posterior, whose precisions add."""
    design = np.vander(years["march_temperature"].to_numpy() - 9, 2, increasing=True)
    prior = prior_weight * np.diag([1 / 10**2, 1 / 5**2])
    covariance = np.linalg.inv(prior + design.T @ design / SCATTER**2)
    pull = prior @ [90, 0] + design.T @ years["day"].to_numpy() / SCATTER**2
    return Line(covariance @ pull, covariance)


def slope_at_fixed_intercept(years: pd.DataFrame) -> float | None:
    conditional = 1 / math.sqrt(np.linalg.inv(line(years).covariance)[1, 1])
    return if_distinct(conditional, line(years).slope_sd, 0.02)


EXERCISES = [
    Exercise(
        "22.1",
        reread="22.1, 22.2",
        data=box,
        a=Array(
            machines,
            decimals=3,
            slips=[PRIOR_LEFT_OUT(lambda d: machines(d, np.ones(3))), NOT_NORMALISED(products)],
        ),
        b=Number(
            next_faulty,
            digits=3,
            slips=[
                PLUGGED_IN(
                    lambda d: if_distinct(FAULT_RATES[machines(d).argmax()], next_faulty(d), 0.001)
                ),
                DATA_LEFT_OUT(
                    lambda d: if_distinct(OUTPUT_SHARES @ FAULT_RATES, next_faulty(d), 0.001)
                ),
                slips.PERCENT,
            ],
            from_parts=[lambda _, a: a @ FAULT_RATES],
        ),
        c=Choice(
            "B",
            options="ABC",
            why={
                "A": "Write out both products. How many times does the prior appear in each?",
                "C": "Each batch contributes one factor. Does a product depend on their order?",
            },
        ),
    ),
    Exercise(
        "22.2",
        reread="22.2",
        data=kicks,
        a=Function(
            kicks_log_posterior,
            probes=[(0.5, [0, 2, 1]), (1.7, [3, 0, 0, 1]), (0.2, [0, 0])],
            slips=[
                PRIOR_LEFT_OUT(lambda lam, x: kicks_log_posterior(lam, x) + lam),
                PRIOR_NOT_LOGGED(lambda lam, x: kicks_log_posterior(lam, x) + lam + np.exp(-lam)),
                CONSTANT_KEPT(lambda lam, x: np.sum(stats.poisson.logpmf(x, lam)) - lam),
                slips.NOT_LOGGED,
                PRIOR_SIGN(lambda lam, x: kicks_log_posterior(lam, x) + 2 * lam),
            ],
        ),
        b=Number(
            kicks_mean,
            digits=3,
            slips=[
                PRIOR_LEFT_OUT(np.mean),
                PEAK(lambda x: x.sum() / (len(x) + 1)),
                FLAT_PRIOR(lambda x: (x.sum() + 1) / len(x)),
            ],
        ),
        c=Number(
            quiet_year,
            decimals=3,
            slips=[
                PLUGGED_IN(lambda x: np.exp(-kicks_mean(x))),
                PLUGGED_IN(lambda x: if_distinct(np.exp(-x.mean()), quiet_year(x), 0.0012)),
            ],
        ),
    ),
    Exercise(
        "22.3",
        reread="22.2, 22.3",
        data=remissions,
        a=Number(
            lambda x: median_mean(x, 0),
            decimals=1,
            slips=[
                PEAK(np.mean),
                MEAN_FOR_MEDIAN(lambda x: x.sum() / (len(x) - 2)),
                FLAT_IN_LOG(lambda x: median_mean(x, 1)),
            ],
        ),
        b=Number(
            lambda x: median_mean(x, 2),
            decimals=1,
            slips=[
                FLAT_IN_MEAN(lambda x: median_mean(x, 0)),
                RATE_REPORTED(lambda x: 1 / median_mean(x, 2)),
                PEAK_OR_MEAN(np.mean),
                FLAT_IN_LOG(lambda x: median_mean(x, 1)),
            ],
        ),
        c=Choice(
            "D",
            why={
                "A": "Try a finer grid. Do the two medians move towards each other?",
                "B": "Put a rate of 1/μ into the second likelihood. Is it any different?",
                "C": "Each prior is flat on its own scale. What makes one scale the right one?",
            },
        ),
    ),
    Exercise(
        "22.4",
        reread="22.6, 22.7",
        data=dice,
        a=Function(
            lambda here, there: min(1.0, math.exp(there - here)),
            probes=[(-3.0, -4.5), (-10.0, -9.0), (-40.0, -40.25)],
            added_probes=[(2.5, 1.2)],
            slips=[
                ABOVE_ONE(lambda here, there: math.exp(there - here)),
                slips.RECIPROCAL(lambda here, there: min(1.0, math.exp(here - there))),
                RATIO_OF_LOGS(lambda here, there: min(1.0, there / here)),
                slips.LOGGED,
            ],
        ),
        b=Number(
            lambda d: walk(d)[1:].mean(),
            decimals=4,
            slips=[
                REFUSALS_DROPPED(lambda d: moves(walk(d)).mean()),
                START_RECORDED(lambda d: walk(d).mean()),
                ONLY_UPHILL(lambda d: walk(d, downhill=False)[1:].mean()),
            ],
        ),
        c=Count(
            lambda d: len(moves(walk(d))),
            slips=[
                REFUSALS_COUNTED(
                    lambda d: if_distinct(200 - len(moves(walk(d))), len(moves(walk(d))), 0)
                ),
                ONLY_UPHILL(lambda d: len(moves(walk(d, downhill=False)))),
            ],
        ),
        d=Choice(
            "C",
            why={
                "A": "Nearly every step is accepted already. What does that say about their size?",
                "B": "The chains disagree, so none has seen the whole posterior. Can pooling tell "
                "how much weight each part deserves?",
                "D": "A chain that hardly moves has a small spread too. Does that make it right?",
            },
        ),
    ),
    Exercise(
        "22.5",
        reread="22.2, 22.5",
        data=springs,
        a=Number(
            lambda d: line(d).mean[1],
            decimals=2,
            slips=[
                PRIOR_LEFT_OUT(lambda d: if_distinct(line(d, 0).mean[1], line(d).mean[1], 0.02))
            ],
        ),
        b=Number(
            lambda d: line(d).slope_sd,
            decimals=2,
            slips=[
                slips.VARIANCE_FOR_SD(
                    lambda d: if_distinct(line(d).slope_sd ** 2, line(d).slope_sd, 0.02)
                ),
                SLICE(slope_at_fixed_intercept),
            ],
        ),
        c=Number(
            lambda d: line(d).early(),
            decimals=3,
            slips=[
                PLUGGED_IN(
                    lambda d: if_distinct(line(d).early(uncertain=False), line(d).early(), 0.002)
                ),
                NOISE_LEFT_OUT(
                    lambda d: if_distinct(line(d).early(scatter=0), line(d).early(), 0.002)
                ),
            ],
        ),
    ),
]
