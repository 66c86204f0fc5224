"""Answer key to the exercises of chapter 6, Several predictors and over-fitting."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import NDArray

from course.checking import Array, Choice, Count, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import Pair, if_distinct, r_squared
from .tables import table

INTERCEPT_LAST = Slip(
    "intercept last",
    "The intercept is at the end. The question asks for it first.",
    lambda right: [np.roll(right, -1)],
)
TRAINING_ERROR = Slip(
    "training error for held-out error",
    "These rows were scored by a fit that had seen them. Fit without them, then predict them.",
)
INTERCEPT_NOT_COUNTED = Slip(
    "intercept not counted",
    "The intercept has been left out of the count. It is a fitted parameter too.",
)
MEAN_OF_FOLDS = Slip(
    "mean of the folds' errors",
    "This averages an RMSE for each fold. Pool all the held-out residuals, then take one RMSE.",
)
RESPONSES_FOR_RESIDUALS = Slip(
    "responses for residuals",
    "This multiplies the columns by the responses. Subtract the predictions first.",
)
SEXES_SWAPPED = Slip(
    "indicator the wrong way round",
    "The indicator is the wrong way round. It is 1 for a son and 0 for a daughter.",
)
OLD_MEAN = Slip(
    "variation about the training mean",
    "This measures the total variation about the training mean. Use the new responses' own.",
)
DEGREE_FOR_COLUMNS = Slip(
    "degree for number of columns",
    "This polynomial is one degree too low. np.vander takes the number of columns.",
)
TOO_FEW_COUNTED = Slip(
    "too few coefficients counted",
    "This subtracts too little from n. Each column of the design matrix has a coefficient.",
)
ONE_FOLD = Slip(
    "one fold for all",
    "This is the error of one fold alone. Keep every fold's residuals, and return after the loop.",
)
ENDS_LEFT_OUT = Slip(
    "end points left out",
    "This leaves out the first and the last residual. Here the end points count too.",
)
ELEMENTWISE = Slip(
    "* for @",
    "This multiplies entry by entry and does not add up. A matrix product is written with @.",
)
GUESS_REVERSED = Slip(
    "slope and intercept swapped",
    "The slope and the intercept have changed places. Here the intercept comes first.",
)
RESIDUALS_ALONE = Slip(
    "residuals not multiplied",
    "These are the residuals. Now take the dot product of each column with them.",
)
PARENTS_SWAPPED = Slip(
    "parents swapped",
    "The parents have changed places. The father's height comes before the mother's.",
)
WRONG_PREDICTORS = Slip(
    "wrong number of predictors",
    "This fit does not use exactly 20 predictors. A slice stops just before its end.",
)
MINUS_DROPPED = Slip(
    "minus sign dropped",
    "The size is right, but R² can be negative on new data. Keep its sign.",
)
COLUMNS_FOR_DEGREE = Slip(
    "number of columns for degree",
    "This polynomial is one degree too high. np.polyfit takes the degree itself.",
)
MEAN_MISS = Slip(
    "mean absolute error for RMSE",
    "This averages the sizes of the residuals. Average their squares, then take the root.",
)
FOLDS_ASSUMED = Slip(
    "number of folds assumed",
    "This stops after a fixed number of folds. Loop over the numbers that occur in folds.",
)
HALVES_SWAPPED = Slip(
    "training and held-out rows swapped",
    "This fits the rows that should be predicted, and predicts those that should be fitted.",
)
HALF_THE_PAST = Slip(
    "fit to half of the rows",
    "This keeps the fit of part (a). Fit again, to all the rows of past.",
)

Integers = NDArray[np.int_]
DEGREES = range(1, 9)


def least_squares(design: Values, y: Values) -> Values:
    return np.asarray(np.linalg.lstsq(design, y)[0], dtype=float)


def misses(design: Values, y: Values, fitted: NDArray[np.bool_] | slice = slice(None)) -> Values:
    """The residuals of all rows, from a fit to the rows `fitted`."""
    return y - design @ least_squares(design[fitted], y[fitted])


def rmse(residuals: Values) -> float:
    return float(np.sqrt(np.mean(residuals**2)))


def small_model(random: RandomState) -> tuple[Integers, Integers, Integers]:
    design = np.column_stack([np.ones(3, dtype=int), np.sort(random.permutation(6)[:3] + 1)])
    beta = random.permutation(4)[:2] + 2
    return design, beta, design @ beta + random.permutation([-1, 1, 2])


def children(random: RandomState) -> pd.DataFrame:
    galton = table("galton.csv")
    sample = galton.iloc[random.permutation(len(galton))[:200]].reset_index(drop=True)
    return (2.54 * sample[["father", "mother", "height"]]).round(1).assign(sex=sample["sex"])


def family_design(sample: pd.DataFrame) -> Pair:
    columns = sample.assign(one=1, son=sample["sex"] == "male")[["one", "father", "mother", "son"]]
    return columns.to_numpy(dtype=float), sample["height"].to_numpy()


def daughters_marked(data: Pair) -> Values:
    design, height = data
    return least_squares(np.column_stack([design[:, :3], 1 - design[:, 3]]), height)


def junk(random: RandomState) -> tuple[Values, Values, Values, Values]:
    n = random.randint(26, 34)
    old, new = random.normal(size=(n, 41)).round(2), random.normal(size=(200, 41)).round(2)
    return old[:, 1:], old[:, 0], new[:, 1:], new[:, 0]


def junk_r_squared(data: tuple[Values, ...], *, new: bool, ones: int = 1, count: int = 20) -> float:
    """R² of the fit on `count` predictors and `ones` columns of ones, on the old or new rows."""
    old_x, new_x = (np.hstack([np.ones((len(x), ones)), x[:, :count]]) for x in data[::2])
    design, y = (new_x, data[3]) if new else (old_x, data[1])
    return r_squared(y, design @ least_squares(old_x, data[1]))


def junk_forecast(data: tuple[Values, ...]) -> Values:
    old_x, new_x = (np.hstack([np.ones((len(x), 1)), x[:, :20]]) for x in data[::2])
    return np.asarray(new_x @ least_squares(old_x, data[1]))


def about_old_mean(data: tuple[Values, ...]) -> float | None:
    y = data[3]
    slipped = 1 - np.sum((y - junk_forecast(data)) ** 2) / np.sum((y - data[1].mean()) ** 2)
    return if_distinct(float(slipped), junk_r_squared(data, new=True), 0.002)


def wave(random: RandomState) -> tuple[Values, Values, Integers]:
    x = np.linspace(-1, 1, 30)
    y = random.normal(10 * np.sin(random.uniform(2.5, 3.5) * x + random.uniform(0, 1)), 2)
    return x, y.round(2), random.permutation(30) % 5


def by_fold(x: Values, y: Values, folds: Integers, degree: int) -> list[Values]:
    design = np.vander(x, degree + 1)
    return [misses(design, y, folds != fold)[folds == fold] for fold in np.unique(folds)]


def cross_validated(x: Values, y: Values, folds: Integers, degree: int) -> float:
    return rmse(np.concatenate(by_fold(x, y, folds, degree)))


def without_ends(x: Values, y: Values, folds: Integers, degree: int) -> float:
    design = np.vander(x, degree + 1)
    return rmse(np.array([misses(design, y, folds != folds[i])[i] for i in range(1, len(y) - 1)]))


def by_degree(data: tuple[Values, Values, Integers]) -> Values:
    return np.array([cross_validated(*data, degree) for degree in DEGREES])


def best_degree(errors: Values) -> int:
    return DEGREES[errors.argmin()]


def carbon(random: RandomState) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Five sixths of the months before a year of the student's own, and ten years after it."""
    record = table("co2.csv")
    now = random.randint(1985, 2010)
    past = record[record["year"] < now]
    rows = np.sort(random.permutation(len(past))[: len(past) * 5 // 6])
    future = record[record["year"].between(now, now + 10)]
    return past.iloc[rows].reset_index(drop=True), future.reset_index(drop=True)


def seasonal(year: Values, degree: int) -> Values:
    angle = 2 * np.pi * year
    trend = np.vander((year - 1980) / 25, degree + 1)
    return np.column_stack([trend, np.sin(angle), np.cos(angle)])


def carbon_errors(data: tuple[pd.DataFrame, pd.DataFrame]) -> dict[str, Values]:
    """The RMSE of degrees 2 and 10 on three sets of rows."""
    year, co2 = pd.concat(data)[["year", "co2"]].to_numpy().T
    row = np.arange(len(year))
    past, odd = row < len(data[0]), row % 2 == 1
    tests = {
        "training": (past, past),
        "between": (past & ~odd, past & odd),
        "ahead": (past, ~past),
        "refitted": (~past, ~past),
        "swapped": (past & odd, past & ~odd),
        "half": (past & ~odd, ~past),
    }
    return {
        name: np.array([rmse(misses(seasonal(year, q), co2, fitted)[scored]) for q in (2, 10)])
        for name, (fitted, scored) in tests.items()
    }


def stopped_early(limit: int, *, zeros: bool) -> Callable[..., float]:
    """The error from the first `limit` folds, with the other rows left at zero or left out."""

    def error(x: Values, y: Values, folds: Integers, degree: int) -> float:
        residuals = np.concatenate(by_fold(x, y, folds, degree)[:limit])
        return float(np.sqrt(residuals @ residuals / len(y if zeros else residuals)))

    return error


def pooled(*given: Any) -> Values:
    return np.concatenate(by_fold(*given))


def top_degree(errors: Values) -> int | None:
    """The training error's choice, unless it is the right one or one too many."""
    return DEGREES[-1] if best_degree(errors) < DEGREES[-2] else None


def miscounted(count: int, *, new: bool) -> Callable[[tuple[Values, ...]], float | None]:
    """R² with another number of predictors, unless that makes too little difference."""
    return lambda data: if_distinct(
        junk_r_squared(data, new=new, count=count), junk_r_squared(data, new=new), 0.002
    )


def other_rows(slipped: Values, right: Values) -> Values | None:
    """The errors from other rows, unless they agree with the right ones to three digits."""
    unit = 10 ** np.floor(np.log10(right) - 2)
    return slipped if np.any(abs(slipped - right) > unit) else None


def parents_swapped(data: Pair) -> float | None:
    """The prediction with the parents' heights exchanged, unless it hardly changes."""
    beta = least_squares(*data)
    return if_distinct(float(beta @ [1, 165, 180, 0]), float(beta @ [1, 180, 165, 0]), 0.1)


def unexplained(right: float) -> float | None:
    return if_distinct(1 - right, right, 0.002)


# Twelve folds catch a loop over five or ten. The factor keeps the error that saved notebooks hold.
BOWL = 1.135447006572 * np.array([8, 9, 5, 0, 2, 1, -2, 2, 0, 3, 7, 5, 10])
FOLDED = [
    (np.arange(6.0), [1.0, 3.0, 2.0, 6.0, 5.0, 9.0], [0, 1, 2, 0, 1, 2], 1),
    (np.linspace(-3, 3, 13), BOWL, np.arange(13) % 12, 2),
]

EXERCISES = [
    Exercise(
        "6.1",
        reread="6.2, 6.3",
        data=small_model,
        a=Count(
            lambda d: d[0] @ d[1],
            slips=[
                slips.NO_INTERCEPT(lambda d: d[0][:, 1] * d[1][1]),
                ELEMENTWISE(lambda d: d[0] * d[1]),
                GUESS_REVERSED(lambda d: d[0] @ d[1][::-1]),
            ],
        ),
        b=Count(
            lambda d: d[0].T @ (d[2] - d[0] @ d[1]),
            slips=[
                slips.SIGN,
                RESPONSES_FOR_RESIDUALS(lambda d: d[0].T @ d[2]),
                RESIDUALS_ALONE(lambda d: d[2] - d[0] @ d[1]),
            ],
        ),
        c=Choice(
            "B",
            why={
                "A": "That is the shape of X Xᵀ. The transpose comes first.",
                "C": "Count the coefficients. The intercept has a column too.",
                "D": "That is the shape of X. The product pairs each column with each column.",
            },
        ),
    ),
    Exercise(
        "6.2",
        reread="5.6, 6.3, 6.4",
        data=children,
        work=family_design,
        a=Array(
            lambda d: least_squares(*d),
            decimals=3,
            slips=[
                INTERCEPT_LAST,
                SEXES_SWAPPED(daughters_marked),
                PARENTS_SWAPPED(lambda d: least_squares(*d)[[0, 2, 1, 3]]),
                slips.NO_INTERCEPT(lambda d: least_squares(d[0][:, 1:], d[1])),
            ],
        ),
        b=Number(
            lambda d: least_squares(*d) @ [1, 180, 165, 0],
            decimals=1,
            slips=[
                slips.NO_INTERCEPT(lambda d: least_squares(*d) @ [0, 180, 165, 0]),
                SEXES_SWAPPED(lambda d: least_squares(*d) @ [1, 180, 165, 1]),
                PARENTS_SWAPPED(parents_swapped),
            ],
            from_parts=[lambda _, a: a @ [1, 180, 165, 0]],
        ),
        c=Number(
            lambda d: np.sqrt(np.sum(misses(*d) ** 2) / 196),
            digits=4,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.N_FOR_DF(lambda d: rmse(misses(*d))),
                INTERCEPT_NOT_COUNTED(lambda d: np.sqrt(np.sum(misses(*d) ** 2) / 197)),
                TOO_FEW_COUNTED(lambda d: np.sqrt(np.sum(misses(*d) ** 2) / 198)),
                TOO_FEW_COUNTED(lambda d: np.sqrt(np.sum(misses(*d) ** 2) / 199)),
                slips.SUM_FOR_MEAN(lambda d: np.linalg.norm(misses(*d))),
            ],
            from_parts=[lambda d, a: np.sqrt(np.sum((d[1] - d[0] @ a) ** 2) / 196)],
        ),
        d=Choice(
            "D",
            why={
                "A": "Does the new column say anything about a child that the others did not?",
                "B": "An added column cannot make the best fit worse. Its coefficient may be 0.",
                "C": "Add the two indicators together. Is that column in the matrix already?",
            },
        ),
    ),
    Exercise(
        "6.3",
        reread="6.6",
        data=junk,
        a=Number(
            lambda d: junk_r_squared(d, new=False),
            decimals=3,
            slips=[
                slips.NO_INTERCEPT(lambda d: junk_r_squared(d, new=False, ones=0)),
                slips.UNEXPLAINED(lambda d: unexplained(junk_r_squared(d, new=False))),
                slips.R_FOR_R_SQUARED,
                *(WRONG_PREDICTORS(miscounted(count, new=False)) for count in (19, 21, 40)),
            ],
        ),
        b=Number(
            lambda d: junk_r_squared(d, new=True),
            decimals=3,
            slips=[
                slips.NO_INTERCEPT(lambda d: junk_r_squared(d, new=True, ones=0)),
                TRAINING_ERROR(lambda d: junk_r_squared(d[2:] * 2, new=False)),
                slips.SQUARED_CORRELATION(lambda d: np.corrcoef(d[3], junk_forecast(d))[0, 1] ** 2),
                OLD_MEAN(about_old_mean),
                slips.UNEXPLAINED,
                MINUS_DROPPED(lambda d: -junk_r_squared(d, new=True)),
                *(WRONG_PREDICTORS(miscounted(count, new=True)) for count in (19, 21, 40)),
            ],
        ),
        c=Count(
            lambda d: len(d[1]) - 1,
            slips=[
                INTERCEPT_NOT_COUNTED(lambda d: len(d[1])),
                slips.OFF_BY_ONE(lambda d: len(d[1]) - 2),
            ],
        ),
    ),
    Exercise(
        "6.4",
        reread="6.7",
        data=wave,
        work=by_degree,
        a=Function(
            cross_validated,
            probes=FOLDED,
            slips=[
                slips.SQUARED,
                TRAINING_ERROR(lambda x, y, folds, q: rmse(misses(np.vander(x, q + 1), y))),
                MEAN_OF_FOLDS(lambda *given: np.mean([rmse(e) for e in by_fold(*given)])),
                DEGREE_FOR_COLUMNS(lambda x, y, folds, q: cross_validated(x, y, folds, q - 1)),
                ONE_FOLD(lambda *given: rmse(by_fold(*given)[0])),
                ONE_FOLD(lambda *given: rmse(by_fold(*given)[-1])),
                ENDS_LEFT_OUT(without_ends),
                COLUMNS_FOR_DEGREE(lambda x, y, folds, q: cross_validated(x, y, folds, q + 1)),
                slips.SUM_FOR_MEAN(lambda *given: np.linalg.norm(pooled(*given))),
                MEAN_MISS(lambda *given: np.abs(pooled(*given)).mean()),
                *(
                    FOLDS_ASSUMED(stopped_early(limit, zeros=zeros))
                    for limit in (5, 10)
                    for zeros in (True, False)
                ),
            ],
        ),
        b=Count(
            best_degree,
            slips=[
                slips.INDEX_FOR_VALUE(lambda d: best_degree(d) - 1),
                slips.OFF_BY_ONE(lambda d: best_degree(d) + 1),
                TRAINING_ERROR(top_degree),
                slips.MAXIMUM_FOR_MAXIMISER(np.min),
            ],
        ),
    ),
    Exercise(
        "6.5",
        reread="6.7, 6.8",
        data=carbon,
        work=carbon_errors,
        a=Array(
            lambda errors: errors["between"],
            digits=3,
            slips=[
                slips.SQUARED,
                slips.WRONG_ORDER,
                TRAINING_ERROR(lambda e: e["training"]),
                HALVES_SWAPPED(lambda e: other_rows(e["swapped"], e["between"])),
            ],
        ),
        b=Array(
            lambda errors: errors["ahead"],
            digits=3,
            slips=[
                slips.SQUARED,
                slips.WRONG_ORDER,
                TRAINING_ERROR(lambda e: e["refitted"]),
                HALF_THE_PAST(lambda e: other_rows(e["half"], e["ahead"])),
            ],
        ),
        c=Choice(
            "A",
            why={
                "B": "Each row held out at random has neighbours on both sides. Does a forecast?",
                "C": "The training error never rises with the degree. Which would it choose?",
                "D": "One row left out is a gap of a month or two. Is that like a forecast?",
            },
        ),
    ),
]
