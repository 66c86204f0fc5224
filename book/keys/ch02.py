"""Answer key to the exercises of chapter 2, The straight line."""

import numpy as np
import pandas as pd
from numpy.random import RandomState

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import Pair, correlation, if_distinct, line, origin_slope
from .tables import table

METER_SD = 2.0

MIXED_DENOMINATORS = Slip(
    "n and n − 1 mixed",
    "The covariance divides by n − 1 and the rest by n. np.cov and np.var differ in this "
    "unless you pass ddof=0.",
)
CORRELATION_FOR_SLOPE = Slip(
    "correlation for slope",
    "This uses the correlation r as the slope. The slope has the units of y per unit of x.",
)
SLOPE_FOR_CORRELATION = Slip(
    "slope for correlation",
    "This is the slope. The correlation divides the covariance by both standard deviations.",
)
FACTOR_DROPPED = Slip(
    "factor of −2 dropped",
    "The constant factor is missing. It cancels from the equation, but not from the derivative.",
)
TERM_NOT_MOVED = Slip(
    "sign lost in rearranging",
    "A term has kept its sign on crossing the equals sign. Solve the equation again.",
)
CROSS_TERM_LOST = Slip(
    "square of a sum",
    "This squares the two changes separately. The square of a sum has a cross term too.",
)
LINE_INVERTED = Slip(
    "line solved for x",
    "This runs the first line backwards. To predict the other variable, fit it as the response.",
)
NOT_CENTRED = Slip(
    "x not centred",
    "This belongs to the line in the original x. Subtract the mean from x, then fit again.",
)
SD_IN_RATIO = Slip(
    "standard deviations added",
    "This uses a standard deviation where a variance belongs. It is the variances that add.",
)
WRONG_DIRECTION = Slip(
    "correction the wrong way",
    "This makes the slope smaller still. The noise has flattened it, so undo that.",
)
MEANS_LEFT_IN = Slip(
    "means not subtracted",
    "This is the mean of the products of the values. The covariance multiplies their deviations.",
)
R_SQUARED_FOR_R = Slip(
    "r² for r",
    "This is r². The question asks for the correlation itself.",
)
VARIANCES_IN_R = Slip(
    "variances in r",
    "This divides the covariance by the two variances. The correlation uses standard deviations.",
)
SLOPE_FOR_INTERCEPT = Slip(
    "slope for intercept",
    "These belong to the slope, which is at position 0. The question asks about the intercept.",
)
NOT_CORRECTED = Slip(
    "slope not corrected",
    "This is the slope from the cheap meter as it stands. Use your formula from (b) to correct it.",
)
SD_IN_SLOPE = Slip(
    "standard deviation in the slope",
    "This divides the covariance by the standard deviation of x. Check the units of the slope.",
)
DENOMINATOR_SPLIT = Slip(
    "denominator without brackets",
    "This divides by one standard deviation and multiplies by the other. Put their product in "
    "brackets.",
)
CONSTANT_ONCE = Slip(
    "v² counted once",
    "This counts v² once. How many terms of the sum contain it?",
)
BOTH_ESTIMATES = Slip(
    "slope and intercept for intercept and error",
    "These are the two new estimates. The question asks for the intercept and its standard error.",
)
SLOPES_ERROR = Slip(
    "standard error of the slope",
    "The standard error here is that of the slope. The intercept's is second on the diagonal.",
)
FACTOR_ALONE = Slip(
    "factor for the slope",
    "This is the factor by which the slope shrinks. The question asks for the slope itself.",
)
NOISE_TWICE = Slip(
    "meter's noise added again",
    "This takes the variance of the readings for that of the true currents. It already includes "
    "the meter's noise.",
)
WRONG_COLUMN = Slip(
    "lengths for loads",
    "This is the variance of the lengths. The question asks about the loads.",
)
MEAN_SQUARE = Slip(
    "mean not subtracted",
    "This is the mean of the squares of the loads. The variance squares their deviations.",
)
DIAGONAL = Slip(
    "variance for covariance",
    "This is a variance, from the diagonal of the table. The covariance is off the diagonal.",
)
SCALED_COVARIANCE = Slip(
    "covariance divided too soon",
    "This is the covariance divided by a measure of spread. This part asks for the covariance "
    "alone.",
)
WRONG_VARIANCE = Slip(
    "variance of y in the slope",
    "This divides the covariance by the variance of y. Check the units of the slope.",
)
MIXED_THE_OTHER_WAY = Slip(
    "n − 1 in the spread alone",
    "The covariance divides by n, but a variance or standard deviation by n − 1. Use n throughout.",
)
BRACKET_LOST = Slip(
    "intercept added to the residual",
    "The intercept has the wrong sign. Subtract the whole prediction, in brackets.",
)
INNER_DERIVATIVE = Slip(
    "inner derivative left out",
    "The chain rule is incomplete. What is the derivative of the residual with respect to a?",
)
INTERCEPT_ONCE = Slip(
    "b counted once",
    "This subtracts b once from the total. How many terms of the sum contain it?",
)
SLOPE_IGNORED = Slip(
    "best slope for the given one",
    "This is the intercept of the least-squares line. Use the slope a that is passed in.",
)
SQUARE_OF_SUM = Slip(
    "square of the sum",
    "This adds the terms and then squares the total. Square each one first.",
)
CROSS_TERM_WRONG = Slip(
    "wrong cross term",
    "The term in uv has the wrong sign or factor. Multiply out the square again.",
)
CENTRED_FIT_REUSED = Slip(
    "centred fit at an uncentred x",
    "This puts 225 into the centred fit. Use the first fit, or centre the 225 too.",
)
RESPONSE_CENTRED = Slip(
    "response centred too",
    "The masses have been centred as well. Centre only the flipper lengths.",
)
OLD_COVARIANCE = Slip(
    "standard error from the first fit",
    "The standard error is that of the first fit. Take it from the new covariance matrix.",
)
ONE_LINE = Slip(
    "slope and intercept for two slopes",
    "These are the slope and intercept of one line. The question asks for the slopes of two.",
)
INTERCEPT_FORGOTTEN = Slip(
    "intercept not added",
    "This is the slope times x. The prediction needs the intercept too.",
)
LINES_MIXED = Slip(
    "intercept of the other line",
    "This takes the slope from one line and the intercept from the other.",
)
SLOPES_DIVIDED = Slip(
    "ratio of the slopes",
    "Dividing the slopes cancels r. What happens if you multiply them?",
)
NOISE_ON_TOP = Slip(
    "noise's share for the factor",
    "This is the share of the slope that is lost. With no noise, your function should return a.",
)
SPREAD_OF_READINGS = Slip(
    "spread of the readings for the true one",
    "This takes spread as the standard deviation of the readings. It is that of the true x.",
)
GOOD_METER = Slip(
    "good meter used",
    "This is the slope from the good meter. Use only the cheap meter's readings.",
)
SLOPE_NOT_CENTRED = Slip(
    "means not subtracted in the slope",
    "This slope is that of a line through the origin. Work with the deviations from the means.",
)


def covariance(x: Values, y: Values) -> float:
    return float(np.mean((x - x.mean()) * (y - y.mean())))


def slope(x: Values, y: Values) -> float:
    return covariance(x, y) / covariance(x, x)


def through_means(a: float, x: Values, y: Values) -> Values:
    """The slope a, and the intercept that takes the line through the point of means."""
    return np.array([a, y.mean() - a * x.mean()])


def mixed_line(x: Values, y: Values) -> Values:
    return through_means(slope(x, y) * len(x) / (len(x) - 1), x, y)


def from_rounded(at: float, x: Values, y: Values, gap: float) -> float | None:
    """The prediction from estimates with 3 significant digits, where it is out by over `gap`."""
    exact = line(x, y)
    rough = float(np.polyval([float(f"{value:.3g}") for value in exact], at))
    return if_distinct(rough, float(np.polyval(exact, at)), gap)


def gradient(a: float, b: float, x: Values, y: Values) -> Values:
    residuals = y - a * x - b
    return -2 * np.array([x @ residuals, residuals.sum()])


def standard_errors(x: Values, y: Values) -> Values:
    """Of the slope and the intercept, with the noise estimated on n − 2 degrees of freedom."""
    noise = np.sum((y - np.polyval(line(x, y), x)) ** 2) / (len(x) - 2)
    return np.asarray(np.sqrt(noise / (len(x) * x.var()) * np.array([1, np.mean(x**2)])))


def centred_error(x: Values, y: Values) -> float:
    """The standard error of the intercept, once x is centred."""
    return float(standard_errors(x - x.mean(), y)[1])


def columns(rows: pd.DataFrame) -> Pair:
    x, y = rows.to_numpy(dtype=float).T
    return x, y


def spring(random: RandomState) -> Pair:
    load = np.sort(random.permutation(np.arange(1, 10))[:5])
    length = random.uniform(10, 15) + random.uniform(1.6, 2.6) * load + random.normal(0, 0.8, 5)
    return load, length.round(1)


def gentoos(random: RandomState) -> pd.DataFrame:
    birds = table("penguins.csv")
    birds = birds.loc[birds["species"] == "Gentoo", ["flipper_length", "mass"]].dropna()
    return birds.iloc[random.permutation(len(birds))[:60]].reset_index(drop=True)


def daughters(random: RandomState) -> Pair:
    galton = table("galton.csv")
    mother, daughter = columns(galton.loc[galton["sex"] == "female", ["mother", "height"]])
    while True:
        chosen = random.permutation(len(mother))[:250]
        x, y = 2.54 * mother[chosen], 2.54 * daughter[chosen]
        # Where the two lines agree in slope or at 175 cm, a mix-up would go unnoticed.
        apart = abs(np.polyval(line(x, y) - line(y, x), 175))
        if abs(y.std() / x.std() - 1) > 0.02 and apart > 0.2:
            return x, y


def circuit(random: RandomState) -> tuple[Values, Values, Values]:
    """True currents, the same as a poor meter reads them, and the voltages."""
    current = random.normal(12, 3, 500)
    voltage = random.uniform(2, 5) * current + random.normal(0, 1, 500)
    reading = current + random.normal(0, METER_SD, 500)
    return current.round(2), reading.round(2), voltage.round(2)


def reliability(reading: Values) -> float:
    """The share of the readings' variance that is not the meter's noise."""
    return float(1 - METER_SD**2 / reading.var())


POINTS = [([1.0, 2, 6], [2.0, 5.5, 7.0]), ([-3.0, 0, 4, 5, 9], [8.0, 9.0, 1.5, 2.0, -4.0])]
STEEP = ([0.5, -2.2, 1.4, -1.0], [-1.0, -8.5, 0.7, -4.0])

EXERCISES = [
    Exercise(
        "2.1",
        reread="2.3, 2.6",
        data=spring,
        a=Number(
            lambda d: d[0].var(),
            digits=3,
            slips=[
                slips.N_MINUS_ONE(lambda d: d[0].var(ddof=1)),
                slips.SD_FOR_VARIANCE,
                slips.SUM_FOR_MEAN(lambda d: 5 * d[0].var()),
                WRONG_COLUMN(lambda d: d[1].var()),
                MEAN_SQUARE(lambda d: np.mean(d[0] ** 2)),
                slips.SD_FOR_VARIANCE(lambda d: d[0].std(ddof=1)),
            ],
        ),
        b=Number(
            lambda d: covariance(*d),
            digits=3,
            slips=[
                slips.N_MINUS_ONE(lambda d: np.cov(*d)[0, 1]),
                slips.SUM_FOR_MEAN(lambda d: 5 * covariance(*d)),
                MEANS_LEFT_IN(lambda d: np.mean(d[0] * d[1])),
                DIAGONAL(lambda d: d[0].var()),
                SCALED_COVARIANCE(lambda d: correlation(*d)),
                SCALED_COVARIANCE(lambda d: slope(*d)),
            ],
        ),
        c=Array(
            lambda d: line(*d),
            digits=3,
            names=["a", "b"],
            slips=[
                slips.WRONG_ORDER,
                slips.SWAPPED_XY(lambda d: line(d[1], d[0])),
                slips.NO_INTERCEPT(lambda d: [origin_slope(*d), 0]),
                MIXED_DENOMINATORS(lambda d: mixed_line(*d)),
                CORRELATION_FOR_SLOPE(lambda d: through_means(correlation(*d), *d)),
                SD_IN_SLOPE(lambda d: through_means(covariance(*d) / d[0].std(), *d)),
                TERM_NOT_MOVED(lambda d: [slope(*d), d[1].mean() + slope(*d) * d[0].mean()]),
                WRONG_VARIANCE(lambda d: through_means(slope(d[1], d[0]), *d)),
                slips.RECIPROCAL(lambda d: through_means(1 / slope(*d), *d)),
                MIXED_THE_OTHER_WAY(lambda d: through_means(slope(*d) * 4 / 5, *d)),
            ],
            from_parts=[lambda d, a, b: through_means(b / a, *d)],
        ),
        d=Number(
            lambda d: correlation(*d),
            decimals=3,
            slips=[
                SLOPE_FOR_CORRELATION(lambda d: slope(*d)),
                MIXED_DENOMINATORS(lambda d: correlation(*d) * 5 / 4),
                R_SQUARED_FOR_R(
                    lambda d: if_distinct(correlation(*d) ** 2, correlation(*d), gap=0.001)
                ),
                VARIANCES_IN_R(lambda d: covariance(*d) / (d[0].var() * d[1].var())),
                DENOMINATOR_SPLIT(lambda d: correlation(*d) * d[1].var()),
                MIXED_THE_OTHER_WAY(lambda d: correlation(*d) * 4 / 5),
                MIXED_THE_OTHER_WAY(lambda d: correlation(*d) * np.sqrt(4 / 5)),
            ],
            from_parts=[lambda d, a, b: b / np.sqrt(a * d[1].var())],
        ),
    ),
    Exercise(
        "2.2",
        reread="2.2, 2.3",
        a=Function(
            gradient,
            probes=[(1.5, -2.0, *POINTS[0]), (0.5, 3.0, *POINTS[1])],
            added_probes=[(-1.3, 0.7, *STEEP)],
            slips=[
                slips.SIGN,
                slips.FACTOR_TWO,
                FACTOR_DROPPED(lambda a, b, x, y: gradient(a, b, x, y) / -2),
                slips.WRONG_ORDER(lambda a, b, x, y: gradient(a, b, x, y)[::-1]),
                slips.MEAN_FOR_SUM(lambda a, b, x, y: gradient(a, b, x, y) / len(x)),
                slips.NO_INTERCEPT(lambda a, b, x, y: gradient(a, 0, x, y)),
                BRACKET_LOST(lambda a, b, x, y: gradient(a, -b, x, y)),
                INNER_DERIVATIVE(lambda a, b, x, y: gradient(a, b, x, y)[[1, 1]]),
                INTERCEPT_ONCE(lambda a, b, x, y: gradient(a, b, x, y) - [0, 2 * (len(x) - 1) * b]),
                slips.SIGN(lambda a, b, x, y: gradient(a, b, x, y) * [1, -1]),
            ],
        ),
        b=Function(
            lambda a, x, y: through_means(a, x, y)[1],
            probes=[(2.0, *POINTS[0]), (-0.5, *POINTS[1])],
            added_probes=[(1.3, *STEEP)],
            slips=[
                slips.SIGN,
                slips.SUM_FOR_MEAN(lambda a, x, y: y.sum() - a * x.sum()),
                slips.SWAPPED_XY(lambda a, x, y: through_means(a, y, x)[1]),
                TERM_NOT_MOVED(lambda a, x, y: y.mean() + a * x.mean()),
                SLOPE_IGNORED(lambda a, x, y: line(x, y)[1]),
            ],
        ),
        c=Function(
            line,
            probes=POINTS,
            added_probes=[STEEP],
            slips=[
                slips.WRONG_ORDER(lambda x, y: line(x, y)[::-1]),
                slips.SWAPPED_XY(lambda x, y: line(y, x)),
                slips.NO_INTERCEPT(lambda x, y: [origin_slope(x, y), 0]),
                SLOPE_NOT_CENTRED(lambda x, y: through_means(origin_slope(x, y), x, y)),
                MIXED_DENOMINATORS(mixed_line),
                SD_IN_SLOPE(lambda x, y: through_means(covariance(x, y) / x.std(), x, y)),
                CORRELATION_FOR_SLOPE(lambda x, y: through_means(correlation(x, y), x, y)),
                TERM_NOT_MOVED(lambda x, y: [slope(x, y), y.mean() + slope(x, y) * x.mean()]),
                WRONG_VARIANCE(lambda x, y: through_means(slope(y, x), x, y)),
            ],
        ),
        d=Function(
            lambda u, v, x: np.sum((u * x + v) ** 2),
            probes=[(0.5, 2.0, [1, 2, 6]), (-1.0, 3.0, [-3, 0, 4, 5, 9])],
            added_probes=[(1.7, -0.8, STEEP[0])],
            slips=[
                slips.SIGN,
                slips.MEAN_FOR_SUM(lambda u, v, x: np.mean((u * x + v) ** 2)),
                slips.WRONG_ORDER(lambda u, v, x: np.sum((v * x + u) ** 2)),
                CROSS_TERM_LOST(lambda u, v, x: np.sum((u * x) ** 2 + v**2)),
                CONSTANT_ONCE(lambda u, v, x: np.sum((u * x + v) ** 2) - (len(x) - 1) * v**2),
                SQUARE_OF_SUM(lambda u, v, x: np.sum(u * x + v) ** 2),
                CROSS_TERM_WRONG(lambda u, v, x: np.sum((u * x - v) ** 2)),
                CROSS_TERM_WRONG(lambda u, v, x: np.sum((u * x + v) ** 2 - u * v * x)),
            ],
        ),
        e=Choice(
            "BE",
            options="ABCDE",
            several=True,
            why={
                "A": "Equal values of y make the numerator zero. Is that a problem?",
                "B": "Look at the denominator of the slope. For which data is it zero?",
                "C": "A perfect fit has E = 0. Does anything in the formula divide by E?",
                "D": "The formula divides by the variance of x, not by its mean.",
                "E": "What is the variance of a single value?",
            },
        ),
        f=Choice(
            "C",
            why={
                "A": "E cannot go below 0. Work out E for a line through the point of means.",
                "B": "A vertical line is not of the form ax + b, and predicts no value of y.",
                "D": "Tilt that line about the point of means. Does any prediction change?",
            },
        ),
    ),
    Exercise(
        "2.3",
        reread="2.3, 2.4, 2.5",
        data=gentoos,
        work=columns,
        a=Array(
            lambda d: line(*d),
            digits=3,
            names=["a", "b"],
            slips=[
                slips.WRONG_ORDER,
                slips.SWAPPED_XY(lambda d: line(d[1], d[0])),
                slips.NO_INTERCEPT(lambda d: [origin_slope(*d), 0]),
            ],
        ),
        b=Array(
            lambda d: standard_errors(*d),
            digits=3,
            names=["a", "b"],
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.WRONG_ORDER,
                slips.SWAPPED_XY(lambda d: standard_errors(d[1], d[0])),
                slips.N_FOR_DF(lambda d: standard_errors(*d) * np.sqrt(58 / 60)),
            ],
        ),
        c=Number(
            lambda d: np.polyval(line(*d), 225),
            digits=3,
            slips=[
                slips.NO_INTERCEPT(lambda d: 225 * slope(*d)),
                slips.WRONG_ORDER(lambda d: np.polyval(line(*d)[::-1], 225)),
                slips.SWAPPED_XY(lambda d: np.polyval(line(d[1], d[0]), 225)),
                CENTRED_FIT_REUSED(lambda d: 225 * slope(*d) + d[1].mean()),
            ],
            from_parts=[lambda _, a: np.polyval(a, 225)],
        ),
        d=Array(
            lambda d: [d[1].mean(), centred_error(*d)],
            digits=3,
            slips=[
                slips.WRONG_ORDER,
                NOT_CENTRED(lambda d: [line(*d)[1], standard_errors(*d)[1]]),
                SLOPE_FOR_INTERCEPT(lambda d: [slope(*d), standard_errors(*d)[0]]),
                BOTH_ESTIMATES(lambda d: [slope(*d), d[1].mean()]),
                SLOPES_ERROR(lambda d: [d[1].mean(), standard_errors(*d)[0]]),
                slips.VARIANCE_FOR_SD(lambda d: [d[1].mean(), centred_error(*d) ** 2]),
                RESPONSE_CENTRED(lambda d: [0, centred_error(*d)]),
                OLD_COVARIANCE(lambda d: [d[1].mean(), standard_errors(*d)[1]]),
            ],
        ),
        e=Choice(
            "D",
            why={
                "A": "Predict the mass at 225 mm from both fits. Do they differ?",
                "B": "No penguin has flippers near 0 mm. Does the line need to be right there?",
                "C": "Compare the slope and its standard error in the two fits.",
            },
        ),
    ),
    Exercise(
        "2.4",
        reread="2.6, 2.7",
        data=daughters,
        a=Array(
            lambda d: [slope(*d), slope(d[1], d[0])],
            digits=3,
            slips=[
                slips.SWAPPED_XY(lambda d: [slope(d[1], d[0]), slope(*d)]),
                LINE_INVERTED(lambda d: [slope(*d), 1 / slope(*d)]),
                CORRELATION_FOR_SLOPE(lambda d: [correlation(*d)] * 2),
                ONE_LINE(lambda d: line(*d)),
                slips.NO_INTERCEPT(lambda d: [origin_slope(*d), origin_slope(d[1], d[0])]),
            ],
        ),
        b=Number(
            lambda d: np.polyval(line(d[1], d[0]), 175),
            decimals=1,
            slips=[
                LINE_INVERTED(lambda d: (175 - line(*d)[1]) / slope(*d)),
                slips.SWAPPED_XY(lambda d: np.polyval(line(*d), 175)),
                slips.ROUNDED_EARLY(lambda d: from_rounded(175, d[1], d[0], gap=0.06)),
                INTERCEPT_FORGOTTEN(lambda d: 175 * slope(d[1], d[0])),
                LINES_MIXED(lambda d: 175 * slope(d[1], d[0]) + line(*d)[1]),
            ],
            from_parts=[lambda d, a: np.polyval(through_means(a[1], d[1], d[0]), 175)],
        ),
        c=Function(
            lambda forward, backward: np.sign(forward) * np.sqrt(forward * backward),
            probes=[(2.0, 0.3), (-0.25, -1.5)],
            slips=[
                slips.SQUARED,
                Slip(
                    "sign of r lost",
                    "A square root is never negative, but r can be. Which sign should it have?",
                    lambda right: [np.abs(right)],
                ),
                slips.SQUARED(lambda forward, backward: np.sign(forward) * forward * backward),
                SLOPES_DIVIDED(
                    lambda forward, backward: np.sign(forward) * np.sqrt(forward / backward)
                ),
            ],
        ),
        d=Choice(
            "B",
            why={
                "A": "Compare the standard deviations of the mothers and of the daughters.",
                "C": "Each line is the best for its own question. Do they minimise the same sum?",
                "D": "The lines coincide only if r is ±1. Would more data bring r to 1?",
            },
        ),
    ),
    Exercise(
        "2.5",
        reread="2.3",
        data=circuit,
        a=Array(
            lambda d: [slope(d[0], d[2]), slope(d[1], d[2])],
            digits=3,
            slips=[
                slips.WRONG_ORDER,
                slips.SWAPPED_XY(lambda d: [slope(d[2], d[0]), slope(d[2], d[1])]),
                slips.NO_INTERCEPT(lambda d: [origin_slope(d[0], d[2]), origin_slope(d[1], d[2])]),
            ],
        ),
        b=Function(
            lambda a, spread, noise: a * spread**2 / (spread**2 + noise**2),
            probes=[(2.0, 3.0, 1.5), (-0.7, 0.5, 2.0)],
            slips=[
                SD_IN_RATIO(lambda a, spread, noise: a * spread / (spread + noise)),
                slips.RECIPROCAL(lambda a, spread, noise: a * (1 + noise**2 / spread**2)),
                FACTOR_ALONE(lambda a, spread, noise: spread**2 / (spread**2 + noise**2)),
                SD_IN_RATIO(lambda a, spread, noise: a * spread**2 / (spread + noise) ** 2),
                NOISE_ON_TOP(lambda a, spread, noise: a * noise**2 / (spread**2 + noise**2)),
                SPREAD_OF_READINGS(lambda a, spread, noise: a * (1 - noise**2 / spread**2)),
            ],
        ),
        c=Number(
            lambda d: slope(d[1], d[2]) / reliability(d[1]),
            digits=3,
            slips=[
                WRONG_DIRECTION(lambda d: slope(d[1], d[2]) * reliability(d[1])),
                NOT_CORRECTED(lambda d: slope(d[1], d[2])),
                SD_IN_RATIO(lambda d: covariance(d[1], d[2]) / (d[1].var() - METER_SD)),
                NOISE_TWICE(lambda d: slope(d[1], d[2]) * (1 + METER_SD**2 / d[1].var())),
                SD_IN_RATIO(lambda d: covariance(d[1], d[2]) / (d[1].std() - METER_SD) ** 2),
                WRONG_DIRECTION(lambda d: covariance(d[1], d[2]) / (d[1].var() + METER_SD**2)),
                GOOD_METER(
                    lambda d: if_distinct(
                        slope(d[0], d[2]), slope(d[1], d[2]) / reliability(d[1]), gap=0.02
                    )
                ),
            ],
            also=[lambda d: np.cov(d[1], d[2])[0, 1] / (d[1].var(ddof=1) - METER_SD**2)],
            from_parts=[lambda d, a: a[1] / reliability(d[1])],
        ),
        d=Choice(
            "BC",
            several=True,
            why={
                "A": "Does the number of points appear in your formula for the flattened slope?",
                "B": "What happens to your formula as the spread of the true currents grows?",
                "C": "Does unrelated noise in y change the covariance, on average?",
                "D": "A standard error measures how repeats vary. Would they vary round the truth?",
            },
        ),
    ),
]
