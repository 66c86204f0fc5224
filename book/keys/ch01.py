"""Answer key to the exercises of chapter 1, Models and residuals."""

import numpy as np
import pandas as pd
from numpy.random import RandomState

from course.checking import Array, Choice, Count, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import Pair, if_distinct, line, origin_slope
from .tables import table

FOOT = 0.3048
FREQUENCIES = np.linspace(0.5, 6, 551)

ABSOLUTE_VALUES = Slip(
    "absolute values for squares",
    "This adds the sizes of the residuals. E adds their squares.",
)
SQUARE_OF_SUM = Slip(
    "square of the sum",
    "This adds the residuals and then squares the total, so they cancel. Square each one first.",
)
SIGNS_DROPPED = Slip(
    "residuals without their signs",
    "These are the sizes of the residuals. A point below the line has a negative one.",
)
PREDICTIONS = Slip(
    "predictions for residuals",
    "These are the predictions. A residual is what a prediction misses by.",
)
BRACKET_LOST = Slip(
    "intercept added to the residual",
    "The intercept has the wrong sign. Subtract the whole prediction, in brackets.",
)
CONSTANT_ONCE = Slip(
    "constant subtracted once",
    "This subtracts c once from the total. How many terms of the sum contain it?",
)
SAME_VALLEY = Slip(
    "deepest valley",
    "This point is in the deepest valley. Pick out the valleys first, then take the second.",
)
UNIT_NOT_SQUARED = Slip(
    "unit not squared",
    "This converts E as if it were a length. What are the units of a squared residual?",
)
MIDDLE_FOR_MEAN = Slip(
    "median for least squares",
    "This is the middle value of the data. Set the derivative of E to zero and solve.",
)
MEAN_FOR_MIDDLE = Slip(
    "squares for absolute values",
    "This is the value that minimises the squares. Plot the sum of absolute values against c.",
)
INNER_DERIVATIVE = Slip(
    "inner derivative left out",
    "The chain rule is incomplete. Multiply by the derivative of the residual with respect to g.",
)
MEAN_OF_RATIOS = Slip(
    "mean of separate estimates",
    "This averages the values that the points give one by one. Least squares combines them "
    "differently: solve dE/dg = 0.",
)
PEAKS_TOO = Slip(
    "maxima counted as minima",
    "This counts every level point, the hilltops too. Count only the valleys.",
)
UNIT_BACKWARDS = Slip(
    "unit converted backwards",
    "This divides by the conversion factor. A length in metres is a smaller number than in feet.",
)
NOT_DIFFERENTIATED = Slip(
    "E for its derivative",
    "This is E itself. The question asks for its derivative with respect to c.",
)
NOT_MISTYPED = Slip(
    "typing error not made",
    "These are the estimates from the original waits. Change the longest wait, then estimate "
    "again.",
)
LINE_IN_TIME = Slip(
    "t for t²/2",
    "This is the slope of a straight line in t. What multiplies g in this model?",
)
TEXTBOOK_G = Slip(
    "textbook g for the estimate",
    "This is E at the textbook value of g. Use your own estimate.",
)
NOT_SQUARED = Slip(
    "residuals not squared",
    "This adds the residuals as they are, so they cancel. Square each one first.",
)
HALF_CONVERTED = Slip(
    "predictions left in feet",
    "The distances are in metres, but the predictions are still in feet. Convert both.",
)
ON_THE_GRID = Slip(
    "grid for the exact estimate",
    "The first value is the best whole number. Your formula from (b) gives the exact estimate.",
)
LAST_FOR_LONGEST = Slip(
    "last wait for the longest",
    "This changes the last wait. The waits are not sorted, so find the longest with argmax.",
)
WRONG_INNER = Slip(
    "wrong inner derivative",
    "The factor from the chain rule is wrong. Differentiate the residual with respect to g, "
    "treating t as a constant.",
)
HALF_LOST = Slip(
    "½ left out of the model",
    "These residuals are from gt². The model has a factor of ½.",
)
FREQUENCY_FOR_DEPTH = Slip(
    "frequency for E",
    "This is the frequency at which the second valley lies. The question asks for E there.",
)
SQUARED_RESIDUALS = Slip(
    "squares for residuals",
    "These are the squares of the residuals. This part asks for the residuals themselves.",
)
LINE_FITTED = Slip(
    "fitted line for the rule",
    "This belongs to the least-squares line. Use the instructor's rule, which needs no fitting.",
)
ROOT_TAKEN = Slip(
    "square root of E",
    "This is the square root of E. E is the sum of squares itself.",
)
RULE_BUILT_IN = Slip(
    "the rule's numbers for a and b",
    "Your function always uses the instructor's rule. Use its arguments a and b.",
)
NOT_CONVERTED = Slip(
    "unit not converted",
    "This is still in square feet. Convert the residuals to metres first.",
)
FACTOR_ROUNDED = Slip(
    "conversion factor rounded",
    "This takes a foot as 0.3 m. Use all the digits of the factor.",
)
INTERCEPT_IN_FEET = Slip(
    "intercept left in feet",
    "The rule's intercept is still in feet. Convert the whole prediction.",
)
E_CONVERTED_THEN_SQUARED = Slip(
    "E squared again",
    "This squares E along with the conversion factor. Only the factor needs squaring.",
)
FACTOR_DROPPED = Slip(
    "factor of −2 dropped",
    "The constant factor is missing. It cancels from the equation, but not from the derivative.",
)
TYPO_ADDED = Slip(
    "wait added and not changed",
    "This adds the mistyped wait as a twelfth value. It should replace the longest one.",
)
E_FOR_DERIVATIVE = Slip(
    "E for its derivative",
    "This is E itself. The question asks for its derivative with respect to g.",
)
SUMS_DIVIDED = Slip(
    "factor cancelled across sums",
    "A factor that changes from term to term cannot be cancelled between two sums.",
)
INTERCEPT_FITTED = Slip(
    "intercept fitted too",
    "This is the slope of a line with an intercept. This model has only one parameter.",
)
HIGHEST = Slip(
    "largest for smallest",
    "This is where the sum of squares is largest. The best fit makes it smallest.",
)
ENDS_COUNTED = Slip(
    "ends counted as valleys",
    "This counts an end of the grid as a valley. An end has only one neighbour.",
)
EITHER_NEIGHBOUR = Slip(
    "or for and",
    "This counts every point that is lower than either neighbour. A valley is lower than both.",
)
NOT_SORTED = Slip(
    "valleys not sorted",
    "This is the second valley from the left. Sort the valleys by depth first.",
)
THIRD = Slip(
    "third for second",
    "This is the third deepest valley. Positions in an array count from 0.",
)
ONE_TERM_SHORT = Slip(
    "n − 1 for n",
    "This divides by n − 1. How many terms of the sum contain c?",
)


def six_cars(random: RandomState) -> Pair:
    """Six of the cars, whose residuals from the given line neither cancel nor share a sign."""
    cars = table("cars.csv").to_numpy()
    while True:
        speed, distance = cars[np.sort(random.permutation(len(cars))[:6])].T
        misses = residuals(4, -15, speed, distance)
        squares = np.sum(misses**2)
        others = np.array([squares, squares / 6, np.sqrt(squares), np.abs(misses).sum()])
        if misses.min() < 0 < misses.max() and np.abs(others - misses.sum() ** 2).min() > 2:
            return speed, distance


def residuals(a: float, b: float, x: Values, y: Values) -> Values:
    return y - (a * x + b)


def rss(a: float, b: float, x: Values, y: Values) -> float:
    return float(np.sum(residuals(a, b, x, y) ** 2))


def plain_sum(x: Values, y: Values) -> float | None:
    """The sum of the rule's residuals, unless it equals its own square."""
    total = float(residuals(4, -15, x, y).sum())
    return if_distinct(total, total**2, gap=0)


def waits(random: RandomState) -> Values:
    """Eleven waits whose mean and median are clearly different."""
    every: Values = table("faithful.csv")["waiting"].to_numpy()
    while True:
        chosen = every[random.permutation(len(every))[:11]]
        if abs(chosen.mean() - np.median(chosen)) > 1:
            return chosen


def smallest_absolute_sum(y: Values) -> float | None:
    """The sum at the median, unless chance makes it equal another likely answer."""
    middle = np.median(y)
    smallest = float(np.abs(y - middle).sum())
    return None if smallest in (middle, middle - 40, y.mean().round()) else smallest


def mistyped(y: Values) -> Values:
    """The longest wait with an extra zero."""
    return np.append(np.sort(y)[:-1], 10 * y.max())


def mistyped_on_grid(y: Values) -> list[float] | None:
    mean = mistyped(y).mean()
    return None if abs(mean - mean.round()) < 0.15 else [mean.round(), np.median(y)]


def last_mistyped(y: Values) -> list[float] | None:
    changed = np.append(y[:-1], 10 * y[-1])
    return None if y[-1] == y.max() else [changed.mean(), np.median(changed)]


def drops(random: RandomState) -> Pair:
    """Times and distances of falls, on which the two estimates of g clearly differ."""
    t = np.arange(2, 11) / 10
    while True:
        y = (9.81 * t**2 / 2 + random.normal(0, 0.04, len(t))).round(3)
        if abs(gravity(t, y) - np.mean(2 * y / t**2)) > 0.02:
            return t, y


def gravity(t: Values, y: Values) -> float:
    return float(2 * np.sum(t**2 * y) / np.sum(t**4))


def fall_residuals(g: float, t: Values, y: Values) -> Values:
    return y - g * t**2 / 2


def rss_at_textbook_g(t: Values, y: Values) -> float | None:
    textbook, best = (float(np.sum(fall_residuals(g, t, y) ** 2)) for g in (9.81, gravity(t, y)))
    last_digit = 10 ** np.floor(np.log10(best) - 1)
    return if_distinct(textbook, best, gap=last_digit)


def swings(random: RandomState) -> Pair:
    t = np.sort(random.uniform(0, 10, 40)).round(2)
    return t, (np.sin(random.uniform(2, 5) * t) + random.normal(0, 0.2, len(t))).round(2)


def landscape(data: Pair) -> "pd.Series[float]":
    """E at each frequency of the grid."""
    t, y = data
    sums = np.sum((y - np.sin(np.outer(FREQUENCIES, t))) ** 2, axis=1)
    return pd.Series(sums, index=FREQUENCIES)


def valleys(sums: "pd.Series[float]") -> "pd.Series[float]":
    """The points that are lower than both of their neighbours."""
    return sums[(sums < sums.shift(1)) & (sums < sums.shift(-1))]


def second_frequency(sums: "pd.Series[float]") -> float | None:
    """Where the second deepest valley lies, unless that is near a value of E in the deepest."""
    frequency = float(valleys(sums).nsmallest(2).index[1])
    return frequency if np.abs(sums.nsmallest(2) - frequency).min() > 0.02 else None


def second_from_left(sums: "pd.Series[float]") -> float | None:
    found = valleys(sums)
    return None if found.iloc[1] in found.nsmallest(3).to_numpy() else float(found.iloc[1])


def third_deepest(sums: "pd.Series[float]") -> float | None:
    _, second, third = valleys(sums).nsmallest(3)
    return if_distinct(third, second, gap=0.2)


def valleys_with_ends(sums: "pd.Series[float]") -> int | None:
    ends = int(sums.iloc[0] < sums.iloc[1]) + int(sums.iloc[-1] < sums.iloc[-2])
    return len(valleys(sums)) + ends if ends else None


def with_intercept(t: Values, y: Values) -> float | None:
    return if_distinct(line(t**2 / 2, y)[0], gravity(t, y), gap=0.002)


FALLS = [(9.0, [0.5, 1.2], [1.3, 7.0]), (11.5, [0.3, 0.8, 2.0], [0.4, 3.2, 19.5])]

EXERCISES = [
    Exercise(
        "1.1",
        reread="1.4, 1.5",
        data=six_cars,
        a=Count(
            lambda d: residuals(4, -15, *d),
            slips=[
                slips.SIGN,
                SIGNS_DROPPED(lambda d: np.abs(residuals(4, -15, *d))),
                PREDICTIONS(lambda d: 4 * d[0] - 15),
                slips.NO_INTERCEPT(lambda d: residuals(4, 0, *d)),
                slips.SWAPPED_XY(lambda d: residuals(4, -15, d[1], d[0])),
                BRACKET_LOST(lambda d: residuals(4, 15, *d)),
                SQUARED_RESIDUALS(lambda d: residuals(4, -15, *d) ** 2),
                LINE_FITTED(lambda d: d[1] - np.polyval(line(*d), d[0])),
            ],
        ),
        b=Count(
            lambda d: rss(4, -15, *d),
            slips=[
                slips.MEAN_FOR_SUM(lambda d: rss(4, -15, *d) / 6),
                SQUARE_OF_SUM(lambda d: residuals(4, -15, *d).sum() ** 2),
                ABSOLUTE_VALUES(lambda d: np.abs(residuals(4, -15, *d)).sum()),
                BRACKET_LOST(lambda d: rss(4, 15, *d)),
                NOT_SQUARED(lambda d: plain_sum(*d)),
                ROOT_TAKEN(lambda d: np.sqrt(rss(4, -15, *d))),
                slips.NO_INTERCEPT(lambda d: rss(4, 0, *d)),
                LINE_FITTED(lambda d: np.sum((d[1] - np.polyval(line(*d), d[0])) ** 2)),
            ],
        ),
        c=Function(
            rss,
            probes=[(2.0, 1.0, [1, 2, 4], [4, 3, 12]), (-0.5, 3.0, [0, 6], [2.5, 1.5])],
            added_probes=[(1.5, -4.0, [3, -2, 1, 5], [-1.5, -6.0, 0.5, 2.0])],
            slips=[
                slips.WRONG_ORDER(lambda a, b, x, y: rss(b, a, x, y)),
                slips.SWAPPED_XY(lambda a, b, x, y: rss(a, b, y, x)),
                slips.NO_INTERCEPT(lambda a, b, x, y: rss(a, 0, x, y)),
                BRACKET_LOST(lambda a, b, x, y: rss(a, -b, x, y)),
                slips.MEAN_FOR_SUM(lambda a, b, x, y: rss(a, b, x, y) / len(x)),
                SQUARE_OF_SUM(lambda a, b, x, y: residuals(a, b, x, y).sum() ** 2),
                NOT_SQUARED(lambda a, b, x, y: residuals(a, b, x, y).sum()),
                ABSOLUTE_VALUES(lambda a, b, x, y: np.abs(residuals(a, b, x, y)).sum()),
                RULE_BUILT_IN(lambda a, b, x, y: rss(4, -15, x, y)),
                ROOT_TAKEN(lambda a, b, x, y: np.sqrt(rss(a, b, x, y))),
            ],
        ),
        d=Number(
            lambda d: rss(4, -15, *d) * FOOT**2,
            digits=3,
            slips=[
                UNIT_NOT_SQUARED(lambda d: rss(4, -15, *d) * FOOT),
                UNIT_BACKWARDS(lambda d: rss(4, -15, *d) / FOOT**2),
                HALF_CONVERTED(lambda d: rss(4, -15, d[0], FOOT * d[1])),
                NOT_CONVERTED(lambda d: rss(4, -15, *d)),
                FACTOR_ROUNDED(lambda d: rss(4, -15, *d) * 0.3**2),
                INTERCEPT_IN_FEET(lambda d: rss(4 * FOOT, -15, d[0], FOOT * d[1])),
                E_CONVERTED_THEN_SQUARED(lambda d: (rss(4, -15, *d) * FOOT) ** 2),
            ],
        ),
    ),
    Exercise(
        "1.2",
        reread="1.3",
        a=Choice(
            "C",
            why={
                "A": "The baker sets the temperature. Which quantity is to be predicted?",
                "B": "Count the explanatory variables, not the loaves or the responses.",
                "D": "Each height comes with settings that help to predict it. Are they used?",
            },
        ),
        b=Choice(
            "ACE",
            options="ABCDE",
            several=True,
            why={
                "A": "A curved graph can come from a linear model. Look only at the parameters.",
                "B": "Differentiate a sin(bx) with respect to a. Is a parameter left?",
                "C": "A function of x alone is a known number for each point, however wavy it is.",
                "D": "Differentiate the power law with respect to a. Is a parameter left?",
                "E": "Dividing by x is multiplying by a known function of x.",
            },
        ),
    ),
    Exercise(
        "1.3",
        reread="1.5, 1.6",
        data=waits,
        a=Function(
            lambda c, y: -2 * np.sum(y - c),
            probes=[(1.0, [2, 5, 3]), (6.5, [1, 0, 3, 9, 4])],
            added_probes=[(-0.7, [1.5, -2.2, 0.4, 3.1])],
            slips=[
                slips.SIGN,
                slips.FACTOR_TWO,
                slips.MEAN_FOR_SUM(lambda c, y: -2 * np.mean(y - c)),
                CONSTANT_ONCE(lambda c, y: -2 * (np.sum(y) - c)),
                NOT_DIFFERENTIATED(lambda c, y: np.sum((y - c) ** 2)),
                FACTOR_DROPPED(lambda c, y: np.sum(y - c)),
            ],
        ),
        b=Number(
            np.mean,
            decimals=2,
            slips=[
                MIDDLE_FOR_MEAN(np.median),
                slips.SUM_FOR_MEAN(np.sum),
                ONE_TERM_SHORT(
                    lambda y: None if y.sum() == 10 * np.median(y) else y.sum() / (len(y) - 1)
                ),
                slips.MAXIMUM_FOR_MAXIMISER(lambda y: len(y) * y.var()),
            ],
        ),
        c=Count(
            np.median,
            slips=[
                MEAN_FOR_MIDDLE(lambda y: y.mean().round()),
                slips.INDEX_FOR_VALUE(lambda y: np.median(y) - 40),
                slips.MAXIMUM_FOR_MAXIMISER(smallest_absolute_sum),
                MEAN_FOR_MIDDLE(np.mean),
            ],
        ),
        d=Array(
            lambda y: [mistyped(y).mean(), np.median(mistyped(y))],
            decimals=1,
            slips=[
                slips.WRONG_ORDER,
                NOT_MISTYPED(lambda y: [y.mean(), np.median(y)]),
                slips.GRID_EDGE(lambda y: [100, np.median(y)]),
                ON_THE_GRID(mistyped_on_grid),
                LAST_FOR_LONGEST(last_mistyped),
                TYPO_ADDED(lambda y: [f(np.append(y, 10 * y.max())) for f in (np.mean, np.median)]),
                slips.INDEX_FOR_VALUE(lambda y: [mistyped(y).mean(), np.median(y) - 40]),
            ],
        ),
    ),
    Exercise(
        "1.4",
        reread="1.6",
        data=drops,
        a=Function(
            lambda g, t, y: -np.sum(t**2 * fall_residuals(g, t, y)),
            probes=FALLS,
            slips=[
                slips.SIGN,
                slips.FACTOR_TWO,
                INNER_DERIVATIVE(lambda g, t, y: 2 * np.sum(fall_residuals(g, t, y))),
                WRONG_INNER(lambda g, t, y: -2 * np.sum(t * fall_residuals(g, t, y))),
                WRONG_INNER(lambda g, t, y: -2 * np.sum(g * t * fall_residuals(g, t, y))),
                E_FOR_DERIVATIVE(lambda g, t, y: np.sum(fall_residuals(g, t, y) ** 2)),
                HALF_LOST(lambda g, t, y: -2 * np.sum(t**2 * fall_residuals(2 * g, t, y))),
                HALF_LOST(lambda g, t, y: -np.sum(t**2 * fall_residuals(2 * g, t, y))),
                INNER_DERIVATIVE(lambda g, t, y: -2 * np.sum(fall_residuals(g, t, y))),
                slips.MEAN_FOR_SUM(lambda g, t, y: -np.mean(t**2 * fall_residuals(g, t, y))),
            ],
        ),
        b=Number(
            lambda d: gravity(*d),
            decimals=3,
            slips=[
                slips.FACTOR_TWO,
                MEAN_OF_RATIOS(lambda d: np.mean(2 * d[1] / d[0] ** 2)),
                LINE_IN_TIME(lambda d: origin_slope(*d)),
                SUMS_DIVIDED(
                    lambda d: if_distinct(
                        2 * d[1].sum() / np.sum(d[0] ** 2), gravity(*d), gap=0.002
                    )
                ),
                slips.FACTOR_TWO(lambda d: gravity(*d) / 4),
                INTERCEPT_FITTED(lambda d: with_intercept(*d)),
            ],
        ),
        c=Number(
            lambda d: np.sum(fall_residuals(gravity(*d), *d) ** 2),
            digits=2,
            slips=[
                slips.MEAN_FOR_SUM(lambda d: np.mean(fall_residuals(gravity(*d), *d) ** 2)),
                TEXTBOOK_G(lambda d: rss_at_textbook_g(*d)),
                HALF_LOST(lambda d: np.sum(fall_residuals(2 * gravity(*d), *d) ** 2)),
                ROOT_TAKEN(lambda d: np.linalg.norm(fall_residuals(gravity(*d), *d))),
                ABSOLUTE_VALUES(lambda d: np.abs(fall_residuals(gravity(*d), *d)).sum()),
            ],
            from_parts=[lambda d, b: np.sum(fall_residuals(b, *d) ** 2)],
        ),
        d=Choice(
            "B",
            why={
                "A": "Compare your estimate with the plain mean of the nine values of 2y/t².",
                "C": "A few centimetres are a large part of a short fall. Should it count most?",
                "D": "The weights come from the formula, which is fixed before any y is seen.",
            },
        ),
    ),
    Exercise(
        "1.5",
        reread="1.6",
        data=swings,
        work=landscape,
        a=Number(
            lambda sums: sums.idxmin(),
            decimals=2,
            slips=[
                slips.INDEX_FOR_VALUE(lambda sums: sums.argmin()),
                slips.MAXIMUM_FOR_MAXIMISER(
                    lambda sums: if_distinct(sums.min(), sums.idxmin(), gap=0.02)
                ),
                slips.LOCAL_OPTIMUM(lambda sums: valleys(sums).nsmallest(2).index[1]),
                HIGHEST(lambda sums: sums.idxmax()),
            ],
        ),
        b=Count(
            lambda sums: len(valleys(sums)),
            slips=[
                PEAKS_TOO(lambda sums: len(valleys(sums)) + len(valleys(-sums))),
                ENDS_COUNTED(valleys_with_ends),
                EITHER_NEIGHBOUR(lambda sums: len(sums) - 2 - len(valleys(-sums))),
            ],
        ),
        c=Number(
            lambda sums: valleys(sums).nsmallest(2).iloc[1],
            digits=3,
            slips=[
                slips.MEAN_FOR_SUM(lambda sums: valleys(sums).nsmallest(2).iloc[1] / 40),
                SAME_VALLEY(lambda sums: sums.nsmallest(2).iloc[1]),
                SAME_VALLEY(lambda sums: sums.min()),
                FREQUENCY_FOR_DEPTH(second_frequency),
                NOT_SORTED(second_from_left),
                THIRD(third_deepest),
            ],
        ),
        d=Choice(
            "AD",
            several=True,
            why={
                "A": "What is the slope of E at the bottom of the deepest valley?",
                "B": "The derivative is zero in every valley and on every hilltop. Are all best?",
                "C": "Would a perfect measurement stop a wrong frequency from fitting in places?",
                "D": "How wide is the deepest valley, compared with a step of 1?",
            },
        ),
    ),
]
