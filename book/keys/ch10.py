"""Answer key to the exercises of chapter 10, Climbing the likelihood."""

from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from scipy import special, stats
from scipy.optimize import brentq

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct
from .tables import table

DOWNHILL = Slip(
    "step downhill",
    "This step goes downhill. Check the sign in front of the step, and the signs inside it.",
)
STEP_FOR_POSITION = Slip(
    "step for position",
    "This is the length of the step. Add it to the start to get the new position.",
)
CURVATURE_AT_START = Slip(
    "curvature at the start",
    "This uses the curvature at the start. Whether a climb settles is decided near the peak.",
)
MOMENTS = Slip(
    "moment estimates for maximum likelihood",
    "These values match the sample's mean and variance, but they do not maximise L.",
)
ZEROS_IGNORED = Slip(
    "missing zeros ignored",
    "This is the result for an ordinary Poisson distribution. Here a zero cannot be recorded.",
)
EXTRA_TERM_SIGN = Slip(
    "sign of the extra term",
    "The term that comes from log(1 − exp(−μ)) has the wrong sign. Use the chain rule.",
)
SEEN_FOR_ALL = Slip(
    "recorded people for all people",
    "This applies P(x = 0) to the recorded customers, who are only those with x > 0.",
)
MEAN_FOR_CENTRE = Slip(
    "sample mean for maximum likelihood",
    "This is the sample mean, which is not the estimate for this family. Plot log L.",
)
CENSORED_AS_ENDED = Slip(
    "censored times taken as complete",
    "This treats the censored times as if they had ended. All we know is that they are longer.",
)
CENSORED_DROPPED = Slip(
    "censored times dropped",
    "This leaves out the censored times. Each contributes the probability of lasting that long.",
)
STEP_SIZE_LEFT_OUT = Slip(
    "step size left out",
    "This adds the whole score. Multiply it by the step size first.",
)
UNSEEN_AND_SEEN = Slip(
    "all people for unseen people",
    "This counts everyone in the neighbourhood. Leave out those who were recorded.",
)
EXPONENTIAL_FOR_WEIBULL = Slip(
    "exponential fit for Weibull fit",
    "This comes from the exponential fit. The question asks about the Weibull fit.",
)
TAILS_SIGN = Slip(
    "sign of the tails' term",
    "The term for the tails has the wrong sign. Differentiating 1 − p brings out a minus.",
)
INNER_DERIVATIVE_LOST = Slip(
    "inner derivative left out",
    "The chain rule is unfinished. Multiply by the derivative of 1 − exp(−μ) as well.",
)
EXTRA_TERM_ONCE = Slip(
    "extra term taken once",
    "The term that comes from log(1 − exp(−μ)) is counted once. Every customer contributes it.",
)
FLAGS_AS_POSITIONS = Slip(
    "zeros and ones used as positions",
    "An array of 0 and 1 in square brackets picks positions. Select with relapsed == 1 or == 0.",
)
CDF_FOR_SURVIVAL = Slip(
    "cdf for survival function",
    "This uses the probability of ending before a censored time. We saw that it lasted longer.",
)
TOSSES_FOR_TAILS = Slip(
    "tosses for tails",
    "The term for the tails counts all the tosses. It should count only the tails.",
)
STEP_SIZE_KEPT = Slip(
    "step size in Newton's method",
    "This multiplies Newton's step by η. Newton's method needs no step size.",
)
CURVATURE_FOR_STEP = Slip(
    "curvature for step size",
    "This is the curvature. For which η does the factor in equation (10.2) reach −1?",
)
LOGLIK_AT_START = Slip(
    "log L at the start values",
    "This is log L at the colleague's start values. Use your repaired estimates.",
)
POISSON_TERM_LOST = Slip(
    "term from exp(−μ) lost",
    "The term that comes from the factor exp(−μ) in the numerator is missing.",
)
VISITS_FOR_CUSTOMERS = Slip(
    "visits for customers",
    "This scales the number of visits. Start from the number of recorded customers.",
)
SHARE_FOR_PEOPLE = Slip(
    "share for number of people",
    "This is a probability or a ratio. The question asks for a number of people.",
)
OTHER_SUMMIT = Slip(
    "the other peak",
    "This is the other peak. Take the steps as given, and see where that climb ends.",
)
HEIGHT_FOR_DIFFERENCE = Slip(
    "one log L for a difference",
    "This is one log L alone. The question asks for the difference between two.",
)
FLAGS_REVERSED = Slip(
    "censored and ended swapped",
    "The two groups have changed places. A 1 in relapsed means that the remission ended.",
)

START = 0.3
VISITS = [(1.5, [1, 3, 2]), (0.4, [1, 1, 2, 1]), (3.0, [5, 2])]


class Coin(NamedTuple):
    heads: int
    tails: int

    def score(self, p: float) -> float:
        return self.heads / p - self.tails / (1 - p)

    def curvature(self, p: float) -> float:
        return self.heads / p**2 + self.tails / (1 - p) ** 2

    def ascent_step(self) -> float:
        return 0.002 * self.score(START)

    def newton_step(self) -> float:
        return self.score(START) / self.curvature(START)

    def limit_at_start(self) -> float | None:
        """2 / curvature at the start, unless it is too near 1 / curvature at the peak."""
        ratio = self.curvature(START) / self.curvature(self.heads / sum(self))
        return None if abs(ratio - 2) < 0.05 else 2 / self.curvature(START)


def tosses(random: RandomState) -> tuple[int, int]:
    return random.randint(22, 36), random.randint(10, 20)


def rain(random: RandomState) -> Values:
    amounts = random.gamma(random.uniform(1.6, 2.2), random.uniform(5, 7), size=150)
    return np.maximum(amounts.round(1), 0.1)


def gamma_fit(x: Values) -> tuple[float, float]:
    gap = np.log(x.mean()) - np.log(x).mean()
    shape = brentq(lambda a: np.log(a) - special.digamma(a) - gap, 0.1, 50)
    return shape, x.mean() / shape


def gamma_moments(x: Values) -> tuple[float, float] | None:
    """The estimates from the mean and variance, unless they are too near the right ones."""
    shape = x.mean() ** 2 / x.var()
    return None if abs(shape - gamma_fit(x)[0]) < 0.02 else (shape, x.mean() / shape)


def gamma_peak(x: Values) -> float:
    shape, scale = gamma_fit(x)
    return float(stats.gamma.logpdf(x, shape, scale=scale).sum())


def visits(random: RandomState) -> Values:
    counts = random.poisson(random.uniform(1.4, 1.9), size=random.randint(250, 400))
    return counts[counts > 0].astype(int)


def visits_score(mu: float, x: Values) -> float:
    return float(x.sum() / mu - len(x) - len(x) / np.expm1(mu))


def visits_slope(mu: float, x: Values) -> float:
    return float(-x.sum() / mu**2 + len(x) * np.exp(mu) / np.expm1(mu) ** 2)


def visits_fit(x: Values) -> float:
    return float(brentq(visits_score, 0.01, x.mean(), args=(x,)))


def readings(random: RandomState) -> Values:
    """Three values and five, in groups so tight and far apart that each has one peak."""
    left = random.uniform(-6.5, -4.5) + random.uniform(-0.5, 0.5, size=3)
    right = random.uniform(4, 6) + random.uniform(-0.5, 0.5, size=5)
    return random.permutation(np.concatenate([left, right])).round(2)


def summit(x: Values, side: int) -> float:
    """The peak of the Cauchy log L above the negative (−1) or the positive (1) readings."""
    group = x[side * x > 0]
    ends = group.min() - 0.6, group.max() + 0.6
    return float(brentq(lambda theta: np.sum((x - theta) / (1 + (x - theta) ** 2)), *ends))


def cauchy(theta: float, x: Values) -> float:
    return float(-np.log(np.pi * (1 + (x - theta) ** 2)).sum())


def remissions(random: RandomState) -> tuple[Values, Values]:
    trial = table("leukaemia.csv")
    treated = trial.loc[trial["treatment"] == "6-MP", ["weeks", "relapsed"]].to_numpy()
    weeks, relapsed = random.permutation(treated)[:17].T
    return weeks, relapsed


def exponential(mu: float, weeks: Values, relapsed: Values) -> float:
    return float(-relapsed.sum() * np.log(mu) - weeks.sum() / mu)


def picked_by_position(mu: float, weeks: Values, relapsed: Values) -> float:
    """log L from weeks[relapsed] and weeks[~relapsed], where the flags are whole numbers."""
    flags = relapsed.astype(int)
    return float(-len(weeks) * np.log(mu) - (weeks[flags].sum() + weeks[~flags].sum()) / mu)


def ended_sooner(mu: float, weeks: Values, relapsed: Values) -> float:
    """log L with the cdf where the survival function belongs."""
    censored = stats.expon.logcdf(weeks[relapsed == 0], scale=mu).sum()
    return exponential(mu, weeks * relapsed, relapsed) + float(censored)


class Weibull:
    """The censored fit. The scale has a formula given the shape, which leaves one equation."""

    def __init__(self, weeks: Values, relapsed: Values) -> None:
        self.weeks, self.relapsed = weeks, relapsed
        self.ended = weeks[relapsed == 1]
        self.mean = weeks.sum() / len(self.ended)  # of the exponential fit
        self.shape = float(brentq(self._shape_score, 0.1, 20))
        self.scale = (np.sum(weeks**self.shape) / len(self.ended)) ** (1 / self.shape)
        self.params = (self.shape, self.scale)

    def _shape_score(self, shape: float) -> float:
        weighted = np.average(np.log(self.weeks), weights=self.weeks**shape)
        return float(1 / shape + np.log(self.ended).mean() - weighted)

    def beyond_a_year(self) -> float:
        return float(np.exp(-((52 / self.scale) ** self.shape)))

    def gain(self) -> float:
        """log L above that of the exponential fit."""
        hazards = self.shape / self.scale * (self.ended / self.scale) ** (self.shape - 1)
        loglik = np.log(hazards).sum() - np.sum((self.weeks / self.scale) ** self.shape)
        return float(loglik - exponential(self.mean, self.weeks, self.relapsed))


def uncensored(weeks: Values) -> tuple[float, float]:
    return Weibull(weeks, np.ones(len(weeks))).params


EXERCISES = [
    Exercise(
        "10.1",
        reread="10.1, 10.2, 10.3",
        data=tosses,
        work=lambda counts: Coin(*counts),
        a=Number(
            lambda coin: START + coin.ascent_step(),
            digits=3,
            slips=[
                DOWNHILL(lambda coin: START - coin.ascent_step()),
                STEP_FOR_POSITION(Coin.ascent_step),
                STEP_SIZE_LEFT_OUT(lambda coin: START + coin.score(START)),
                TAILS_SIGN(lambda coin: START + Coin(coin.heads, -coin.tails).ascent_step()),
                TOSSES_FOR_TAILS(lambda coin: START + Coin(coin.heads, sum(coin)).ascent_step()),
            ],
        ),
        b=Number(
            lambda coin: START + coin.newton_step(),
            digits=3,
            slips=[
                DOWNHILL(lambda coin: START - coin.newton_step()),
                STEP_FOR_POSITION(Coin.newton_step),
                TAILS_SIGN(
                    lambda coin: (
                        START + coin.score(START) / Coin(coin.heads, -coin.tails).curvature(START)
                    )
                ),
                STEP_SIZE_KEPT(lambda coin: START + 0.002 * coin.newton_step()),
                TOSSES_FOR_TAILS(lambda coin: START + Coin(coin.heads, sum(coin)).newton_step()),
            ],
        ),
        c=Number(
            lambda coin: 2 / coin.curvature(coin.heads / sum(coin)),
            digits=3,
            slips=[
                slips.SIGN,
                slips.FACTOR_TWO(lambda coin: 1 / coin.curvature(coin.heads / sum(coin))),
                CURVATURE_AT_START(Coin.limit_at_start),
                CURVATURE_FOR_STEP(lambda coin: coin.curvature(coin.heads / sum(coin))),
                slips.RECIPROCAL,
            ],
        ),
    ),
    Exercise(
        "10.2",
        reread="7.5, 10.4",
        data=rain,
        a=Choice(
            "C",
            why={
                "A": "Estimates from data are hardly ever whole numbers. Compare log L nearby.",
                "B": "minimize goes downhill, so it does need the negative of what we maximise.",
                "D": "Compare the result with the start. Has the search climbed at all?",
            },
        ),
        b=Array(
            gamma_fit,
            digits=3,
            names=["shape", "scale"],
            slips=[
                slips.START_VALUES(lambda _: (1, 5)),
                slips.WRONG_ORDER,
                slips.LOGGED,
                MOMENTS(gamma_moments),
            ],
        ),
        c=Number(
            gamma_peak,
            decimals=1,
            slips=[
                *slips.OF_ANY_LOGLIK,
                LOGLIK_AT_START(lambda x: np.sum(stats.gamma.logpdf(x, 1, scale=5))),
                slips.MEAN_FOR_SUM(lambda x: gamma_peak(x) / len(x)),
            ],
            from_parts=[lambda x, b: stats.gamma.logpdf(x, b[0], scale=b[1]).sum()],
        ),
    ),
    Exercise(
        "10.3",
        reread="10.3",
        data=visits,
        a=Function(
            visits_score,
            probes=VISITS,
            added_probes=[(4.0, [1, 2, 1]), (0.5, [4, 2, 3])],
            slips=[
                slips.SIGN,
                ZEROS_IGNORED(lambda mu, x: x.sum() / mu - len(x)),
                EXTRA_TERM_SIGN(lambda mu, x: x.sum() / mu - len(x) + len(x) / np.expm1(mu)),
                INNER_DERIVATIVE_LOST(lambda mu, x: x.sum() / mu - len(x) + len(x) / np.expm1(-mu)),
                EXTRA_TERM_ONCE(lambda mu, x: x.sum() / mu - len(x) - 1 / np.expm1(mu)),
                POISSON_TERM_LOST(lambda mu, x: visits_score(mu, x) + len(x)),
            ],
        ),
        b=Function(
            visits_slope,
            probes=VISITS,
            slips=[
                slips.SIGN,
                ZEROS_IGNORED(lambda mu, x: -x.sum() / mu**2),
                EXTRA_TERM_SIGN(lambda mu, x: -2 * x.sum() / mu**2 - visits_slope(mu, x)),
                INNER_DERIVATIVE_LOST(lambda mu, x: -x.sum() / mu**2 + len(x) / np.expm1(-mu) ** 2),
                EXTRA_TERM_ONCE(lambda mu, x: -x.sum() / mu**2 + np.exp(mu) / np.expm1(mu) ** 2),
            ],
        ),
        c=Number(
            visits_fit,
            digits=4,
            slips=[
                ZEROS_IGNORED(np.mean),
                slips.ONE_STEP(
                    lambda x: x.mean() - visits_score(x.mean(), x) / visits_slope(x.mean(), x)
                ),
            ],
        ),
        d=Number(
            lambda x: len(x) / np.expm1(visits_fit(x)),
            digits=3,
            slips=[
                SEEN_FOR_ALL(lambda x: len(x) * np.exp(-visits_fit(x))),
                UNSEEN_AND_SEEN(lambda x: -len(x) / np.expm1(-visits_fit(x))),
                ZEROS_IGNORED(lambda x: len(x) / np.expm1(x.mean())),
                VISITS_FOR_CUSTOMERS(lambda x: x.sum() / np.expm1(visits_fit(x))),
                SHARE_FOR_PEOPLE(lambda x: np.exp(-visits_fit(x))),
                SHARE_FOR_PEOPLE(lambda x: 1 / np.expm1(visits_fit(x))),
                slips.RECIPROCAL(lambda x: len(x) * np.expm1(visits_fit(x))),
            ],
            from_parts=[lambda x, c: len(x) / np.expm1(c)],
        ),
    ),
    Exercise(
        "10.4",
        reread="10.5",
        data=readings,
        a=Number(
            lambda x: summit(x, -1),
            decimals=2,
            slips=[
                slips.START_VALUES(lambda _: -8),
                OTHER_SUMMIT(lambda x: summit(x, 1)),
                slips.MAXIMUM_FOR_MAXIMISER(lambda x: cauchy(summit(x, -1), x)),
            ],
        ),
        b=Number(
            lambda x: summit(x, 1),
            decimals=2,
            slips=[
                slips.LOCAL_OPTIMUM(lambda x: summit(x, -1)),
                MEAN_FOR_CENTRE(np.mean),
                slips.MAXIMUM_FOR_MAXIMISER(lambda x: cauchy(summit(x, 1), x)),
            ],
        ),
        c=Number(
            lambda x: cauchy(summit(x, 1), x) - cauchy(summit(x, -1), x),
            decimals=1,
            slips=[
                slips.SIGN,
                slips.LOG10,
                slips.NOT_LOGGED,
                HEIGHT_FOR_DIFFERENCE(lambda x: cauchy(summit(x, 1), x)),
            ],
            from_parts=[lambda x, a, b: cauchy(b, x) - cauchy(a, x)],
        ),
        d=Choice(
            "BD",
            several=True,
            why={
                "A": "Each step is proportional to the score. What is the score where (a) ends?",
                "C": "Plot log L. Does it bend downwards everywhere?",
            },
        ),
    ),
    Exercise(
        "10.5",
        reread="10.6, 10.7, 10.8",
        data=remissions,
        work=lambda data: Weibull(*data),
        a=Function(
            exponential,
            probes=[(8.0, [3, 10, 6], [1, 0, 1]), (2.5, [4, 1, 7, 2], [0, 1, 0, 0])],
            added_probes=[(0.3, [0.1, 0.25, 0.15], [1, 1, 0])],
            slips=[
                *slips.OF_ANY_LOGLIK,
                slips.RATE_FOR_MEAN(lambda mu, x, ended: exponential(1 / mu, x, ended)),
                CENSORED_AS_ENDED(lambda mu, x, _: exponential(mu, x, np.ones(len(x)))),
                CENSORED_DROPPED(lambda mu, x, ended: exponential(mu, x * ended, ended)),
                FLAGS_AS_POSITIONS(picked_by_position),
                CDF_FOR_SURVIVAL(ended_sooner),
                FLAGS_REVERSED(lambda mu, x, ended: exponential(mu, x, 1 - ended)),
            ],
        ),
        b=Number(
            lambda fit: fit.mean,
            digits=3,
            slips=[
                slips.RATE_FOR_MEAN,
                CENSORED_AS_ENDED(lambda fit: fit.weeks.mean()),
                CENSORED_DROPPED(lambda fit: fit.ended.mean()),
                FLAGS_REVERSED(lambda fit: fit.weeks.sum() / np.sum(fit.relapsed == 0)),
            ],
        ),
        c=Array(
            lambda fit: fit.params,
            digits=3,
            names=["shape", "scale"],
            slips=[
                slips.WRONG_ORDER,
                slips.LOGGED,
                CENSORED_AS_ENDED(lambda fit: uncensored(fit.weeks)),
                CENSORED_DROPPED(lambda fit: uncensored(fit.ended)),
                FLAGS_REVERSED(lambda fit: Weibull(fit.weeks, 1 - fit.relapsed).params),
                slips.START_VALUES(lambda fit: (1, fit.mean)),
            ],
        ),
        d=Number(
            Weibull.gain,
            decimals=2,
            slips=[
                slips.SIGN(lambda fit: if_distinct(-fit.gain(), fit.gain(), 0.03)),
                slips.NOT_LOGGED,
            ],
        ),
        e=Number(
            Weibull.beyond_a_year,
            decimals=2,
            slips=[
                slips.COMPLEMENT,
                EXPONENTIAL_FOR_WEIBULL(
                    lambda fit: if_distinct(np.exp(-52 / fit.mean), fit.beyond_a_year(), 0.02)
                ),
                slips.PERCENT,
            ],
            from_parts=[lambda _, c: np.exp(-((52 / c[1]) ** c[0]))],
        ),
    ),
]
