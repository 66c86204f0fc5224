"""Answer key to the exercises of chapter 9, Two parameters: the normal distribution."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct, normal_peak, total
from .home_or_away import either_side
from .tables import table

LAST_TERM_LOST = Slip(
    "sum of squares dropped",
    "The term with the sum of squares is missing. At the estimates it is simple, but not zero.",
)
ABOUT_THE_MEAN = Slip(
    "spread about the sample mean",
    "This measures the spread about the sample mean. Here the centre is given.",
)
DENSITY_OF_LOGS = Slip(
    "density of the logarithms",
    "This is log L for the logarithms. The density of the masses themselves has one more factor.",
)
MEDIAN_OF_SAMPLE = Slip(
    "sample median for fitted median",
    "This is the middle value of the sample. The question asks for the fitted distribution's.",
)
ONE_MEAN = Slip(
    "one mean for all",
    "This measures the spread about one overall mean. Each object has a mean of its own.",
)
SIGMAS_AVERAGED = Slip(
    "standard deviations averaged",
    "This averages each object's standard deviation. The likelihood equation adds up squares.",
)
ONE_MEAN_COUNTED = Slip(
    "one fitted mean counted",
    "This corrects for one fitted mean. How many means were fitted here?",
)
NORMAL_SHARE = Slip(
    "fitted share for observed share",
    "This is the share for a normal distribution. Count how many of the games' scores lie there.",
)
LAST_TERM_ONCE = Slip(
    "last term without its n",
    "The last term has lost a factor. E is a sum of squares, whereas the variance is their mean.",
)
ONE_SIDE = Slip(
    "distance without its absolute value",
    "This also counts the scores far below the mean. Take the absolute value of each distance.",
)
MASSES_FOR_LOGS = Slip(
    "masses for their logarithms",
    "This uses the mean and spread of the masses. Take the logarithm of each mass first.",
)
NEW_TERM_SIGN = Slip(
    "multiplied by x for divided",
    "The sum of log x has the wrong sign. In the density, x is in the denominator.",
)
DIFFERENCES_FOR_RESIDUALS = Slip(
    "differences for residuals",
    "This is the spread of the differences. How far is each reading from the mean of its pair?",
)
STANDARD_ERROR = Slip(
    "standard error for σ",
    "This is the standard error of the mean. σ is the scatter of a single observation.",
)
BIAS_FADES = Slip(
    "bias taken to fade",
    "That would be so with one mean. Here each new object brings a new mean to fit.",
)
MEDIAN_FOR_MEAN = Slip(
    "median for mean",
    "This is the middle value. What did the likelihood equation give?",
)
SIGMA_NOT_SQUARED = Slip(
    "σ for σ² in the logarithm",
    "The logarithm has been given σ where the formula has σ².",
)
LAST_TERM_SIGN = Slip(
    "sign of the last term",
    "The last term has the wrong sign. Look at what stands in front of E in equation (9.3).",
)
VARIANCE_AS_SCALE = Slip(
    "variance passed as scale",
    "This gives scipy the variance. Its scale is the standard deviation.",
)
COUNT_FOR_SHARE = Slip(
    "count for share",
    "This is a number of games. Divide it by the number of all the games.",
)
FORMULA_FOR_GRID = Slip(
    "formula for grid search",
    "This is the estimate from the formula. A grid can only answer with one of its own points.",
)
GRID_FOR_ESTIMATE = Slip(
    "grid point for estimate",
    "This uses the best point of the grid. Use the exact estimates, from the formulas.",
)
HEIGHT_FOR_DIFFERENCE = Slip(
    "one log L for a difference",
    "This is one log L alone. The question asks for the difference between two.",
)
MEAN_FOR_MEDIAN = Slip(
    "mean for median",
    "This is a mean, which a few giants dominate. The question asks for the fitted median.",
)
LOGS_FOR_MASSES = Slip(
    "logarithms for masses",
    "This fits the normal distribution to the logarithms. Here it is for the masses themselves.",
)
SIGMA_DOUBLED = Slip(
    "correction applied to σ",
    "This corrects σ by the factor that belongs to σ². Correct the variance, then take the root.",
)
OFFSET_ADDED = Slip(
    "distance added to σ",
    "This adds the distance from 500 to the standard deviation. It is their squares that add.",
)

STEP = 0.5
CORNER = (505, 4)  # of the inspector's grid


def normal(mu: Any, sigma: Any, x: Values) -> Any:
    """log L, for numbers or for arrays that broadcast."""
    squares = len(x) * (x.var() + (x.mean() - mu) ** 2)
    return -len(x) * np.log(np.sqrt(2 * np.pi) * sigma) - squares / (2 * sigma**2)


def peak(x: Values) -> float:
    return normal_peak(len(x), total(x))


def bare_peak(x: Values) -> float:
    """The peak without the term in 2π."""
    return peak(x) + len(x) / 2 * float(np.log(2 * np.pi))


def penguins(random: RandomState) -> "pd.Series[float]":
    birds = table("penguins.csv")
    females = birds.loc[(birds["species"] == "Adelie") & (birds["sex"] == "female"), "mass"]
    return pd.Series(random.permutation(females.to_numpy(dtype=int))[:12], name="mass")


def volumes(random: RandomState) -> Values:
    """Standardised first, so that the mean and the spread always lie beyond the first grid."""
    noise = random.normal(size=40)
    noise = (noise - noise.mean()) / noise.std()
    measured: Values = random.uniform(507, 512) + random.uniform(4.8, 6.8) * noise
    return measured.round(2)


def best_on_grid(x: Values, top_mu: float = 520, top_sigma: float = 15) -> tuple[float, float]:
    mus, sigmas = np.arange(495, top_mu + STEP, STEP), np.arange(1, top_sigma + STEP, STEP)
    row, column = divmod(normal(mus[:, None], sigmas, x).argmax(), len(sigmas))
    return mus[row], sigmas[column]


def bodies(random: RandomState) -> Values:
    masses: Values = table("mammals.csv")["body"].to_numpy(dtype=float)
    return random.permutation(masses)[:40]


def median(x: Values) -> float:
    return float(np.exp(np.log(x).mean()))


def lognormal_peak(x: Values) -> float:
    return peak(np.log(x)) - float(np.log(x).sum())


def weighings(random: RandomState) -> Values:
    masses = random.uniform(100, 900, size=(random.randint(30, 50), 1))
    readings: Values = masses + random.normal(0, random.uniform(0.3, 0.6), (len(masses), 2))
    return readings.round(2)


def pair_sigma(pairs: Values, ddof: int = 0) -> float:
    return float(np.sqrt(pairs.var(axis=1, ddof=ddof).mean()))


def grid_shortfall(x: Values) -> float | None:
    """The shortfall from the wider grid's best, unless that is too near the exact one."""
    corner = normal(*CORNER, x)
    return if_distinct(normal(*best_on_grid(x), x) - corner, peak(x) - corner, 0.06)


def off_grid(x: Values) -> tuple[float, float] | None:
    """The exact estimates, unless they would pass for the grid's."""
    exact = x.mean(), x.std()
    return None if np.allclose(exact, best_on_grid(x), rtol=0, atol=0.06) else exact


SIGMA_SLIPS = [
    slips.VARIANCE_FOR_SD,
    slips.N_MINUS_ONE(lambda x: x.std(ddof=1)),
    STANDARD_ERROR(lambda x: x.std() / np.sqrt(len(x))),
    slips.SUM_FOR_MEAN(lambda x: np.sqrt(total(x))),
]

EXERCISES = [
    Exercise(
        "9.1",
        reread="9.2, 9.6",
        data=penguins,
        work=np.asarray,
        a=Number(
            np.mean,
            digits=4,
            slips=[
                slips.SUM_FOR_MEAN(np.sum),
                MEDIAN_FOR_MEAN(lambda x: if_distinct(float(np.median(x)), x.mean(), 1)),
            ],
        ),
        b=Number(np.std, digits=3, slips=SIGMA_SLIPS),
        c=Number(
            lambda x: x.var(ddof=1),
            digits=3,
            slips=[slips.SD_FOR_VARIANCE, slips.N_FOR_DF(np.var), slips.SUM_FOR_MEAN(total)],
            from_parts=[lambda x, b: b**2 * len(x) / (len(x) - 1)],
        ),
        d=Function(
            lambda sigma_hat, n: -n / 2 * (np.log(2 * np.pi * sigma_hat**2) + 1),
            probes=[(2.0, 10), (0.1, 5), (250.0, 12)],
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.CONSTANT_DROPPED(lambda sigma_hat, n: -n * np.log(sigma_hat) - n / 2),
                LAST_TERM_LOST(lambda sigma_hat, n: -n / 2 * np.log(2 * np.pi * sigma_hat**2)),
                LAST_TERM_ONCE(
                    lambda sigma_hat, n: -(n * np.log(2 * np.pi * sigma_hat**2) + 1) / 2
                ),
                SIGMA_NOT_SQUARED(
                    lambda sigma_hat, n: -n / 2 * (np.log(2 * np.pi * sigma_hat) + 1)
                ),
                LAST_TERM_SIGN(
                    lambda sigma_hat, n: -n / 2 * (np.log(2 * np.pi * sigma_hat**2) - 1)
                ),
            ],
        ),
    ),
    Exercise(
        "9.2",
        reread="9.2, 9.5",
        shared=lambda: table("score_nba.csv"),
        a=either_side(Number, np.mean, decimals=2, slips=[slips.SUM_FOR_MEAN(np.sum)]),
        b=either_side(Number, np.std, decimals=3, slips=SIGMA_SLIPS),
        c=either_side(
            Number,
            peak,
            decimals=1,
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.UNDERFLOW,
                slips.CONSTANT_DROPPED(bare_peak),
                slips.MEAN_FOR_SUM(lambda x: peak(x) / len(x)),
                VARIANCE_AS_SCALE(lambda x: normal(x.mean(), x.var(), x)),
                LAST_TERM_LOST(lambda x: peak(x) + len(x) / 2),
            ],
            from_parts=[lambda matches, b: normal_peak(len(matches), len(matches) * b**2)],
        ),
        d=either_side(
            Number,
            lambda x: np.mean(np.abs(x - x.mean()) <= x.std()),
            digits=3,
            slips=[
                slips.PERCENT,
                slips.COMPLEMENT,
                NORMAL_SHARE(lambda _: math.erf(math.sqrt(1 / 2))),
                ONE_SIDE(lambda x: np.mean(x - x.mean() <= x.std())),
                COUNT_FOR_SHARE(lambda x: np.sum(np.abs(x - x.mean()) <= x.std())),
            ],
        ),
    ),
    Exercise(
        "9.3",
        reread="9.2, 9.3",
        data=volumes,
        a=Array(
            best_on_grid,
            decimals=1,
            names=["mu", "sigma"],
            slips=[
                slips.WRONG_ORDER,
                slips.GRID_EDGE(lambda _: CORNER),
                slips.INDEX_FOR_VALUE(lambda x: np.subtract(best_on_grid(x), (495, 1)) / STEP),
                slips.GRID_EDGE(lambda x: best_on_grid(x, top_mu=CORNER[0])),
                slips.GRID_EDGE(lambda x: best_on_grid(x, top_sigma=CORNER[1])),
                FORMULA_FOR_GRID(off_grid),
            ],
        ),
        b=Number(
            lambda x: peak(x) - normal(*CORNER, x),
            decimals=1,
            slips=[
                slips.SIGN,
                slips.LOG10,
                GRID_FOR_ESTIMATE(grid_shortfall),
                HEIGHT_FOR_DIFFERENCE(peak),
                HEIGHT_FOR_DIFFERENCE(lambda x: normal(*CORNER, x)),
            ],
        ),
        c=Number(
            lambda x: np.sqrt(np.mean((x - 500) ** 2)),
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.N_MINUS_ONE(lambda x: np.sqrt(np.sum((x - 500) ** 2) / (len(x) - 1))),
                ABOUT_THE_MEAN(np.std),
                OFFSET_ADDED(lambda x: x.std() + x.mean() - 500),
            ],
        ),
        d=Choice(
            "B",
            why={
                "A": "Solve the likelihood equation for σ again. Does n − 1 appear in it?",
                "C": "About which centre is the sum of squares smallest? See equation (9.8).",
                "D": "Both values come from formulas, and no grid is involved.",
            },
        ),
    ),
    Exercise(
        "9.4",
        reread="9.1, 9.2",
        data=bodies,
        a=Array(
            lambda x: [np.log(x).mean(), np.log(x).std()],
            decimals=2,
            names=["mu", "sigma"],
            slips=[
                slips.LOG10,
                slips.WRONG_ORDER,
                slips.N_MINUS_ONE(lambda x: [np.log(x).mean(), np.log(x).std(ddof=1)]),
                slips.VARIANCE_FOR_SD(lambda x: [np.log(x).mean(), np.log(x).var()]),
                MASSES_FOR_LOGS(lambda x: [x.mean(), x.std()]),
                MASSES_FOR_LOGS(lambda x: np.log([x.mean(), x.std()])),
            ],
        ),
        b=Number(
            median,
            digits=3,
            slips=[
                slips.LOGGED,
                MEDIAN_OF_SAMPLE(lambda x: if_distinct(float(np.median(x)), median(x), 0.02)),
                MEAN_FOR_MEDIAN(np.mean),
                MEAN_FOR_MEDIAN(lambda x: median(x) * np.exp(np.log(x).var() / 2)),
            ],
            from_parts=[lambda _, a: np.exp(a[0])],
        ),
        c=Number(
            lognormal_peak,
            decimals=1,
            slips=[
                slips.LOGLIK_SIGN,
                DENSITY_OF_LOGS(lambda x: peak(np.log(x))),
                NEW_TERM_SIGN(lambda x: peak(np.log(x)) + np.log(x).sum()),
                slips.LOG10,
                slips.CONSTANT_DROPPED(lambda x: bare_peak(np.log(x)) - np.log(x).sum()),
            ],
            from_parts=[
                lambda x, a: normal(a[0], a[1], np.log(x)) - np.log(x).sum(),
                lambda x, a: normal_peak(len(x), len(x) * a[1] ** 2) - np.log(x).sum(),
                lambda x, a: normal_peak(len(x), len(x) * a[1] ** 2) - len(x) * a[0],
            ],
        ),
        d=Number(
            peak,
            decimals=1,
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.CONSTANT_DROPPED(bare_peak),
                LOGS_FOR_MASSES(lambda x: peak(np.log(x))),
                VARIANCE_AS_SCALE(lambda x: normal(x.mean(), x.var(), x)),
            ],
        ),
    ),
    Exercise(
        "9.5",
        reread="9.2, 9.6",
        data=weighings,
        a=Number(
            pair_sigma,
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                ONE_MEAN(np.std),
                SIGMAS_AVERAGED(lambda pairs: pairs.std(axis=1).mean()),
                slips.DF_FOR_N(lambda pairs: pair_sigma(pairs, ddof=1)),
                DIFFERENCES_FOR_RESIDUALS(lambda pairs: 2 * pair_sigma(pairs)),
            ],
        ),
        b=Number(
            lambda _: np.sqrt(1 / 2),
            digits=3,
            slips=[slips.SQUARED, slips.RECIPROCAL, BIAS_FADES(lambda _: 1)],
        ),
        c=Number(
            lambda pairs: pair_sigma(pairs, ddof=1),
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.N_FOR_DF(pair_sigma),
                ONE_MEAN_COUNTED(
                    lambda pairs: pair_sigma(pairs) * np.sqrt(pairs.size / (pairs.size - 1))
                ),
                SIGMA_DOUBLED(lambda pairs: 2 * pair_sigma(pairs)),
            ],
            from_parts=[lambda _, a, b: a / b],
        ),
    ),
]
