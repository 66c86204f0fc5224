"""Answer key to the exercises of chapter 12, Uncertainty."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy import special
from scipy.optimize import brentq

from course.checking import Array, Choice, Count, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct
from .tables import table

Trials = tuple[int, int]
Resamples = tuple[pd.DataFrame, NDArray[np.int_]]

CHAIN_RULE = Slip(
    "chain rule",
    "One term has the wrong sign. Each derivative of a term in 1 − p brings a minus sign.",
)
EXPECTED_INFORMATION = Slip(
    "expected for observed information",
    "This has x replaced by mp, which is right only at the estimate. Keep x and p apart.",
)
NOT_INVERTED = Slip(
    "information for variance",
    "More information should mean a smaller error. The variance is one over the information.",
)
WRONG_LEVEL = Slip(
    "wrong confidence level",
    "This interval has another level than the one asked for. How much belongs in each tail?",
)
ERROR_AS_ONE_OVER_N = Slip(
    "error falling as 1/n",
    "This takes the standard error to fall as 1/n. What does four times the data do to it?",
)
ONE_TAIL = Slip(
    "one tail for two",
    "This leaves the whole 10% in each tail. The two tails must share it.",
)
APPROXIMATE_LIMIT = Slip(
    "approximation for the limit",
    "This takes log(1 − p) to be −p, which is only roughly so. Solve the equation exactly.",
)
CLIPPED = Slip(
    "interval clipped at zero",
    "You have moved an end to 0. That is sensible, but give the ends as the formula has them.",
)
DOUBLE_CUT = Slip(
    "cut not halved",
    "This lets log L fall twice as far as it should. At z standard errors it has fallen by z²/2.",
)
WALD_FOR_PROFILE = Slip(
    "Wald for profile",
    "This is the symmetric Wald interval. Find where log L itself has fallen by the cut.",
)
TWO_SIDED = Slip(
    "two tails for one",
    "This leaves 2.5% in the tail. The question asks for a one-sided limit, with all 5% there.",
)
NOT_RESAMPLED = Slip(
    "original sample for resample",
    "This is the statistic of the original sample. Pick out the rows of the resample first.",
)
DIVIDED_AGAIN = Slip(
    "bootstrap spread divided by a root",
    "The spread of the resampled estimates is already the standard error. Do not divide it.",
)
PERCENTILE_SCALE = Slip(
    "shares given to np.percentile",
    "Both ends are at the very bottom. np.percentile takes percentages, and np.quantile shares.",
)
MISSES = Slip(
    "misses for catches",
    "This counts the intervals that miss the true value. Count those that contain it.",
)
NORMAL_FOR_T = Slip(
    "normal multiplier for t",
    "This uses the normal multiplier. The noise was estimated, so it comes from Student's t.",
)
SCALE_NOT_CONVERTED = Slip(
    "multiplier not converted",
    "Student's t goes with the s.d. that divides by n − 1. Rewrite the interval in terms of that.",
)
OTHER_BAND = Slip(
    "confidence and prediction confused",
    "This belongs to the other band. Does the noise of one new observation count here?",
)
DERIVATIVE_SIGN = Slip(
    "sign of a derivative",
    "One derivative has the wrong sign, which turns the covariance term round.",
)
SCORE_FOR_INFORMATION = Slip(
    "score for information",
    "This is the first derivative of log L. Differentiate once more, and change the sign.",
)
ONE_ANSWER = Slip(
    "spread of one observation",
    "This is the spread of one resident's answer. How does the size of the poll come in?",
)
NO_MULTIPLIER = Slip(
    "multiplier left out",
    "This reaches only one standard error. Multiply by the quantile for the level asked for.",
)
MARGIN_FOR_ERROR = Slip(
    "margin for standard error",
    "This brings in the 95% multiplier. The question is about the standard error itself.",
)
ZERO_LIMIT = Slip(
    "estimate for limit",
    "This is the estimate itself. How large can p be before log L has fallen that far?",
)
SQUARED_R = Slip(
    "r² for r",
    "This is the square of the correlation. The question asks for r itself.",
)
ONE_COLUMN = Slip(
    "one column resampled",
    "Only one column was resampled. Use the same positions for both, to keep each bird whole.",
)
POSITIONS = Slip(
    "positions for values",
    "This uses the positions in draws as if they were data. Look up the birds at them.",
)
SECOND_ROW = Slip(
    "counting from 1",
    "This is the second resample. Python numbers the rows from 0.",
)
SYMMETRIC = Slip(
    "symmetric for percentile interval",
    "This is the estimate ± 1.96 standard errors. Take quantiles of the resampled values.",
)
SHARE_FOR_COUNT = Slip(
    "share for count",
    "This is the share of the experiments. The question asks how many they are.",
)
ONE_SIDED_AREA = Slip(
    "one tail left in",
    "This takes away one tail only. The interval can miss on either side.",
)
INTERCEPT_ERROR = Slip(
    "intercept's error for slope's",
    "This is the intercept's standard error. Which column of J belongs to the slope?",
)
NOISE_LEFT_OUT = Slip(
    "noise variance left out",
    "This inverts JᵀJ, but does not multiply by the estimated variance of the noise.",
)
FULL_WIDTH = Slip(
    "width for half-width",
    "This is the whole width. The question asks for the distance from the centre to one end.",
)
VALUE_FOR_ERROR = Slip(
    "estimate for its standard error",
    "This is the speed itself. The question asks for its standard error.",
)
LIMIT_TIMES_PATIENTS = Slip(
    "limit times patients",
    "This is the limit times the number of patients. Give the probability itself.",
)
ROOT_N_LEFT_OUT = Slip(
    "√n left out",
    "This uses the spread of one measurement. The interval is for a mean, so divide by √n.",
)
ONE_PARAMETER = Slip(
    "n − 1 for n − 2",
    "This takes n − 1 degrees of freedom. How many parameters does a line have?",
)
NOISE_ALONE = Slip(
    "error of the line left out",
    "This is the noise of one car alone. The fitted line is uncertain too.",
)
FAILURES_MISCOUNTED = Slip(
    "trials for failures",
    "The term in 1 − p has m on top. How many of the m answers were no?",
)
NOT_SQUARED = Slip(
    "denominators not squared",
    "The denominators have lost their squares. What is the derivative of 1/p?",
)
COUNT_FOR_SHARE = Slip(
    "count for share",
    "This is in numbers of people. The question is about p, a share between 0 and 1.",
)
YESES_FOR_SIZE = Slip(
    "successes for sample size",
    "This divides by the number who said yes. The size of the sample is the number asked.",
)
NOT_CENTRED = Slip(
    "estimate not added",
    "These are distances from the estimate. Add the estimate to get the ends.",
)
EXTRA_PEOPLE = Slip(
    "extra people for total",
    "This is how many more must be asked. The question asks for the number in all.",
)
EVEN_SPLIT = Slip(
    "one half for the estimate",
    "This takes p to be one half, the worst case. Use your own poll's estimate.",
)
VARIANCE_IN_INTERVAL = Slip(
    "variance in the interval",
    "This has a variance where the standard error belongs. Take its square root first.",
)
Z_FOR_CUT = Slip(
    "1.96 for 1.92",
    "This lets log L fall by 1.96. That is the number of standard errors; the cut is 1.92.",
)
ONE_PATIENT = Slip(
    "number of patients left out",
    "This is the limit for a single patient. With none of m affected, L is (1 − p) to the m.",
)
OTHER_LIMIT = Slip(
    "the two limits confused",
    "This is the other limit. Part (c) lets log L fall by 1.92, and (d) lets L fall to 0.05.",
)
RULE_OF_THREE = Slip(
    "rule of three for the limit",
    "This is 3/m, a handy approximation. The question asks for the exact solution.",
)
LEVEL_FOR_TAIL = Slip(
    "0.95 for 0.05",
    'This gives "none affected" a probability of 0.95. At the limit it should be only 0.05.',
)
PROBABILITY_SHARED = Slip(
    "0.05 divided by m",
    "This divides 0.05 by m. The patients' probabilities multiply, so an m-th root is needed.",
)
UNAFFECTED_ONLY = Slip(
    "affected patients left out",
    "This counts only the patients who really were unaffected. Suppose that all m were.",
)
DIAGONAL = Slip(
    "diagonal of the correlation matrix",
    "This is a column's correlation with itself. Take the entry [0, 1] of np.corrcoef.",
)
MEAN_FOR_SPREAD = Slip(
    "mean for spread",
    "This is the mean of the resampled values. The standard error is their standard deviation.",
)
EXTREMES = Slip(
    "extremes for quantiles",
    "These are the smallest and largest values. Leave 2.5% of the resamples beyond each end.",
)
ONE_END = Slip(
    "one end checked",
    "This checks one end of each interval. Take the absolute value of the distance from 50.",
)
POOLED_SPREAD = Slip(
    "one s.d. for all experiments",
    "This uses one s.d. from all the samples. Each experimenter has only their own: use axis=1.",
)
WRONG_DF = Slip(
    "wrong degrees of freedom for t",
    "This takes t with the wrong degrees of freedom. Use n minus the number of fitted parameters.",
)
CONVERTED_WRONGLY = Slip(
    "multiplier converted wrongly",
    "The factor between the two s.d.s is wrong. Which is smaller, and where is the square root?",
)
NORMAL_AREA = Slip(
    "normal area for t",
    "This is an area under the normal curve. The ratio follows Student's t: use stats.t.cdf.",
)
NOISE_FOR_ERROR = Slip(
    "noise for standard error",
    "This is the scatter of the cars about the line. Equation (12.5) turns it into an error.",
)
ROOT_N_AGAIN = Slip(
    "standard error divided by √n",
    "This divides by √n. The standard error already allows for the number of points.",
)
INTERCEPT_INTERVAL = Slip(
    "intercept's interval for slope's",
    "This is the interval for the intercept. Which parameter comes first in your fit?",
)
DERIVATIVES_SWAPPED = Slip(
    "derivatives in the wrong order",
    "The entries of d are in one order and those of C in the other. Both must follow J's columns.",
)
SLOPE_IGNORED = Slip(
    "error of the slope left out",
    "This uses the line's error at the mean speed. Away from there, the slope's error adds to it.",
)
CHAPTERS_T = Slip(
    "the chapter's t",
    "This uses the chapter's t, which was for 10 degrees of freedom. Work out your own.",
)
TWO_FOR_Z = Slip(
    "2 for 1.96",
    "This reaches two standard errors, which is only a rule of thumb. Use 1.96.",
)
SIMULATED_COVERAGE = Slip(
    "simulated for exact coverage",
    "This is the share in your simulation. Get the exact one from Student's t distribution.",
)


def poll(random: RandomState) -> Trials:
    asked = random.randint(150, 400)
    return random.randint(asked // 5, 2 * asked // 5), asked


def share_error(counts: Trials) -> float:
    x, m = counts
    return float(np.sqrt(x * (m - x) / m**3))


def wald(counts: Trials, level: float = 0.95) -> Values:
    half = special.ndtri((1 + level) / 2) * share_error(counts)
    return np.array([counts[0] / counts[1] - half, counts[0] / counts[1] + half])


def patients(random: RandomState) -> Trials:
    return random.randint(1, 4), random.randint(30, 90)


def profile(counts: Trials, cut: float = 1.92) -> list[float]:
    x, m = counts

    def excess(p: float) -> float:
        return float(x * np.log(x / m / p) + (m - x) * np.log((1 - x / m) / (1 - p)) - cut)

    return [brentq(excess, 1e-9, x / m), brentq(excess, x / m, 1 - 1e-9)]


def penguins(random: RandomState) -> Resamples:
    measured = table("penguins.csv")[["flipper_length", "mass"]].dropna()
    sample = measured.iloc[random.permutation(len(measured))[:30]].reset_index(drop=True)
    return sample, random.randint(30, size=(1000, 30))


@dataclass(frozen=True)
class Correlations:
    """The correlation in a sample and in each resample, and the rows of the first resample."""

    sample: pd.DataFrame
    first: NDArray[np.int_]
    original: float
    resampled: Values


def correlations(data: Resamples) -> Correlations:
    sample, rows = data
    x, y = (sample[name].to_numpy(dtype=float)[rows] for name in sample)
    covariance = (x * y).mean(axis=1) - x.mean(axis=1) * y.mean(axis=1)
    resampled = covariance / (x.std(axis=1) * y.std(axis=1))
    return Correlations(sample, rows[0], np.corrcoef(sample.to_numpy().T)[0, 1], resampled)


def experiments(random: RandomState) -> Values:
    return random.normal(50, 4, size=(2000, random.randint(4, 9)))


def catches(samples: Values, multiplier: float, ddof: int) -> int:
    errors = samples.std(axis=1, ddof=ddof) / np.sqrt(samples.shape[1])
    return int(np.sum(np.abs(samples.mean(axis=1) - 50) <= multiplier * errors))


def t_catches(samples: Values, ddof: int = 1) -> int:
    return catches(samples, t_for(samples), ddof)


def within(reach: float, df: int) -> float:
    """The probability that Student's t lies between −reach and reach."""
    return float(2 * special.stdtr(df, reach) - 1)


def wald_coverage(n: int) -> float:
    return within(1.96 * np.sqrt((n - 1) / n), n - 1)


def cars(random: RandomState) -> pd.DataFrame:
    rows = np.sort(random.permutation(50)[:15])
    return table("cars.csv").iloc[rows].reset_index(drop=True)


@dataclass(frozen=True)
class Line:
    """A least-squares line, with the noise variance and the covariance of slope and intercept."""

    slope: float
    intercept: float
    variance: float
    cov: Values
    df: int

    @property
    def t(self) -> float:
        return float(special.stdtrit(self.df, 0.975))

    def error(self, *derivatives: float) -> float:
        return float(np.sqrt(np.array(derivatives) @ self.cov @ np.array(derivatives)))

    def uncorrelated_error(self, *derivatives: float) -> float:
        return float(np.sqrt(np.square(derivatives) @ np.diag(self.cov)))

    def slope_interval(self, multiplier: float) -> Values:
        half = multiplier * self.error(1, 0)
        return np.array([self.slope - half, self.slope + half])

    def new_error(self, speed: float) -> float:
        return float(np.sqrt(self.error(speed, 1) ** 2 + self.variance))

    def speed_derivatives(self) -> tuple[float, float]:
        """The derivatives of (60 − b) / a, the speed at which the line reaches 60 feet."""
        return -(60 - self.intercept) / self.slope**2, -1 / self.slope


def line(sample: pd.DataFrame) -> Line:
    x, y = sample["speed"].to_numpy(), sample["distance"].to_numpy()
    (slope, intercept), unscaled = np.polyfit(x, y, 1, cov="unscaled")
    df = len(x) - 2
    variance = np.sum((y - slope * x - intercept) ** 2) / df
    return Line(slope, intercept, variance, variance * unscaled, df)


def about_rounded_share(counts: Trials) -> Values | None:
    """The 90% interval from the share rounded to 2 places; None if that changes too little."""
    share = round(counts[0] / counts[1], 2)
    ends = share + np.array([-1, 1]) * special.ndtri(0.95) * np.sqrt(
        share * (1 - share) / counts[1]
    )
    return ends if np.abs(ends - wald(counts, 0.9)).max() > 0.0012 else None


def first_correlation(r: Correlations, slip: str) -> float:
    """The first resample's correlation, with one of its two columns replaced."""
    flipper, mass = r.sample.to_numpy(dtype=float).T
    columns = {"unresampled": (flipper[r.first], mass), "positions": (r.first, mass[r.first])}
    return float(np.corrcoef(*columns[slip])[0, 1])


def second_correlation(r: Correlations) -> float | None:
    first, second = r.resampled[:2]
    others = np.array([first, first**2, r.original])
    return float(second) if np.abs(others - second).min() > 0.002 else None


def symmetric(r: Correlations) -> Values | None:
    ends = r.original + np.array([-1.96, 1.96]) * r.resampled.std()
    levels = np.quantile(r.resampled, [[0.025, 0.975], [0.05, 0.95]])
    return ends if np.abs(ends - levels).max(axis=1).min() > 0.002 else None


def with_multiplier(samples: Values, df: int, share: float = 0.975) -> float | None:
    """The catches with another t; None if by chance they are as many as with the right one."""
    caught = catches(samples, float(special.stdtrit(df, share)), ddof=1)
    return if_distinct(caught, t_catches(samples), 0.5)


def one_end(samples: Values, multiplier: float, ddof: int) -> int:
    """Counts every interval whose lower end is below 50."""
    errors = samples.std(axis=1, ddof=ddof) / np.sqrt(samples.shape[1])
    return int(np.sum(samples.mean(axis=1) - 50 <= multiplier * errors))


def pooled(samples: Values, multiplier: float) -> int:
    error = samples.std() / np.sqrt(samples.shape[1])
    return int(np.sum(np.abs(samples.mean(axis=1) - 50) <= multiplier * error))


def t_for(samples: Values) -> float:
    return float(special.stdtrit(samples.shape[1] - 1, 0.975))


def rescaled(n: int, power: float) -> float:
    """The coverage if the multiplier were scaled by this power of (n − 1)/n."""
    return within(1.96 * ((n - 1) / n) ** power, n - 1)


def rounded_error(counts: Trials) -> float | None:
    share = round(counts[0] / counts[1], 2)
    return if_distinct(np.sqrt(share * (1 - share) / counts[1]), share_error(counts), 0.00007)


def two_errors(counts: Trials) -> Values | None:
    error = share_error(counts)
    return wald(counts, special.erf(2**0.5)) if 0.04 * error > 0.0007 else None


def simulated_coverage(samples: Values) -> float | None:
    share = catches(samples, 1.96, ddof=0) / len(samples)
    return if_distinct(share, wald_coverage(samples.shape[1]), 0.001)


EXERCISES = [
    Exercise(
        "12.1",
        reread="12.2, 12.3",
        data=poll,
        a=Function(
            lambda p, x, m: x / p**2 + (m - x) / (1 - p) ** 2,
            probes=[(0.6, 3, 5), (0.2, 7, 20), (0.9, 1, 4)],
            slips=[
                slips.SIGN,
                CHAIN_RULE(lambda p, x, m: x / p**2 - (m - x) / (1 - p) ** 2),
                EXPECTED_INFORMATION(lambda p, x, m: m / (p * (1 - p))),
                SCORE_FOR_INFORMATION(lambda p, x, m: x / p - (m - x) / (1 - p)),
                slips.RECIPROCAL,
                FAILURES_MISCOUNTED(lambda p, x, m: x / p**2 + m / (1 - p) ** 2),
                NOT_SQUARED(lambda p, x, m: x / p + (m - x) / (1 - p)),
                CHAIN_RULE(lambda p, x, m: (m - x) / (1 - p) ** 2 - x / p**2),
            ],
        ),
        b=Number(
            share_error,
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                NOT_INVERTED(lambda d: 1 / share_error(d)),
                ONE_ANSWER(lambda d: share_error(d) * np.sqrt(d[1])),
                slips.PERCENT,
                NOT_INVERTED(lambda d: share_error(d) ** -2),
                COUNT_FOR_SHARE(lambda d: d[1] * share_error(d)),
                YESES_FOR_SIZE(lambda d: share_error(d) * np.sqrt(d[1] / d[0])),
                slips.ROUNDED_EARLY(rounded_error),
            ],
        ),
        c=Array(
            lambda d: wald(d, 0.9),
            decimals=3,
            slips=[
                WRONG_LEVEL(wald),
                ONE_TAIL(lambda d: wald(d, 0.8)),
                slips.PERCENT,
                slips.WRONG_ORDER,
                NO_MULTIPLIER(lambda d: wald(d, special.erf(0.5**0.5))),
                slips.ROUNDED_EARLY(about_rounded_share),
                COUNT_FOR_SHARE(lambda d: d[1] * wald(d, 0.9)),
                NOT_CENTRED(lambda d: wald(d, 0.9) - d[0] / d[1]),
            ],
            from_parts=[lambda d, b: d[0] / d[1] + special.ndtri([0.05, 0.95]) * b],
        ),
        d=Number(
            lambda d: d[1] * (share_error(d) / 0.01) ** 2,
            digits=2,
            slips=[
                ERROR_AS_ONE_OVER_N(lambda d: d[1] * share_error(d) / 0.01),
                MARGIN_FOR_ERROR(lambda d: d[1] * (1.96 * share_error(d) / 0.01) ** 2),
                EXTRA_PEOPLE(lambda d: d[1] * ((share_error(d) / 0.01) ** 2 - 1)),
                EVEN_SPLIT(lambda d: if_distinct(2500, d[1] * (share_error(d) / 0.01) ** 2, 100)),
            ],
            from_parts=[lambda d, b: d[1] * (b / 0.01) ** 2],
        ),
        e=Choice(
            "C",
            why={
                "A": "The share is a fixed number. What is it that changes from poll to poll?",
                "B": "Each resident either cycles or does not. What is the interval a range for?",
                "D": "A new estimate has its own error, and your interval is off centre too.",
            },
        ),
    ),
    Exercise(
        "12.2",
        reread="12.4, 12.6",
        data=patients,
        a=Array(
            wald,
            decimals=3,
            slips=[
                CLIPPED(lambda d: wald(d).clip(0) if wald(d)[0] < -0.002 else None),
                slips.PERCENT,
                NO_MULTIPLIER(lambda d: wald(d, special.erf(0.5**0.5))),
                WRONG_LEVEL(lambda d: wald(d, 0.9)),
                slips.WRONG_ORDER,
                VARIANCE_IN_INTERVAL(
                    lambda d: d[0] / d[1] + np.array([-1.96, 1.96]) * share_error(d) ** 2
                ),
                TWO_FOR_Z(two_errors),
            ],
        ),
        b=Array(
            profile,
            decimals=3,
            also=[lambda d: profile(d, float(special.chdtri(1, 0.05)) / 2)],  # 1.92 unrounded.
            slips=[
                WALD_FOR_PROFILE(wald),
                DOUBLE_CUT(lambda d: profile(d, 3.84)),
                slips.WRONG_ORDER,
                slips.PERCENT,
                Z_FOR_CUT(
                    lambda d: (
                        profile(d, 1.96) if profile(d, 1.96)[1] - profile(d)[1] > 0.0007 else None
                    )
                ),
            ],
        ),
        c=Number(
            lambda d: 1 - np.exp(-1.92 / d[1]),
            digits=2,
            slips=[
                slips.COMPLEMENT,
                DOUBLE_CUT(lambda d: 1 - np.exp(-3.84 / d[1])),
                ZERO_LIMIT(lambda _: 0),
                slips.PERCENT,
                ONE_PATIENT(lambda _: 1 - np.exp(-1.92)),
                OTHER_LIMIT(lambda d: 1 - 0.05 ** (1 / d[1])),
                APPROXIMATE_LIMIT(
                    lambda d: if_distinct(1.92 / d[1], 1 - np.exp(-1.92 / d[1]), 0.0007)
                ),
            ],
        ),
        d=Number(
            lambda d: 1 - 0.05 ** (1 / d[1]),
            digits=3,
            slips=[
                slips.COMPLEMENT,
                TWO_SIDED(lambda d: 1 - 0.025 ** (1 / d[1])),
                APPROXIMATE_LIMIT(lambda d: -np.log(0.05) / d[1]),
                slips.PERCENT,
                LIMIT_TIMES_PATIENTS(lambda d: d[1] * (1 - 0.05 ** (1 / d[1]))),
                RULE_OF_THREE(lambda d: 3 / d[1]),
                LEVEL_FOR_TAIL(lambda d: 1 - 0.95 ** (1 / d[1])),
                PROBABILITY_SHARED(lambda d: 0.05 / d[1]),
                PROBABILITY_SHARED(lambda d: 1 - 0.05 / d[1]),
                OTHER_LIMIT(lambda d: 1 - np.exp(-1.92 / d[1])),
                UNAFFECTED_ONLY(lambda d: 1 - 0.05 ** (1 / (d[1] - d[0]))),
            ],
        ),
    ),
    Exercise(
        "12.3",
        reread="12.5",
        data=penguins,
        work=correlations,
        a=Number(
            lambda r: r.resampled[0],
            decimals=3,
            slips=[
                NOT_RESAMPLED(lambda r: if_distinct(r.original, r.resampled[0], 0.002)),
                SECOND_ROW(second_correlation),
                SQUARED_R(
                    lambda r: (
                        r.resampled[0] ** 2
                        if abs(r.resampled[0] ** 2 - r.original) > 0.002
                        else None
                    )
                ),
                ONE_COLUMN(lambda r: first_correlation(r, "unresampled")),
                POSITIONS(lambda r: first_correlation(r, "positions")),
                DIAGONAL(lambda _: 1),
            ],
        ),
        b=Number(
            lambda r: r.resampled.std(),
            digits=2,
            slips=[
                slips.VARIANCE_FOR_SD,
                DIVIDED_AGAIN(lambda r: r.resampled.std() / np.sqrt(30)),
                DIVIDED_AGAIN(
                    lambda r: if_distinct(
                        r.resampled.std() / np.sqrt(1000), r.resampled.var(), 0.0002
                    )
                ),
                MEAN_FOR_SPREAD(lambda r: r.resampled.mean()),
                MARGIN_FOR_ERROR(lambda r: 1.96 * r.resampled.std()),
            ],
        ),
        c=Array(
            lambda r: np.quantile(r.resampled, [0.025, 0.975]),
            decimals=3,
            slips=[
                WRONG_LEVEL(lambda r: np.quantile(r.resampled, [0.05, 0.95])),
                PERCENTILE_SCALE(lambda r: np.percentile(r.resampled, [0.025, 0.975])),
                slips.WRONG_ORDER,
                SYMMETRIC(symmetric),
                SQUARED_R(lambda r: np.quantile(r.resampled**2, [0.025, 0.975])),
                EXTREMES(lambda r: [r.resampled.min(), r.resampled.max()]),
            ],
        ),
        d=Choice(
            "B",
            why={
                "A": "Resamples are made from the same 30 birds. Do they add any information?",
                "C": "The resamples know only your sample. Round which value do they scatter?",
                "D": "The ends are quantiles, not the smallest and largest values.",
            },
        ),
    ),
    Exercise(
        "12.4",
        reread="12.6, 12.7",
        data=experiments,
        a=Count(
            lambda s: catches(s, 1.96, ddof=0),
            slips=[
                slips.N_MINUS_ONE(lambda s: catches(s, 1.96, ddof=1)),
                MISSES(lambda s: len(s) - catches(s, 1.96, ddof=0)),
                SHARE_FOR_COUNT(lambda s: catches(s, 1.96, ddof=0) / len(s)),
                ROOT_N_LEFT_OUT(lambda s: catches(s, 1.96 * np.sqrt(s.shape[1]), ddof=0)),
                ONE_END(lambda s: one_end(s, 1.96, ddof=0)),
                POOLED_SPREAD(lambda s: pooled(s, 1.96)),
            ],
        ),
        b=Count(
            t_catches,
            slips=[
                NORMAL_FOR_T(lambda s: catches(s, 1.96, ddof=1)),
                slips.N_FOR_DF(lambda s: t_catches(s, ddof=0)),
                MISSES(lambda s: len(s) - t_catches(s)),
                SHARE_FOR_COUNT(lambda s: t_catches(s) / len(s)),
                WRONG_DF(lambda s: with_multiplier(s, s.shape[1])),
                WRONG_DF(lambda s: with_multiplier(s, s.shape[1] - 2)),
                WRONG_LEVEL(lambda s: with_multiplier(s, s.shape[1] - 1, 0.95)),
                ONE_END(
                    lambda s: if_distinct(
                        one_end(s, t_for(s), ddof=1), with_multiplier(s, s.shape[1] - 2) or 0, 0.5
                    )
                ),
                POOLED_SPREAD(lambda s: pooled(s, t_for(s))),
                ROOT_N_LEFT_OUT(
                    lambda s: if_distinct(
                        catches(s, t_for(s) * np.sqrt(s.shape[1]), ddof=1), pooled(s, t_for(s)), 0.5
                    )
                ),
                CHAPTERS_T(lambda s: with_multiplier(s, 10)),
            ],
        ),
        c=Number(
            lambda s: wald_coverage(s.shape[1]),
            decimals=3,
            slips=[
                slips.COMPLEMENT,
                slips.PERCENT,
                SCALE_NOT_CONVERTED(lambda s: within(1.96, s.shape[1] - 1)),
                ONE_SIDED_AREA(lambda s: (1 + wald_coverage(s.shape[1])) / 2),
                CONVERTED_WRONGLY(lambda s: rescaled(s.shape[1], -0.5)),
                CONVERTED_WRONGLY(lambda s: rescaled(s.shape[1], 1)),
                WRONG_DF(lambda s: within(1.96 * np.sqrt(1 - 1 / s.shape[1]), s.shape[1])),
                NORMAL_AREA(lambda s: special.erf(1.96 * np.sqrt((1 - 1 / s.shape[1]) / 2))),
                NORMAL_AREA(lambda _: 0.95),
                SIMULATED_COVERAGE(simulated_coverage),
            ],
        ),
        d=Choice(
            "A",
            why={
                "B": "Work out the standard deviation of a binomial count of 2,000 trials.",
                "C": "The t interval is exact for normal data, however few the measurements.",
                "D": "Each interval catches the truth by chance, so their number varies too.",
            },
        ),
    ),
    Exercise(
        "12.5",
        reread="12.7, 12.9",
        data=cars,
        work=line,
        a=Number(
            lambda f: f.error(1, 0),
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD(
                    lambda f: f.cov[0, 0] if abs(f.cov[0, 0] - 1) > 0.3 else None
                ),
                slips.N_FOR_DF(lambda f: f.error(1, 0) * np.sqrt(f.df / (f.df + 2))),
                INTERCEPT_ERROR(lambda f: f.error(0, 1)),
                NOISE_LEFT_OUT(lambda f: f.error(1, 0) / np.sqrt(f.variance)),
                ONE_PARAMETER(lambda f: f.error(1, 0) * np.sqrt(f.df / (f.df + 1))),
                NOISE_FOR_ERROR(lambda f: np.sqrt(f.variance)),
            ],
        ),
        b=Array(
            lambda f: f.slope_interval(f.t),
            decimals=2,
            slips=[
                NORMAL_FOR_T(lambda f: f.slope_interval(1.96)),
                slips.WRONG_ORDER,
                NO_MULTIPLIER(lambda f: f.slope_interval(1)),
                WRONG_LEVEL(lambda f: f.slope_interval(special.stdtrit(f.df, 0.95))),
                WRONG_DF(lambda f: f.slope_interval(special.stdtrit(f.df + 1, 0.975))),
                WRONG_DF(lambda f: f.slope_interval(special.stdtrit(f.df + 2, 0.975))),
                slips.N_FOR_DF(lambda f: f.slope_interval(f.t * np.sqrt(f.df / (f.df + 2)))),
                VARIANCE_IN_INTERVAL(
                    lambda f: (
                        f.slope_interval(f.t * f.error(1, 0))
                        if abs(f.error(1, 0) - 1) > 0.02
                        else None
                    )
                ),
                ROOT_N_AGAIN(lambda f: f.slope_interval(f.t / np.sqrt(f.df + 2))),
                NOT_CENTRED(lambda f: f.slope_interval(f.t) - f.slope),
                INTERCEPT_INTERVAL(lambda f: f.intercept + np.array([-f.t, f.t]) * f.error(0, 1)),
                CHAPTERS_T(lambda f: f.slope_interval(special.stdtrit(10, 0.975))),
            ],
            from_parts=[lambda f, a: [f.slope - f.t * a, f.slope + f.t * a]],
        ),
        c=Number(
            lambda f: f.t * f.error(20, 1),
            digits=3,
            slips=[
                NORMAL_FOR_T(lambda f: 1.96 * f.error(20, 1)),
                slips.NO_COVARIANCE(lambda f: f.t * f.uncorrelated_error(20, 1)),
                NO_MULTIPLIER(lambda f: f.error(20, 1)),
                FULL_WIDTH(lambda f: 2 * f.t * f.error(20, 1)),
                OTHER_BAND(
                    lambda f: if_distinct(
                        f.t * f.new_error(20), f.t * f.uncorrelated_error(20, 1), 0.2
                    )
                ),
                DERIVATIVES_SWAPPED(lambda f: f.t * f.error(1, 20)),
                VARIANCE_IN_INTERVAL(lambda f: f.t * f.error(20, 1) ** 2),
                SLOPE_IGNORED(lambda f: f.t * np.sqrt(f.variance / (f.df + 2))),
                WRONG_DF(
                    lambda f: if_distinct(
                        special.stdtrit(f.df + 1, 0.975) * f.error(20, 1),
                        f.t * f.error(20, 1),
                        0.07,
                    )
                ),
            ],
        ),
        d=Number(
            lambda f: f.t * f.new_error(20),
            digits=3,
            slips=[
                NORMAL_FOR_T(lambda f: 1.96 * f.new_error(20)),
                OTHER_BAND(lambda f: f.t * f.error(20, 1)),
                slips.SDS_ADDED(lambda f: f.t * (f.error(20, 1) + np.sqrt(f.variance))),
                FULL_WIDTH(lambda f: 2 * f.t * f.new_error(20)),
                NOISE_ALONE(lambda f: f.t * np.sqrt(f.variance)),
                NO_MULTIPLIER(lambda f: if_distinct(f.new_error(20), f.t * f.error(20, 1), 0.2)),
                VARIANCE_IN_INTERVAL(lambda f: f.t * f.new_error(20) ** 2),
                SLOPE_IGNORED(lambda f: f.t * np.sqrt(f.variance * (1 + 1 / (f.df + 2)))),
                slips.NO_COVARIANCE(
                    lambda f: f.t * np.sqrt(f.uncorrelated_error(20, 1) ** 2 + f.variance)
                ),
                WRONG_DF(lambda f: special.stdtrit(f.df + 1, 0.975) * f.new_error(20)),
            ],
            from_parts=[lambda f, c: np.sqrt(c**2 + f.t**2 * f.variance)],
        ),
        e=Number(
            lambda f: f.error(*f.speed_derivatives()),
            digits=3,
            slips=[
                slips.NO_COVARIANCE(lambda f: f.uncorrelated_error(*f.speed_derivatives())),
                DERIVATIVE_SIGN(lambda f: f.error(f.speed_derivatives()[0], 1 / f.slope)),
                VALUE_FOR_ERROR(lambda f: (60 - f.intercept) / f.slope),
                MARGIN_FOR_ERROR(lambda f: f.t * f.error(*f.speed_derivatives())),
                slips.VARIANCE_FOR_SD,
                DERIVATIVES_SWAPPED(lambda f: f.error(*f.speed_derivatives()[::-1])),
            ],
        ),
    ),
]
