"""Answer key to the exercises of chapter 5, Error bars and weights."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy.optimize import curve_fit

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct
from .tables import table

NOT_SQUARED = Slip(
    "weights 1/σ",
    "This weights each squared residual by 1/σ. The error bar is squared along with the residual.",
)
WEIGHTS_FOR_BARS = Slip(
    "weights for error bars",
    "The weights 1/σ² were passed as error bars, so the worst points count most. Pass σ itself.",
)
VARIANCES_FOR_BARS = Slip(
    "variances for error bars",
    "The variances σ² were passed as error bars. Pass the standard deviations.",
)
NOT_REDUCED = Slip(
    "χ² for χ²/df",
    "This is χ² itself. Divide it by the degrees of freedom.",
)
REDUCED = Slip(
    "χ²/df for χ²",
    "This is χ² divided by the degrees of freedom. The question asks for χ² itself.",
)
BARS_NOT_DIVIDED = Slip(
    "error bars of y for those of y/x",
    "This uses the error bars of the stretches. What is the error bar of a stretch over its load?",
)
PEAK_TO_PEAK = Slip(
    "whole swing for amplitude",
    "This is the distance from trough to crest. The amplitude is measured from the middle.",
    lambda right: [2 * right],
)
FROM_SCATTER = Slip(
    "error bars ignored",
    "This is the standard error of a plain mean, from the scatter of the values. Use the weights.",
)
PLAIN_MEAN = Slip(
    "plain mean in χ²",
    "The residuals here are from the plain mean. Measure them from the weighted mean.",
)
INNER_DERIVATIVE = Slip(
    "inner derivative left out",
    "The chain rule is incomplete. What is the derivative of y − ax with respect to a?",
)
ONE_PARAMETER = Slip(
    "n − 1 for n − 2",
    "This takes away only one degree of freedom. How many parameters does a line have?",
)
ONE_COEFFICIENT = Slip(
    "one coefficient for the amplitude",
    "This is A or B alone. The amplitude combines the two.",
)
LOWEST_FOR_FALL = Slip(
    "χ² for its fall",
    "This is the χ² of the best wave. The question asks how far it lies below that with no wave.",
)
BARS_FOR_WEIGHTS = Slip(
    "error bars for weights",
    "The error bars were used as weights, so the worst values count most. A weight is 1/σ².",
)
DIVIDED_BY_N = Slip(
    "n for the sum of the weights",
    "This divides by the number of values. A weighted mean divides by the sum of the weights.",
)
WEIGHT_SQUARED = Slip(
    "weight squared",
    "This squares the weight along with the residual. The weight 1/σ² is a square already.",
)
INTERCEPTS_ERROR = Slip(
    "standard error of the intercept",
    "This belongs to the intercept. The slope is the first parameter, at position 0.",
)
BARS_TOO_SHORT = Slip(
    "wrong student",
    "This student's points miss by more than their error bars. What do bars that are too long "
    "do to χ²?",
)
NOT_NORMALISED = Slip(
    "not divided by the weights",
    "This is the weighted sum. Divide it by the sum of the weights.",
)
VARIANCES_FOR_WEIGHTS = Slip(
    "variances for weights",
    "This multiplies by σ², so the worst values count most. A weight is 1/σ².",
)
TOTAL_WEIGHT = Slip(
    "sum of the weights",
    "This is the sum of the weights. Use equation (5.4) to turn it into a standard error.",
)
OF_PLAIN_MEAN = Slip(
    "standard error of a plain mean",
    "This combines the error bars as for a plain mean. Use the weights, as in equation (5.4).",
)
ROOT_N_TWICE = Slip(
    "divided by √n as well",
    "This divides by √n as well. The sum of the weights already grows with the number of values.",
)
SIZES_ADDED = Slip(
    "standardised residuals not squared",
    "This adds the sizes of the standardised residuals. χ² adds their squares.",
)
NOT_DIFFERENTIATED = Slip(
    "χ² for its derivative",
    "This is χ² itself. The question asks for its derivative with respect to a.",
)
FACTOR_DROPPED = Slip(
    "factor of −2 dropped",
    "The constant factor is missing. It cancels from the equation, but not from the derivative.",
)
INTERCEPT_FITTED = Slip(
    "intercept fitted too",
    "This is the slope of a line with an intercept. This model has only one parameter.",
)
MEAN_OF_RATIOS = Slip(
    "mean of separate estimates",
    "This is the plain mean of the estimates that the points give one by one. They should not "
    "count equally.",
)
SUMS_DIVIDED = Slip(
    "factor cancelled across sums",
    "A factor that changes from term to term cannot be cancelled between two sums.",
)
RECIPROCAL_BARS = Slip(
    "1/σ for error bars",
    "1/σ was passed as the error bars, so the worst points count most. Pass σ itself.",
)
PLAIN_FIT = Slip(
    "χ² about the unweighted line",
    "The residuals here are from the unweighted line. Measure them from the weighted one.",
)
ROOT_TAKEN = Slip(
    "square root of χ²/df",
    "These are the square roots of χ²/df. This part asks for the ratios themselves.",
)
COEFFICIENTS_ADDED = Slip(
    "coefficients added",
    "This adds the sizes of A and B. The amplitude is the square root of the sum of their squares.",
)
FLAT_FOR_FALL = Slip(
    "χ² with no wave for the fall",
    "This is the χ² of the model with no wave. Subtract that of the best wave.",
)

Points = tuple[Values, Values, Values]
PERIODS = np.arange(60, 90.25, 0.25)


class Line(NamedTuple):
    """A weighted straight line: (slope, intercept), their standard errors, and χ²."""

    params: Values
    slope_error: float
    intercept_error: float
    chi_squared: float


def weighted_line(x: Values, y: Values, yerr: Values) -> Line:
    params, cov = np.polyfit(x, y, 1, w=1 / yerr, cov="unscaled")
    chi_squared = np.sum(((y - np.polyval(params, x)) / yerr) ** 2)
    return Line(params, float(np.sqrt(cov[0, 0])), float(np.sqrt(cov[1, 1])), float(chi_squared))


def laboratories(random: RandomState) -> tuple[Values, Values]:
    errors = (random.permutation([0.4, 0.7, 1.3, 2.2, 3.5]) * random.uniform(0.8, 1.2, 5)).round(2)
    return random.normal(random.uniform(40, 60), errors).round(2), errors


def weighted_mean(values: Values, errors: Values) -> float:
    return float(np.average(values, weights=errors**-2))


def weighted_by_bars(values: Values, errors: Values) -> float | None:
    return if_distinct(float(np.average(values, weights=errors)), values.mean(), gap=0.02)


def disagreement(values: Values, errors: Values) -> Values:
    return (values - weighted_mean(values, errors)) / errors


def about_plain_mean(values: Values, errors: Values) -> float | None:
    right = float(np.sum(disagreement(values, errors) ** 2))
    return if_distinct(float(np.sum(((values - values.mean()) / errors) ** 2)), right, right / 50)


def spring(random: RandomState) -> Points:
    load = np.arange(1.0, 9)
    yerr = (random.uniform(0.5, 1, 8) * load**1.5 / 2 + 0.2).round(2)
    return load, random.normal(random.uniform(3, 8) * load, yerr).round(2), yerr


def slope_through_origin(x: Values, y: Values, weights: Values) -> float:
    return float(np.sum(weights * x * y) / np.sum(weights * x**2))


def calibration(random: RandomState) -> Points:
    x = np.arange(2.0, 30, 2)
    yerr = (random.uniform(0.7, 1.3, 14) * (0.4 + 0.15 * x)).round(2)
    truth = random.uniform(2, 4) * x + random.uniform(8, 15)
    return x, random.normal(truth, yerr).round(2), yerr


def reports(random: RandomState) -> pd.DataFrame:
    """Three series: one curved, one with error bars too short, and one with them too long."""
    x = np.linspace(0, 10, 40)
    faults = [(random.uniform(0.35, 0.45), 1), (0, 3), (0, 0.3)]
    columns = {"x": x}
    for name, position in zip("ABC", random.permutation(3), strict=True):
        bend, noise = faults[position]
        columns[name] = random.normal(2 * x + 5 + bend * (x - 5) ** 2, noise).round(2)
    return pd.DataFrame(columns)


def line_residuals(series: pd.DataFrame) -> Values:
    """A column of residuals for each of A, B and C."""
    design = np.vander(series["x"].to_numpy(), 2)
    y: Values = series[["A", "B", "C"]].to_numpy()
    return np.asarray(y - design @ np.linalg.lstsq(design, y)[0])


def curved_one(residuals: Values) -> str:
    bends = np.polyfit(np.arange(len(residuals)), residuals, 2)[0]
    return "ABC"[np.argmax(bends)]


@cache
def without_first_planet() -> Points:
    """Day, residual and error bar, jitter included, of the fit in section 5.7."""
    star = table("radial_velocity.csv")
    day = star["time"].to_numpy() - 2_455_000
    velocity, yerr = star["velocity"].to_numpy(), np.hypot(star["error"].to_numpy(), 3.1)
    instruments = pd.get_dummies(star["instrument"]).to_numpy(dtype=float)

    def wobble(t: Values, amplitude: float, period: float, t0: float, *offsets: float) -> Values:
        return np.asarray(amplitude * np.sin(2 * np.pi * (t - t0) / period) + instruments @ offsets)

    params, _ = curve_fit(wobble, day, velocity, [7, 1200, 0, 0, 0, 0], sigma=yerr)
    return day.round(2), (velocity - wobble(day, *params)).round(1), yerr.round(2)


def leftovers(random: RandomState) -> Points:
    day, residual, yerr = without_first_planet()
    rows = np.sort(random.permutation(len(day))[:340])
    return day[rows], residual[rows], yerr[rows]


class Scan(NamedTuple):
    """χ² with no wave, and the period, (A, B) and χ² of the best wave."""

    flat: float
    period: float
    sizes: Values
    lowest: float


def scan(data: Points) -> Scan:
    day, residual, yerr = data
    angles = 2 * np.pi * day / PERIODS[:, None]
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=1) / yerr
    overlaps = waves @ (residual / yerr)
    sizes = np.linalg.solve(waves @ waves.transpose(0, 2, 1), overlaps[..., None])[..., 0]
    flat, drops = np.sum((residual / yerr) ** 2), np.sum(sizes * overlaps, axis=1)
    best = drops.argmax()
    return Scan(flat, PERIODS[best], sizes[best], flat - drops[best])


def alone(sizes: Values, which: int) -> float | None:
    """One of the wave's two coefficients, unless it is nearly the whole amplitude."""
    return if_distinct(sizes[which], np.hypot(*sizes), gap=0.02)


def rescaled(standard_error: float, standardised: Values) -> float | None:
    """The standard error of a lone parameter without absolute_sigma, where that changes it."""
    factor = np.sqrt(np.sum(standardised**2) / (len(standardised) - 1))
    return if_distinct(standard_error * factor, standard_error, gap=0.02 * standard_error)


def rescaled_slope_error(x: Values, y: Values, yerr: Values) -> float | None:
    slope = slope_through_origin(x, y, yerr**-2)
    return rescaled(np.sum((x / yerr) ** 2) ** -0.5, (y - slope * x) / yerr)


def about_plain_line(x: Values, y: Values, yerr: Values) -> float | None:
    right = weighted_line(x, y, yerr).chi_squared / 12
    plain = np.sum(((y - np.polyval(np.polyfit(x, y, 1), x)) / yerr) ** 2) / 12
    return if_distinct(plain, right, gap=right / 50)


SPRINGS = [
    (2.0, [1.0, 2, 4], [2.5, 3.0, 9.0], [0.5, 2.0, 3.0]),
    (0.5, [3.0, 5], [1.0, 4], [0.2, 4.0]),
]

ONLY_SCATTER = "Plot this student's residuals against x. Do they bend, or only scatter?"

EXERCISES = [
    Exercise(
        "5.1",
        reread="5.2, 5.4",
        data=laboratories,
        a=Number(
            lambda d: weighted_mean(*d),
            decimals=2,
            slips=[
                slips.UNWEIGHTED(lambda d: d[0].mean()),
                NOT_SQUARED(lambda d: weighted_mean(d[0], np.sqrt(d[1]))),
                BARS_FOR_WEIGHTS(lambda d: weighted_by_bars(*d)),
                DIVIDED_BY_N(lambda d: np.mean(d[0] / d[1] ** 2)),
                NOT_NORMALISED(lambda d: np.sum(d[0] / d[1] ** 2)),
                VARIANCES_FOR_WEIGHTS(lambda d: weighted_mean(d[0], 1 / d[1])),
            ],
        ),
        b=Number(
            lambda d: np.sum(d[1] ** -2) ** -0.5,
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.RECIPROCAL,
                NOT_SQUARED(lambda d: np.sum(1 / d[1]) ** -0.5),
                FROM_SCATTER(lambda d: d[0].std(ddof=1) / np.sqrt(5)),
                TOTAL_WEIGHT(lambda d: np.sum(d[1] ** -2)),
                OF_PLAIN_MEAN(lambda d: d[1].mean() / np.sqrt(5)),
                OF_PLAIN_MEAN(lambda d: np.linalg.norm(d[1]) / 5),
                FROM_SCATTER(lambda d: d[0].std() / np.sqrt(5)),
                ROOT_N_TWICE(lambda d: (5 * np.sum(d[1] ** -2)) ** -0.5),
                slips.RELATIVE_WEIGHTS(
                    lambda d: rescaled(np.sum(d[1] ** -2) ** -0.5, disagreement(*d))
                ),
            ],
        ),
        c=Number(
            lambda d: np.sum(disagreement(*d) ** 2),
            digits=3,
            slips=[
                slips.MEAN_FOR_SUM(lambda d: np.mean(disagreement(*d) ** 2)),
                REDUCED(lambda d: np.sum(disagreement(*d) ** 2) / 4),
                PLAIN_MEAN(lambda d: about_plain_mean(*d)),
                NOT_SQUARED(lambda d: np.sum(disagreement(*d) ** 2 * d[1])),
                slips.UNWEIGHTED(lambda d: np.sum((disagreement(*d) * d[1]) ** 2)),
                WEIGHT_SQUARED(lambda d: np.sum((disagreement(*d) / d[1]) ** 2)),
                SIZES_ADDED(lambda d: np.abs(disagreement(*d)).sum()),
                VARIANCES_FOR_WEIGHTS(lambda d: np.sum((disagreement(*d) * d[1] ** 2) ** 2)),
            ],
            from_parts=[lambda d, a: np.sum(((d[0] - a) / d[1]) ** 2)],
        ),
    ),
    Exercise(
        "5.2",
        reread="5.2",
        data=spring,
        a=Function(
            lambda a, x, y, yerr: -2 * np.sum(x * (y - a * x) / yerr**2),
            probes=SPRINGS,
            added_probes=[(-1.5, [2.5, -1.0, 0.5], [-3.0, 2.0, 0.2], [1.5, 0.4, 0.8])],
            slips=[
                slips.SIGN,
                slips.FACTOR_TWO,
                NOT_SQUARED(lambda a, x, y, yerr: -2 * np.sum(x * (y - a * x) / yerr)),
                slips.UNWEIGHTED(lambda a, x, y, yerr: -2 * np.sum(x * (y - a * x))),
                INNER_DERIVATIVE(lambda a, x, y, yerr: -2 * np.sum((y - a * x) / yerr**2)),
                NOT_DIFFERENTIATED(lambda a, x, y, yerr: np.sum(((y - a * x) / yerr) ** 2)),
                FACTOR_DROPPED(lambda a, x, y, yerr: np.sum(x * (y - a * x) / yerr**2)),
                VARIANCES_FOR_WEIGHTS(lambda a, x, y, yerr: -2 * np.sum(x * (y - a * x) * yerr**2)),
            ],
        ),
        b=Number(
            lambda d: slope_through_origin(d[0], d[1], d[2] ** -2),
            digits=4,
            slips=[
                slips.UNWEIGHTED(lambda d: slope_through_origin(d[0], d[1], np.ones(8))),
                NOT_SQUARED(lambda d: slope_through_origin(d[0], d[1], 1 / d[2])),
                BARS_NOT_DIVIDED(lambda d: weighted_mean(d[1] / d[0], d[2])),
                INTERCEPT_FITTED(lambda d: weighted_line(*d).params[0]),
                MEAN_OF_RATIOS(lambda d: np.mean(d[1] / d[0])),
                SUMS_DIVIDED(lambda d: slope_through_origin(d[0], d[1], d[2] ** -2 / d[0])),
                VARIANCES_FOR_WEIGHTS(lambda d: slope_through_origin(d[0], d[1], d[2] ** 2)),
            ],
        ),
        c=Number(
            lambda d: np.sum((d[0] / d[2]) ** 2) ** -0.5,
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.RECIPROCAL,
                BARS_NOT_DIVIDED(lambda d: np.sum(d[2] ** -2) ** -0.5),
                slips.RELATIVE_WEIGHTS(lambda d: rescaled_slope_error(*d)),
                NOT_SQUARED(lambda d: np.sum(d[0] ** 2 / d[2]) ** -0.5),
                TOTAL_WEIGHT(lambda d: np.sum((d[0] / d[2]) ** 2)),
            ],
        ),
    ),
    Exercise(
        "5.3",
        reread="5.3, 5.5",
        data=calibration,
        a=Array(
            lambda d: weighted_line(*d).params,
            digits=4,
            names=["a", "b"],
            slips=[
                slips.WRONG_ORDER,
                slips.UNWEIGHTED(lambda d: np.polyfit(d[0], d[1], 1)),
                WEIGHTS_FOR_BARS(lambda d: weighted_line(d[0], d[1], d[2] ** -2).params),
                VARIANCES_FOR_BARS(lambda d: weighted_line(d[0], d[1], d[2] ** 2).params),
                RECIPROCAL_BARS(lambda d: weighted_line(d[0], d[1], 1 / d[2]).params),
                slips.SWAPPED_XY(lambda d: weighted_line(d[1], d[0], d[2]).params),
            ],
        ),
        b=Number(
            lambda d: weighted_line(*d).slope_error,
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.RELATIVE_WEIGHTS(
                    lambda d: np.sqrt(np.polyfit(d[0], d[1], 1, w=1 / d[2], cov=True)[1][0, 0])
                ),
                slips.UNWEIGHTED(lambda d: np.sqrt(np.polyfit(d[0], d[1], 1, cov=True)[1][0, 0])),
                INTERCEPTS_ERROR(lambda d: weighted_line(*d).intercept_error),
                VARIANCES_FOR_BARS(lambda d: weighted_line(d[0], d[1], d[2] ** 2).slope_error),
                WEIGHTS_FOR_BARS(lambda d: weighted_line(d[0], d[1], d[2] ** -2).slope_error),
                slips.UNWEIGHTED(lambda d: weighted_line(d[0], d[1], np.ones(14)).slope_error),
            ],
        ),
        c=Number(
            lambda d: weighted_line(*d).chi_squared / 12,
            digits=3,
            slips=[
                slips.N_FOR_DF(lambda d: weighted_line(*d).chi_squared / 14),
                NOT_REDUCED(lambda d: weighted_line(*d).chi_squared),
                ONE_PARAMETER(lambda d: weighted_line(*d).chi_squared / 13),
                slips.UNWEIGHTED(
                    lambda d: np.sum((d[1] - np.polyval(weighted_line(*d).params, d[0])) ** 2) / 12
                ),
                PLAIN_FIT(lambda d: about_plain_line(*d)),
            ],
            from_parts=[lambda d, a: np.sum(((d[1] - np.polyval(a, d[0])) / d[2]) ** 2) / 12],
        ),
        d=Choice(
            "BD",
            several=True,
            why={
                "A": "Every weight is divided by the same number. Does that move the minimum?",
                "C": "Each standardised residual is halved, and then it is squared.",
            },
        ),
    ),
    Exercise(
        "5.4",
        reread="3.6, 5.4, 5.5",
        data=reports,
        work=line_residuals,
        a=Array(
            lambda e: np.sum(e**2, axis=0) / 38,
            digits=3,
            names=["A", "B", "C"],
            slips=[
                slips.N_FOR_DF(lambda e: np.mean(e**2, axis=0)),
                NOT_REDUCED(lambda e: np.sum(e**2, axis=0)),
                ONE_PARAMETER(lambda e: np.sum(e**2, axis=0) / 39),
                ROOT_TAKEN(lambda e: np.sqrt(np.sum(e**2, axis=0) / 38)),
            ],
        ),
        b=Choice(curved_one, options="ABC", why=dict.fromkeys("ABC", ONLY_SCATTER)),
        c=Number(
            lambda e: np.sqrt(np.sum(e**2, axis=0).min() / 38),
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.N_FOR_DF(lambda e: e.std(axis=0).min()),
                BARS_TOO_SHORT(lambda e: np.sqrt(np.median(np.sum(e**2, axis=0)) / 38)),
                BARS_TOO_SHORT(lambda e: np.sqrt(np.sum(e**2, axis=0).max() / 38)),
                ONE_PARAMETER(lambda e: e.std(axis=0, ddof=1).min()),
            ],
            from_parts=[lambda _, a: np.sqrt(a.min())],
        ),
    ),
    Exercise(
        "5.5",
        reread="4.2, 5.7",
        data=leftovers,
        work=scan,
        a=Number(
            lambda s: s.period,
            decimals=2,
            slips=[
                slips.INDEX_FOR_VALUE(lambda s: np.argmax(s.period == PERIODS)),
                slips.MAXIMUM_FOR_MAXIMISER(lambda s: s.lowest),
            ],
        ),
        b=Number(
            lambda s: np.hypot(*s.sizes),
            digits=3,
            slips=[
                slips.SQUARED,
                PEAK_TO_PEAK,
                ONE_COEFFICIENT(lambda s: alone(s.sizes, 0)),
                ONE_COEFFICIENT(lambda s: alone(s.sizes, 1)),
                COEFFICIENTS_ADDED(
                    lambda s: if_distinct(np.abs(s.sizes).sum(), np.hypot(*s.sizes), gap=0.02)
                ),
            ],
        ),
        c=Number(
            lambda s: s.flat - s.lowest,
            decimals=1,
            slips=[
                slips.SIGN,
                LOWEST_FOR_FALL(lambda s: s.lowest),
                FLAT_FOR_FALL(lambda s: s.flat),
            ],
        ),
        d=Choice(
            "C",
            why={
                "A": "A wave of size zero is among those tried. Could χ² ever have gone up?",
                "B": "The jitter was chosen to make χ²/df equal 1, with this signal counted in it.",
                "D": "That is the fall for one period fixed in advance. How many did you try?",
            },
        ),
    ),
]
